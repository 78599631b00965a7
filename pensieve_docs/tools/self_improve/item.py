"""One item of a request: a note to create, or an update of one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Layer
from pensieve_docs.tools import note_names
from pensieve_docs.tools.self_improve import values

# The keys that become frontmatter fields, and how each is read.
_FIELD_READERS: dict[str, Callable[[str, object], object]] = {
    "title": values.line,
    "description": values.line,
    "tags": values.lines,
    "aliases": values.lines,
    "triggers": values.lines,
    "sources": values.lines,
    "supersedes": values.lines,
    "guards": values.guards,
    "review_by": values.day,
    "publish": values.truth,
}
RELATION_OF_KEY = {
    name.replace("-", "_"): name for name, relation in SCHEMA.relations.items() if relation.labels
}
FIELD_KEYS = tuple(_FIELD_READERS)
INSTRUCTION_KEYS = ("signals", "name", "again", "update", "expect", "append", *RELATION_OF_KEY)
_KEYS = ("type", "body", *FIELD_KEYS, *INSTRUCTION_KEYS)


@dataclass(frozen=True)
class Item:
    layer: str | None = None
    fields: dict[str, object] = field(default_factory=dict)  # For the frontmatter.
    links: list[tuple[str, str]] = field(default_factory=list)  # Each a relation and a target.
    body: str | None = None
    append: str | None = None
    name: str = ""
    again: bool = False  # Create the note even if it was captured before, and then removed.
    update: str = ""
    expect: str = ""
    frontmatter: str = ""  # A Markdown file's own block, whose other keys and comments are kept.

    @property
    def title(self) -> str:
        return str(self.fields.get("title", ""))


def read_item(data: object, frontmatter: str = "") -> Item:
    if not isinstance(data, Mapping):
        remedy = 'Give {"type": ..., "title": ..., "body": ...}, or a list of such objects.'
        raise PensieveError("A note must be a JSON object.", remedy)
    given = {}
    for key, value in data.items():
        if value is not None:
            given[values.one_of(str(key), _KEYS, "key")] = value

    item = Item(
        layer=_layer(given),
        fields=_fields(given),
        links=_links(given),
        body=values.markdown("body", given["body"]) if "body" in given else None,
        append=values.markdown("append", given["append"]) if "append" in given else None,
        name=values.text("name", given.get("name", "")).strip(),
        again=values.truth("again", given.get("again", False)),
        update=values.text("update", given.get("update", "")).strip(),
        expect=values.text("expect", given.get("expect", "")).strip(),
        frontmatter=frontmatter,
    )
    if "update" in given:
        _check_update(item)
    else:
        _check_new(item)
    return item


def _fields(given: Mapping[str, object]) -> dict[str, object]:
    limit = SCHEMA.limits.frontmatter_characters
    fields = {}
    for key, read in _FIELD_READERS.items():
        if key not in given:
            continue
        fields[key] = read(key, given[key])
        if len(str(fields[key])) > limit:
            cause = f"`{key}` is longer than the limit of {limit:,} characters for frontmatter."
            raise PensieveError(cause, "Move long text into `body`.")
    return fields


def _links(given: Mapping[str, object]) -> list[tuple[str, str]]:
    links = []
    for key, relation in RELATION_OF_KEY.items():
        links += [(relation, target) for target in values.link_targets(key, given.get(key, []))]
    return links


def _layer(given: Mapping[str, object]) -> str | None:
    """The layer that `type` names, else the first whose signals hold."""
    signals = _signals(given.get("signals", []))
    if named := values.text("type", given.get("type", "")):
        return note_names.layer_named(named) or values.one_of(named, SCHEMA.layers, "type")
    for name, layer in SCHEMA.layers.items():
        if _signals_hold(layer, signals):
            return name
    return None


def _signals(value: object) -> set[str]:
    """Those that hold, from a list of names or from an object of names and booleans."""
    known: list[str] = []
    for layer in SCHEMA.layers.values():
        known += [*layer.signals.all, *layer.signals.any]
    if not isinstance(value, Mapping):
        value = dict.fromkeys(values.lines("signals", value), True)
    holding = set()
    for name, holds in value.items():
        signal = values.one_of(str(name), known, "signal")
        if values.truth(name, holds):
            holding.add(signal)
    return holding


def _signals_hold(layer: Layer, signals: set[str]) -> bool:
    if layer.signals.all:
        return signals.issuperset(layer.signals.all)
    return not signals.isdisjoint(layer.signals.any)


def _signal_table() -> str:
    rows = []
    for name, layer in SCHEMA.layers.items():
        how_many = "all" if layer.signals.all else "any"
        rows.append(f"  {name}: {how_many} of {', '.join(layer.signals.all or layer.signals.any)}")
    return "\n".join(rows)


def _check_new(item: Item) -> None:
    if item.append is not None or item.expect:
        cause = "`append` and `expect` need `update`: they change an existing note."
        raise PensieveError(cause, "Name that note with `update`, or give `body` for a new one.")
    if not item.layer:
        remedy = f"Give `type`, or `signals` that meet a row:\n{_signal_table()}"
        raise PensieveError("The note has no type, and no layer's signals hold for it.", remedy)
    if not item.title:
        raise PensieveError("The note has no title.", "Give `title`: its conclusion, in one line.")
    if not item.body:
        raise PensieveError("The note has no text.", "Give `body`, in Markdown.")


def _check_update(item: Item) -> None:
    if not item.update:
        raise PensieveError("`update` is empty.", "Give the key of the note to change.")
    if item.name:
        raise PensieveError("An update cannot rename a note.", "Use `pensieve refine move`.")
    if item.body is not None and item.append is not None:
        remedy = "Give `body` to replace the text, or `append` to add to it."
        raise PensieveError("The update has both `body` and `append`.", remedy)
    if item.body == "":
        remedy = "Leave it out to keep the text, or use `pensieve refine delete`."
        raise PensieveError("`body` is empty, which would erase the note's text.", remedy)
    if not (item.body or item.append or item.fields or item.links):
        remedy = "Give `body`, `append`, a field such as `tags`, or a link such as `related`."
        raise PensieveError("The update has nothing to change.", remedy)
