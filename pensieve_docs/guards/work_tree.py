"""Checking the whole work tree. A later run reads only the files that git says have changed."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.file_text import digest, revision_of
from pensieve_docs.guards.breaches import Breach, breaches_in, can_break
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.declared import Declared, Problem
from pensieve_docs.guards.guard import Guard
from pensieve_docs.system import parallel
from pensieve_docs.text import globs
from pensieve_docs.text.lists import listed

_log = logging.getLogger(__name__)

_Spot = tuple[int, str, int]  # A breach's line, text and repeat.


class Checked(NamedTuple):
    guards: list[Guard]
    breaches: list[Breach]
    problems: list[Problem]


class _Scan(Struct, frozen=True):
    """What one guard found in the work tree."""

    commit: str | None = None
    uncommitted: list[str] = []  # Git cannot say later whether these have changed again.
    witness: str | None = None  # A file that the guard could judge, which shows that it can fail.
    spots: dict[str, list[_Spot]] = {}

    def after_reading(self, paths: list[str], guard: Guard, files: CodeFiles) -> "_Scan":
        def spots_in(path: str) -> list[_Spot] | None:
            data = files.read(path)
            if data is None or not can_break(guard, path, data):
                return None
            return [(each.line, each.text, each.repeat) for each in breaches_in(guard, path, data)]

        _log.debug("Checking %d files against `%s` of %s", len(paths), guard, guard.key)
        witness, spots = self.witness, dict(self.spots)
        for path, found in zip(paths, parallel.imap(spots_in, paths), strict=True):
            if found is not None:
                witness = witness or path
            if found:
                spots[path] = found
        return _Scan(witness=witness, spots=spots)


def check(corpus: Corpus, declared: Declared) -> Checked:
    breaches: list[Breach] = []
    problems = list(declared.problems)
    files = CodeFiles(corpus)
    for guard in declared.guards:
        scan = _cached_scan(corpus, guard, files)
        for path, spots in sorted(scan.spots.items()):
            breaches += [Breach(guard, path, *spot) for spot in spots]
        if not scan.witness and _must_find_files(corpus, guard):
            problems.append(_nothing_to_check(guard, files))
    return Checked(declared.guards, breaches, problems)


def idle_guards(corpus: Corpus, guards: Sequence[Guard], files: CodeFiles) -> list[Problem]:
    """The guards that have no file to judge. Unlike `check`, it stops reading at the first."""

    def can_judge(guard: Guard, path: str) -> bool:
        data = files.read(path)
        return data is not None and can_break(guard, path, data)

    problems = []
    for guard in guards:
        judged = (can_judge(guard, path) for path in covered_paths(guard, files))
        if _must_find_files(corpus, guard) and not any(judged):
            problems.append(_nothing_to_check(guard, files))
    return problems


def covered_paths(guard: Guard, files: CodeFiles) -> list[str]:
    within = {path for pattern in guard.within for path in globs.covered(pattern, files.paths)}
    return sorted(path for path in within if files.is_code(path) and not guard.leaves_out(path))


def _cached_scan(corpus: Corpus, guard: Guard, files: CodeFiles) -> _Scan:
    if not files.head:
        return _Scan().after_reading(covered_paths(guard, files), guard, files)
    uncommitted = sorted(filter(guard.covers, files.changed_since(files.head)))
    contents = [(path, revision_of(files.read(path) or b"")) for path in uncommitted]
    listed_now = sorted(files.listed(uncommitted))
    documents = sorted(filter(guard.covers, files.included))
    rule = guard.key, guard.kind, guard.pattern, guard.within, guard.excepted, documents

    def update(earlier: _Scan | None) -> _Scan:
        scan = _updated(earlier, guard, files) if earlier else None
        scan = scan or _Scan().after_reading(covered_paths(guard, files), guard, files)
        return replace(scan, commit=files.head, uncommitted=uncommitted)

    state = digest([files.head, contents, listed_now])
    return corpus.cache.latest(f"guard {digest(rule)}", state, update, _Scan)


def _updated(earlier: _Scan, guard: Guard, files: CodeFiles) -> _Scan | None:
    """The earlier scan with what changed since read again. None if that is not enough."""
    try:
        since = files.changed_since(earlier.commit or "")
    except git.GitError:  # A rebase may have dropped that commit.
        return None
    changed = {*earlier.uncommitted, *filter(guard.covers, since)}
    spots = {path: found for path, found in earlier.spots.items() if path not in changed}
    witness = None if earlier.witness in changed else earlier.witness
    scan = _Scan(witness=witness, spots=spots)
    scan = scan.after_reading(sorted(files.listed(changed)), guard, files)
    lost_its_witness = earlier.witness and not scan.witness
    return None if lost_its_witness else scan


def _must_find_files(corpus: Corpus, guard: Guard) -> bool:
    if guard.kind == "forbid_file":
        return False  # Finding none is how it holds.
    # A company's maxim about Go is no fault in a project that has none.
    note = corpus.notes[guard.key]
    return not (note.included and guard.path == note.path)


def _nothing_to_check(guard: Guard, files: CodeFiles) -> Problem:
    scope = listed([f"`{pattern}`" for pattern in guard.within])
    paths = covered_paths(guard, files)
    if guard.kind == "forbid_code" and any(map(files.read, paths)):
        message = f"ast-grep cannot read `{guard.pattern}` as code of any file in {scope}."
        fix = "Write one whole expression or statement in the files' language, or use `forbid`."
    else:
        message = f"The guard `{guard}` could never fail: {scope} leaves no text file to check."
        fix = "Correct `in` or `except`. Globs start at the project's root; `**/` is any folder."
    return Problem(guard.key, guard.path, guard.line, message, fix)
