"""One frontmatter field's value, read as people type it.

The bash tool split each line at its first colon, so many real blocks are not YAML. Reading field by
field lets one loose value be forgiven, or one bad value reported, while the rest still count.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from pensieve_docs.corpus.dates import date_readings
from pensieve_docs.schema import FIELD_SCHEMAS, SCHEMA

_COMMENT = re.compile(r"(?:^|(?<=[ \t]))#.*", re.MULTILINE)
# What people type after a value, as they would in the body.
MARKDOWN_COMMENT = r"(?:<!--.{0,500}?-->|%%.{0,500}?%%)[ \t]*$"
_MARKDOWN_COMMENT = re.compile(MARKDOWN_COMMENT, re.MULTILINE)
_INDENTED_FIELD = re.compile(r"""[\s"']*(\w+)[\s"']*[:：=]""")
_WORD = re.compile(r" (\w[\w-]*)\s*")
_LIST_OF_WORDS = re.compile(r" \[(\w[\w-]*(?:, \w[\w-]*)*)\]\s*")
_YAML_SYNTAX = re.compile(r"""["'\[{|>&*!]|-\s""")
# A whole quoted text, or the `|` or `>` that opens a block of text.
_YAML_PROSE = re.compile(
    r"""(?:"(?>(?:[^"\\]|\\.)*)"|'(?>(?:[^']|'')*)')\s*(?:#[^\n]*)?\Z"""
    r"""|[|>][-+\d]*[ \t]*(?:#[^\n]*)?(?:\n|\Z)""",
    re.DOTALL,
)
_NEEDS_QUOTES = re.compile(r""":(?:\s|$)|^(?:["'\[\]{}|>&*!%@`,#]|[-?](?:\s|$))""")
_QUOTED = r"""(?:"[^"]*"|(?<!\w)'[^']*')"""
# Text in which every bracket and quote is closed. An apostrophe opens no quote.
_PAIRED = re.compile(
    rf"""(?>(?:{_QUOTED}|\[\[[^\[\]]*\]\]|\[[^\[\]]*\]|\{{[^{{}}]*\}}|\b'|[^\[\]{{}}"'])*)"""
)
_ITEM = re.compile(rf"(?:{_QUOTED}|\{{[^{{}}]*\}}|[^,，、;；])+")  # A glob's braces hold commas.


class _NotYamlError(ValueError):
    """It may still be plain to a person, and was to the bash tool."""


class Value(NamedTuple):
    value: Any  # Text, or lists and mappings of text: never a number, boolean or date.
    quirk: str | None = None  # How it departs from the standard form.


@lru_cache(maxsize=4096)  # Notes repeat their types, statuses and dates.
def read_value(name: str, typed: str) -> Value:
    """Read what follows `name:`, with its continuation lines. Raises ValueError with the cause."""
    schema = FIELD_SCHEMAS.get(name, {})
    if schema.get("x-prose"):
        return _prose(typed)
    if schema:
        typed = without_markdown_comments(typed)
    if schema.get("type") == "array":
        return _list(typed)
    value, quirk = _any(typed) if schema else _unknown(typed)
    if isinstance(value, str) and "enum" in schema and value != value.lower():
        return Value(value.lower(), "is not in lowercase")
    if isinstance(value, str) and schema.get("format") == "date":
        readings = date_readings(value)
        if len(readings) == 1 and readings[0].isoformat() != value:
            return Value(readings[0].isoformat(), "is not written as YYYY-MM-DD")
    return Value(value, quirk)


def is_comment(line: str) -> bool:
    content = line.lstrip(" \t")
    return content.startswith("#") or bool(_MARKDOWN_COMMENT.match(content))


def without_markdown_comments(typed: str) -> str:
    return _MARKDOWN_COMMENT.sub("", typed) if "<!--" in typed or "%%" in typed else typed


def _prose(typed: str) -> Value:
    """Read a title or description, in which ` #` starts no comment."""
    first, *rest = typed.split("\n")
    lines = [first, *(line for line in rest if not is_comment(line))]
    if _YAML_PROSE.match("\n".join(lines).strip()):
        try:
            return Value(_yaml(typed).strip())
        except ValueError:
            pass  # Such as "C:\Users": the quotes and backslash are what was meant.
    return _plain(lines)


def _unknown(typed: str) -> Value:
    """Read a team's own field, such as `see: [[a]], [[b]]`. Fail only if something is left open."""
    try:
        return _any(typed)
    except _NotYamlError:
        line = _COMMENT.sub("", typed).strip()
        if "\n" in line or not _PAIRED.fullmatch(line):
            raise
        return Value(line, "needs quotes")


def _list(typed: str) -> Value:
    if words := _LIST_OF_WORDS.fullmatch(typed):  # The usual case, in a tenth of YAML's time.
        return Value(words[1].split(", "))
    bare = _COMMENT.sub("", typed).strip()
    if bare.startswith("[[") or re.match(r"\*\W", bare):  # Wikilinks or globs, which YAML misreads.
        return Value(_items(_ITEM.findall(bare)), "is not a list in brackets")
    try:
        value, quirk = _any(typed)
    except _NotYamlError:
        if loose := _loose_list(bare):
            return loose
        raise
    if isinstance(value, str) and value:
        return Value(_items(_ITEM.findall(value)), "is not a list in brackets")
    if re.fullmatch(r"\[[^{]*\]", bare) and any(isinstance(item, dict) for item in value):
        return _loose_list(bare) or Value(value)  # An unquoted colon, as in `[fix: typo]`.
    if isinstance(value, list) and re.fullmatch(r"""\[[^"']*[，、][^"']*""", bare):
        return Value(_yaml(re.sub("[，、]", ",", typed)), "is separated by Chinese commas")
    if isinstance(value, list):
        value = [_unlinked(item) for item in value]
    return Value(value, quirk)


def _loose_list(bare: str) -> Value | None:
    """Read a list that YAML rejects, such as `[*.py, app/[id].ts]`. None if it is left open."""
    lines = list(filter(None, map(str.strip, bare.split("\n"))))
    if all(line.startswith("- ") for line in lines):
        pieces = [line[2:] for line in lines]
    elif bare.startswith("[") and bare.endswith("]"):
        pieces = _ITEM.findall(" ".join(lines)[1:-1])
    elif len(lines) == 1 and not bare.startswith("["):
        pieces = _ITEM.findall(bare)
    else:
        return None
    if not all(map(_PAIRED.fullmatch, pieces)):
        return None
    return Value(_items(pieces), "is not a valid YAML list")


def _items(pieces: list[str]) -> list[str]:
    """Return the pieces that are not blank, without their quotes."""
    items = []
    for piece in map(str.strip, pieces):
        if re.fullmatch(_QUOTED, piece):
            items.append(_unlinked(piece[1:-1]))
        elif piece:
            items.append(_unlinked(piece))
    return items


def _unlinked(item: Any) -> Any:
    """Return `x` for `[[x]]`, which YAML may have read as nested lists."""
    match item:
        case [[str(target)]]:
            return target
        case str() if item.startswith("[[") and item.endswith("]]"):
            return item[2:-2]
    return item


def _any(typed: str) -> Value:
    """Read a value as YAML if it opens like YAML, else as plain text."""
    if word := _WORD.fullmatch(typed):
        return Value(word[1])
    lines = _COMMENT.sub("", typed).rstrip().split("\n")
    starts_below = not lines[0].strip() and len(lines) > 1
    if not starts_below and not _YAML_SYNTAX.match(lines[0].lstrip()):
        return _plain(lines)
    spaced = re.sub(r"(?m)(?<=\n)\t+", lambda tabs: "  " * len(tabs[0]), typed)
    return Value(_yaml(spaced), "is indented with tabs" if spaced != typed else None)


def _plain(lines: list[str]) -> Value:
    """Read unquoted text, which may go on in indented lines."""
    for line in lines[1:]:
        field = _INDENTED_FIELD.match(line)
        if field and (field[1] in FIELD_SCHEMAS or field[1].lower() == "publish"):
            raise ValueError(f"runs on into `{field[1]}`, which must not be indented")
    text = " ".join(filter(None, map(str.strip, lines)))
    if _NEEDS_QUOTES.search(text):
        return Value(text, "needs quotes")
    return Value(text)


def _yaml(typed: str) -> Any:
    import yaml

    # YAML allows no tab at the start of a line, not even of one that says nothing.
    source = re.sub(r"(?m)^ *\t[ \t]*(?=#|$)", "", f"value: {typed}\n")
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # Base loaders keep scalars as text.
    try:
        if "*" in source or len(source) > SCHEMA.limits.nesting:
            _refuse_explosive(yaml.parse(source, loader))
        return yaml.load(source, loader)["value"]
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or "it holds a control character"
        raise _NotYamlError(f"is not valid YAML ({problem})") from None


def _refuse_explosive(events: Any) -> None:
    """Raise on aliases, which can unfold into megabytes, and on deep nesting."""
    import yaml

    depth = 0
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            raise ValueError("uses a YAML alias, which notes do not support")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > SCHEMA.limits.nesting:
            raise ValueError(f"is nested more than {SCHEMA.limits.nesting} levels deep")
