"""What a decision has ruled out, and what would overturn it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.recall.options import chosen_among, options_of, verdicts
from pensieve_docs.recall.passages import on_one_line
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.words import telling_terms

_LABELS = "|".join(SCHEMA.exploration_entries["invalidation"].labels)
_CONDITION = re.compile(rf"^(\s*+)\W*+(?:\d\W++)?(?:{_LABELS})s?[\s*_:：]*+", re.IGNORECASE)
_LONGEST_CONDITION = 30  # Lines.
# A code span, or a capitalised word that does not open the text.
_PROPER_NAME = re.compile(r"`[^`]++`|(?<=[^A-Za-z])[A-Z][A-Za-z0-9]+")


class Objection(NamedTuple):
    kind: str  # `alternative` or `invalidation`.
    line: int
    text: str
    terms: Sequence[str]  # Those that name it. An alternative's reasons are not among them.
    names: set[str]  # Of those, the proper names.


def objections(note: Note, body: str) -> list[Objection]:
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
    """An identifier names a thing as a whole, and its parts do not."""
    return {terms[0] for name in _PROPER_NAME.findall(text) if (terms := telling_terms(name))}
