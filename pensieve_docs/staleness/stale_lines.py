"""From something that is gone to the lines of a note that it makes untrue."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.staleness import last_edits, manuals
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.mentioned_names import Name, NameKind
from pensieve_docs.staleness.note_cache import FEW_NOTES
from pensieve_docs.staleness.reasons import Reason
from pensieve_docs.staleness.sentences import NoteText
from pensieve_docs.text import credentials

KEPT_FIELD = "kept"


class Missing(NamedTuple):
    """A path or name in a note that the repository has lost."""

    note: Note
    typed: str
    name: Name | None  # None for a path.
    subject: str
    commit: str | None  # The one that took it away. None if that is not committed yet.
    path: str  # The file that went, or that defined the name.
    renamed_to: str | None
    declared: bool = False  # In `sources`.
    new_value: str | None = None
    left_file: bool = False

    @property
    def claim(self) -> str:
        if self.name and self.name.is_valued:
            return f"{self.subject} = {self.name.detail}"
        return self.subject

    @property
    def is_kept(self) -> bool:
        return self.claim in self.note.listed(KEPT_FIELD)

    def reason(self, lines: Iterable[int]) -> Reason:
        in_order = tuple(sorted(set(lines)))
        reason = Reason(
            "CODE-001",
            in_order[0],
            "",
            credentials.mask(self.subject),
            self.commit,
            self.renamed_to and credentials.mask(self.renamed_to),
            self.note.key,
            _kind_of(self.name),
            self.typed.strip("`"),
            in_order,
            credentials.mask(self.claim),
            self.path,
            self.new_value,
            left_file=self.left_file,
        )
        if self.name and (self.name.is_valued or self.left_file):
            reason = replace(reason, name=credentials.mask(self.name.text))
        if self.name and self.name.is_valued and self.new_value:
            reason = replace(reason, old_value=credentials.mask(self.name.detail))
        return reason.worded()

    def is_explained_by(self, sentence: str) -> bool:
        """Tell whether a sentence that names the old thing also gives its new name."""
        if not self.renamed_to or self.declared:
            return False
        return bool(re.search(rf"(?<!\w){re.escape(self.renamed_to)}(?!\w)", sentence, re.ASCII))


class _CachedReasons(Struct, array_like=True):
    code: str  # Names the state of everything but the notes.
    versions: list[str]  # Of the notes that were judged.
    reasons: list[Reason]


def _kind_of(name: Name | None) -> str:
    if name is None:
        return "path"
    if name.is_valued:
        return "value"
    return "flag" if name.kind is NameKind.FLAG else "identifier"


def stale_lines(codebase: Codebase, missing: Iterable[Missing]) -> list[Reason]:
    """Find the lines that claim something missing, with one reason for each thing in a note.

    Only their words count, and not when they were written: a rebase or a squash rewrites that.
    """
    texts: dict[Note, NoteText] = {}
    found: dict[tuple[str, str], Reason] = {}
    for item in missing:
        if _went_long_before(codebase, item):
            continue
        if item.note not in texts:
            texts[item.note] = NoteText(codebase.corpus, item.note)
        lines = _untrue_lines(texts[item.note], item)
        if not lines or _may_be_coincidence(codebase, texts[item.note], item, lines):
            continue
        reason = item.reason(lines)
        other = found.get((reason.key, reason.subject), reason)  # The same, spelled another way.
        first = min(other, reason, key=lambda each: each.line)
        all_lines = tuple(sorted({*other.lines, *reason.lines}))
        found[reason.key, reason.subject] = replace(first, lines=all_lines)
    return sorted(found.values(), key=lambda each: (each.key, each.line, each.subject))


def _went_long_before(codebase: Codebase, item: Missing) -> bool:
    if not item.commit or item.declared:
        return False
    return codebase.numbers[item.commit] <= last_edits.horizon(codebase, item.note)


def _may_be_coincidence(
    codebase: Codebase, text: NoteText, item: Missing, lines: list[int]
) -> bool:
    if item.declared or not manuals.is_manual(item.note):
        return False
    if not item.name:
        return not manuals.places_path(item.note, text.text, item.typed, item.subject)
    return not manuals.means_our_name(codebase, item.note, lines, item.name, item.path, item.commit)


def _untrue_lines(text: NoteText, item: Missing) -> list[int]:
    if not item.declared and text.makes(item.path):
        return []
    claims = text.claims(item.typed, item.name)
    lines = [each.line for each in claims if not item.is_explained_by(text.sentence(each))]
    # `sources` has no past tense, and may spell a path with escapes.
    return lines or ([item.note.line_of("sources")] if item.declared and not item.name else [])


def cached_reasons(
    codebase: Codebase, notes: Sequence[Note], judge: Callable[[Sequence[Note]], list[Reason]]
) -> list[Reason]:
    """Return `judge(notes)`, reusing each result until its note or any code changes."""
    if len(notes) <= FEW_NOTES:
        return judge(notes)
    versions = {f"{note.revision} {note.path}": note for note in notes}
    code = _state_of_code(codebase)

    def update(previous: _CachedReasons | None) -> _CachedReasons:
        if not previous or previous.code != code:
            previous = _CachedReasons(code, [], [])
        judged = set(previous.versions)
        same = {note.key for version, note in versions.items() if version in judged}
        reasons = [reason for reason in previous.reasons if reason.key in same]
        if others := [note for note in notes if note.key not in same]:
            reasons += judge(others)
        return _CachedReasons(code, list(versions), reasons)

    key = digest([code, list(versions)])
    reasons = codebase.corpus.cache.latest("stale lines", key, update, _CachedReasons).reasons
    return sorted(reasons, key=lambda reason: reason.key)


def _state_of_code(codebase: Codebase) -> str:
    notes_folder = codebase.corpus.path("")
    others = sorted(path for path in codebase.dirty if not path.startswith(notes_folder))
    stamps = [(path, codebase.stamp(path)) for path in others]
    return digest([codebase.head, codebase.history.boundary, stamps])
