"""Which notes say nearly the same as a note, and which it probably ought to link to.

Titles and whole lines pick a few candidates, and only their bodies are compared. So nothing needs
an index on disk, and a capture stays cheap among 10,000 notes.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct
from rapidfuzz import fuzz, process

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.schema import SCHEMA

_CJK = "぀-ヿ㐀-鿿"
_TERM = re.compile(rf"(?=([{_CJK}]{{2}}|[^\W{_CJK}]{{3,}}+))(?:[{_CJK}]|[^\W{_CJK}]+)")
_FILLER = frozenset(
    {"and", "are", "for", "from", "how", "into", "not", "run", "that", "the", "this", "use", "when"}
    | {"why", "with", *SCHEMA.layers}
)
_BOILERPLATE = re.compile(r"^#{1,6} .*|\[\[[^\[\]]*\]\]", re.MULTILINE)

_CANDIDATES = 5
_SHOWN = 3
_TELLING_LINE = 30  # Bytes. Shorter lines are shared by chance.
_TITLE_FLOOR, _SAME_TITLE, _SAME_BODY, _SAME_OVERALL = 0.55, 0.9, 0.7, 0.6
_LINK_FLOOR = 0.5


class Match(Struct, frozen=True):
    key: str
    title: str
    score: float  # From 0 to 1.


class Similarity:
    def __init__(self, corpus: Corpus, subjects: Iterable[str]) -> None:
        """`subjects` are the bodies that will be asked about, so that one pass serves them all."""
        self._corpus = corpus
        self._notes = [note for note in corpus.notes.values() if corpus.standing.is_current(note)]
        self._lines = {line for body in subjects for line in _telling_lines(body)}

    def duplicates(self, note: Note, body: str) -> list[Match]:
        title, terms = _sorted_words(note.title), _body_terms(body)
        alike = process.extract(
            title, self._titles, scorer=fuzz.ratio, score_cutoff=_TITLE_FLOOR * 100,
            limit=_CANDIDATES,
        )  # fmt: skip
        sharing = Counter(n for line in _telling_lines(body) for n in self._holders.get(line, ()))
        matches = []
        for n in {n for _, _, n in alike} | {n for n, _ in sharing.most_common(_CANDIDATES)}:
            other = self._notes[n]
            if other.path == note.path:
                continue
            of_title = fuzz.ratio(title, self._titles[n]) / 100
            of_body = _overlap(terms, _body_terms(self._corpus.body(other)))
            overall = (of_title + of_body) / 2
            if of_title >= _SAME_TITLE or of_body >= _SAME_BODY or overall >= _SAME_OVERALL:
                matches.append(Match(other.key, other.title, round(overall, 2)))
        return _best(matches)

    def likely_links(self, note: Note, body: str, *, besides: Iterable[str] = ()) -> list[Match]:
        """The notes whose title, tags or sources this one speaks of, and does not link to yet."""
        mentioned = _body_terms(body) | _topics(note)
        shared = defaultdict[int, float](float)
        for topic in mentioned & self._about.keys():
            weight = self._weight(topic)
            for n in self._about[topic] if weight else ():
                shared[n] += weight
        resolved = (self._corpus.resolver.resolve(link.target) for link in note.links)
        known = {note.key, *besides, *(hit.key for hits in resolved for hit in hits)}
        matches = []
        for n in sorted(shared, key=lambda n: (-round(shared[n], 6), n))[: 10 * _CANDIDATES]:
            other = self._notes[n]
            score = min(1, shared[n] / (sum(map(self._weight, _terms(other.title))) or math.inf))
            if score >= _LINK_FLOOR and other.key not in known:
                matches.append(Match(other.key, other.title, round(score, 2)))
        return _best(matches)

    def _weight(self, topic: str) -> float:
        """A rare topic counts for more, and one that many notes have counts for nothing."""
        count = len(self._about[topic])
        return (
            0 if count > max(20, len(self._notes) // 10) else math.log(1 + len(self._notes) / count)
        )

    @cached_property
    def _titles(self) -> list[str]:
        return [_sorted_words(note.title) for note in self._notes]

    @cached_property
    def _holders(self) -> dict[bytes, list[int]]:
        holders = defaultdict[bytes, list[int]](list)
        for n, note in enumerate(self._notes if self._lines else ()):
            for line in self._lines.intersection(self._corpus.data(note).splitlines()):
                holders[line].append(n)
        return {line: notes for line, notes in holders.items() if len(notes) <= 10 * _CANDIDATES}

    @cached_property
    def _about(self) -> dict[str, list[int]]:
        about = defaultdict[str, list[int]](list)
        for n, note in enumerate(self._notes):
            for topic in _topics(note):
                about[topic].append(n)
        return about


def describe(matches: Sequence[Match]) -> str:
    return ", ".join(f"{match.key} ({match.title})" for match in matches)


def _terms(text: str) -> set[str]:
    """Words without a plural's s, and pairs of characters where a script has no spaces."""
    return {term.removesuffix("s") for term in _TERM.findall(text.lower()) if term not in _FILLER}


_terms_of_word = lru_cache(maxsize=16384)(_terms)  # Titles and tags repeat their words.


def _body_terms(body: str) -> set[str]:
    return _terms(_BOILERPLATE.sub("", body))


def _topics(note: Note) -> set[str]:
    topics = set[str]().union(*map(_terms_of_word, (*note.title.split(), *note.tags)))
    return topics.union(note.listed("sources")) if "sources" in note.fields else topics


def _sorted_words(title: str) -> str:
    return " ".join(sorted(title.lower().split()))


def _telling_lines(body: str) -> list[bytes]:
    return [line for line in body.encode().splitlines() if len(line) >= _TELLING_LINE]


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _best(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.score, match.key))[:_SHOWN]
