"""From JSON, a Markdown file or flags to the items of a request."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pensieve_docs.corpus.file_text import blank_out, decode
from pensieve_docs.corpus.frontmatter import Frontmatter, read_block
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools.self_improve.item import (
    FIELD_KEYS,
    INSTRUCTION_KEYS,
    RELATION_OF_KEY,
    RequestItem,
    read_item,
)
from pensieve_docs.tools.shared import editor

# Markdown may open with `[` too, but then with a link's text.
_LOOKS_LIKE_JSON = re.compile(r"""\s*(?:```json\b|\{|\[\s*(?:[{\]"]|$))""")
_INPUT = "input"  # How errors name a Markdown file, whose path is not known here.


def load(text: str, name: str) -> object:
    """Return a request for `plan`: the data of a JSON file, or the text of a Markdown one."""
    if not text.strip():
        remedy = "Give a note as JSON or Markdown, or with `--type`, `--title` and `--body`."
        raise PensieveError("The input is empty.", remedy, path=name)
    suffix = name.lower().rpartition(".")[2]
    is_json = suffix == "json" or (suffix != "md" and _LOOKS_LIKE_JSON.match(text))
    if not is_json:
        return text
    try:
        return json.loads(text, object_pairs_hook=_without_repeated_keys)
    except (ValueError, RecursionError) as error:
        raise PensieveError(
            f"The input is not valid JSON: {getattr(error, 'msg', error)}.",
            "JSON has no comments, trailing commas or code fences. Inside a string, a line break "
            r"is \n and a quote is \".",
            path=name,
            line=getattr(error, "lineno", None),
        ) from None


def items_of(request: object, flags: Mapping[str, object]) -> list[RequestItem]:
    """Read a request's items. `flags` take the place of the same keys in each."""
    if isinstance(request, str):
        return [_from_markdown(request, flags)]
    objects = request if isinstance(request, list) else [request]
    items = []
    for number, data in enumerate(objects, 1):
        with naming_the_item(number, len(objects)):
            items.append(read_item({**data, **flags} if isinstance(data, Mapping) else data))
    return items


@contextmanager
def naming_the_item(number: int, total: int) -> Iterator[None]:
    """Make an error say which item of a list it is about."""
    try:
        yield
    except PensieveError as error:
        if total > 1:
            error.cause = f"Item {number} of {total}: {error.cause} Nothing was written."
        raise


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key, of which JSON would silently keep the last."""
    data = {}
    for key, value in pairs:
        if key in data:
            raise ValueError(f"`{key[:80]}` is given twice")
        data[key] = value
    return data


def _from_markdown(text: str, flags: Mapping[str, object]) -> RequestItem:
    text = decode(editor.standardise(text.encode(errors="surrogatepass"), _INPUT), _INPUT)
    block = read_block(text)
    for flaw in block.flaws:
        if flaw.code == "FM-103":
            remedy = SCHEMA.rules[flaw.code].fix
            raise PensieveError(flaw.message, remedy, path=_INPUT, line=flaw.line)

    given = _keys_in(block)
    body = blank_out(text, block.first_line, block.last_line)
    if body.strip():
        given["body"] = body
    if not {"title", "update"} & {*given, *flags}:
        titles = [heading.text for heading in Document(body).headings if heading.level == 1]
        given["title"] = titles[0] if titles else ""
    return read_item({**given, **flags}, _kept_frontmatter(text, block))


def _keys_in(block: Frontmatter) -> dict[str, object]:
    """Return the request's keys among a Markdown file's fields."""
    given: dict[str, object] = {}
    for key, value in block.fields.items():
        if key in RELATION_OF_KEY and value != "":
            given[key] = _flattened(value)
        elif key in ("type", *FIELD_KEYS, *INSTRUCTION_KEYS) and value != "":
            given[key] = value
    if not block.publish:
        given["publish"] = False
    return given


def _kept_frontmatter(text: str, block: Frontmatter) -> str:
    """Return the file's block, less the keys that only tell us what to do."""
    if not block.last_line:
        return ""
    lines = text.split("\n")[: block.last_line]
    data = "".join(f"{line}\n" for line in lines).encode()
    return editor.set_fields(data, dict.fromkeys(INSTRUCTION_KEYS), _INPUT).decode()


def _flattened(value: object) -> list[object]:
    """Flatten nested lists, since YAML reads `[[knowledge/auth]]` as a list in a list."""
    if not isinstance(value, list):
        return [value]
    items = []
    for each in value:
        items += _flattened(each)
    return items
