"""The links to nothing with which an included document only shows the syntax."""

import re
from functools import cached_property

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.included import families
from pensieve_docs.schema import SCHEMA

_EXPLAINING = (families.PLAIN, families.INSTRUCTIONS, families.SKILLS)
_LAYERS = tuple(f"{layer.folder}/" for layer in SCHEMA.layers.values())
# As in `[text](url)`, `![alt](path/to/image.png)`, or what a template fills in.
_PLACEHOLDER = re.compile(
    r"\A(?:(?:\w+[-_ ])?(?:url|uri|link|href)|path|wiki-?links?|链接|\.{3}|…)\Z"
    r"|(?:\A|/)path/to/|\{.*\}|\A\{|\A\$(?-i:[A-Z_]+)\b",
    re.IGNORECASE,
)


class LinkExamples:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def has(self, reference: Reference) -> bool:
        """Tell whether a link that leads nowhere was never meant to."""
        note, link = reference.source, reference.link
        if not note.included:
            return False
        if _PLACEHOLDER.search(link.target):
            return True
        # Where nobody links so, `[[Name]]` is text, as it is on GitHub. A key of ours is meant.
        is_plain_name = link.wiki and not link.embed and not link.target.startswith(_LAYERS)
        if is_plain_name and note.included in self._without_wikilinks:
            return True
        # As in "`[[Name]]` shows as [[Name]]".
        line = self._corpus.text(note).split("\n", link.line)[link.line - 1]
        quoted = (f"[[{link.target}", f"]({link.target}")
        return any(each in code for code in line.split("`")[1::2] for each in quoted)

    @cached_property
    def _without_wikilinks(self) -> set[str | None]:
        """The manuals and instructions in which no wikilink leads to a note."""
        collections = self._corpus.collections
        names: set[str | None] = {each.name for each in collections if each.family in _EXPLAINING}
        for note in self._corpus.files:
            if note.included in names:
                references = self._corpus.graph.outgoing(note)
                if any(each.link.wiki and each.target for each in references):
                    names.remove(note.included)
        return names
