"""Checking the whole work tree. A later run reads only the files that git says have changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.guards.breaches import Breach, Unread
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.declared import Declared, Problem
from pensieve_docs.guards.guard import Guard, any_covers

_CachedBreach = tuple[
    int, int, str, int
]  # The number of a guard, and a breach's line, text and repeat.
_Witnesses = dict[str, str]  # For a glob of a guard, a file which shows that it can fail.


class Checked(NamedTuple):
    """What checking the whole work tree has found."""

    guards: list[Guard]
    breaches: list[Breach]
    problems: list[Problem]
    unfetched: int = 0  # How many covered files a sparse checkout of a partial clone lacks.


class _Scan(Struct, frozen=True):
    """What the guards found in the work tree."""

    commit: str = ""
    to_recheck: list[str] = []  # Git cannot say later whether these have changed.
    witnesses: _Witnesses = {}
    spots: dict[str, list[_CachedBreach]] = {}


def check(corpus: Corpus, declared: Declared, *, use_cache: bool = True) -> Checked:
    """Check the work tree against the guards, reading only what changed since the last check."""
    guards, files = declared.guards, CodeFiles(corpus)
    documents = [path for path in sorted(files.included) if _any_guard_covers(guards, path)]
    rules = digest([[(guard.key, guard.rule) for guard in guards], documents])
    kept_rules, kept = corpus.cache.last_kept("guards", _Scan) if use_cache else ("", None)
    earlier, paths = _left_to_check(kept if kept_rules == rules else None, guards, files)

    spots, unread = dict(earlier.spots), []
    unfetched = sum(collection.unfetched for collection in corpus.collections)
    to_recheck = files.changed_since(files.head) if files.head else set()
    for path, verdict in files.check(guards, filter(files.is_code, paths)):
        if verdict.breaches:
            spots[path] = [_cached_breach(each, guards) for each in verdict.breaches]
        unread += verdict.unread
        unfetched += (is_unfetched := files.is_unfetched(path))
        if verdict.unread or is_unfetched or files.is_symlink(path):
            to_recheck.add(path)
    witnesses = _find_witnesses(corpus, guards, files, earlier.witnesses)

    covered_to_recheck = sorted(path for path in to_recheck if _any_guard_covers(guards, path))
    scan = _Scan(files.head, covered_to_recheck, witnesses, spots)
    if use_cache and files.head and (kept_rules, kept) != (rules, scan):
        corpus.cache.keep("guards", rules, scan)

    breaches = []
    for path, found in sorted(spots.items()):
        for number, line, text, repeat in found:
            breaches.append(Breach(guards[number], path, line, text, repeat))
    problems = [*declared.problems, *_without_witness(corpus, guards, files, witnesses)]
    problems += dict.fromkeys(map(unread_problem, unread))
    problems += idle_requirements(corpus, declared, files)
    return Checked(guards, breaches, problems, unfetched)


def idle_guards(corpus: Corpus, guards: Sequence[Guard], files: CodeFiles) -> list[Problem]:
    """Find the globs that leave no file to check. Unlike `check`, it stops at the first file."""
    return _without_witness(corpus, guards, files, _find_witnesses(corpus, guards, files, {}))


def idle_requirements(corpus: Corpus, declared: Declared, files: CodeFiles) -> list[Problem]:
    """Find the globs of `require_command` that match no file, so that no edit would count."""
    problems = []
    for guard in declared.requirements:
        for glob in _required_globs(corpus, guard):
            if not any(any_covers([glob], path) for path in files.paths):
                message = f"Of the guard `{guard}`, the glob `{glob}` matches no file."
                fix = "Correct `in`. Globs start at the project's root; `**/` is any folder."
                problems.append(Problem(guard.key, guard.path, guard.line, message, fix, guard))
    return list(dict.fromkeys(problems))


def covered_paths(guard: Guard, files: CodeFiles) -> list[str]:
    return [path for path in files.paths if files.is_code(path) and guard.covers(path)]


def unread_problem(unread: Unread) -> Problem:
    """Report a file that a guard cannot read as a problem of that guard."""
    guard = unread.guard
    message = f"A guard cannot read `{unread.path}`: {unread.cause}."
    fix = f"{unread.remedy}, or list the file under the guard's `except`."
    return Problem(guard.key, guard.path, guard.line, message, fix, guard, unread.path)


def _any_guard_covers(guards: Iterable[Guard], path: str) -> bool:
    return any(guard.covers(path) for guard in guards)


def _cached_breach(breach: Breach, guards: list[Guard]) -> _CachedBreach:
    return guards.index(breach.guard), breach.line, breach.text, breach.repeat


def _left_to_check(
    earlier: _Scan | None, guards: list[Guard], files: CodeFiles
) -> tuple[_Scan, list[str]]:
    """Return what still holds of an earlier scan, and the files that must be read."""
    if earlier is None or not files.head:
        return _Scan(), files.paths
    try:
        since = files.changed_since(earlier.commit)
    except git.GitError:  # A rebase may have dropped that commit.
        return _Scan(), files.paths
    changed = {*earlier.to_recheck, *(path for path in since if _any_guard_covers(guards, path))}
    spots = {path: found for path, found in earlier.spots.items() if path not in changed}
    witnesses = {name: path for name, path in earlier.witnesses.items() if path not in changed}
    return _Scan(witnesses=witnesses, spots=spots), sorted(files.listed(changed))


def _find_witnesses(
    corpus: Corpus, guards: Sequence[Guard], files: CodeFiles, known: Mapping[str, str]
) -> _Witnesses:
    witnesses = {}
    for guard in guards:
        for glob in _required_globs(corpus, guard):
            name = digest([guard.rule, glob])
            if path := known.get(name) or _first_witness(guard, glob, files):
                witnesses[name] = path
    return witnesses


def _first_witness(guard: Guard, glob: str, files: CodeFiles) -> str | None:
    for path in _paths_in(guard, glob, files):
        if files.could_break(guard, path):
            return path
    return None


def _paths_in(guard: Guard, glob: str, files: CodeFiles) -> Iterator[str]:
    for path in files.paths:
        if any_covers([glob], path) and files.is_code(path) and not guard.leaves_out(path):
            yield path


def _required_globs(corpus: Corpus, guard: Guard) -> Sequence[str]:
    """Return the globs of the guard's `in` that must each leave a file to check."""
    if guard.kind == "forbid_file":
        return ()  # Finding none is how it holds.
    # A company's maxim about Go is no fault in a project that has none.
    note = corpus.notes[guard.key]
    return () if note.included and guard.path == note.path else guard.within


def _without_witness(
    corpus: Corpus, guards: Sequence[Guard], files: CodeFiles, witnesses: _Witnesses
) -> list[Problem]:
    problems = []
    for guard in guards:
        for glob in _required_globs(corpus, guard):
            if digest([guard.rule, glob]) not in witnesses:
                problems.append(_nothing_to_check(guard, glob, files))
    return problems


def _nothing_to_check(guard: Guard, glob: str, files: CodeFiles) -> Problem:
    fix = "Correct `in` or `except`. Globs start at the project's root; `**/` is any folder."
    if guard.kind == "forbid_code" and any(map(files.read, _paths_in(guard, glob, files))):
        message = f"ast-grep cannot read `{guard.pattern}` as code of any file in `{glob}`."
        fix = "Write one whole expression or statement in the files' language, or use `forbid`."
    elif len(guard.within) == 1:
        message = f"The guard `{guard}` could never fail: `{glob}` leaves no text file to check."
    else:
        message = f"Of the globs of the guard `{guard}`, `{glob}` leaves no text file to check."
    if any(any_covers([glob], path) for path in files.included):
        fix += " Guards do not read included documents."
    return Problem(guard.key, guard.path, guard.line, message, fix, guard)
