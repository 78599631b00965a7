"""What git knows about a piece of work, for an agent to write a note from. It invents no prose."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs import history
from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import git
from pensieve_docs.text import credentials, lists

_MOST_FILES, _MOST_COMMITS, _MOST_SOURCES = 200, 50, 20
_STATUSES = {"A": "added", "D": "deleted", "R": "renamed", "C": "added"}


class ChangedFile(Struct, frozen=True, omit_defaults=True):
    path: str
    status: str  # added, modified, deleted or renamed
    old_path: str = ""


class Commit(Struct, frozen=True):
    commit: str
    message: str


class CitingNote(Struct, frozen=True):
    key: str
    title: str
    revision: str
    files: list[str]


class Evidence(Struct, frozen=True):
    source: str  # "staged", "work tree" or "since REV"
    files: list[ChangedFile]
    omitted_files: int
    commits: list[Commit]
    notes: list[CitingNote]
    skeleton: dict[str, Any] | None

    def as_json(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))

    def as_text(self) -> str:
        if not self.skeleton:
            return "Nothing has changed. For work that is committed, name a revision: HEAD~1."
        sections = {
            f"Changed files ({self.source})": [
                *(f"{f.status} {f.path}" for f in self.files),
                *lists.and_more(self.omitted_files),
            ],
            "Commits": [f"{c.commit} {c.message}".replace("\n", "\n    ") for c in self.commits],
            "Notes that cite these files, and may need an update": [
                f"{n.key} ({n.title}), revision {n.revision}: {', '.join(n.files)}"
                for n in self.notes
            ],
        }
        parts = ["\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines]
        skeleton = json.dumps(self.skeleton, ensure_ascii=False, indent=2)
        return "\n\n".join(
            [*parts, f"Fill this in, and give it to `pensieve self-improve -`:\n{skeleton}"]
        )


def from_diff(corpus: Corpus, since: str | None = None, *, layer: str = "knowledge") -> Evidence:
    """The staged changes, else those of the work tree. Or all that changed since a revision."""
    corpus.require_folder()
    if git.ask(corpus.project.root, "rev-parse", "--is-inside-work-tree") != "true":
        remedy = "Give the note as JSON, a Markdown file or flags instead."
        raise PensieveError("--from-diff needs a git repository, and this is not one.", remedy)
    commits: list[Commit] = []
    if since:
        base = _fork_point(corpus, since)
        source, files = f"since {since}", [*_diff(corpus, base), *_untracked(corpus)]
        commits = _commits(corpus, base)
    elif files := list(_diff(corpus, "--cached")):
        source = "staged"
    else:
        source, files = "work tree", [*_diff(corpus), *_untracked(corpus)]

    paths = [path for file in files for path in (file.path, file.old_path) if path]
    citing = ((corpus.notes[key], cited) for key, cited in history.citing(corpus, paths).items())
    notes = [CitingNote(note.key, note.title, note.revision, cited) for note, cited in citing]
    skeleton = _skeleton(layer, files, notes) if files or commits else None
    shown = files[:_MOST_FILES]
    return Evidence(source, shown, len(files) - len(shown), commits, notes, skeleton)


def _fork_point(corpus: Corpus, revision: str) -> str:
    """What a branch gained after this work left it is not part of this work."""
    base = git.ask(corpus.project.root, "merge-base", "--end-of-options", revision, "HEAD")
    if not base:
        remedy = (
            "Name a commit, branch or tag, such as HEAD~3 or main. A shallow clone may lack it."
        )
        raise PensieveError(
            f"`{revision}` is not a revision that shares history with HEAD.", remedy
        )
    return base


def _diff(corpus: Corpus, *what: str) -> Iterator[ChangedFile]:
    options = ["--name-status", "--find-renames", "--relative", "--no-ext-diff", "-z"]
    words = iter(_records(corpus, "diff", *options, *what, "--"))
    for letter, path in zip(words, words, strict=True):
        old_path, path = (path, next(words)) if letter[0] in "RC" else ("", path)
        if not path.startswith(corpus.path("")):
            yield ChangedFile(path, _STATUSES.get(letter[0], "modified"), old_path)


def _untracked(corpus: Corpus) -> list[ChangedFile]:
    paths = _records(corpus, "ls-files", "--others", "--exclude-standard", "-z")
    return [ChangedFile(path, "added") for path in paths if not path.startswith(corpus.path(""))]


def _commits(corpus: Corpus, base: str) -> list[Commit]:
    options = ["-z", "--no-show-signature", "--format=%h %B", f"--max-count={_MOST_COMMITS}"]
    log = _records(corpus, "log", *options, f"{base}..HEAD", "--")
    entries = (entry.partition(" ") for entry in log)
    return [Commit(commit, message.strip()) for commit, _, message in entries]


def _records(corpus: Corpus, *arguments: str) -> list[str]:
    """Git's answer under `-z`, masked: a message or a file's name may hold a credential."""
    return credentials.mask(git.text(corpus.project.root, *arguments)).split("\0")[:-1]


def _skeleton(layer: str, files: list[ChangedFile], notes: list[CitingNote]) -> dict[str, Any]:
    """Its empty title is refused, so it cannot be captured unfilled."""
    entries = "".join(f"- {each.labels[0]}: \n" for each in SCHEMA.exploration_entries.values())
    body = "".join(
        f"## {SCHEMA.sections[name][0]}\n\n{entries if name == 'exploration' else ''}"
        for name in SCHEMA.layers[layer].sections
    )
    return {
        "type": layer,
        "title": "",
        **({"description": ""} if layer == "pipeline" else {}),
        "body": body,
        "tags": [],
        "sources": [file.path for file in files if file.status != "deleted"][:_MOST_SOURCES],
        "related": [note.key for note in notes][:_MOST_SOURCES],
    }
