"""The paragraphs that a change may have made untrue, though the code has lost no name.

It is advice only: shared words show that a paragraph speaks of the change, not that it is wrong.
"""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.last_edits import commit_seen, last_edits
from pensieve_docs.staleness.note_vocabulary import is_described
from pensieve_docs.staleness.reasons import Reason
from pensieve_docs.staleness.sentences import NoteText
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.staleness.stale_lines import KEPT_FIELD
from pensieve_docs.system import utf8
from pensieve_docs.text import credentials
from pensieve_docs.text.lost_phrases import (
    LARGEST_FILE,
    LEAST_SCORE,
    CodeEdit,
    LostPhrase,
    NoteParagraph,
    Phrase,
    WordLookup,
    as_typed,
    find_lost_phrases,
    has_phrase,
    words_of,
)

MOST_DOUBTS = 3
_IN_A_COMMENT = 0.7  # Comments are reworded all the time.
_STILL_ELSEWHERE = 0.5
_MOST_SEARCHES = 40  # For a phrase in other files. Each is one `git grep`.
# Further back, so much has changed that chance explains most lost phrases.
_LATEST_COMMITS = 100
_MOST_COMPARISONS = 8  # Notes that were edited later than that meet only the uncommitted code.
_QUOTED_WORDS = 8
_WIDTH = 160  # Characters of a quoted line.
_MARKUP = re.compile(
    r"(?P<code>`[^`]*`)|^\s*[-*+] |(?<![\w/])\*\*(?=[\w`])|(?<=[^\s/])\*\*(?![\w/])"
    r"|(?<!\w)\[(?P<label>[^][]+)\]\([^():]*\)"
)


class Doubt(NamedTuple):
    key: str
    line: int
    phrase: str  # As the note spells it.
    text: str  # That line of the note.
    path: str
    code_line: int  # Where the change is now. In a deleted file, where the phrase was.
    was: str  # The line of code, masked.
    now: str  # Its new version, masked. Empty if it has none.

    def as_json(self) -> dict[str, Any]:
        code = {"path": self.path, "line": self.code_line}
        return {"key": self.key, "line": self.line, "phrase": self.phrase, "code": code}


def read_edit(codebase: Codebase, base: str, path: str, old_path: str | None) -> CodeEdit:
    """Return a file as it was at `base` and is now. One that is not text counts as empty."""
    contents = codebase.read_at(base, old_path or path), codebase.read(path)
    old, new = (utf8.text_of(content[: LARGEST_FILE + 1]) for content in contents)
    if max(map(len, contents)) > LARGEST_FILE or "\0" in old or "\0" in new:
        old = new = ""
    return CodeEdit(path, old, new)


def read_edits(
    codebase: Codebase, base: str, paths: Iterable[str], old_paths: dict[str, str] | None = None
) -> list[CodeEdit]:
    """Read those of `paths` that notes may describe. `old_paths` has the renamed ones."""
    old_paths = old_paths or {}
    present = sorted(set(paths).difference(old_paths.values()))
    described = [path for path in present if is_described(codebase, path)]
    return [read_edit(codebase, base, path, old_paths.get(path)) for path in described]


def find_doubts(
    codebase: Codebase,
    edits: Sequence[CodeEdit],
    lookup: WordLookup,
    is_wanted: Callable[[LostPhrase], bool],
) -> list[Doubt]:
    """Find the few paragraphs that the edits put most in doubt, the likeliest first."""
    if not is_on(codebase.corpus):
        return []
    lost = list(filter(is_wanted, find_lost_phrases(edits, lookup)))
    return list(islice(_Judge(codebase).doubts(lost), MOST_DOUBTS))


def doubts_since_written(
    codebase: Codebase, notes: Sequence[Note], lookup: WordLookup, untrue: Sequence[Reason]
) -> list[Doubt]:
    """Find what the code's latest changes put in doubt, after each note was last edited or kept."""
    history = codebase.history
    if history.is_partial:
        return []  # Old versions would have to be downloaded.
    head = len(history.commits) - 1
    keys_by_commit: dict[int, set[str]] = {}
    for note, last_edit in last_edits(codebase, notes).items():
        seen = max(commit_seen(codebase, note, last_edit), head - _LATEST_COMMITS, 0)
        # Its author may have seen the uncommitted code too.
        if last_edit is not None or seen < head:
            keys_by_commit.setdefault(seen, set()).add(note.key)
    for commit in sorted(keys_by_commit)[_MOST_COMPARISONS:]:
        keys = keys_by_commit.pop(commit)
        keys_by_commit.setdefault(head, set()).update(keys)

    def since(commit: str, keys: set[str]) -> list[Doubt]:
        def is_wanted(lost: LostPhrase) -> bool:
            return lost.paragraph.key in keys and not is_reported(lost.paragraph, untrue)

        changes = git.changes_since(codebase.root, commit)
        old_paths = {change.path: change.old_path for change in changes if change.old_path}
        edits = read_edits(codebase, commit, (change.path for change in changes), old_paths)
        return find_doubts(codebase, edits, lookup, is_wanted)

    oldest_first = sorted(keys_by_commit.items())
    return [each for at, keys in oldest_first for each in since(history.commits[at].sha, keys)]


def quoted_prose(line: str, phrase: str) -> str:
    """Return a note's line as it is quoted, without its bullet, bold marks and relative links."""
    return _quoted_part(
        _MARKUP.sub(lambda found: found["code"] or found["label"] or "", line), phrase
    )


def _quoted_part(line: str, phrase: str) -> str:
    """Return a line as it is quoted: if it is long, only the part around the phrase."""
    line = " ".join(line.split())
    start = max(0, min(line.find(phrase) - _WIDTH // 3, len(line) - _WIDTH))
    end = start + _WIDTH
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"


def is_on(corpus: Corpus) -> bool:
    """Tell whether doubts are wanted. They go with the rule for lines that are untrue."""
    return corpus.config.rules.get("CODE-001") != "off"


def is_reported(paragraph: NoteParagraph, reasons: Iterable[Reason]) -> bool:
    """Tell whether a line of the paragraph is known to be untrue, so that no advice is needed."""
    own = range(paragraph.line, paragraph.line + paragraph.text.count("\n") + 1)
    lines = (line for each in reasons if each.key == paragraph.key for line in each.lines)
    return any(line in own for line in lines)


def was_written_in(earlier_body: str, paragraph: NoteParagraph) -> bool:
    """Tell whether a note had the paragraph before. One that a change rewrites is up to date."""
    return _on_one_line(paragraph.text) in _shown_on_one_line(earlier_body)


@lru_cache(maxsize=256)
def _shown_on_one_line(body: str) -> str:
    return _on_one_line(hidden_text.uncommented(body))


def _on_one_line(text: str) -> str:
    return f" {' '.join(text.split())} "


class _Judge:
    """Lowers the scores by what is slow to learn, and learns it only of the best phrases."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        corpus = codebase.corpus
        self._note_text = cache(lambda key: NoteText(corpus, corpus.notes[key]))
        self._old_code = cache(lambda edit: SourceFile(edit.path, edit.old.encode()).code)
        # Masked whole, since a private key runs over many lines.
        self._masked_lines = cache(lambda text: credentials.mask_code(text).split("\n"))
        self._is_elsewhere: dict[Phrase, bool] = {}

    def doubts(self, lost: Sequence[LostPhrase]) -> Iterator[Doubt]:
        """Yield one doubt for each paragraph, in the order of their lowered scores."""
        waiting: list[tuple[float, int, Doubt | None]]
        waiting = [(-each.score, number, None) for number, each in enumerate(lost)]
        heapq.heapify(waiting)
        told = set()
        while waiting:
            _, number, doubt = heapq.heappop(waiting)
            each = lost[number]
            if each.paragraph in told:
                continue
            if doubt:
                told.add(each.paragraph)
                yield doubt
            elif (score := self._score(each)) >= LEAST_SCORE and (doubt := self._doubt(each)):
                heapq.heappush(waiting, (-score, number, doubt))

    def _score(self, lost: LostPhrase) -> float:
        score = lost.score * _IN_A_COMMENT if self._is_in_comment(lost) else lost.score
        if score >= LEAST_SCORE and self._is_still_elsewhere(lost.phrase):
            # One use less of a name says nothing. A number is in many files by chance.
            is_name = len(lost.phrase) == 1 and not lost.phrase[0][0].isdigit()
            return 0 if is_name else score * _STILL_ELSEWHERE
        return score

    def _is_in_comment(self, lost: LostPhrase) -> bool:
        return not has_phrase(self._old_code(lost.edit), lost.phrase)

    def _is_still_elsewhere(self, phrase: Phrase) -> bool:
        if phrase not in self._is_elsewhere:
            if len(self._is_elsewhere) >= _MOST_SEARCHES:
                return True
            codebase = self._codebase
            paths = git.files_containing_all(codebase.root, phrase, codebase.revision)
            texts = (utf8.text_of(codebase.read(p)) for p in paths if is_described(codebase, p))
            self._is_elsewhere[phrase] = any(has_phrase(text, phrase) for text in texts)
        return self._is_elsewhere[phrase]

    def _doubt(self, lost: LostPhrase) -> Doubt | None:
        """Describe the doubt. None if the note means the old text, or that may be a secret."""
        edit, key = lost.edit, lost.paragraph.key
        line, typed = as_typed(lost, _QUOTED_WORDS)
        note_text = self._note_text(key)
        is_placed = any(place.line == line for place, _ in note_text.places(typed))
        if is_placed and all(place.line != line for place in note_text.claims(typed)):
            return None
        kept = self._codebase.corpus.notes[key].listed(KEPT_FIELD)
        if any(has_phrase(claim, lost.phrase) or claim in typed for claim in kept):
            return None
        was = self._masked_lines(edit.old)[lost.removed]
        if not has_phrase(was, tuple(words_of(typed))):
            return None
        rewritten = edit.rewritten_at(lost.removed)
        now = "" if rewritten is None else self._masked_lines(edit.new)[rewritten]
        text = quoted_prose(lost.paragraph.text.split("\n")[line - lost.paragraph.line], typed)
        path, code_line = credentials.mask(edit.path), edit.line_now(lost.removed)
        was, now = _quoted_part(was, typed), _quoted_part(now, "")
        return Doubt(key, line, typed, text, path, code_line, was, now)
