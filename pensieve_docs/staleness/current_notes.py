"""Which notes speak of this project's code as it is today."""

import re
from collections.abc import Iterable

import msgspec

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.errors import UnreadableError

_LOCK_FILE = "skills-lock.json"  # Written by `npx skills add`.
_SKILL_FOLDER = re.compile(r"(?:^|/)skills/([^/]+)/")


class _LockedSkill(msgspec.Struct, rename="camel"):
    source_type: str = ""


class _SkillsLock(msgspec.Struct):
    skills: dict[str, _LockedSkill] = {}


def current_notes(corpus: Corpus, notes: Iterable[Note]) -> list[Note]:
    """Leave out what is archived or superseded, and skills that were installed from elsewhere."""
    installed = _installed_skills(corpus)
    own = []
    for note in filter(corpus.standing.is_current, notes):
        folder = _SKILL_FOLDER.search(note.path) if installed and note.included else None
        if not folder or folder[1] not in installed:
            own.append(note)
    return own


def _installed_skills(corpus: Corpus) -> set[str]:
    try:
        lock = msgspec.json.decode(corpus.tree.read(_LOCK_FILE) or b"{}", type=_SkillsLock)
    except (UnreadableError, msgspec.DecodeError, UnicodeError, RecursionError):
        return set()  # It is another tool's file, and that tool will complain.
    return {name for name, skill in lock.skills.items() if skill.source_type != "local"}
