"""From JSON, a Markdown file or flags to entries."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pensieve_docs.corpus.file_text import blank_out, decode
from pensieve_docs.corpus.frontmatter import read_block
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools import editor
from pensieve_docs.tools.self_improve.entry import (
    FIELD_KEYS,
    INSTRUCTION_KEYS,
    RELATION_OF_KEY,
    Entry,
    read_entry,
)

_LOOKS_LIKE_JSON = re.compile(r"""\s*(?:```json\b|\{|\[\s*(?:[{\]"]|$))""")
_INPUT = "input"


def load(text: str, name: str) -> object:
    """A request for `plan`: the data of a JSON file, or the text of a Markdown one."""
    suffix = name.lower().rpartition(".")[2]
    if not text.strip():
        raise PensieveError("The input is empty.", "Give a note as JSON or Markdown.", path=name)
    if suffix == "md" or not (suffix == "json" or _LOOKS_LIKE_JSON.match(text)):
        return text
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise PensieveError(
            f"The input is not valid JSON: {getattr(error, 'msg', error)}.",
            "JSON has no comments, trailing commas or code fences. Inside a string, a line break "
            r"is \n and a quote is \".",
            path=name,
            line=getattr(error, "lineno", None),
        ) from None


def entries_of(request: object, flags: Mapping[str, object]) -> list[Entry]:
    """`flags` take the place of the same keys in each note of the request."""
    if isinstance(request, str):
        return [_from_markdown(request, flags)]
    items = request if isinstance(request, list) else [request]
    entries = []
    for number, item in enumerate(items, 1):
        with naming_the_item(number, len(items)):
            entries.append(read_entry({**item, **flags} if isinstance(item, Mapping) else item))
    return entries


@contextmanager
def naming_the_item(number: int, total: int) -> Iterator[None]:
    try:
        yield
    except PensieveError as error:
        if total > 1:
            error.cause = f"Item {number} of {total}: {error.cause} Nothing was written."
        raise


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).most_common(1):
        if times > 1:
            raise ValueError(f"`{key[:80]}` is given twice")
    return dict(pairs)


def _from_markdown(text: str, flags: Mapping[str, object]) -> Entry:
    data = editor.standardise(text.encode(errors="surrogatepass"), _INPUT)
    text = decode(data, _INPUT)
    block = read_block(text)
    for flaw in block.flaws:
        if flaw.code == "FM-103":
            raise PensieveError(
                flaw.message, SCHEMA.rules[flaw.code].fix, path=_INPUT, line=flaw.line
            )
    body = blank_out(text, block.first_line, block.last_line)
    given = {
        key: _flattened(value) if key in RELATION_OF_KEY else value
        for key, value in block.fields.items()
        if key in ("type", *FIELD_KEYS, *INSTRUCTION_KEYS) and value != ""
    }
    if not block.publish:
        given["publish"] = False
    if not {"title", "update"} & {*given, *flags}:
        headings = Document(body).headings
        given["title"] = next((heading.text for heading in headings if heading.level == 1), "")
    header = "\n".join(text.split("\n")[: block.last_line]).encode()
    kept = (
        editor.set_fields(header + b"\n", dict.fromkeys(INSTRUCTION_KEYS), _INPUT)
        if header
        else b""
    )
    return read_entry({**given, "body": body if body.strip() else None, **flags}, kept.decode())


def _flattened(value: object) -> list[object]:
    """YAML reads `[[knowledge/auth]]` as a list in a list."""
    if not isinstance(value, list):
        return [value]
    return [item for each in value for item in _flattened(each)]
