"""init: set up a project, suggest its first notes, and never replace what it has."""

import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Project, site_configs
from pensieve_docs.corpus.layout import legacy_folders
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.git import LogEntry
from pensieve_docs.staleness import Scan
from pensieve_docs.store import Change
from pensieve_docs.system import origin
from pensieve_docs.system.origin import Origin
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import counted, listed
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools import sync_instructions
from pensieve_docs.tools.admin import include
from pensieve_docs.tools.shared import launcher, project_files
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan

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
_PROSE = re.compile(r"\.(?:mdx?|rst|adoc)$|(?:^|/)llms[\w-]*\.txt$")
# These change with everything else, and so say nothing.
_BOOKKEEPING = re.compile(r"(?i)(?:^|/)(?:changelog|changes|readme)\b|[.-]lock\b|(?:^|/)go\.sum$")


class SuggestedNote(NamedTuple):
    type: str
    source: str  # A commit or a file.
    evidence: str
    question: str


def candidates(corpus: Corpus) -> list[SuggestedNote]:
    """Suggest notes to write, from recent commits' messages and the files that change most."""
    commits = _recent_commits(corpus)
    return [
        *islice(_from_messages(commits), _MOST_OF_A_KIND),
        *islice(_hot_files(corpus, commits), _MOST_OF_A_KIND),
    ]


def _recent_commits(corpus: Corpus) -> list[LogEntry]:
    """Return the recent commits that change code. Without a repository there are none."""
    log = git.read_log(corpus.project.root, limit=_RECENT_COMMITS, renames=git.NEVER, merges=False)
    try:
        return [commit for commit in log if _code_paths(corpus, commit)]
    except git.GitError:
        return []


def _code_paths(corpus: Corpus, commit: LogEntry) -> list[str]:
    paths = (change.path for change in commit.changes if not _PROSE.search(change.path))
    return [path for path in paths if not path.startswith(corpus.path(""))]


def _from_messages(commits: list[LogEntry]) -> Iterator[SuggestedNote]:
    """Suggest notes from commits' messages.

    Those with a body come first: they have most to record.
    """
    for commit in sorted(commits, key=lambda commit: "\n" not in commit.message):
        subject = credentials.mask(commit.message.partition("\n")[0])
        sha = commit.sha[:_SHORT_SHA]
        if _TRIVIAL.search(subject):
            continue
        if _CHOICE.search(subject):
            yield SuggestedNote("decision", sha, subject, "Why did the other way lose?")
        elif _CAUSE.search(subject):
            yield SuggestedNote("knowledge", sha, subject, "What was the root cause?")


def _hot_files(corpus: Corpus, commits: list[LogEntry]) -> Iterator[SuggestedNote]:
    """Suggest a note for the files that change most often, and that no note cites."""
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
            evidence = f"changed in {changes[path]} of the last {len(commits)} commits to code"
            yield SuggestedNote(
                "knowledge", path, evidence, "What must one know before changing it?"
            )


@dataclass(frozen=True)
class Initialised:
    advice: list[str]  # What is left for the user to do.
    candidates: list[SuggestedNote]
    documents: Mapping[str, int]  # How many `include` would read, at each path that it finds.
    changes: Sequence[Change] = ()
    dry_run: bool = False

    def as_json(self) -> dict[str, Any]:
        return {
            "advice": self.advice,
            "candidates": [candidate._asdict() for candidate in self.candidates],
            "includable": [{"path": path, "documents": n} for path, n in self.documents.items()],
        }

    def as_text(self) -> str:
        paragraphs = [self._changed_files() or "This project is set up already.", *self.advice]
        if self.changes and not self.dry_run:
            paragraphs.append(
                "Commit these files. `pensieve doctor` checks the notes; "
                "`pensieve serve` shows them."
            )
        if self.documents:
            paragraphs.append(self._documents_to_include())
        if self.candidates:
            paragraphs.append(self._notes_to_write())
        return "\n\n".join(paragraphs)

    def _changed_files(self) -> str:
        telling = [change for change in self.changes if not change.path.endswith("/.gitkeep")]
        return "\n".join(f"{change.action} {change.path}" for change in telling or self.changes)

    def _documents_to_include(self) -> str:
        largest_first = sorted(self.documents, key=lambda path: -self.documents[path])
        places = [f"{terminal_line(path)} ({self.documents[path]:,})" for path in largest_first]
        return (
            f"This project has documents already: {listed(places)}.\n"
            "`pensieve include` lists them, and `pensieve include --all` reads them where they lie."
        )

    def _notes_to_write(self) -> str:
        lines = ["Perhaps worth recording with `pensieve self-improve`:"]
        for candidate in self.candidates:
            lines.append(f"  {terminal_line(candidate.source)}: {candidate.evidence}")
            lines.append(f"      {candidate.type}: {candidate.question}")
        return "\n".join(lines)


def run(
    project: Project, *, instructions: bool = True, minimal: bool = False, dry_run: bool = False
) -> Outcome[Initialised]:
    tool = partial(plan, instructions=instructions, minimal=minimal)
    outcome = apply(project, "init", tool, dry_run=dry_run, creates=True)
    result = replace(outcome.result, changes=outcome.changes, dry_run=dry_run)
    return replace(outcome, result=result)


def plan(corpus: Corpus, *, instructions: bool = True, minimal: bool = False) -> Plan[Initialised]:
    """Plan the files that the project lacks, with advice on those that it has."""
    advice = []
    for folder, notes in legacy_folders(corpus.tree, corpus.project.data_path):
        found = f"{folder}/ holds {counted(len(notes), 'older note')}."
        advice.append(f"{found} Bring them in with `pensieve migrate`.")

    files: dict[str, bytes | None] = {}
    if minimal:
        files |= project_files.minimal_scaffold(corpus)
    else:
        site_files, site_advice = _sessions_and_site(corpus)
        files |= project_files.missing_scaffold(corpus) | site_files
        advice += site_advice

    if instructions:
        files |= _instruction_files(corpus.with_changes(files))
        command = launcher.command(corpus.with_changes(files))
        if command == launcher.PLAIN and not shutil.which(command):
            advice.append("The routes tell agents to run `pensieve`. Put it on their PATH.")

    documents = {each.path: len(each.documents) for each in include.candidates(corpus)}
    return Plan(
        Initialised(advice, candidates(corpus), documents), files, refresh_state=not minimal
    )


def _sessions_and_site(corpus: Corpus) -> tuple[dict[str, bytes], list[str]]:
    """Return noxfile.py and mkdocs.yml or, where the project has its own, advice on those."""
    files, advice = {}, []
    source = origin.shareable()
    has_noxfile = _has(corpus, launcher.NOXFILE)
    if has_noxfile:
        advice += _advice_on_their_noxfile(corpus, source)
    else:
        requirement = source.requirement if source else None
        files[launcher.NOXFILE] = project_files.noxfile(requirement).encode()
        advice += _advice_on_our_noxfile(source)

    their_mkdocs = [name for name in site_configs.FILE_NAMES if _has(corpus, name)]
    if their_mkdocs:
        advice += _advice_on_their_mkdocs(corpus, their_mkdocs[0])
    else:
        files[site_configs.FILE_NAMES[0]] = project_files.mkdocs(corpus).encode(errors="replace")
    files |= project_files.ignoring_output(corpus, site=not their_mkdocs, nox=not has_noxfile)
    return files, advice


def _has(corpus: Corpus, name: str) -> bool:
    return os.path.lexists(corpus.project.root / name)


def _instruction_files(corpus: Corpus) -> dict[str, bytes | None]:
    # A block that is there keeps its wording.
    files: dict[str, bytes | None] = dict(sync_instructions.refreshed(corpus))
    try:
        return files | dict(sync_instructions.plan(corpus.with_changes(files)).files)
    except PensieveError as error:
        error.remedy += " Or leave this file alone with `init --no-instructions`."
        raise


def _advice_on_our_noxfile(source: Origin | None) -> list[str]:
    if source is None:
        return [
            f"It is not known where Pensieve Docs was installed from, so {launcher.NOXFILE} works "
            "only where it is installed beside nox."
        ]
    if source.is_local:
        return [
            f"{launcher.NOXFILE} installs Pensieve Docs from {source.path}, which only this "
            "machine has. Before you share it, put a git URL there."
        ]
    return []


def _advice_on_their_noxfile(corpus: Corpus, source: Origin | None) -> list[str]:
    if launcher.nox_prefix(corpus) is not None:
        return []
    advice = [
        f"For the nox sessions, add to {launcher.NOXFILE}:\n"
        "    from pensieve_docs import sessions\n"
        '    sessions.register()  # With prefix="notes-" if a name clashes with one of yours.'
    ]
    if source:
        advice.append(
            "They need Pensieve Docs beside nox. Wherever you install nox, add:\n"
            f"    {json.dumps(source.requirement)}"
        )
    return advice


def _advice_on_their_mkdocs(corpus: Corpus, name: str) -> list[str]:
    try:
        if project_files.enables_plugin(corpus.tree.read(name) or b""):
            return []
    except UnreadableError:
        pass  # The advice holds for a file that we cannot read, too.
    return [f"To publish the notes with your docs, add to {name}:\n    plugins:\n      - pensieve"]
