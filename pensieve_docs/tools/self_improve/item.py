"""One item of a request, with its values checked: a note to create, or an update of one."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date

from pensieve_docs.corpus.dates import date_readings
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Layer
from pensieve_docs.text.likeness import closest
from pensieve_docs.tools.shared import note_names

_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_LINK = re.compile(r"(?:\[\[)?([^\[\]`\n]+)(?:\]\])?")  # A key, with or without its brackets.
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_COMMA_SEPARATED = ("tags", "triggers", "signals")  # In any other list, a comma may be content.
_QUOTED_CHARACTERS = 80  # Of a bad value, in its error.


def _one_of(word: str, choices: Collection[str], what: str) -> str:
    """Return the choice that `word` spells, in any letter case and with `-` for `_`."""
    spelling = word.strip().lower().replace("-", "_")
    if spelling in choices:
        return spelling
    remedy = f"Use: {', '.join(choices)}."
    if close := closest(spelling, choices):
        remedy = f"Did you mean `{close[0]}`? {remedy}"
    raise PensieveError(f"There is no {what} `{word[:_QUOTED_CHARACTERS]}`.", remedy)


def _read_text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise PensieveError(f"`{key}` must be text.", "Put its value in double quotes.")
    if _NOT_TEXT.search(value):
        raise PensieveError(f"`{key}` holds a NUL or bytes that are not UTF-8.", "Remove them.")
    return value


def _read_line(key: str, value: object) -> str:
    return " ".join(_read_text(key, value).split())


def _read_markdown(key: str, value: object) -> str:
    """Read text without a BOM, CRs and blank lines at its ends. The first line keeps its indent."""
    plain = re.sub(r"\r\n?", "\n", _read_text(key, value).removeprefix("\ufeff"))
    return re.sub(r"\A\s*\n", "", plain.rstrip())


def _read_boolean(key: str, value: object) -> bool:
    word = str(value).lower()
    if not isinstance(value, str | bool) or word not in _TRUTH:
        raise PensieveError(f"`{key}` is neither true nor false.", "Give true or false.")
    return _TRUTH[word]


def _read_date(key: str, value: object) -> date:
    readings = date_readings(_read_text(key, value).strip())
    if len(readings) != 1:
        raise PensieveError(f"`{key}` is not one clear date.", SCHEMA.rules["FM-204"].fix)
    return readings[0]


def _read_list(key: str, value: object) -> list[str]:
    """Read a list of text without blanks and repeats. One string will do for a list of one."""
    if isinstance(value, str):
        value = re.split("[,，、]", value) if key in _COMMA_SEPARATED else [value]
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise PensieveError(f"`{key}` must be a list of text.", 'Write it as ["first", "second"].')
    items = [_read_line(key, each) for each in value]
    return list(dict.fromkeys(item for item in items if item))


def _read_link_targets(key: str, value: object) -> list[str]:
    targets = []
    for typed in _read_list(key, value):
        match = _LINK.fullmatch(typed)
        if not match:
            cause = f"`{key}` holds `{typed[:_QUOTED_CHARACTERS]}`, which is not a note's key."
            raise PensieveError(cause, "Give one key in each item, such as knowledge/auth.")
        targets.append(match[1].strip())
    return targets


def _read_guards(key: str, value: object) -> list[dict[str, object]]:
    """Check only the guards' shape. One that cannot work is reported later, and not refused."""
    checked = []
    for guard in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(guard, Mapping):
            remedy = 'Write it as [{"forbid": "PATTERN", "in": ["GLOB"]}].'
            raise PensieveError(f"`{key}` must be a list of objects.", remedy)
        fields: dict[str, object] = {}
        for name, each in guard.items():
            # A pattern's white space matters, so one that is text stays as it is.
            read = _read_list if isinstance(each, list | tuple) else _read_text
            if name == "once" and isinstance(each, bool):
                fields[name] = each
            elif each is not None:
                fields[_read_text(key, name)] = read(f"{key}.{name}", each)
        checked.append(fields)
    return checked


# The keys that become frontmatter fields, and how each is read.
_FIELD_READERS: dict[str, Callable[[str, object], object]] = {
    "title": _read_line,
    "description": _read_line,
    "tags": _read_list,
    "aliases": _read_list,
    "triggers": _read_list,
    "sources": _read_list,
    "supersedes": _read_list,
    "guards": _read_guards,
    "review_by": _read_date,
    "publish": _read_boolean,
}
RELATION_OF_KEY = {
    name.replace("-", "_"): name for name, relation in SCHEMA.relations.items() if relation.labels
}
FIELD_KEYS = tuple(_FIELD_READERS)
INSTRUCTION_KEYS = ("signals", "name", "again", "update", "expect", "append", *RELATION_OF_KEY)
_KEYS = ("type", "body", *FIELD_KEYS, *INSTRUCTION_KEYS)


@dataclass(frozen=True)
class RequestItem:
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


def read_item(data: object, frontmatter: str = "") -> RequestItem:
    """Check one object of a request, and return it as an item."""
    if not isinstance(data, Mapping):
        remedy = 'Give {"type": ..., "title": ..., "body": ...}, or a list of such objects.'
        raise PensieveError("A note must be a JSON object.", remedy)
    given = {}
    for key, value in data.items():
        if value is not None:
            given[_one_of(str(key), _KEYS, "key")] = value

    item = RequestItem(
        layer=_layer(given),
        fields=_fields(given),
        links=_links(given),
        body=_read_markdown("body", given["body"]) if "body" in given else None,
        append=_read_markdown("append", given["append"]) if "append" in given else None,
        name=_read_text("name", given.get("name", "")).strip(),
        again=_read_boolean("again", given.get("again", False)),
        update=_read_text("update", given.get("update", "")).strip(),
        expect=_read_text("expect", given.get("expect", "")).strip(),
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
        links += [(relation, target) for target in _read_link_targets(key, given.get(key, []))]
    return links


def _layer(given: Mapping[str, object]) -> str | None:
    """Return the layer that `type` names, else the first whose signals hold."""
    signals = _signals(given.get("signals", []))
    if named := _read_text("type", given.get("type", "")):
        return note_names.layer_named(named) or _one_of(named, SCHEMA.layers, "type")
    for name, layer in SCHEMA.layers.items():
        if _signals_hold(layer, signals):
            return name
    return None


def _signals(value: object) -> set[str]:
    """Return the signals that hold, from a list of names or an object of names and booleans."""
    known: list[str] = []
    for layer in SCHEMA.layers.values():
        known += [*layer.signals.all, *layer.signals.any]
    if not isinstance(value, Mapping):
        value = dict.fromkeys(_read_list("signals", value), True)
    holding = set()
    for name, holds in value.items():
        signal = _one_of(str(name), known, "signal")
        if _read_boolean(name, holds):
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


def _check_new(item: RequestItem) -> None:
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


def _check_update(item: RequestItem) -> None:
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
