"""Which note of one revision became which note of the next."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter

from pensieve_docs.changes.words import WORD
from pensieve_docs.corpus import Corpus, Note

Pair = tuple[Note | None, Note | None]

_SIMILAR = 0.5  # The share of phrases that two texts must have in common.
_TELLING = 20  # Texts with fewer phrases in common match only under one title.
_BOILERPLATE = 4  # A phrase in more notes than this identifies none of them.


def match(before: Corpus, after: Corpus) -> Iterator[Pair]:
    """Every note once, with its counterpart or None. Surer evidence is used first."""
    old, new = dict.fromkeys(before.files), dict.fromkeys(after.files)

    def claim(pairs: Iterable[tuple[Note, Note]]) -> Iterator[Pair]:
        for was, now in pairs:
            if was in old and now in new:
                del old[was], new[now]
                yield was, now

    for trait in map(attrgetter, ("path", "key", "revision", "id")):
        olds, news = _unique(old, trait), _unique(new, trait)
        yield from claim((olds[value], now) for value, now in news.items() if value in olds)
    if old and new:
        yield from claim(_similar(_phrases(before, old), _phrases(after, new)))
    yield from ((was, None) for was in old)
    yield from ((None, now) for now in new)


def _unique(notes: Iterable[Note], trait: Callable[[Note], Hashable]) -> dict[Hashable, Note]:
    counts = Counter(map(trait, notes))
    return {value: note for note in notes if (value := trait(note)) and counts[value] == 1}


def _phrases(corpus: Corpus, notes: Iterable[Note]) -> dict[Note, set[int]]:
    """Each note's runs of three words. Headings are left out, since a whole layer shares them."""
    phrases = {}
    for note in notes:
        headings = {heading.line for heading in note.headings}
        lines = enumerate(corpus.body(note).split("\n"), 1)
        words = WORD.findall(" ".join(line for number, line in lines if number not in headings))
        phrases[note] = set(map(hash, zip(words, words[1:], words[2:], strict=False)))
    return phrases


def _similar(old: dict[Note, set[int]], new: dict[Note, set[int]]) -> list[tuple[Note, Note]]:
    """The pairs of similar texts, the most alike first."""
    holders: dict[int, list[Note]] = {}
    for was, phrases in old.items():
        for phrase in phrases:
            holders.setdefault(phrase, []).append(was)
    scored = []
    for now, phrases in new.items():
        lists = (holders.get(phrase, []) for phrase in phrases)
        votes = Counter(was for notes in lists if len(notes) <= _BOILERPLATE for was in notes)
        for was, shared in votes.items():
            score = 2 * shared / (len(old[was]) + len(phrases))
            if score >= _SIMILAR and (shared >= _TELLING or was.title == now.title):
                scored.append((-score, was.path, now.path, was, now))
    return [(was, now) for *_, was, now in sorted(scored)]
