"""From something that is gone to the lines of a note that it makes untrue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.history import dating, holders
from pensieve_docs.history.dating import Written
from pensieve_docs.history.names import Kind, Name
from pensieve_docs.history.reason import Reason
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.sightings import Sighting
from pensieve_docs.history.source import Source, key_words
from pensieve_docs.text import credentials

KEPT_FIELD = "kept"


class Loss(NamedTuple):
    """Something that a note names and the repository has lost, before or after the note said so."""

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
        """Whether a sentence that names the old thing also gives its new name."""
        if not self.renamed_to or self.declared:
            return False
        return bool(re.search(rf"(?<!\w){re.escape(self.renamed_to)}(?!\w)", sentence, re.ASCII))


def _kind_of(name: Name | None) -> str:
    if name is None:
        return "path"
    if name.is_valued:
        return "value"
    return "flag" if name.kind is Kind.FLAG else "identifier"


def reasons(repository: Repository, losses: Sequence[Loss]) -> list[Reason]:
    """One for each loss that a line of its note still claims, and was true when it was written."""
    by_note: dict[Note, list[Loss]] = {}
    for loss in losses:
        by_note.setdefault(loss.note, []).append(loss)
    sought = {note: [(loss.typed, loss.name) for loss in own] for note, own in by_note.items()}
    dated: list[tuple[Loss, list[Written]]] = []
    for note, lines_of_each in dating.date_mentions(repository, sought).items():
        dated += zip(by_note[note], lines_of_each, strict=True)
    had = _had_then(repository, dated)

    found = []
    sighted: list[Sighting] = []
    for loss, lines in dated:
        true_then = [line for line in lines if _was_true(repository, loss, line, had)]
        sighted += _new_sightings(repository, loss, true_then)
        if any(line.is_doomed for line in true_then):
            continue  # The note asked for this.
        untrue = [line.line for line in true_then if not loss.is_explained_by(line.sentence)]
        if loss.declared and not lines:  # Frontmatter may spell a path with escapes.
            untrue = [loss.note.line_of("sources")]
        if untrue:
            found.append(loss.reason(untrue))
    repository.sightings.add(sighted)
    return merged(found)


def merged(found: Iterable[Reason]) -> list[Reason]:
    """One reason for each thing that a note names, however often and in however many ways."""
    first: dict[tuple[str, str], Reason] = {}
    for reason in sorted(found, key=lambda each: (each.key, each.line, each.subject)):
        first.setdefault((reason.key, reason.subject), reason)
    return list(first.values())


def _was_true(repository: Repository, loss: Loss, line: Written, had: set[str]) -> bool:
    if loss.declared and not loss.name:
        return True  # `sources` has no past tense: what it lists should be there.
    if _sightings(repository, loss, line):
        return True
    if line.commit:
        return _question(loss, line.commit) in had
    # Git knows nothing of this line, so the times of the files have to tell which came first.
    saved = repository.saved_at(loss.note.path)
    if loss.commit and repository.ledger.commits[repository.numbers[loss.commit]].time < int(saved):
        return False
    return saved < repository.saved_at(loss.path)


def _sightings(repository: Repository, loss: Loss, line: Written) -> list[Sighting]:
    """The times that this line was found untrue while it was not committed."""
    if repository.revision:
        return []  # A commit is judged alike on every machine.
    found = []
    for each in repository.sightings.of(loss.subject, loss.note.path):
        if each.claim == loss.claim and dating.is_same_sentence(each.words, line.words):
            found.append(each)
    return found


def _new_sightings(repository: Repository, loss: Loss, lines: list[Written]) -> Iterator[Sighting]:
    """Each uncommitted line that is not on record in this note and in these words."""
    path = loss.note.path
    for line in lines:
        if line.commit or repository.revision:
            continue
        earlier = _sightings(repository, loss, line)
        if not any(each.path == path and each.words == line.words for each in earlier):
            saved = min((each.saved for each in earlier), default=repository.saved_at(path))
            yield Sighting(path, loss.subject, loss.claim, line.words, saved)


def _had_then(repository: Repository, dated: list[tuple[Loss, list[Written]]]) -> set[str]:
    """The questions "did that commit have it?" to which the answer is yes."""
    asked = {}
    for loss, lines in dated:
        for line in lines:
            if line.commit:
                asked[_question(loss, line.commit)] = loss, line.commit
    cache = repository.corpus.cache
    answers = cache.derive("had", asked, lambda each: _had(repository, *each), bool)
    return {question for question, yes in zip(asked, answers, strict=True) if yes}


def _question(loss: Loss, commit: str) -> str:
    return digest([commit, loss.name, loss.subject, loss.path, loss.commit])


def _had(repository: Repository, loss: Loss, commit: str) -> bool:
    name, numbers = loss.name, repository.numbers
    if not name:
        return repository.objects.has(f"{commit}:./{loss.subject}")
    if loss.commit and repository.ledger.is_ancestor(numbers[loss.commit], numbers[commit]):
        return False

    def defined_in(path: str) -> bool:
        return Source(path, repository.read_at(commit, path)).defines(name)

    if defined_in(loss.path):
        return True
    # It may have moved to that file only later.
    words = [word.decode() for word in key_words(name)]
    return any(map(defined_in, holders.files_with(repository, words, commit)))
