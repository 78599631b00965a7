"""FM-30x: file names."""

import re
from collections.abc import Iterator
from functools import cache

from pensieve_docs.corpus import Note
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.schema import SCHEMA

_RULE_OF_LAYER = {"pipeline": "FM-302", "decision": "FM-303"}


def check(note: Note) -> Iterator[Finding]:
    file_name = f"{note.name}.md"
    if note.layer == "pipeline" and file_name in SCHEMA.legacy.renamed_pipelines:
        yield in_note("FM-301", note, 1, f"The pipeline has the legacy name `{file_name}`.")
    elif (code := _RULE_OF_LAYER.get(note.layer)) and not _pattern(note.layer).fullmatch(file_name):
        wanted = SCHEMA.layers[note.layer].file.format(date="YYYY-MM-DD", name="<name>")
        yield in_note(code, note, 1, f"A {note.layer} is named `{wanted}`, not `{file_name}`.")


@cache
def _pattern(layer: str) -> re.Pattern[str]:
    pattern = SCHEMA.layers[layer].file.format(date=r"\d{4}-\d\d-\d\d", name=".+")
    return re.compile(pattern, re.IGNORECASE)
