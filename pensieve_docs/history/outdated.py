"""The lines of notes that one piece of work makes untrue: a branch, or an edit just made."""

from collections.abc import Iterable, Iterator
from itertools import islice

from pensieve_docs.corpus import Corpus
from pensieve_docs.history import holders, loss, lost_names, removals
from pensieve_docs.history.citations import citations
from pensieve_docs.history.freshness import current_notes, untrue_lines
from pensieve_docs.history.loss import Loss
from pensieve_docs.history.lost_paths import lost_paths
from pensieve_docs.history.names import Name
from pensieve_docs.history.reason import Reason
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.source import Source, spellings
from pensieve_docs.history.wording import Wording
from pensieve_docs.system import git

_WATCHED_LINES = 3  # Of one name in one file. To take it away, an edit must change them all.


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
            revisions = ("--end-of-options", repository.head, f"^{base}", "--")
            on_branch = git.text(repository.root, "rev-list", *revisions).split() if found else []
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


def watched_words(corpus: Corpus) -> dict[str, dict[str, list[str]]]:
    """For each file, the lines that an edit must change to outdate a name, with the notes' keys."""
    if _is_off(corpus):
        return {}
    notes = current_notes(corpus)
    with Repository(corpus) as repository:
        try:
            if not repository.ledger.has_code:
                return {}
            mentioned = lost_names.mentions(corpus, notes, citations(corpus, notes))
            held = holders.holders(repository, lost_names.distinct(mentioned))
        except git.GitError:
            return {}
        at_risk: dict[str, list[tuple[Name, str]]] = {}
        for note, own in mentioned.items():
            for name, _ in own:
                for path in held[name] if len(held[name]) < holders.ENOUGH else ():
                    at_risk.setdefault(path, []).append((name, note.key))
        return {path: _watched(path, repository.read(path), own) for path, own in at_risk.items()}


def _watched(path: str, content: bytes, named: list[tuple[Name, str]]) -> dict[str, list[str]]:
    """Whole lines, since `old` is also in `old_too`, and a constant changes only in its value."""
    source, text = Source(path, content), content.decode(errors="replace")
    keys: dict[str, set[str]] = {}
    for name, key in named:
        for spelling in spellings(name):
            for before, after in islice(source.places(spelling), _WATCHED_LINES):
                line = f"{before}{spelling}{after}".strip()
                if line[-1].isalnum():  # With the next character, or `= 3` is found in `= 30`.
                    line += text.partition(line)[2][:1]
                keys.setdefault(line, set()).add(key)
    return {line: sorted(own) for line, own in keys.items()}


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
