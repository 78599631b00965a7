"""What we know of one note without looking at any other. It is cached."""

from datetime import date
from functools import cached_property
from typing import Any

from msgspec import Raw, Struct, msgpack

from pensieve_docs.corpus.layout import Place
from pensieve_docs.text.credentials import Credential

VAULT_DIALECTS = ("obsidian", "dendron")


class _CachedStruct(Struct, frozen=True, array_like=True, gc=False):
    """A struct that is compact in the cache, and untracked by the garbage collector: no cycles."""


class Flaw(_CachedStruct, frozen=True):
    """Something wrong that showed while reading. The doctor turns it into a finding."""

    code: str
    line: int
    message: str
    subject: str = ""
    fix: str = ""


class Heading(_CachedStruct, frozen=True):
    level: int
    text: str
    anchor: str
    line: int


class Link(_CachedStruct, frozen=True):
    """A wikilink, or a relative Markdown or HTML destination, outside code and comments."""

    target: str  # Unescaped. Empty for a heading of the same note.
    fragment: str
    label: str  # What follows `|` in a wikilink.
    relation: str
    wiki: bool
    embed: bool  # Shown in place: a picture, a recording or a note.
    line: int
    start: int  # The columns of the target as typed, without its fragment.
    end: int
    typed: str = ""  # A wikilink's target and fragment as typed, if it has a "#".


class Succession(_CachedStruct, frozen=True):
    """An included record's word that it replaces another, or is replaced by it."""

    target: str  # The other record, as a path, name, URL or number.
    is_replaced: bool
    partly: bool
    line: int


class Details(_CachedStruct, frozen=True):
    """A note's fields, headings and links, decoded on first use: most commands need few notes'."""

    fields: dict[str, Any] = {}
    field_lines: dict[str, int] = {}
    headings: tuple[Heading, ...] = ()
    anchors: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # The anchors that hold in a whole collection: `(label)=`.
    links: tuple[Link, ...] = ()
    code_lines: tuple[tuple[int, int], ...] = ()
    has_snippets: bool = False  # Its own site adds text, and so headings, that we do not read.

    def packed(self) -> "PackedDetails":
        return PackedDetails("\n".join(["", *self.fields, ""]), Raw(msgpack.encode(self)))


class PackedDetails(_CachedStruct, frozen=True):
    field_names: str  # Each between two line breaks.
    encoded: Raw


_NO_DETAILS = Details().packed()
_unpack = msgpack.Decoder(Details).decode


class Rendering(_CachedStruct, frozen=True):
    """A body as the parser renders it, unsanitised."""

    encoded: bytes  # As text, one Chinese character would double its size.
    has_typed_html: bool

    @property
    def html(self) -> str:
        return self.encoded.decode()


class Note(Struct, frozen=True, array_like=True, dict=True):
    """One parsed note. Credentials are masked, so an edit starts from `Corpus.data`."""

    path: str
    key: str
    layer: str
    short_term: bool
    revision: str
    title: str  # From the frontmatter, else the H1, else the file name.
    publish: bool = False  # As far as its own text says. Outputs ask `Corpus.policy`.
    id: str = ""
    status: str = ""
    created: date | None = None
    updated: date | None = None
    review_by: date | None = None
    tags: tuple[str, ...] = ()
    packed: PackedDetails = _NO_DETAILS
    block_lines: tuple[int, int] = (0, 0)
    block_revision: str = ""  # Stays the same while only the body changes.
    outline_revision: str = ""  # Stays the same while its links and their landing places do.
    credentials: tuple[Credential, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    aliases: tuple[str, ...] = ()
    included: str | None = None  # The name of its collection. No tool rewrites such a note.
    status_word: str = ""  # An included document's own word for its status.
    dialect: str = ""  # "obsidian", "dendron" or "serena": syntax that only that tool has.
    successions: tuple[Succession, ...] = ()  # Ask `Standing` what they come to.
    rendering: Rendering | None = None  # Never cached. Ask `Corpus.rendering`.

    def __hash__(self) -> int:
        return hash(self.path)

    @cached_property
    def details(self) -> Details:
        return _unpack(self.packed.encoded)

    @property
    def fields(self) -> dict[str, Any]:
        """All of the frontmatter, unknown keys included."""
        return self.details.fields

    @property
    def field_lines(self) -> dict[str, int]:
        return self.details.field_lines

    @property
    def headings(self) -> tuple[Heading, ...]:
        return self.details.headings

    @property
    def anchors(self) -> tuple[str, ...]:
        """The ids of places other than headings: those in HTML, block ids and labels."""
        return self.details.anchors

    @property
    def links(self) -> tuple[Link, ...]:
        return self.details.links

    @property
    def code_lines(self) -> tuple[tuple[int, int], ...]:
        return self.details.code_lines

    def lines_in_code(self) -> set[int]:
        """Return the number of each line of its code blocks."""
        return {line for first, last in self.code_lines for line in range(first, last + 1)}

    @property
    def place(self) -> Place:
        return Place(self.key, self.layer, self.short_term)

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def in_vault(self) -> bool:
        return self.dialect in VAULT_DIALECTS

    @property
    def readable(self) -> bool:
        return not self.flaws or self.flaws[0].code not in ("IO-001", "SEC-001")

    @property
    def has_masked_name(self) -> bool:
        return bool(self.flaws) and self.flaws[0].code == "SEC-001"

    @property
    def description(self) -> str:
        value = self.fields.get("description")
        return value if isinstance(value, str) else ""

    def has_field(self, name: str) -> bool:
        """Return whether the field is there.

        It unpacks nothing, so it may be asked of every note.
        """
        return f"\n{name}\n" in self.packed.field_names

    def listed(self, field: str) -> tuple[str, ...]:
        """Return the text items of a list field, such as `sources` or `supersedes`."""
        return text_items(self.fields.get(field))

    def line_of(self, field: str) -> int:
        return self.field_lines.get(field) or self.block_lines[0] or 1


def text_items(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else []
    return tuple(dict.fromkeys(item for item in items if item and isinstance(item, str)))
