"""The lines of notes that one piece of work makes untrue: a branch, or an edit just made."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.history import holders, loss, lost_names, removals
from pensieve_docs.history.citations import citations
from pensieve_docs.history.freshness import current_notes, untrue_lines
from pensieve_docs.history.loss import Loss
from pensieve_docs.history.lost_paths import lost_paths
from pensieve_docs.history.names import Kind, Name
from pensieve_docs.history.reason import Reason
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.source import Source, spellings
from pensieve_docs.history.wording import Wording

_WATCHED_LINES = 3  # Of one name in one file. To take it away, an edit must change them all.


class WatchedLines(NamedTuple):
    """While a line of `path` begins with one of `starts`, indent aside, `keys` are safe."""

    path: str
    starts: list[str]
    keys: list[str]


def outdated(corpus: Corpus, base: str, head: str | None = None) -> list[Reason]:
    """What the commits after `base` make untrue, up to `head` or with the work tree.

    `corpus` holds the notes as they are there.
    """
    if _is_off(corpus):
        return []
    notes = current_notes(corpus)
    with Repository(corpus, head) as repository:
        try:
            if repository.holds_only_notes:
                return []
            found = untrue_lines(repository, notes, citations(corpus, notes))
            on_branch = git.commits_between(repository.root, base, repository.head) if found else []
        except git.GitError:
            return []
    return [reason for reason in found if reason.commit in {None, *on_branch}]


def made_untrue(corpus: Corpus, paths: Iterable[str]) -> list[Reason]:
    """What the uncommitted changes to `paths` make untrue. No line is dated, so this is quick."""
    if _is_off(corpus):
        return []
    with Repository(corpus) as repository:
        try:
            losses = _lost_from(repository, set(paths))
        except git.GitError:
            return []
    return loss.merged(_claimed(corpus, losses))


def watched_words(corpus: Corpus) -> list[WatchedLines]:
    """What an edit must change before it can outdate a name, for a hook to test cheaply."""
    if _is_off(corpus):
        return []
    notes = current_notes(corpus)
    with Repository(corpus) as repository:
        try:
            if not repository.ledger.has_code:
                return []
            mentioned = lost_names.mentions(corpus, notes, citations(corpus, notes))
            sources = _sources_holding(repository, lost_names.distinct(mentioned))
        except git.GitError:
            return []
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


def _sources_holding(repository: Repository, names: list[Name]) -> list[tuple[Source, list[Name]]]:
    """Some files that hold each name. If an uncommitted edit took it, the file as it was."""
    held = holders.holders(repository, names)
    present: dict[str, list[Name]] = {}
    for name in names:
        for path in held[name]:
            present.setdefault(path, []).append(name)
    absent = [name for name in names if not held[name]]
    removed = removals.uncommitted_removals(repository, absent, repository.uncommitted.changed)

    sources = [(Source(path, repository.read(path)), own) for path, own in present.items()]
    for name, removal in removed.items():
        committed = repository.read_at(repository.head, removal.path)
        sources.append((Source(removal.path, committed), [name]))
    return sources


def _line_starts(source: Source, name: Name) -> list[list[str]]:
    """Groups of line starts. The file holds the name for as long as one of each group stays."""
    starts = []
    for spelling in spellings(name):
        for before, after in islice(source.places(spelling), _WATCHED_LINES):
            # One character more tells `old` from `old_too`. A value needs the whole line.
            rest = after if name.is_valued else after[:1]
            if not rest or (name.is_valued and not rest[-1].isspace()):
                rest += "\n"
            starts.append(f"{before}{spelling}{rest}".lstrip())
    is_any_use_enough = not (name.is_valued or name.kind is Kind.MEMBER or source.is_test)
    if starts and is_any_use_enough:
        return [starts]
    return [[start] for start in starts]


def _is_off(corpus: Corpus) -> bool:
    return corpus.config.rules.get("CODE-001") == "off"


def _lost_from(repository: Repository, paths: set[str]) -> list[Loss]:
    corpus = repository.corpus
    notes = current_notes(corpus)
    cited = citations(corpus, notes)
    mentioned = lost_names.mentions(corpus, notes, cited)
    removed = removals.uncommitted_removals(repository, lost_names.distinct(mentioned), paths)
    held = holders.holders(repository, list(removed))
    removed = {name: removal for name, removal in removed.items() if not held[name]}
    losses = lost_names.losses(repository, mentioned, removed)
    if any(not (repository.root / path).exists() for path in paths):
        for each in lost_paths(repository, cited):
            is_edited = any(f"{each.path}/".startswith(f"{path}/") for path in paths)
            if is_edited and not each.commit:
                losses.append(each)
    return [each for each in losses if not each.is_kept]


def _claimed(corpus: Corpus, losses: list[Loss]) -> Iterator[Reason]:
    for each in losses:
        wording = Wording(corpus, each.note)
        claims = wording.claims(each.typed, each.name)
        if lines := [c.line for c in claims if not each.is_explained_by(wording.sentence(c))]:
            yield each.reason(lines)
