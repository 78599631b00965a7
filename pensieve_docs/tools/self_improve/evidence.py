"""What git knows about a piece of work, for an agent to write a note from. It invents no prose."""

import json
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import Scan
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import and_more, listed
from pensieve_docs.text.escape import terminal_line

_MOST_FILES = 200
_MOST_COMMITS = 50
_MOST_SOURCES = 20  # A note about more files than this is about none of them.
_MOST_LINES = 25  # Of each list in the text, which keeps all of it near 1,500 tokens.
_STATUSES = {"A": "added", "D": "deleted", "R": "renamed", "C": "added"}


class ChangedFile(Struct, frozen=True, omit_defaults=True):
    path: str
    status: str  # added, modified, deleted or renamed
    old_path: str = ""


class CommitMessage(Struct, frozen=True):
    commit: str
    message: str


class CitingNote(Struct, frozen=True):
    key: str
    title: str
    revision: str
    files: list[str]

    def as_text(self) -> str:
        return f"{self.key} ({self.title}), revision {self.revision}: {listed(self.files)}"


class DiffEvidence(Struct, frozen=True):
    source: str  # "staged", "work tree" or "since REV"
    files: list[ChangedFile]
    omitted_files: int
    commits: list[CommitMessage]
    notes: list[CitingNote]
    skeleton: dict[str, Any] | None

    def as_json(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))

    def as_text(self) -> str:
        if not self.skeleton:
            return "Nothing has changed. For work that is committed, name a revision: HEAD~1."
        files = [f"{file.status} {file.path}" for file in self.files]
        commits = []
        for commit in self.commits:
            commits += f"{commit.commit} {commit.message}".replace("\n", "\n  ").split("\n")
        notes = [note.as_text() for note in self.notes]
        skeleton = json.dumps(self.skeleton, ensure_ascii=False, indent=2)
        parts = [
            _section(f"Changed files ({self.source})", files, self.omitted_files),
            _section("Commits", commits),
            _section("Notes that cite these files, and may need an update", notes),
            "Fill this in, and give it to self-improve. In `aliases`, put the symptom in the words "
            "of someone who does not know the cause, and the title in the team's other language.\n"
            + skeleton,
        ]
        return "\n\n".join(filter(None, parts))


def _section(title: str, lines: list[str], omitted: int = 0) -> str:
    if not lines:
        return ""
    shown = lines[:_MOST_LINES]
    rest = and_more(omitted + len(lines) - len(shown))
    return "\n  ".join([f"{title}:", *map(terminal_line, shown), *rest])


def from_diff(
    corpus: Corpus, since: str | None = None, *, layer: str = "knowledge"
) -> DiffEvidence:
    """Gather the staged changes, else those of the work tree, or all since a revision."""
    corpus.require_folder()
    root = corpus.project.root
    if not git.is_in_work_tree(root):
        remedy = "Give the note as JSON, a Markdown file or flags instead."
        raise PensieveError("A diff needs a git repository, and this is not one.", remedy)
    commits: list[CommitMessage] = []
    if since:
        base = _fork_point(corpus, since)
        source, files = f"since {since}", _code_files(corpus, git.changes_since(root, base))
        commits = _commits(corpus, base)
    elif files := _code_files(corpus, git.staged_changes(root)):
        source = "staged"
    else:
        source, files = "work tree", _code_files(corpus, git.changes_since(root))

    paths = [file.path for file in files] + [file.old_path for file in files if file.old_path]
    notes = []
    for key, cited in Scan(corpus).notes_citing(paths).items():
        note = corpus.notes[key]
        notes.append(CitingNote(key, note.title, note.revision, cited))
    skeleton = _skeleton(layer, files, notes) if files or commits else None
    shown = files[:_MOST_FILES]
    return DiffEvidence(source, shown, len(files) - len(shown), commits, notes, skeleton)


def _fork_point(corpus: Corpus, revision: str) -> str:
    """Return where this work left `revision`. What that gained later is not part of it."""
    base = git.merge_base(corpus.project.root, revision, "HEAD")
    if not base:
        remedy = (
            "Name a commit, branch or tag, such as HEAD~3 or main. A shallow clone may lack it."
        )
        raise PensieveError(
            f"`{revision}` is not a revision that shares history with HEAD.", remedy
        )
    return base


def _code_files(corpus: Corpus, changes: list[git.PathChange]) -> list[ChangedFile]:
    files = []
    for change in changes:
        if not change.path.startswith(corpus.path("")):
            status = _STATUSES.get(change.status[0], "modified")
            # A file's name, like a commit's message, may hold a credential.
            path, old_path = credentials.mask(change.path), credentials.mask(change.old_path)
            files.append(ChangedFile(path, status, old_path))
    return files


def _commits(corpus: Corpus, base: str) -> list[CommitMessage]:
    entries = git.read_log(corpus.project.root, f"{base}..HEAD", limit=_MOST_COMMITS)
    return [CommitMessage(entry.sha[:7], credentials.mask(entry.message)) for entry in entries]


def _skeleton(layer: str, files: list[ChangedFile], notes: list[CitingNote]) -> dict[str, Any]:
    """Return a request to fill in.

    Its empty title is refused, so it cannot be captured unfilled.
    """
    body = ""
    for name in SCHEMA.layers[layer].sections:
        body += f"## {SCHEMA.sections[name][0]}\n\n"
        if name == "exploration":
            body += "".join(
                f"- {each.labels[0]}: \n" for each in SCHEMA.exploration_entries.values()
            )
    skeleton: dict[str, Any] = {"type": layer, "title": ""}
    if layer == "pipeline":
        skeleton["description"] = ""
    present = [file.path for file in files if file.status != "deleted"]
    return skeleton | {
        "body": body,
        "tags": [],
        "aliases": [],
        "sources": present[:_MOST_SOURCES],
        "related": [note.key for note in notes[:_MOST_SOURCES]],
    }
