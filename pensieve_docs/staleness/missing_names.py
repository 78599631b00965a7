"""The names that the code has lost, of those that notes mention."""

import re
from collections.abc import Mapping
from posixpath import basename
from typing import NamedTuple

from pensieve_docs.staleness import last_edits, manuals, name_index, removal_search
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.mentioned_names import (
    Mentions,
    Name,
    NameKind,
    distinct_names,
    narrowed_to,
)
from pensieve_docs.staleness.removal_search import Removal
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.staleness.stale_lines import Missing
from pensieve_docs.text import credentials

_MOST_RENAMES = 5  # Of one name, one after the other.
_PLACED = (NameKind.MEMBER, NameKind.NEAR_FILE)


class _Fate(NamedTuple):
    now: str | None = None  # The new place or value.
    new_name: str | None = None
    left_file: bool = False


def missing_names(codebase: Codebase, mentioned: Mentions) -> list[Missing]:
    """Find the names that no code holds now, and that a commit or the work tree took away."""
    mentioned = manuals.telling_mentions(mentioned)
    names = []
    for name in distinct_names(mentioned):
        if name.kind is not NameKind.COMMAND or name.detail in codebase.programs:
            names.append(name)
    files = name_index.files_by_name(codebase, names)
    absent = narrowed_to(mentioned, {name for name in names if not files[name]})
    if not absent:
        return []
    removed = removal_search.uncommitted_removals(codebase, distinct_names(absent), codebase.edited)
    if not codebase.history.is_partial:
        earlier = narrowed_to(absent, set(distinct_names(absent)).difference(removed))
        removed |= removal_search.committed_removals(codebase, _horizons(codebase, earlier))
    return describe_missing(codebase, absent, removed)


def describe_missing(
    codebase: Codebase, absent: Mentions, removed: Mapping[Name, Removal]
) -> list[Missing]:
    """Say what became of each absent name that has a removal."""
    holders = name_index.possible_holders(codebase, removed)
    lost = {name for name in removed if _is_lost(codebase, name, removed[name], holders[name])}
    plain = {name.text for name in lost if name.may_have_namesakes}
    # That a name is gone altogether says more than that its type or its file has lost it.
    lost -= {name for name in lost if name.kind in _PLACED and name.text in plain}
    fates = {name: _fate(codebase, name, removed[name]) for name in lost}
    found = []
    for note, own in narrowed_to(absent, lost).items():
        body = codebase.corpus.body(note)
        for name, typed in own:
            removal, fate = removed[name], fates[name]
            if fate is None or _means_library(body, name, holders[name]):
                continue
            if name.kind is NameKind.NEAR_FILE and fate.now and basename(fate.now) in body:
                continue  # The note knows of both files.
            where = removal.commit, removal.path
            item = Missing(note, typed, name, name.subject, *where, fate.new_name)
            found.append(item._replace(new_value=fate.now, left_file=fate.left_file))
    return found


def _is_lost(codebase: Codebase, name: Name, removal: Removal, holders: list[SourceFile]) -> bool:
    if name.kind in (NameKind.WORD, NameKind.SETTING) and not name.may_have_namesakes:
        # A plain word may as well mean the folder, such as a skill or a package, of that name.
        return not holders and not any(f"/{name.text}/" in f"/{path}" for path in codebase.files)
    if name.kind is not NameKind.COMMAND:
        return removal.is_beyond_doubt or not holders
    extensions = codebase.programs.get(name.detail, ())
    return removal.path.endswith(extensions) and not any(
        each.path.endswith(extensions) for each in holders
    )


def _means_library(body: str, name: Name, holders: list[SourceFile]) -> bool:
    """Tell whether a note spells the name as the code does a library's, as in `ssl.Context`."""
    for source in holders:
        for before, _ in source.places(name.text):
            if (library := source.library_before(before)) and library + name.text in body:
                return True
    return False


def _horizons(codebase: Codebase, mentioned: Mentions) -> dict[Name, int]:
    """Return, for each name, the commit before which its removal concerns no note."""
    oldest: dict[Name, int] = {}
    for note, own in mentioned.items():
        horizon = last_edits.horizon(codebase, note)
        for name, _ in own:
            oldest[name] = min(horizon, oldest.get(name, horizon))
    return oldest


def _present_name(codebase: Codebase, name: Name, removal: Removal) -> str | None:
    """Return what a name is called now, through any further renames."""
    for _ in range(_MOST_RENAMES):
        if not removal.renamed_to:
            return None
        name = name._replace(text=removal.renamed_to)
        path = codebase.present_path(removal.path)
        if codebase.source(path).defines(name):
            return name.subject
        later = _next_removal(codebase, name, removal)
        if not later or not later.renamed_to:  # It may have moved to another file.
            return name.subject if name_index.files_by_name(codebase, [name])[name] else None
        removal = later
    return None


def _next_removal(codebase: Codebase, name: Name, last: Removal) -> Removal | None:
    if not last.commit:
        return None
    pending = removal_search.uncommitted_removals(codebase, [name], codebase.uncommitted.changed)
    since_then = {name: codebase.numbers[last.commit]}
    return pending.get(name) or removal_search.committed_removals(codebase, since_then).get(name)


def _fate(codebase: Codebase, name: Name, removal: Removal) -> _Fate | None:
    """Say what became of a name. None if that is unclear, or a finding on its file says it."""
    if name.is_valued:
        values = set(codebase.source(codebase.present_path(removal.path)).values(name))
        if len(values) != 1:
            return None
        value = values.pop()
        if name.kind is NameKind.VALUE and not credentials.may_quote(name.text, value):
            return _Fate()
        return _Fate(value)
    is_in_file = name.kind in (NameKind.SYMBOL, NameKind.NEAR_FILE)
    if is_in_file and codebase.is_gone(removal.path):
        return None
    if new_name := _present_name(codebase, name, removal):
        if is_in_file:
            return _Fate(None, new_name, left_file=True)
        path = codebase.present_path(removal.path)
        has_it = any(codebase.source(path).places(re.split(r"::|\.", new_name)[-1]))
        return _Fate(path if has_it else None, new_name)
    return _Fate(_new_file(codebase, name, removal), left_file=True) if is_in_file else _Fate()


def _new_file(codebase: Codebase, name: Name, removal: Removal) -> str | None:
    """Find the one file that has taken over a name. One that had it all along has a namesake."""
    sources = map(codebase.source, name_index.files_with(codebase, [name.text]))
    paths = [each.path for each in sources if not each.is_test and each.declares(name.text)]
    if len(paths) != 1:
        return None
    before = codebase.read_at(f"{removal.commit}^" if removal.commit else codebase.head, paths[0])
    return None if SourceFile(paths[0], before).declares(name.text) else paths[0]
