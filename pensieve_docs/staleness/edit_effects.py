"""What an edit has just made untrue, and which lines of code a hook should watch for that."""

from itertools import islice
from typing import NamedTuple

from pensieve_docs.staleness import name_index, removal_search
from pensieve_docs.staleness.cited_paths import Cited
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.mentioned_names import Mentions, Name, NameKind, distinct_names
from pensieve_docs.staleness.missing_names import describe_missing
from pensieve_docs.staleness.missing_paths import missing_paths
from pensieve_docs.staleness.reasons import Reason
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.staleness.spellings import spellings
from pensieve_docs.staleness.stale_lines import Missing, stale_lines

_WATCHED_LINES = 3  # Of one name in one file. To take it away, an edit must change them all.


class WatchedLines(NamedTuple):
    """While a stripped line of `path` begins with one of `starts`, `keys` are safe."""

    path: str
    starts: list[str]
    keys: list[str]


def outdated_lines(
    codebase: Codebase, cited: Cited, mentioned: Mentions, paths: set[str]
) -> list[Reason]:
    """Find the lines that the uncommitted changes to `paths` make untrue."""
    return stale_lines(codebase, _taken_away(codebase, cited, mentioned, paths))


def watched_lines(codebase: Codebase, mentioned: Mentions) -> list[WatchedLines]:
    """List the lines of code that hold the mentioned names, for a hook to test cheaply."""
    sources = _sources_holding(codebase, distinct_names(mentioned))
    keys: dict[Name, set[str]] = {}
    for note, own in mentioned.items():
        for mention in own:
            keys.setdefault(mention.name, set()).add(note.key)
    watched = []
    for source, names in sources:
        for name in names:
            for starts in _line_starts(source, name):
                watched.append(WatchedLines(source.path, starts, sorted(keys[name])))
    return watched


def _sources_holding(codebase: Codebase, names: list[Name]) -> list[tuple[SourceFile, list[Name]]]:
    """Find some files that hold each name. If an edit took it away, the file as committed."""
    files = name_index.files_by_name(codebase, names)
    present: dict[str, list[Name]] = {}
    for name in names:
        for path in files[name]:
            present.setdefault(path, []).append(name)
    absent = [name for name in names if not files[name]]
    removed = removal_search.uncommitted_removals(codebase, absent, codebase.uncommitted.changed)

    sources = [(codebase.source(path), own) for path, own in present.items()]
    for name, removal in removed.items():
        committed = codebase.read_at(codebase.head, removal.path)
        sources.append((SourceFile(removal.path, committed), [name]))
    return sources


def _line_starts(source: SourceFile, name: Name) -> list[list[str]]:
    """Return groups of line starts. The file holds the name while one of each group stays."""
    starts = []
    for spelling in spellings(name):
        places = source.own_places if name.may_have_namesakes else source.places
        for before, after in islice(places(spelling), _WATCHED_LINES):
            # One character more tells `old` from `old_too`. A value needs the whole line.
            rest = after if name.is_valued else after[:1]
            if not rest or (name.is_valued and not rest[-1].isspace()):
                rest += "\n"
            starts.append(f"{before}{spelling}{rest}".lstrip())
    is_any_use_enough = not (name.is_valued or name.kind is NameKind.MEMBER or source.is_test)
    if starts and is_any_use_enough:
        return [starts]
    return [[start] for start in starts]


def _taken_away(
    codebase: Codebase, cited: Cited, mentioned: Mentions, paths: set[str]
) -> list[Missing]:
    """Find the names and files that the uncommitted changes to `paths` have taken away."""
    removed = removal_search.uncommitted_removals(codebase, distinct_names(mentioned), paths)
    files = name_index.files_by_name(codebase, list(removed))
    removed = {name: removal for name, removal in removed.items() if not files[name]}
    missing = describe_missing(codebase, mentioned, removed)
    if any(not (codebase.root / path).exists() for path in paths):
        for each in missing_paths(codebase, cited):
            is_edited = any(f"{each.path}/".startswith(f"{path}/") for path in paths)
            if is_edited and not each.commit:
                missing.append(each)
    return [each for each in missing if not each.is_kept]
