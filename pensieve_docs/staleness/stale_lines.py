"""From something that is gone to the lines of a note that it makes untrue."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.staleness import line_dates, name_index
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.line_dates import DatedLine
from pensieve_docs.staleness.mentioned_names import Name, NameKind
from pensieve_docs.staleness.note_cache import FEW_NOTES
from pensieve_docs.staleness.reasons import Reason
from pensieve_docs.staleness.recorded_lines import RecordedLine
from pensieve_docs.staleness.source_file import SourceFile, key_words
from pensieve_docs.text import credentials

KEPT_FIELD = "kept"


class Missing(NamedTuple):
    """A path or name in a note that the repository has lost, before or after it was written."""

    note: Note
    typed: str
    name: Name | None  # None for a path.
    subject: str
    message: str
    commit: str | None  # The one that took it away. None if that is not committed yet.
    path: str  # The file that went, or that defined the name.
    renamed_to: str | None
    declared: bool = False  # In `sources`.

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
        return Reason(
            "CODE-001",
            in_order[0],
            credentials.mask(self.message),
            credentials.mask(self.subject),
            self.commit,
            self.renamed_to and credentials.mask(self.renamed_to),
            self.note.key,
            _kind_of(self.name),
            self.typed.strip("`"),
            in_order,
            credentials.mask(self.claim),
        )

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


def stale_lines(codebase: Codebase, missing: Sequence[Missing]) -> list[Reason]:
    """Find the lines that claim something missing, and were true when they were written."""
    by_note: dict[Note, list[Missing]] = {}
    for item in missing:
        by_note.setdefault(item.note, []).append(item)
    searches = {note: [(item.typed, item.name) for item in own] for note, own in by_note.items()}
    dated: list[tuple[Missing, list[DatedLine]]] = []
    for note, lines_of_each in line_dates.date_mentions(codebase, searches).items():
        dated += zip(by_note[note], lines_of_each, strict=True)
    existed = _existed_when_written(codebase, dated)

    found = []
    to_record: list[RecordedLine] = []
    for item, lines in dated:
        true_then = [line for line in lines if _was_true(codebase, item, line, existed)]
        to_record += _lines_to_record(codebase, item, true_then)
        if any(line.is_to_be_removed for line in true_then):
            continue  # The note asked for this.
        untrue = [line.line for line in true_then if not item.is_explained_by(line.sentence)]
        if item.declared and not lines:  # Frontmatter may spell a path with escapes.
            untrue = [item.note.line_of("sources")]
        if untrue:
            found.append(item.reason(untrue))
    codebase.recorded_lines.add(to_record)
    return without_repeats(found)


def without_repeats(found: Iterable[Reason]) -> list[Reason]:
    """Keep one reason for each thing that a note names, in however many ways it does."""
    first: dict[tuple[str, str], Reason] = {}
    for reason in sorted(found, key=lambda each: (each.key, each.line, each.subject)):
        first.setdefault((reason.key, reason.subject), reason)
    return list(first.values())


def _was_true(codebase: Codebase, item: Missing, line: DatedLine, existed: set[str]) -> bool:
    """Tell whether the missing thing existed when the line was written."""
    if item.declared and not item.name:
        return True  # `sources` has no past tense: what it lists should be there.
    if _earlier_records(codebase, item, line):
        return True
    if line.commit:
        return _existence_key(item, line.commit) in existed
    # Git knows nothing of this line, so the times of the files have to tell which came first.
    saved = codebase.saved_at(item.note.path)
    if item.commit and codebase.history.commits[codebase.numbers[item.commit]].time < int(saved):
        return False
    return saved < codebase.saved_at(item.path)


def _earlier_records(codebase: Codebase, item: Missing, line: DatedLine) -> list[RecordedLine]:
    """List the times that this line was found untrue while it was not committed."""
    if codebase.revision:
        return []  # A commit is judged alike on every machine.
    found = []
    for each in codebase.recorded_lines.of(item.subject, item.note.path):
        if each.claim == item.claim and line_dates.is_same_sentence(each.words, line.words):
            found.append(each)
    return found


def _lines_to_record(
    codebase: Codebase, item: Missing, lines: list[DatedLine]
) -> Iterator[RecordedLine]:
    """Yield each uncommitted line that is not on record in this note and in these words."""
    path = item.note.path
    for line in lines:
        if line.commit or codebase.revision:
            continue
        earlier = _earlier_records(codebase, item, line)
        if not any(each.path == path and each.words == line.words for each in earlier):
            saved = min((each.saved for each in earlier), default=codebase.saved_at(path))
            yield RecordedLine(path, item.subject, item.claim, line.words, saved)


def _existed_when_written(
    codebase: Codebase, dated: list[tuple[Missing, list[DatedLine]]]
) -> set[str]:
    """Return the `_existence_key` of each path or name that existed when its line was written."""
    asked = {}
    for item, lines in dated:
        for line in lines:
            if line.commit:
                asked[_existence_key(item, line.commit)] = item, line.commit
    cache = codebase.corpus.cache
    answers = cache.derive("existed", asked, lambda each: _existed_at(codebase, *each), bool)
    return {key for key, existed in zip(asked, answers, strict=True) if existed}


def _existence_key(item: Missing, commit: str) -> str:
    return digest([commit, item.name, item.subject, item.path, item.commit])


def _existed_at(codebase: Codebase, item: Missing, commit: str) -> bool:
    name, numbers = item.name, codebase.numbers
    if not name:
        return codebase.objects.has(f"{commit}:./{item.subject}")
    if item.commit and codebase.history.is_ancestor(numbers[item.commit], numbers[commit]):
        return False

    def defined_in(path: str) -> bool:
        return SourceFile(path, codebase.read_at(commit, path)).defines(name)

    if defined_in(item.path):
        return True
    # It may have moved to that file only later.
    words = [word.decode() for word in key_words(name)]
    return any(map(defined_in, name_index.files_with(codebase, words, commit)))


def cached_reasons(
    codebase: Codebase, notes: Sequence[Note], judge: Callable[[Sequence[Note]], list[Reason]]
) -> list[Reason]:
    """Return `judge(notes)`, reusing each result until its note or any code changes."""
    if len(notes) <= FEW_NOTES:
        return judge(notes)
    # The result for an uncommitted line depends on when it was saved, so it is never kept.
    committed, unsettled = {}, []
    for note in notes:
        if note.path in codebase.dirty or not codebase.is_committed(note.path):
            unsettled.append(note)
        else:
            committed[f"{note.revision} {note.path}"] = note
    code = _state_of_code(codebase)

    def update(previous: _CachedReasons | None) -> _CachedReasons:
        if not previous or previous.code != code:
            previous = _CachedReasons(code, [], [])
        judged = set(previous.versions)
        same = {note.key for version, note in committed.items() if version in judged}
        reasons = [reason for reason in previous.reasons if reason.key in same]
        if others := [note for note in committed.values() if note.key not in same]:
            reasons += judge(others)
        return _CachedReasons(code, list(committed), reasons)

    key = digest([code, list(committed)])
    reasons = codebase.corpus.cache.latest("stale lines", key, update, _CachedReasons).reasons
    if unsettled:
        reasons = reasons + judge(unsettled)
    return sorted(reasons, key=lambda reason: reason.key)


def _state_of_code(codebase: Codebase) -> str:
    notes_folder = codebase.corpus.path("")
    others = sorted(path for path in codebase.dirty if not path.startswith(notes_folder))
    stamps = [(path, codebase.stamp(path)) for path in others]
    return digest([codebase.head, codebase.history.boundary, stamps])
