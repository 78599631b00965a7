"""What a project's recent history suggests writing down. The user or agent does the writing."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.git import LogEntry
from pensieve_docs.staleness import Scan
from pensieve_docs.text import credentials

_RECENT_COMMITS = 200
_MOST_OF_A_KIND = 5  # A longer list would be skipped.
_HOT = 3  # Changes among the recent commits. Two may be a change and its correction.
_SHORT_SHA = 7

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


def candidates(corpus: Corpus) -> list[Candidate]:
    commits = _recent_commits(corpus)
    return [
        *islice(_from_messages(commits), _MOST_OF_A_KIND),
        *islice(_hot_files(corpus, commits), _MOST_OF_A_KIND),
    ]


def _recent_commits(corpus: Corpus) -> list[LogEntry]:
    """Those that change code. Outside a repository, or before its first commit, there are none."""
    log = git.read_log(corpus.project.root, limit=_RECENT_COMMITS, renames=git.NEVER, merges=False)
    try:
        return [commit for commit in log if _code_paths(corpus, commit)]
    except git.GitError:
        return []


def _code_paths(corpus: Corpus, commit: LogEntry) -> list[str]:
    paths = (change.path for change in commit.changes)
    return [path for path in paths if not path.startswith(corpus.path(""))]


def _from_messages(commits: list[LogEntry]) -> Iterator[Candidate]:
    """Commits whose message has a body come first: they have the most to record."""
    for commit in sorted(commits, key=lambda commit: "\n" not in commit.message):
        subject = credentials.mask(commit.message.partition("\n")[0])
        sha = commit.sha[:_SHORT_SHA]
        if _TRIVIAL.search(subject):
            continue
        if _CHOICE.search(subject):
            yield Candidate("decision", sha, subject, "Why did the other way lose?")
        elif _CAUSE.search(subject):
            yield Candidate("knowledge", sha, subject, "What was the root cause?")


def _hot_files(corpus: Corpus, commits: list[LogEntry]) -> Iterator[Candidate]:
    """The files that change most often, and that no note cites."""
    changes: Counter[str] = Counter()
    for commit in commits:
        changes.update(_code_paths(corpus, commit))
    hot = []
    for path, count in changes.most_common():
        if count >= _HOT and not _BOOKKEEPING.search(path) and corpus.tree.locate(path):
            hot.append(path)
    if not hot:
        return
    cited = set().union(*Scan(corpus).notes_citing(hot).values())
    for path in hot:
        if path not in cited:
            evidence = f"changed in {changes[path]} of the last {len(commits)} commits"
            yield Candidate("knowledge", path, evidence, "What must one know before changing it?")
