"""What a decision has ruled out or would be overturned by, and which of that a plan mentions."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.recall.answer import Evidence
from pensieve_docs.recall.decision_options import chosen_among, options_of, verdicts
from pensieve_docs.recall.index import Index
from pensieve_docs.recall.passages import on_one_line
from pensieve_docs.recall.query import rarity
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import words
from pensieve_docs.text.budget import shortened
from pensieve_docs.text.words import telling_terms

_LABELS = "|".join(SCHEMA.exploration_entries["invalidation"].labels)
_CONDITION = re.compile(rf"^(\s*+)\W*+(?:\d\W++)?(?:{_LABELS})s?[\s*_:：]*+", re.IGNORECASE)
_LONGEST_CONDITION = 30  # Lines.
# A code span, or a capitalised word that does not open the text.
_PROPER_NAME = re.compile(r"`[^`]++`|(?<=[^A-Za-z])[A-Z][A-Za-z0-9]+")

QUOTE_TOKENS = 60
_WORDS_NAMED = 5
_HALF_A_STRETCH = 15  # Words. A stretch is then a long sentence, or a few lines of code.

# Shares of an objection's words, by weight.
_MOST_OF_IT = 0.5
_A_GOOD_PART = 0.25
# A word is rare if at most this share of the notes hold it, or at most two do.
_RARE = 0.1


class Objection(NamedTuple):
    kind: str  # `alternative` or `invalidation`.
    line: int
    text: str
    terms: Sequence[str]  # Those that name it. An alternative's reasons are not among them.
    names: set[str]  # Of those, the proper names.


def objections(note: Note, body: str) -> list[Objection]:
    """List a decision's rejected alternatives and its invalidation condition."""
    return [*_rejected_alternatives(note, body), *_conditions(body)]


def _rejected_alternatives(note: Note, body: str) -> Iterator[Objection]:
    options = options_of(note, body)
    if not options:
        return
    chosen = chosen_among(options, note, body)
    # A plan that follows the decision uses these words too, so they show nothing.
    agreed = set(telling_terms(" ".join(each.name for each in chosen) or verdicts(note, body)[0]))
    for option in options:
        if option not in chosen:
            terms = [term for term in telling_terms(option.name) if term not in agreed]
            yield Objection("alternative", option.line, option.text, terms, _names(option.name))


def _conditions(body: str) -> Iterator[Objection]:
    lines = body.split("\n")
    for number, line in enumerate(lines, 1):
        if not (label := _CONDITION.match(line)):
            continue
        # Under a heading it runs to the next heading; as a list item, to the next item.
        is_item = line.lstrip().startswith(("- ", "* ", "+ "))
        ending = re.compile(rf"#| {{0,{len(label[1])}}}[-*+] " if is_item else "#")
        own_lines = [line[label.end() :]]
        for later in lines[number : number + _LONGEST_CONDITION]:
            if ending.match(later):
                break
            own_lines.append(later)
        if text := on_one_line(own_lines):
            yield Objection("invalidation", number, text, telling_terms(text), _names(text))
            return


def _names(text: str) -> set[str]:
    """Return the terms of the proper names in `text`. An identifier counts only as a whole."""
    return {terms[0] for name in _PROPER_NAME.findall(text) if (terms := telling_terms(name))}


class Mentions:
    """Reads a proposal against the index, which knows how rare each word is."""

    def __init__(self, index: Index, proposed: str, corrected: Mapping[str, str]) -> None:
        self._note_count = index.note_count
        self._holders = cache(lambda term: len(index.postings(term)))
        self._typed: dict[str, str] = {}  # The word of the proposal that gave each term.
        self._stretches: dict[str, set[int]] = defaultdict(set)  # Where each term stands.
        terms_of = cache(lambda word: words.terms_of_word(corrected.get(word, word)))
        for place, word in enumerate(words.search_words(proposed)):
            for term in terms_of(word):
                self._typed.setdefault(term, term if words.is_unspaced(term) else word)
                # Stretches overlap by half, so that no phrase is cut in two.
                half = place // _HALF_A_STRETCH
                self._stretches[term].update((half, half + 1))

    def of(self, note: Note, body: str) -> list[Evidence]:
        """Return evidence for each of the note's objections that the proposal mentions."""
        found = []
        for objection in objections(note, body):
            shared = self._together(objection.terms)
            if shared and self._is_mention(objection, shared):
                matched = list(dict.fromkeys(self._typed[term] for term in shared))
                text = shortened(objection.text, QUOTE_TOKENS)
                found.append(Evidence(objection.kind, objection.line, text, matched[:_WORDS_NAMED]))
        return found

    def _together(self, terms: Sequence[str]) -> list[str]:
        """Return the weightiest `terms` of one stretch: a long diff has every word somewhere."""
        by_stretch = defaultdict(list)
        for term in terms:
            for stretch in self._stretches.get(term, ()):
                by_stretch[stretch].append(term)
        return max(by_stretch.values(), key=self._weight, default=[])

    def _is_mention(self, objection: Objection, shared: Collection[str]) -> bool:
        """Tell whether the proposal is about this objection, and does not merely share a word."""
        share = self._weight(shared) / self._weight(objection.terms)
        rare = {term for term in shared if self._is_rare(term)}
        # One rare word is enough when it names the thing, as "Kafka" does.
        if rare & objection.names:
            return True
        if objection.kind == "alternative" and rare and share >= _A_GOOD_PART:
            return True
        is_several = len(shared) > 1 or len(objection.terms) == 1
        return is_several and (share > _MOST_OF_IT or (len(rare) > 1 and share >= _A_GOOD_PART))

    def _is_rare(self, term: str) -> bool:
        return self._holders(term) <= max(2, self._note_count * _RARE)

    def _weight(self, terms: Collection[str]) -> float:
        return sum(rarity(self._holders(term), self._note_count) for term in terms)
