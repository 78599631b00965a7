"""The names that the code has lost, of those that notes mention."""

from collections.abc import Mapping

from pensieve_docs.staleness import last_edits, name_index, removal_search
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.mentioned_names import (
    Mentions,
    Name,
    NameKind,
    distinct_names,
    narrowed_to,
)
from pensieve_docs.staleness.reasons import since_phrase
from pensieve_docs.staleness.removal_search import Removal
from pensieve_docs.staleness.stale_lines import Missing
from pensieve_docs.text import credentials

_MOST_RENAMES = 5  # Of one name, one after the other.


def missing_names(codebase: Codebase, mentioned: Mentions) -> list[Missing]:
    """Find the names that no code holds now, and that a commit or the work tree took away."""
    files = name_index.files_by_name(codebase, distinct_names(mentioned))
    absent = narrowed_to(mentioned, {name for name, paths in files.items() if not paths})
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
    new_names = {name: _present_name(codebase, name, each) for name, each in removed.items()}
    found = []
    for note, own in narrowed_to(absent, set(removed)).items():
        for name, typed in own:
            removal, new_name = removed[name], new_names[name]
            if message := _message(codebase, name, removal, new_name):
                where = removal.commit, removal.path
                missing = Missing(note, typed, name, name.subject, message, *where, new_name)
                value = _present_value(codebase, name, removal)
                found.append(missing._replace(new_value=value if _may_quote(name, value) else None))
    return found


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


def _present_value(codebase: Codebase, name: Name, removal: Removal) -> str:
    """Return the one value that a constant or a version has now. Empty if there is none."""
    if not name.is_valued:
        return ""
    values = set(codebase.source(codebase.present_path(removal.path)).values(name))
    return values.pop() if len(values) == 1 else ""


def _may_quote(name: Name, value: str) -> bool:
    is_safe = name.kind is not NameKind.VALUE or credentials.may_quote(name.text, value)
    return bool(value) and is_safe


def _message(codebase: Codebase, name: Name, removal: Removal, new_name: str | None) -> str:
    """Word the finding. Empty if another, about the file or the name itself, says it better."""
    when = since_phrase(removal.commit)
    if name.is_valued:
        value = _present_value(codebase, name, removal)
        if not value:
            return ""
        if not _may_quote(name, value):
            return f"`{name.text}` has another value {when}."
        return f"`{name.text}` is no longer {name.detail} {when}: it is now {value}."
    fate = f": it is now `{new_name}`" if new_name else ""
    if name.kind is not NameKind.SYMBOL:
        return f"`{name.subject}` is gone {when}{fate}."
    if codebase.is_gone(removal.path):
        return ""
    return f"`{name.text}` is gone from `{removal.path}` {when}{fate}."
