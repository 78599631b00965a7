"""Skills that were installed from elsewhere, and so describe the code of others."""

import re
from collections.abc import Iterable

import msgspec

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.errors import UnreadableError

_LOCK_FILE = "skills-lock.json"  # Written by `npx skills add`.
_SKILL_FOLDER = re.compile(r"(?:^|/)skills/([^/]+)/")


class _Skill(msgspec.Struct, rename="camel"):
    source_type: str = ""


class _Lock(msgspec.Struct):
    skills: dict[str, _Skill] = {}


def without_installed_skills(corpus: Corpus, notes: Iterable[Note]) -> list[Note]:
    installed = _installed(corpus)
    own = []
    for note in notes:
        folder = _SKILL_FOLDER.search(note.path) if installed and note.included else None
        if not folder or folder[1] not in installed:
            own.append(note)
    return own


def _installed(corpus: Corpus) -> set[str]:
    try:
        lock = msgspec.json.decode(corpus.tree.read(_LOCK_FILE) or b"{}", type=_Lock)
    except (UnreadableError, msgspec.DecodeError, UnicodeError, RecursionError):
        return set()  # It is another tool's file, and that tool will complain.
    return {name for name, skill in lock.skills.items() if skill.source_type != "local"}
