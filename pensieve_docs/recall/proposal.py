"""A plan or a diff, as the words that it uses and the files that it touches."""

import re
from collections import Counter
from typing import NamedTuple

from pensieve_docs.errors import PensieveError
from pensieve_docs.history.citations import paths_in
from pensieve_docs.recall import words
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import credentials

_HUNK = re.compile(r"^(?:diff --git |@@ -\d)", re.MULTILINE)
_FILE = re.compile(
    r'^(?:(?:---|\+\+\+) "?(?:[abciow]/)?|rename (?:from|to) "?)([^\t\n"]+)', re.MULTILINE
)
_MAX_WORDS, _MAX_PATHS = 5000, 2000  # Distinct ones; of the words, the most frequent.
# Every plan and every alternative has these.
_PLANNING = frozenset(
    re.findall(
        r"\w+",
        """add adds adding adopt change fix just keep make more need needs new only plan replace
        switch use used uses using want 使用 采用 计划 方案 添加 增加 引入 需要 可以""",
    )
)


class Proposal(NamedTuple):
    proposed: Counter[str]  # Of a diff, the added lines only: removing a thing is not proposing it.
    topic: Counter[str]
    paths: list[str]


def read_proposal(text: str) -> Proposal:
    if len(text) > (limit := SCHEMA.limits.input_bytes):
        cause = f"The plan or diff is larger than the limit of {limit / 2**20:g} MiB."
        raise PensieveError(cause, "Check it in parts, and leave out generated files.")
    text = credentials.mask(text.replace("\r\n", "\n"))
    first_hunk = _HUNK.search(text)
    plan, diff = (
        (text[: first_hunk.start()], text[first_hunk.start() :]) if first_hunk else (text, "")
    )
    touched = [path for path in _FILE.findall(text if diff else "") if path != "/dev/null"]
    added, removed = (
        "\n".join(re.findall(rf"^[{sign}](?![{sign}]{{2}} )(.*)", diff, re.MULTILINE))
        for sign in "+-"
    )
    proposed = _counted(f"{plan}\n{added}")
    paths = list(dict.fromkeys([*touched, *paths_in(plan)]))[:_MAX_PATHS]
    return Proposal(proposed, proposed + _counted("\n".join([removed, *touched])), paths)


def telling_words(text: str) -> list[str]:
    """With `tokio::spawn` as two words, since a note may name either."""
    found = (part for word in words.words_in(text) for part in re.split(r"[-./_:]+", word))
    return [
        word
        for word in words.telling(found)
        if word.lower() not in _PLANNING and len(word) > 1 and not word.isdigit()
    ]


def _counted(text: str) -> Counter[str]:
    return Counter(dict(Counter(telling_words(text)).most_common(_MAX_WORDS)))
