"""`show`: one note, or one section of it, with its links."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import anchor_in, find_section, section_named, section_text
from pensieve_docs.corpus.standing import is_reviewed
from pensieve_docs.errors import PensieveError
from pensieve_docs.recall.inherited import holder_of
from pensieve_docs.recall.library import LEARNING, Filter, Library
from pensieve_docs.staleness.changed_sources import ChangedSource, changed_line
from pensieve_docs.system import usage
from pensieve_docs.text.budget import fitting, shortened, tokens
from pensieve_docs.text.escape import terminal_line

_DEFAULT_BUDGET = 8000  # Tokens. Agents' clients cut an answer near 10,000.


class Neighbour(Struct, frozen=True):
    key: str  # As typed, if the link is unresolved.
    relation: str
    title: str | None  # None if the link is unresolved.

    def as_text(self) -> str:
        title = "(unresolved)" if self.title is None else f"({self.title})"
        return terminal_line(f"- {self.relation}: {self.key} {title}")


class Shown(Struct, frozen=True):
    key: str
    path: str
    layer: str
    title: str
    revision: str  # Of the whole file: what self-improve takes as `expect`.
    status: str | None  # None for an included document that gives none.
    status_word: str  # An included document's own word for it.
    created: date | None
    tags: Sequence[str]
    aliases: Sequence[str]
    sources: Sequence[str]
    included: str | None  # The name of its collection.
    unreviewed: bool
    superseded_by: Sequence[str]
    partly_superseded_by: Sequence[str]
    stale: bool
    warnings: Sequence[str]
    changed_sources: Sequence[ChangedSource]
    body: str
    links: Sequence[Neighbour]
    backlinks: Sequence[Neighbour]
    truncated: bool = False
    budget: int = _DEFAULT_BUDGET  # Of the text.

    def as_json(self) -> dict[str, Any]:
        data = dict(msgspec.to_builtins(self))
        del data["budget"]
        return data

    def as_text(self) -> str:
        return self.within(self.budget)._whole_text()

    def within(self, budget: int) -> "Shown":
        """Cut it to the budget. The text comes first, but each list of links may have an eighth."""
        if tokens(self._whole_text()) <= budget:
            return self

        def first_of(neighbours: Sequence[Neighbour]) -> Sequence[Neighbour]:
            return neighbours[: len(fitting(map(Neighbour.as_text, neighbours), budget // 8))]

        links, backlinks = first_of(self.links), first_of(self.backlinks)
        frame = replace(self, body="", links=links, backlinks=backlinks, truncated=True)
        return replace(frame, body=shortened(self.body, budget - tokens(frame._whole_text()) - 1))

    def _whole_text(self) -> str:
        blocks = [self._heading(), self.body.rstrip()]
        for label, neighbours in (("Links:", self.links), ("Linked from:", self.backlinks)):
            if neighbours:
                blocks.append("\n".join([label, *map(Neighbour.as_text, neighbours)]))
        if self.truncated:
            blocks.append("Cut short: raise the budget, or name a #section.")
        return "\n\n".join(filter(None, blocks))

    def _heading(self) -> str:
        facts = [self.status] if self.status else []
        if self.status_word and self.status_word.lower() != self.status:
            facts.append(f'marked "{self.status_word}"')
        if self.unreviewed:
            facts.append("unreviewed")
        if self.included:
            facts.append(f"included from {self.included}")
        facts.append(f"revision {self.revision}")

        lines = [f"{self.title} ({', '.join(facts)})", f"{self.key} | {self.path}"]
        lines += [f"SUPERSEDED by {key}" for key in self.superseded_by]
        lines += [f"Partly superseded by {key}" for key in self.partly_superseded_by]
        lines += [f"STALE: {warning}" for warning in self.warnings]
        lines += changed_line(self.changed_sources)
        return "\n".join(map(terminal_line, lines))


def show(
    corpus: Corpus,
    target: str,
    *,
    budget: int | None = None,
    limit: int | None = None,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
) -> Shown:
    """Return a note or section. `target` is a path, or as in a link, with or without `#heading`.

    `limit`, `layers` and `tags` narrow the lists of links. Without a `budget`, only the text form
    is ever cut.
    """
    home, passes = corpus, Filter(layers, tags)
    library, note, fragment = _find(home, target)
    corpus = library.corpus
    usage.count_opened(corpus.project, [note.key])

    if note.layer == LEARNING:
        body, outgoing = library.body(note), []
    else:
        # With its comments: an agent may write this text back.
        body, outgoing = corpus.source_body(note), list(corpus.graph.outgoing(note))
    if fragment:
        heading = _heading(note, fragment)
        opening = body.split("\n")[heading.line - 1]
        body = f"{opening}\n{section_text(note, heading, body)}"
        lines = range(heading.line, heading.line + body.count("\n") + 1)
        outgoing = [each for each in outgoing if each.link.line in lines]

    links = list(dict.fromkeys(_links(note, outgoing, passes)))
    incoming = (each for each in corpus.graph.incoming(note) if passes(each.source))
    backlinks = list(dict.fromkeys(_neighbour(each.source, each) for each in incoming))
    warnings = library.stale_notes([note.key]).explain(note.key)
    shown = Shown(
        key=note.key,
        path=note.path,
        layer=note.layer,
        title=note.title,
        revision=note.revision,
        status=None if note.included and not note.status else note.status,
        status_word=note.status_word,
        created=note.created,
        tags=note.tags,
        aliases=note.aliases,
        sources=note.listed("sources"),
        included=note.included,
        unreviewed=not is_reviewed(note),
        superseded_by=[later.key for later in library.successors(note)],
        partly_superseded_by=[later.key for later in library.partial_successors(note)],
        stale=bool(warnings),
        warnings=warnings,
        changed_sources=library.changed_sources([note.key]).get(note.key, []),
        body=body.lstrip("\n"),
        links=links[:limit],
        backlinks=backlinks[:limit],
        truncated=limit is not None and max(len(links), len(backlinks)) > limit,
    )
    if corpus is not home:
        shown = _as_seen_from(home, corpus, shown)
    return shown if budget is None else replace(shown.within(budget), budget=budget)


def _as_seen_from(home: Corpus, corpus: Corpus, shown: Shown) -> Shown:
    """Give the keys and the path of another project's note as they are from `home`."""

    def key(plain: str) -> str:
        return home.lineage.key_of(corpus, plain) if plain in corpus.notes else plain

    return replace(
        shown,
        key=key(shown.key),
        path=home.lineage.path_of(corpus, shown.path),
        superseded_by=list(map(key, shown.superseded_by)),
        partly_superseded_by=list(map(key, shown.partly_superseded_by)),
        links=[replace(each, key=key(each.key)) for each in shown.links],
        backlinks=[replace(each, key=key(each.key)) for each in shown.backlinks],
    )


def _find(corpus: Corpus, target: str) -> tuple[Library, Note, str]:
    target = target.strip().removeprefix("[[").removesuffix("]]")
    name, _, fragment = target.partition("#")
    if fragment and (corpus.resolver.resolve(target) or corpus.note_at(target)):
        name, fragment = target, ""  # The file's own name holds the `#`.
    corpus, name = holder_of(corpus, name)
    library = Library(corpus)
    note = library.notes.get(name) or corpus.find(name)
    if not note.readable:
        flaw = note.flaws[0]
        raise PensieveError(flaw.message, flaw.fix, path=note.path, line=flaw.line)
    return library, note, fragment


def _heading(note: Note, fragment: str) -> Heading:
    """Find a heading by its anchor or text, else by the section's name in either language."""
    anchor = anchor_in(note, fragment)
    for heading in note.headings:
        if heading.anchor == anchor:
            return heading
    if (name := section_named(fragment)) and (section := find_section(note, name)):
        return section
    anchors = shortened(", ".join(each.anchor for each in note.headings), 200)
    remedy = f"Its sections are: {anchors}." if anchors else "Leave out the `#`."
    raise PensieveError(f"`{note.key}` has no section `{fragment}`.", remedy)


def _links(note: Note, references: Iterable[Reference], passes: Filter) -> Iterator[Neighbour]:
    for each in references:
        if each.kind == "note" and not each.target:
            yield Neighbour(each.link.target, each.link.relation, None)
        elif (target := each.target or each.above) and target.key != note.key and passes(target):
            yield _neighbour(target, each)


def _neighbour(note: Note, reference: Reference) -> Neighbour:
    return Neighbour(note.key, reference.link.relation, note.title)
