"""Replacement lines for pipelines that send agents to the bash tool's scripts and folders."""

import re
from collections.abc import Iterable

from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools.launcher import PLAIN

# What a path mentions, and the command that does that job now. The first match wins.
_COMMANDS = {
    "self-improve|references|decisions|maxims|pipelines|knowledge": "self-improve",
    "doctor|frontmatter|scan|graph": "doctor",
    "migrate": "migrate",
    "upgrade": "upgrade",
    "refine": "refine",
    "instructions|memory": "sync-instructions",
    "init": "init",
    "maintain|state": "status",  # Each write now refreshes state.md by itself.
}
_TAKES_THE_SAME_FLAGS = re.compile(r"/(?:run-(?:doctor|migrate)|sync-instructions)\.sh")

_REFERENCE = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, SCHEMA.legacy.script_references))})")
_GAP = r"(?: +| *\\\r?\n[ \t]*)"
_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s`|;&\\-][^\s`|;&]*)"""
_FLAGS = re.compile(rf"(?:{_GAP}--\w[\w-]*(?:[ =]{_VALUE})?)*")
_WORD = re.compile(
    r"""(?:\b(?:bash|sh|zsh|python3?|export|cd|cat) +)?(?P<path>(?:[\w$~{}<>"'./=-]|:-)+)""",
    re.ASCII,
)
_BARE_PAGE = re.compile(r"(?<=`)_?(?:self-improve|doctor|migrate|upgrade|refine|init)\.md(?=`)")
_OLD_FOLDER = rf"(?<![\w/.~-])(?:\./)?(?:{'|'.join(map(re.escape, SCHEMA.legacy.folders))})/"
_SHIPPED_NOTE = r"<SYSTEM_SKILL_ROOT>/(?=knowledge/[\w-]+/content\.md)"


def modernised(text: str, folder: str, moved: Iterable[str]) -> str:
    """`text` with our commands in place of the scripts, and the `moved` folders in `folder`."""
    old_places = rf"{_OLD_FOLDER}(?=(?:{'|'.join(moved)})\b)|{_SHIPPED_NOTE}"
    text = re.sub(old_places, lambda _: folder, text)
    pieces, done, commands = [], 0, {}
    for word in _WORD.finditer(text):
        if word.start() >= done and _REFERENCE.search(word["path"]):
            start, end = _span(word)
            if not _TAKES_THE_SAME_FLAGS.search(word["path"]) and (
                flags := _FLAGS.match(text, end)
            ):
                end = flags.end()
            pieces += [text[done:start], _command(word["path"])]
            commands[text[start:end].rpartition("/")[2]] = pieces[-1]
            done = end
    # A later step often names such a page again, without its folder.
    return _BARE_PAGE.sub(lambda m: commands.get(m[0], m[0]), "".join([*pieces, text[done:]]))


def _span(word: re.Match[str]) -> tuple[int, int]:
    """Without the full stop or the lone quote that belongs to the sentence around it."""
    text = word[0].rstrip(".")
    lone = "".join(quote for quote in "\"'" if text.count(quote) % 2)
    start, end = len(text) - len(text.lstrip(lone)), len(text.rstrip(f"{lone}."))
    return word.start() + start, word.start() + end


def _command(path: str) -> str:
    tail = _REFERENCE.split(path)[-1]
    name = next((name for words, name in _COMMANDS.items() if re.search(words, tail)), None)
    runs = name and re.search(r"\.(?:sh|py)\b", tail)
    return " ".join(filter(None, (PLAIN, name, None if runs else "--help")))
