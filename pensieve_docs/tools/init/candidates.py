"""What a project's recent history suggests writing down. The user or agent does the writing."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pensieve_docs.corpus import Corpus
from pensieve_docs.history import citing
from pensieve_docs.system import git
from pensieve_docs.text import credentials

_RECENT_COMMITS = 200
_MOST_OF_A_KIND = 5
_HOT = 3  # Changes among the recent commits.

_CHOICE = re.compile(
    r"\b(?:revert|replace|switch|migrate|adopt|instead of|in favou?r of|deprecate|redesign)"
    r"|改用|替换|迁移|回滚|重构",
    re.IGNORECASE,
)
_CAUSE = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd])?|work ?around|root cause|regression|race|deadlock|leak)\b"
    r"|修复|根因",
    re.IGNORECASE,
)
_TRIVIAL = re.compile(r"\b(?:typos?|spelling|lint|formatting|whitespace)\b", re.IGNORECASE)
# These change with everything else, and so say nothing.
_BOOKKEEPING = re.compile(r"(?i)(?:^|/)(?:changelog|changes|readme)\b|[.-]lock\b|(?:^|/)go\.sum$")


class Candidate(NamedTuple):
    type: str
    source: str  # A commit or a file.
    evidence: str
    question: str


class _Commit(NamedTuple):
    sha: str
    subject: str
    body: str
    paths: list[str]


def candidates(corpus: Corpus) -> list[Candidate]:
    commits = list(_recent_commits(corpus))
    return [
        *islice(_from_messages(commits), _MOST_OF_A_KIND),
        *islice(_hot_files(corpus, commits), _MOST_OF_A_KIND),
    ]


def _recent_commits(corpus: Corpus) -> Iterator[_Commit]:
    options = ["--no-merges", "--no-renames", "--no-show-signature", "--relative", "--name-only"]
    # No message or path holds a NUL, and none of the latter is empty or starts with a slash.
    shape = ["-z", "--format=/%h%n%s%n%b", f"--max-count={_RECENT_COMMITS}"]
    log = git.ask(corpus.project.root, "log", *options, *shape, "--", ".") or ""
    for record in f"\0{log}".split("\0/")[1:]:
        message, *names = record.split("\0")
        sha, subject, body = message.split("\n", 2)
        paths = (name.removeprefix("\n") for name in names)
        if code := [path for path in paths if path and not path.startswith(corpus.path(""))]:
            yield _Commit(sha, credentials.mask(subject), body.strip(), code)


def _from_messages(commits: list[_Commit]) -> Iterator[Candidate]:
    """Commits that explain themselves come first: they have the most to record."""
    for commit in sorted(commits, key=lambda commit: not commit.body):
        if _TRIVIAL.search(commit.subject):
            continue
        if _CHOICE.search(commit.subject):
            yield Candidate("decision", commit.sha, commit.subject, "Why did the other way lose?")
        elif _CAUSE.search(commit.subject):
            yield Candidate("knowledge", commit.sha, commit.subject, "What was the root cause?")


def _hot_files(corpus: Corpus, commits: list[_Commit]) -> Iterator[Candidate]:
    changes = Counter(path for commit in commits for path in commit.paths)
    hot = [
        path
        for path, count in changes.most_common()
        if count >= _HOT and not _BOOKKEEPING.search(path) and corpus.tree.locate(path)
    ]
    cited = {path for paths in citing(corpus, hot).values() for path in paths} if hot else set()
    for path in hot:
        if path not in cited:
            evidence = f"changed in {changes[path]} of the last {len(commits)} commits"
            yield Candidate("knowledge", path, evidence, "What must one know before changing it?")
