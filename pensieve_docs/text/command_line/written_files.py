"""The files that a command itself writes or removes. What a generator writes does not show."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pensieve_docs.text.command_line import SimpleCommand

_REMOVERS = ("rm", "unlink", "shred", "remove-item", "ri", "del", "erase", "rd")
_MOVERS = ("mv", "move-item", "mi", "move")
_COPIERS = ("cp", "install", "ln", "copy-item", "cpi", "copy")
_WRITERS = ("tee", "touch", "truncate", "sponge")
# The first operand is the file, and the second its text or its new name.
_CMDLETS = {"set-content", "add-content", "clear-content", "out-file", "new-item", "tee-object"}
_CMDLETS |= {"ac", "rename-item", "ren"}
_EDITORS = ("sed", "gsed", "perl", "ruby", "awk", "gawk", "yq")
PROGRAMS = {*_REMOVERS, *_MOVERS, *_COPIERS, *_WRITERS, *_CMDLETS, *_EDITORS, "dd"}
_PATCHERS = ("apply_patch", "applypatch", "patch", "apply")
# What these print is the agent's own text, or an edited copy of a file.
_PRINTERS = {":", "true", "echo", "printf", "cat", "head", "tail", "grep", "sort", "tr", "jq"}
_PRINTERS |= {"write-output", "get-content"}

# Options whose value is no file to write.
_WITH_VALUES = {"touch": "-r -d -t", "truncate": "-s -r", "install": "-m -o -g"}
_OF_CMDLETS = "-value -encoding -itemtype -type -inputobject -erroraction -newname -filter -exclude"
_SCRIPT_OPTION = r"-[a-zA-Z0-9]*[eE]|-f|--expression|--file"
_IN_PLACE = r"-[nprEsuzlaw0-9]*i|--in-?place"
_PATCHED_FILE = r"(?m)^(?:\*\*\* (?:\w+ File|Move to): |--- a/|\+\+\+ b/)([^\t\n]+)"
_MOST_FILES = 2000  # Of one glob or folder.
_MOST_SEARCHED = 20_000


def is_by_hand(command: SimpleCommand) -> bool:
    """Tell an edit from a generator whose output is redirected, as in `uv export > FILE`."""
    if not command.written or command.stdin or command.program in _PRINTERS | PROGRAMS:
        return True
    words = command.layers[0]
    return len(words) == 1 and "/" not in words[0]  # PowerShell prints a bare string.


def written_by(command: SimpleCommand, start: str) -> list[str]:
    """Return the absolute paths that the command changes, if its line began in the folder `start`.

    They need not exist. A folder that is removed or moved comes with the files in it.
    """
    name, arguments = command.program, command.arguments
    below = ""
    if name == "git" and arguments[1:] and arguments[0] == "-C":
        below, arguments = arguments[1], arguments[2:]
    if name == "git" and arguments[:1] and arguments[0] in ("rm", "mv", "apply"):
        name, arguments = "git" if "-n" in arguments else arguments[0], arguments[1:]
    if name not in PROGRAMS and name not in _PATCHERS and not command.written:
        return []
    folder = os.path.join(start, os.path.expanduser(command.folder))
    paths = paths_named(command.written, folder)
    if {"--cached", "--dry-run", "--check", "--stat", "--help", "-WhatIf"} & set(arguments):
        return paths
    folder = os.path.join(folder, below)
    if name in _MOVERS or name in _COPIERS:
        sources, targets = _sources_and_targets(name, arguments, folder)
        return paths + targets + (_with_contents(sources) if name in _MOVERS else [])
    named = paths_named(_targets(name, arguments, command.stdin), folder)
    return paths + (_with_contents(named) if name in _REMOVERS else named)


def paths_named(words: Sequence[str], folder: str) -> list[str]:
    """Return the absolute paths that the words stand for, less those that a variable hides."""
    paths: list[str] = []
    for word in _without_braces(words):
        path = os.path.normpath(os.path.join(folder, os.path.expanduser(word)))
        if not word or ("$" in path and not os.path.lexists(path)):
            continue
        if "**" in word:
            from pensieve_docs.text import globs

            # Unlike `glob`, this gives up on a huge tree.
            below = islice(_files_below([path.partition("*")[0]]), _MOST_SEARCHED)
            spellings = (file.replace(os.sep, "/") for file in below)
            found = globs.matching(path.replace(os.sep, "/"), spellings)
            paths += map(os.path.normpath, islice(found, _MOST_FILES))
        elif "*" in word or "?" in word:
            import glob

            paths += sorted(islice(glob.iglob(path), _MOST_FILES))
        else:
            paths.append(path)
    return paths


def _without_braces(words: Sequence[str]) -> Iterator[str]:
    for word in words:
        if "{" in word and len(word) < _MOST_FILES:
            from pensieve_docs.text import globs

            yield from globs.expanded(word)
        elif "\0" not in word:
            yield word


def _targets(name: str, arguments: Sequence[str], stdin: str) -> list[str]:
    if name in _PATCHERS:
        return re.findall(_PATCHED_FILE, "\n".join([stdin, *arguments]))
    if name == "dd":
        return [word[3:] for word in arguments if word.startswith("of=")]
    if name in _EDITORS:
        return _edited_in_place(arguments)
    operands = _operands(name, arguments)
    if name in _CMDLETS:
        return _value_of(arguments, "-path", "-literalpath", "-filepath") or operands[:1]
    return operands if name in PROGRAMS else []


def _edited_in_place(arguments: Sequence[str]) -> list[str]:
    if not any(re.match(_IN_PLACE, word) for word in arguments):
        return []
    operands, has_script = [], False
    remaining = iter(arguments)
    for word in remaining:
        if re.fullmatch(_SCRIPT_OPTION, word):
            has_script = bool(next(remaining, ""))
        elif word and word != "inplace" and not word.startswith("-"):  # As in `awk -i inplace`.
            operands.append(word)
    return operands if has_script else operands[1:]


def _sources_and_targets(
    name: str, arguments: Sequence[str], folder: str
) -> tuple[list[str], list[str]]:
    operands = _operands(name, arguments)
    target = _value_of(arguments, "-destination", "--target-directory")
    if "-t" in arguments:
        target = _value_of(arguments, "-t")
    target = target or operands[1:][-1:]
    sources = paths_named([word for word in operands if word not in target], folder)
    targets = paths_named(target, folder)
    if targets and (os.path.isdir(targets[0]) or target[0].endswith("/")):
        targets = [os.path.join(targets[0], os.path.basename(path)) for path in sources]
    return sources, targets


def _operands(name: str, arguments: Sequence[str]) -> list[str]:
    with_values = _WITH_VALUES.get(name, _OF_CMDLETS).split()
    operands = []
    remaining = iter(arguments)
    for word in remaining:
        if word.lower() in with_values:
            next(remaining, "")
        elif not word.startswith("-"):
            operands.append(word)
    return operands


def _value_of(arguments: Sequence[str], *options: str) -> list[str]:
    for position, word in enumerate(arguments):
        if word.lower() in options:
            return list(arguments[position + 1 : position + 2])
    return []


def _with_contents(paths: list[str]) -> list[str]:
    return [*paths, *islice(_files_below(paths), _MOST_FILES)]


def _files_below(paths: list[str]) -> Iterator[str]:
    for path in paths:
        if not os.path.islink(path):
            for folder, _, names in os.walk(path):
                yield from (os.path.join(folder, name) for name in names)
