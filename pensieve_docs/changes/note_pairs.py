"""Which note of one revision became which note of the next."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.layout import bare_name
from pensieve_docs.text.words import split_words

Pair = tuple[Note | None, Note | None]

_SIMILAR = 0.5  # The share of phrases that two texts must have in common, as for git's renames.
_CONTAINED = 0.8  # Or the share of the shorter text that the longer has, as after a deep cut.
_ENOUGH_PHRASES = 20  # Texts with fewer in common need the same title or, if cut, a name too.
_BOILERPLATE_NOTES = 4  # A phrase in more notes than this identifies none of them.
_ENDS_IN_A_DIGEST = re.compile(r"-[0-9a-f]{8,}$")  # As the ids that our tools make do.


def match(before: Corpus, after: Corpus) -> Iterator[Pair]:
    """Yield every note once, with its counterpart or None. Surer evidence is used first."""
    # Dictionaries serve as sets that keep their order.
    unpaired_old, unpaired_new = dict.fromkeys(before.files), dict.fromkeys(after.files)

    def claim(candidates: Iterable[tuple[Note, Note]]) -> Iterator[Pair]:
        for old, new in candidates:
            if old in unpaired_old and new in unpaired_new:
                del unpaired_old[old], unpaired_new[new]
                yield old, new

    for trait in ("path", "key", "revision"):
        yield from claim(_sharing(attrgetter(trait), unpaired_old, unpaired_new))
    if unpaired_old and unpaired_new:
        same_id = _sharing(attrgetter("id"), before.files, after.files)
        yield from claim(pair for pair in same_id if _has_specific_id(*pair))
        yield from claim(_similar(_phrases(before, unpaired_old), _phrases(after, unpaired_new)))
    yield from ((old, None) for old in unpaired_old)
    yield from ((None, new) for new in unpaired_new)


def _sharing(
    trait: Callable[[Note], Hashable], olds: Iterable[Note], news: Iterable[Note]
) -> list[tuple[Note, Note]]:
    """Pair the notes that share a value of `trait` which no other note on either side has."""
    old_by_value, new_by_value = _by_unique(trait, olds), _by_unique(trait, news)
    pairs = []
    for value, new in new_by_value.items():
        if value and value in old_by_value:
            pairs.append((old_by_value[value], new))
    return pairs


def _by_unique(trait: Callable[[Note], Hashable], notes: Iterable[Note]) -> dict[Hashable, Note]:
    counts = Counter(map(trait, notes))
    return {trait(note): note for note in notes if counts[trait(note)] == 1}


def _has_specific_id(old: Note, new: Note) -> bool:
    """Tell whether the id was made for this note, unlike a template's `content` or `todo`."""
    is_its_name = old.id in (old.name, bare_name(old.name))
    return is_its_name or old.title == new.title or bool(_ENDS_IN_A_DIGEST.search(old.id))


def _share_a_name(old: Note, new: Note) -> bool:
    return bare_name(old.name) == bare_name(new.name) or bool(old.id and old.id == new.id)


def _phrases(corpus: Corpus, notes: Iterable[Note]) -> dict[Note, set[int]]:
    """Hash each note's runs of three words. Headings are left out: a whole layer shares them."""
    phrases = {}
    for note in notes:
        heading_lines = {heading.line for heading in note.headings}
        words = []
        for number, line in enumerate(corpus.body(note).split("\n"), 1):
            if number not in heading_lines:
                words += split_words(line)
        phrases[note] = set(map(hash, zip(words, words[1:], words[2:], strict=False)))
    return phrases


def _similar(olds: dict[Note, set[int]], news: dict[Note, set[int]]) -> list[tuple[Note, Note]]:
    """Find the pairs of similar texts, the most alike first."""
    holders: dict[int, list[Note]] = {}
    for old, phrases in olds.items():
        for phrase in phrases:
            holders.setdefault(phrase, []).append(old)

    scores = {}
    for new, phrases in news.items():
        shared_with = Counter[Note]()
        for phrase in phrases & holders.keys():
            if len(holders[phrase]) <= _BOILERPLATE_NOTES:
                shared_with.update(holders[phrase])
        for old, shared in shared_with.items():
            score = 2 * shared / (len(olds[old]) + len(phrases))
            is_alike = score >= _SIMILAR
            is_part = shared >= _CONTAINED * min(len(olds[old]), len(phrases))
            is_enough = shared >= _ENOUGH_PHRASES or old.title == new.title
            if (is_alike and is_enough) or (is_part and (is_enough or _share_a_name(old, new))):
                scores[old, new] = score
    return sorted(scores, key=lambda pair: (-scores[pair], pair[0].path, pair[1].path))
