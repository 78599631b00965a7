"""A typed view of `schema.json`, the one definition of the folder's format."""

from enum import StrEnum
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.system.resources import SCHEMA_FILE


class Severity(StrEnum):
    MUST_FIX = "MUST_FIX"
    SHOULD_FIX = "SHOULD_FIX"
    INFO = "INFO"

    @cached_property
    def rank(self) -> int:
        """0 for the worst."""
        return list(Severity).index(self)


class Signals(Struct, frozen=True):
    all: tuple[str, ...] = ()
    any: tuple[str, ...] = ()


class Layer(Struct, frozen=True):
    folder: str
    meaning: str
    file: str
    sections: tuple[str, ...]
    signals: Signals
    required_sections: tuple[str, ...] = ()
    must_link: bool = False


class ShortTerm(Struct, frozen=True):
    folder: str
    review_days: int
    exempt_tag: str


class ExplorationEntry(Struct, frozen=True):
    rule: str
    labels: tuple[str, ...]


class Relation(Struct, frozen=True):
    labels: tuple[str, ...]
    targets: tuple[str, ...]


class Seeds(Struct, frozen=True):
    critical: tuple[str, ...]
    optional: tuple[str, ...]
    stamp_field: str
    ignored_fields: tuple[str, ...]


class Legacy(Struct, frozen=True):
    folders: tuple[str, ...]
    home_folder: str
    generated_files: tuple[str, ...]
    renamed_pipelines: dict[str, str]
    pipeline_prefix: str
    script_references: tuple[str, ...]


class Markers(Struct, frozen=True):
    start: str
    end: str


class Limits(Struct, frozen=True):
    note_bytes: int
    frontmatter_characters: int
    nesting: int
    tags_with_html: int
    links: int
    attachment_bytes: int
    input_bytes: int


class NextStep(Struct, frozen=True):
    """A step, and what a finding must be like to call for it."""

    step: str
    codes: tuple[str, ...] = ()
    severity: Severity | None = None
    by_hand: bool = False  # No command does it: the finding's own remedy is the step.
    fixable: bool = False


class Rule(Struct, frozen=True):
    severity: Severity
    finds: str
    why: str
    fix: str
    must_fix_in: tuple[str, ...] = ()
    calendar: bool = False  # Time alone can cause it.
    fixable: bool = False  # By `doctor --fix`.
    blames_code: bool = False  # The notes are sound, so it stops neither a build nor a write.
    in_included: bool = False  # It also applies to included documents.


class Schema(Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    folder: str
    state_folder: str
    layers: dict[str, Layer]
    short_term: ShortTerm
    sections: dict[str, tuple[str, ...]]  # The English heading comes first, then the Chinese.
    exploration_entries: dict[str, ExplorationEntry]
    trigger_labels: tuple[str, ...]
    relations: dict[str, Relation]
    seeds: Seeds
    legacy: Legacy
    instruction_files: dict[str, str]
    max_routes: int
    markers: dict[str, Markers]
    allow_secret: str
    limits: Limits
    next_steps: tuple[NextStep, ...]
    rules: dict[str, Rule]


_DOCUMENT = msgspec.json.decode(SCHEMA_FILE.read_bytes())

SCHEMA = msgspec.convert(_DOCUMENT["pensieve"], Schema)
CONFIG_SCHEMA: dict[str, Any] = _DOCUMENT["$defs"]["config"]
FIELD_SCHEMAS: dict[str, dict[str, Any]] = _DOCUMENT["$defs"]["frontmatter"]["properties"]
REQUIRED_FIELDS: list[str] = _DOCUMENT["$defs"]["frontmatter"]["required"]
