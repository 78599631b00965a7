"""`show`: one note, or one section of it, with its links."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import find_section, section_named, section_text, slug
from pensieve_docs.corpus.standing import is_reviewed
from pensieve_docs.errors import PensieveError
from pensieve_docs.recall.budget import fitting, shortened, tokens
from pensieve_docs.recall.library import LEARNING, Filter, Library


class Neighbour(Struct, frozen=True):
    key: str  # As typed, if the link is unresolved.
    relation: str
    title: str | None  # None if the link is unresolved.

    def as_text(self) -> str:
        title = "(unresolved)" if self.title is None else f"({self.title})"
        return f"- {self.relation}: {self.key} {title}"


class Shown(Struct, frozen=True):
    key: str
    path: str
    layer: str
    title: str
    revision: str  # Of the whole file: what self-improve takes as `expect`.
    status: str
    tags: Sequence[str]
    unreviewed: bool
    superseded_by: Sequence[str]
    stale: bool
    warnings: Sequence[str]
    body: str
    links: Sequence[Neighbour]
    backlinks: Sequence[Neighbour]
    truncated: bool = False

    def as_json(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))

    def as_text(self) -> str:
        state = [self.status, "unreviewed" * self.unreviewed, f"revision {self.revision}"]
        head = [
            f"{self.title} ({', '.join(filter(None, state))})",
            f"{self.key} | {self.path}",
            *(f"SUPERSEDED by {key}" for key in self.superseded_by),
            *(f"STALE: {warning}" for warning in self.warnings),
        ]
        lists = (
            "\n".join([label, *(each.as_text() for each in neighbours)])
            for label, neighbours in (("Links:", self.links), ("Linked from:", self.backlinks))
            if neighbours
        )
        cut = "Cut short: raise --budget or --limit, or name a #section." * self.truncated
        return "\n\n".join(filter(None, ["\n".join(head), self.body.rstrip(), *lists, cut]))


def show(
    corpus: Corpus,
    target: str,
    *,
    budget: int | None = None,
    limit: int | None = None,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
) -> Shown:
    """`target` is written as in a link, with or without `#heading`.

    `limit`, `layers` and `tags` narrow the lists of links.
    """
    library, passes = Library(corpus), Filter(layers, tags)
    note, fragment = _find(library, target)
    body = library.body(note)
    is_note = note.layer != LEARNING
    outgoing = corpus.graph.outgoing(note) if is_note else []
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
        status=note.status,
        tags=note.tags,
        unreviewed=not is_reviewed(note),
        superseded_by=[later.key for later in library.successors(note)],
        stale=bool(warnings),
        warnings=warnings,
        body=body.lstrip("\n"),
        links=links[:limit],
        backlinks=backlinks[:limit],
        truncated=limit is not None and max(len(links), len(backlinks)) > limit,
    )
    return shown if budget is None else _within(shown, budget)


def _find(library: Library, target: str) -> tuple[Note, str]:
    corpus = library.corpus
    target = target.strip().removeprefix("[[").removesuffix("]]")
    # A file's name may itself hold a `#`.
    name, _, fragment = (
        (target, "", "") if corpus.resolver.resolve(target) else target.partition("#")
    )
    note = library.notes.get(name) or corpus.find(name)
    if not note.readable:
        flaw = note.flaws[0]
        raise PensieveError(flaw.message, flaw.fix, path=note.path, line=flaw.line)
    return note, fragment


def _heading(note: Note, fragment: str) -> Heading:
    """By its anchor or text, else by what the format calls that section, in either language."""
    exact = (each for each in note.headings if each.anchor in (fragment, slug(fragment)))
    name = section_named(fragment)
    if heading := next(exact, None) or (name and find_section(note, name)):
        return heading
    anchors = shortened(", ".join(each.anchor for each in note.headings), 200)
    remedy = f"Its sections are: {anchors}." if anchors else "Leave out the `#`."
    raise PensieveError(f"`{note.key}` has no section `{fragment}`.", remedy)


def _links(note: Note, references: Iterable[Reference], passes: Filter) -> Iterator[Neighbour]:
    for each in references:
        if each.kind == "note" and not each.target:
            yield Neighbour(each.link.target, each.link.relation, None)
        elif each.target and each.target.key != note.key and passes(each.target):
            yield _neighbour(each.target, each)


def _neighbour(note: Note, reference: Reference) -> Neighbour:
    return Neighbour(note.key, reference.link.relation, note.title)


def _within(shown: Shown, budget: int) -> Shown:
    """The text comes first, but each list of links may have an eighth of the budget."""
    if tokens(shown.as_text()) <= budget:
        return shown
    links, backlinks = (
        each[: len(fitting(map(Neighbour.as_text, each), budget // 8))]
        for each in (shown.links, shown.backlinks)
    )
    frame = replace(shown, body="", links=links, backlinks=backlinks, truncated=True)
    return replace(frame, body=shortened(shown.body, budget - tokens(frame.as_text()) - 1))
