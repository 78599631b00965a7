"""One note to create or to update, checked and in one spelling."""

import difflib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from pensieve_docs.corpus.fields import date_readings
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Layer
from pensieve_docs.tools import note_names

RELATION_OF_KEY = {
    name.replace("-", "_"): name for name, relation in SCHEMA.relations.items() if relation.labels
}
SIGNALS = [s for layer in SCHEMA.layers.values() for s in (*layer.signals.all, *layer.signals.any)]

_PROSE = ("title", "description")
_LISTS = ("tags", "triggers", "sources", "supersedes")
FIELD_KEYS = (*_PROSE, *_LISTS, "review_by", "publish")
INSTRUCTION_KEYS = ("signals", "name", "update", "expect", "append", *RELATION_OF_KEY)
KEYS = ("type", "body", *FIELD_KEYS, *INSTRUCTION_KEYS)

_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_LINK = re.compile(r"(?:\[\[)?([^\[\]`\n]+)(?:\]\])?")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Entry:
    layer: str | None = None
    fields: dict[str, object] = field(default_factory=dict)  # For the frontmatter.
    links: list[tuple[str, str]] = field(default_factory=list)  # Each a relation and a target.
    body: str | None = None
    append: str | None = None
    name: str = ""
    update: str = ""
    expect: str = ""
    frontmatter: str = ""  # A Markdown file's own block, whose other keys and comments are kept.

    @property
    def title(self) -> str:
        return str(self.fields.get("title", ""))


def read_entry(data: object, frontmatter: str = "") -> Entry:
    if not isinstance(data, Mapping):
        remedy = 'Give {"type": ..., "title": ..., "body": ...}, or a list of such objects.'
        raise PensieveError("A note must be a JSON object.", remedy)
    given = {
        _known(str(key), KEYS, "key"): value for key, value in data.items() if value is not None
    }
    entry = Entry(
        layer=_layer(given),
        fields={key: _field(key, given[key]) for key in FIELD_KEYS if key in given},
        links=[
            (relation, _link(key, target))
            for key, relation in RELATION_OF_KEY.items()
            for target in _items(key, given.get(key, []))
        ],
        body=_markdown("body", given["body"]) if "body" in given else None,
        append=_markdown("append", given["append"]) if "append" in given else None,
        name=_text("name", given.get("name", "")).strip(),
        update=_text("update", given.get("update", "")).strip(),
        expect=_text("expect", given.get("expect", "")).strip(),
        frontmatter=frontmatter,
    )
    _refuse_long_fields(entry)
    (_check_update if "update" in given else _check_new)(entry)
    return entry


def signal_table() -> str:
    rows = (
        f"  {name}: {'all' if layer.signals.all else 'any'} of "
        + ", ".join(layer.signals.all or layer.signals.any)
        for name, layer in SCHEMA.layers.items()
    )
    return "\n".join(rows)


def _refuse_long_fields(entry: Entry) -> None:
    limit = SCHEMA.limits.frontmatter_characters
    for key, value in entry.fields.items():
        if len(str(value)) > limit:
            cause = f"`{key}` is longer than the limit of {limit:,} characters for frontmatter."
            raise PensieveError(cause, "Move long text into `body`.")


def _check_new(entry: Entry) -> None:
    if entry.append is not None or entry.expect:
        cause = "`append` and `expect` are for a note that exists."
        raise PensieveError(cause, "Name that note with `update`, or give `body` for a new one.")
    if not entry.layer:
        remedy = f"Give `type`, or `signals` that meet a row:\n{signal_table()}"
        raise PensieveError("The note has no type, and no layer's signals hold for it.", remedy)
    if not entry.title:
        raise PensieveError("The note has no title.", "Give `title`: its conclusion, in one line.")
    if not entry.body:
        raise PensieveError("The note has no text.", "Give `body`, in Markdown.")


def _check_update(entry: Entry) -> None:
    if not entry.update:
        raise PensieveError("`update` is empty.", "Give the key of the note to change.")
    if entry.name:
        raise PensieveError("An update cannot rename a note.", "Use `pensieve refine move`.")
    if entry.body is not None and entry.append is not None:
        remedy = "Give `body` to replace the text, or `append` to add to it."
        raise PensieveError("The update has both `body` and `append`.", remedy)
    if entry.body == "":
        remedy = "Leave it out to keep the text, or use `pensieve refine delete`."
        raise PensieveError("`body` is empty, which would erase the note's text.", remedy)
    if not (entry.body or entry.append or entry.fields or entry.links):
        remedy = "Give `body`, `append`, a field such as `tags`, or a link such as `related`."
        raise PensieveError("The update has nothing to change.", remedy)


def _layer(given: Mapping[str, object]) -> str | None:
    signals = {_known(each, SIGNALS, "signal") for each in _signals(given.get("signals", []))}
    if named := _text("type", given.get("type", "")):
        return note_names.layer_named(named) or _known(named, SCHEMA.layers, "type")
    return next((name for name, layer in SCHEMA.layers.items() if _holds(layer, signals)), None)


def _holds(layer: Layer, signals: set[str]) -> bool:
    needed = layer.signals
    return signals.issuperset(needed.all) if needed.all else not signals.isdisjoint(needed.any)


def _signals(value: object) -> list[str]:
    if isinstance(value, Mapping):
        held = {_known(str(key), SIGNALS, "signal"): _truth(key, v) for key, v in value.items()}
        return [name for name, holds in held.items() if holds]
    return _items("signals", value)


def _known(word: str, choices: Collection[str], what: str) -> str:
    spelling = word.strip().lower().replace("-", "_")
    if spelling in choices:
        return spelling
    close = difflib.get_close_matches(spelling, list(choices), n=1)
    hint = f"Did you mean `{close[0]}`? " if close else ""
    raise PensieveError(f"There is no {what} `{word[:80]}`.", f"{hint}Use: {', '.join(choices)}.")


def _field(key: str, value: object) -> object:
    if key in _PROSE:
        return " ".join(_text(key, value).split())
    if key in _LISTS:
        return _items(key, value)
    if key == "publish":
        return _truth(key, value)
    readings = date_readings(_text(key, value).strip())
    if len(readings) != 1:
        raise PensieveError(f"`{key}` is not one clear date.", SCHEMA.rules["FM-204"].fix)
    return readings[0]


def _truth(key: object, value: object) -> bool:
    if not isinstance(value, str | bool) or (truth := _TRUTH.get(str(value).lower())) is None:
        raise PensieveError(f"`{key}` is neither true nor false.", "Give true or false.")
    return truth


def _text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise PensieveError(f"`{key}` must be text.", "Put its value in double quotes.")
    if _NOT_TEXT.search(value):
        raise PensieveError(f"`{key}` holds a NUL or bytes that are not UTF-8.", "Remove them.")
    return value


def _markdown(key: str, value: object) -> str:
    text = re.sub(r"\r\n?", "\n", _text(key, value).removeprefix("\ufeff"))
    return re.sub(r"\A\s*\n", "", text.rstrip())


def _items(key: str, value: object) -> list[str]:
    """A list of text. One string will do, and commas part it where they cannot be content."""
    if isinstance(value, str):
        value = re.split("[,，、]", value) if key in ("tags", "triggers", "signals") else [value]
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise PensieveError(f"`{key}` must be a list of text.", 'Write it as ["first", "second"].')
    items = (" ".join(_text(key, each).split()) for each in value)
    return list(dict.fromkeys(filter(None, items)))


def _link(key: str, target: str) -> str:
    if not (match := _LINK.fullmatch(target)):
        remedy = "Give one key in each item, such as knowledge/auth."
        raise PensieveError(f"`{key}` holds `{target[:80]}`, which is not a note's key.", remedy)
    return match[1].strip()
