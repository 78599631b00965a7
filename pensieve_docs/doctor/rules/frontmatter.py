"""FM-1xx and FM-2xx: a note's fields, validated against `schema.json`."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.dates import date_readings
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.schema import FIELD_SCHEMAS, REQUIRED_FIELDS, SCHEMA

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_QUOTED_CHARACTERS = 80  # Enough to recognise a value, on one line of a terminal.


def check(note: Note) -> Iterator[Finding]:
    faults = [flaw for flaw in note.flaws if flaw.code != "FM-105"]
    for flaw in faults:
        if not flaw.subject:  # The whole block is at fault, so its fields mean little.
            yield in_note(flaw.code, note, flaw.line, flaw.message, fix=flaw.fix)
            return
    for flaw in faults:
        yield in_note(flaw.code, note, flaw.line, flaw.message, subject=flaw.subject)
    reported = {flaw.subject for flaw in faults}
    for name in FIELD_SCHEMAS:
        if name not in reported and (fault := _fault_in(note, name)):
            reported.add(name)
            yield in_note(
                fault.code, note, note.line_of(name), fault.message, subject=name, fix=fault.fix
            )
    if note.created and note.updated and note.updated < note.created:
        message = f"`updated` ({note.updated}) is before `created` ({note.created})."
        yield in_note("FM-207", note, note.line_of("updated"), message)
    yield from _quirks(note, reported)


def _quirks(note: Note, reported: set[str]) -> Iterator[Finding]:
    """Yield one finding for all that is merely unusual, in the fields that have no worse fault."""
    quirks = [flaw for flaw in note.flaws if flaw.code == "FM-105" and flaw.subject not in reported]
    if quirks:
        message = f"Not in standard form: {'; '.join(quirk.message for quirk in quirks)}."
        yield in_note("FM-105", note, quirks[0].line, message)


class _Fault(NamedTuple):
    code: str
    message: str
    fix: str = ""


def _fault_in(note: Note, name: str) -> _Fault | None:
    value = note.fields.get(name)
    if not value:
        return _absence(note, name)
    if not _is_valid(name, value):
        return _bad_value(name, value)
    if name == "type" and value != note.layer:
        folder = SCHEMA.layers[note.layer].folder
        return _Fault("FM-201", f"`type: {value}` is not `{note.layer}`, the type of `{folder}/`.")
    return None


def _absence(note: Note, name: str) -> _Fault | None:
    message = f"`{name}` is empty." if name in note.fields else f"`{name}` is absent."
    if name in REQUIRED_FIELDS:
        return _Fault("FM-104", message)
    if name == "description" and note.layer == "pipeline":
        return _Fault("FM-406", message)
    return None


def _bad_value(name: str, value: object) -> _Fault:
    schema = FIELD_SCHEMAS[name]
    code, wanted = schema["x-rule"], schema["description"]
    if not isinstance(value, str):
        return _Fault(code, f"`{name}` is not {wanted}.")
    shown = f"`{name}: {value[:_QUOTED_CHARACTERS]}`"
    if schema.get("format") == "date" and len(readings := date_readings(value)) > 1:
        fix = f"Write `{readings[0]}` or `{readings[1]}`."
        return _Fault(code, f"{shown} is ambiguous: which is the month?", fix)
    return _Fault(code, f"{shown} is not {wanted}.")


def _is_valid(name: str, value: Any) -> bool:
    """Validate a field. Notes repeat their types, statuses and tags, so texts are cached."""
    if isinstance(value, str):
        return _is_valid_text(name, value, as_item=False)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return all(_is_valid_text(name, item, as_item=True) for item in value)
    return _validator(name).is_valid(value)


@lru_cache(maxsize=4096)
def _is_valid_text(name: str, text: str, *, as_item: bool) -> bool:
    return _validator(name).is_valid([text] if as_item else text)


@cache
def _validator(name: str) -> "Validator":
    from jsonschema import Draft202012Validator, FormatChecker

    return Draft202012Validator(FIELD_SCHEMAS[name], format_checker=FormatChecker(["date"]))
