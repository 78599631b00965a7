"""Our seed notes, and how a project's copies compare with them.

A planted seed carries the digest of its own text. If the two still agree, nobody has edited it, so
we can tell an older seed from an edited one without keeping every version that we ever shipped.
"""

import re
from datetime import date
from enum import Enum, auto

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import path_of
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system.resources import TEMPLATES

KEYS = (*SCHEMA.seeds.critical, *SCHEMA.seeds.optional)

_IGNORED_FIELDS = (*SCHEMA.seeds.ignored_fields, SCHEMA.seeds.stamp_field)
_IGNORED = re.compile(rf"^(?:{'|'.join(_IGNORED_FIELDS)}):.*\n", re.MULTILINE)


class SeedState(Enum):
    ABSENT = auto()
    CURRENT = auto()
    OLDER = auto()
    EDITED = auto()


def template(key: str) -> str:
    return (TEMPLATES / "seeds" / path_of(key)).read_text(encoding="utf-8")


def planted(key: str, created: date) -> str:
    """Return the text of a new copy."""
    text = template(key)
    stamped = f'created: {created}\n{SCHEMA.seeds.stamp_field}: "{digest(text)}"'
    return re.sub(r"(?m)^created:.*", stamped, text, count=1)


def digest(text: str) -> str:
    """Hash a seed without its dates, and the blank lines and line ends that editors change."""
    head, rule, body = text.partition("\n---")
    undated = _IGNORED.sub("", f"{head}\n") + rule + body
    lines = [line.rstrip() for line in undated.split("\n") if line.strip()]
    return revision_of("\n".join(lines).encode())


def is_unedited(corpus: Corpus, key: str) -> bool:
    """Tell whether the note is a seed that nobody has made their own."""
    return key in KEYS and state_of(corpus, key) in (SeedState.CURRENT, SeedState.OLDER)


def state_of(corpus: Corpus, key: str) -> SeedState:
    note = corpus.notes.get(key)
    if note is None:
        return SeedState.ABSENT
    actual = digest(corpus.text(note))
    if actual == digest(template(key)):
        return SeedState.CURRENT
    if actual == note.fields.get(SCHEMA.seeds.stamp_field):
        return SeedState.OLDER
    return SeedState.EDITED
