"""What a record says about the records that it replaces, and those that replace it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from msgspec.structs import replace

from pensieve_docs.corpus.included import header
from pensieve_docs.corpus.included.header import Statement
from pensieve_docs.corpus.included.statuses import is_partial
from pensieve_docs.corpus.note import Note, Succession
from pensieve_docs.text import lazy_re

_TELLING_WORDS = (
    "supersed", "superced", "replaces", "replaced", "obsoletes", "obsoleted", "in favo",
    "取代", "替代", "推翻",
)  # fmt: skip

_IS_REPLACED = lazy_re.compile(
    r"(?:super[sc]eded|replaced|obsoleted)(?:[^.;\[]|\.\d){0,30}?\b(?:by|with)\b"
    r"|deprecated in favou?r of"
    r"|super[sc]eded[-–—→>*_:,.( ]{0,9}(?:see:? )?(?=\[|adr)|已被?(?:取代|替代)\W{0,3}[详参]?见"
    r"|(?:取代|替代)者|[被由](?=(?:\[[^\[\]]{0,300}\]|[^，。；\[]){1,300}?(?:取代|替代|推翻))",
    re.IGNORECASE,
)
_REPLACES = lazy_re.compile(
    r"\b(?:super[sc]edes|replaces|obsoletes)\b|取代|替代(?!方案)", re.IGNORECASE
)
_SPEAKS_OF_ITSELF = lazy_re.compile(
    r"[\W_]*(?:this (?:adr|decision|record)\b|本 ?(?:adr|决策))", re.IGNORECASE
)
# As in "the cache's design was superseded", which leaves the rest of the record standing.
_SPEAKS_OF_A_PART = lazy_re.compile(
    r"\b(?<!this )(?!(?:adr|decision|record|document|proposal|this|it|and|but|\d+)\b)\w{1,60}"
    r"[`*]{0,2} (?:is|are|was|were|has been|have been) \W*(?:super[sc]eded|replaced)",
    re.IGNORECASE,
)
_LINK_SECTION = lazy_re.compile(r"links?|more information|related.*|references|相关.*|关联.*", re.I)
_REFERENCE = lazy_re.compile(
    r"""\[\[(?P<wiki>[^\[\]|\#]{1,300})[^\[\]]{0,300}\]\]
      | \[[^\[\]]{0,300}\]\(<?(?P<inline>[^()<>"]{1,500})[^()]{0,300}\)
      | \[(?P<label>[^\[\]]{1,300})\](?:\[(?P<id>[^\[\]]{0,100})\])?
      | (?P<url>https?://[^\s|>)]+)
      | (?<![\w./-])(?P<file>[\w./-]{1,300}\.md)\b
      | (?<![a-z])(?:adr|decision|record)[-_ \#]{0,3}
        (?P<number>(?:[a-z]{1,20}-)?\d{1,8}+(?![-/]\d)
          (?>\.\d{1,2}|[a-z]{1,3}\d?|-[a-z](?![\w-])|))(?![a-z\d]|\.\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_NAME = lazy_re.compile(
    r"(?:^|,|\band\b)[\W_]{0,9}(\d[\w-]{0,200})(?=[\W_]{0,9}(?:$|,|\(|and\b))"
)
_DEFINITION = lazy_re.compile(r" {0,3}\[([^\[\]]+)\]:\s*<?([^\s<>]+)")
# What follows these is about something else: a reason, or another relation.
_END_OF_CLAUSE = lazy_re.compile(
    r"[.;](?:\s|$)|[。；]|取代|替代|推翻|\b(?:see|amends|amended|which|because|related)\b", re.I
)
_THEN_SEE = lazy_re.compile(r"[.;,] see\b(?! also)|[。，；][详参]?见", re.IGNORECASE)
_END_OF_SENTENCE = lazy_re.compile(r"(?<=[.!?])\s+|(?<=。)")
_LONGEST_STATEMENT = 2000  # Bounds the patterns' work on a line of any length.


def mentions_replacing(text: str) -> bool:
    lowered = text.lower()  # Many times faster than a pattern that ignores case.
    return any(word in lowered for word in _TELLING_WORDS)


class SuccessionReader:
    def __init__(self, note: Note, lines: Sequence[str], *, is_retired: bool) -> None:
        self._note = note
        self._lines = lines
        self._is_retired = is_retired  # Wholly or in part, by its status.

    def read(
        self, statements: Sequence[Statement], remarks: Sequence[Statement]
    ) -> tuple[Succession, ...]:
        """Find the successions in `statements`, and those clearly meant in the body.

        `remarks` are a retired record's free text, of which any sentence may name its successor.
        """
        found = list(self.read_statements(statements))
        for remark in remarks:
            # In "It was replaced by a new one. See ADR-9", the second sentence names it.
            text = _THEN_SEE.sub(" ", remark.text[:_LONGEST_STATEMENT])
            for sentence in _END_OF_SENTENCE.split(text):
                named = self._in_sentence(sentence, remark.line)
                found += [replace(each, partly=False) for each in named if each.is_replaced]
        # A status of "superseded" makes it safe to take the successor from anywhere.
        lacks_successor = self._is_retired and not any(each.is_replaced for each in found)
        in_header = {statement.line for statement in statements}
        for heading, numbers in header.sections(self._note, self._lines):
            lists_links = bool(heading and _LINK_SECTION.fullmatch(heading.text))
            for number in numbers:
                if number not in in_header and mentions_replacing(self._lines[number - 1]):
                    found += self._in_body(number, lists_links, lacks_successor)
        return tuple(dict.fromkeys(found))

    def read_statements(self, statements: Sequence[Statement]) -> tuple[Succession, ...]:
        found: list[Succession] = []
        for statement in statements:
            found += self._in_statement(statement)
        return tuple(found)

    def _in_statement(self, statement: Statement) -> list[Succession]:
        text = statement.text[:_LONGEST_STATEMENT]
        if statement.fact in ("supersedes", "superseded by"):
            return self._naming(text, text, statement.line, statement.fact == "superseded by")
        if not mentions_replacing(text):
            return []
        return self._in_sentence(text + self._continuation(statement.line), statement.line)

    def _in_body(self, number: int, lists_links: bool, lacks_successor: bool) -> list[Succession]:
        text = self._lines[number - 1][:_LONGEST_STATEMENT] + self._continuation(number)
        found = self._in_sentence(text, number)
        if lists_links or _SPEAKS_OF_ITSELF.match(text):
            return found
        if not lacks_successor:
            return []
        # The status has said how much is replaced, and such a sentence only tells by what.
        return [replace(each, partly=False) for each in found if each.is_replaced]

    def _in_sentence(self, text: str, line: int) -> list[Succession]:
        passive = _IS_REPLACED.search(text)
        active = _REPLACES.search(text)
        verb = passive
        if active and (not passive or active.start() < passive.start()):
            verb = active
        if not verb:
            return []
        subject, rest = text[: verb.start()], text[verb.end() :]
        # In "ADR-2 was superseded by ADR-5", this record is neither of the two.
        if self._targets(subject) and not _SPEAKS_OF_ITSELF.match(subject):
            return []
        if re.search(r"(?:\bnot|n't|\bnever|\bbe|[不未])[\W_]*$", subject, re.IGNORECASE):
            return []
        return self._naming(rest, text, line, is_replaced=verb is passive)

    def _naming(self, names: str, sentence: str, line: int, is_replaced: bool) -> list[Succession]:
        # The words of a link's label are the other record's title, and say nothing of this one.
        words = _REFERENCE.sub(" ", sentence)
        partly = is_partial(words)
        if is_replaced and not self._is_retired and _SPEAKS_OF_A_PART.search(words):
            partly = True
        masked = _REFERENCE.sub(lambda reference: "x" * len(reference[0]), names)
        if end := _END_OF_CLAUSE.search(masked):
            names = names[: end.start()]
        targets = self._targets(names) or _BARE_NAME.findall(names)
        return [Succession(target, is_replaced, partly, line) for target in targets]

    def _targets(self, text: str) -> list[str]:
        """Return the paths, names, URLs and numbers by which `text` refers to other records."""
        return list(self._each_target(text))

    def _each_target(self, text: str) -> Iterator[str]:
        for match in _REFERENCE.finditer(text):
            if not match["label"]:
                yield unquote(match[match.lastgroup or 0].partition("#")[0].strip())
            elif defined := self._definitions.get((match["id"] or match["label"]).lower()):
                yield unquote(defined.partition("#")[0])
            else:
                yield from self._each_target(match["label"])

    def _continuation(self, number: int) -> str:
        """Return the next line, if the sentence on line `number` runs on into it."""
        line = self._lines[number - 1].rstrip() if number <= len(self._lines) else ""
        if not line or line.endswith((".", "。", "|", ")")) or number >= len(self._lines):
            return ""
        following = self._lines[number].lstrip("> \t")[:_LONGEST_STATEMENT]
        starts_anew = re.match(r"[-*+|#]|[\w ]{1,25}[:：]", following)
        return "" if starts_anew else f" {following}"

    @cached_property
    def _definitions(self) -> dict[str, str]:
        matches = filter(None, map(_DEFINITION.match, self._lines))
        return {match[1].lower(): match[2] for match in matches}
