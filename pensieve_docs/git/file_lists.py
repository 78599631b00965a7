"""Which files there are: tracked, ignored, in a commit, or with some text in them."""

import os
import posixpath
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from pensieve_docs.git.process import GitError, ask, fields, records, run

# Git's modes for what is not a plain file.
FOLDER, SYMLINK, SUBMODULE = "040000", "120000", "160000"

_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")


class TreeEntry(NamedTuple):
    mode: str
    object_id: str


class Placeholders(NamedTuple):
    hidden: set[str]  # Left out by a sparse checkout.
    symlinks: set[str]  # Checked out as a plain file that holds the target's path.


def placeholders(folder: Path, paths: Collection[str]) -> Placeholders:
    """Find the tracked files at or below `paths` that the disk does not show as they are."""
    found = Placeholders(set(), set())
    listing = ask(folder, "ls-files", "-z", "-t", "--stage", "--", *paths) or ""
    for record in listing.split("\0")[:-1]:
        details, _, path = record.partition("\t")
        tag, mode, _, _ = details.split()
        if tag == "S" and not os.path.lexists(folder / path):
            found.hidden.add(path)
        elif mode == SYMLINK and (folder / path).is_file() and not (folder / path).is_symlink():
            found.symlinks.add(path)
    # Otherwise someone has put a file in the symlink's place.
    if found.symlinks and ask(folder, "config", "--type=bool", "core.symlinks") != "false":
        found.symlinks.clear()
    return found


def tracked_files(folder: Path) -> list[str]:
    """List the files in the index, spelled as the file system takes them."""
    return os.fsdecode(run(folder, "ls-files", "-z")).split("\0")[:-1]


def unignored_files(folder: Path, *paths: str) -> list[str]:
    """List each file below `folder`, or below `paths`, that is tracked or is not ignored."""
    options = ("-z", "--cached", "--others", "--exclude-standard")
    return records(folder, "ls-files", *options, "--", *paths)


def ignored_below(folder: Path, path: str) -> list[str]:
    """List what git ignores below `path`. A folder ends in `/`, and stands for all in it."""
    return records(folder, *_IGNORED, "--directory", "--", path)


def ignored_among(folder: Path, files: Collection[str]) -> set[str]:
    """Return those of `files` that are on disk, untracked and ignored."""
    if not files:
        return set()
    # Their folders are few enough for a command line.
    places = files if len(files) == 1 else {posixpath.dirname(file) or file for file in files}
    ignored = set(records(folder, *_IGNORED, "--", *sorted(places)))
    return {file for file in files if fields(os.fsencode(file))[0] in ignored}


def matching_ignore_rules(folder: Path, paths: Collection[str]) -> set[str]:
    """Return those of `paths` that `.gitignore` names, whether or not they exist or are tracked."""
    command = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
    listing = "\0".join(f"./{path}" for path in paths).encode()
    try:
        answer = run(folder, *command, stdin=listing) if paths else b""
    except GitError:  # How it says that it ignores none.
        return set()
    return {path.removeprefix("./") for path in answer.decode().split("\0")[:-1]}


def submodules(folder: Path) -> list[str]:
    """List the submodules in the index. Empty outside a repository."""
    index = (ask(folder, "ls-files", "--stage", "-z") or "").split("\0")
    return [record.partition("\t")[2] for record in index if record.startswith(SUBMODULE)]


def committed_files(folder: Path, commit: str) -> list[str]:
    return records(folder, "ls-tree", "-r", "-z", "--name-only", commit, "--")


def tree_entries(folder: Path, commit: str) -> dict[str, TreeEntry]:
    """Return everything in a commit, folders too, by its path from the top of the repository."""
    entries = {}
    for record in records(folder, "ls-tree", "-z", "-r", "-t", "--full-tree", commit):
        details, _, path = record.partition("\t")
        mode, _, object_id = details.split()
        entries[path] = TreeEntry(mode, object_id)
    return entries


def files_containing(
    folder: Path, texts: Iterable[str], commit: str | None, *, as_words: bool
) -> list[str]:
    """List the tracked code that contains any of `texts`, on disk or at `commit`."""
    options = ["--word-regexp"] if as_words else []
    return _grep(folder, [*options, *(f"-e{text}" for text in texts)], commit)


def files_containing_all(folder: Path, texts: Iterable[str], commit: str | None) -> list[str]:
    """List the tracked code that contains each of `texts`, in upper or lower case."""
    return _grep(folder, ["--all-match", "--ignore-case", *(f"-e{text}" for text in texts)], commit)


def _grep(folder: Path, options: list[str], commit: str | None) -> list[str]:
    """Search the text files, except Markdown, which may be most of them."""
    command = ["--no-literal-pathspecs", "grep", "--files-with-matches", "--fixed-strings", "-I"]
    command += ["-z", "--no-color", "--no-full-name", "--no-recurse-submodules", *options]
    command += [*filter(None, [commit]), "--", ".", ":(exclude)*.md"]
    listed = (ask(folder, *command) or "").split("\0")[:-1]  # Git fails if it finds none.
    return [each.partition(":")[2] for each in listed] if commit else listed
