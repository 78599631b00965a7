"""Which lessons concern which file, strongly enough to interrupt whoever opens it.

Each kind of evidence has a weight, whose unit is a name that only that file holds.
`docs/reference/accuracy.md` says how the weights were chosen.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from pensieve_docs import git
from pensieve_docs.agents.hooks import quotations
from pensieve_docs.agents.hooks.delivery import excerpt_from
from pensieve_docs.agents.hooks.hook_index import MOST_NOTES_PER_FILE
from pensieve_docs.agents.hooks.quotations import Paragraph
from pensieve_docs.corpus import Corpus, Note, genres
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.staleness import FileCitation, Scan, file_kinds
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.mentioned_names import code_shaped_words, words_in

_ENOUGH = 1.25
_IN_SOURCES, _IN_PROSE, _IN_GLOB, _IN_PASSING = 4.0, 2.0, _ENOUGH, 0.5

_RARE_FILES = 8  # A name that more files hold says nothing about one of them.
_FEW_FILES = 2  # A note of ours that cites no more is about them, even if it names them in a list.
_NESTED_INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md")  # For any agent, unlike CLAUDE.md.


@dataclass
class Concern:
    """The evidence that a lesson concerns a file, or each file that a pattern covers."""

    note: Note
    path: str
    citations: list[FileCitation] = field(default_factory=list)
    citation_weight: float = 0
    names: dict[str, float] = field(default_factory=dict)  # The rare ones that both hold.

    @property
    def weight(self) -> float:
        return self.citation_weight + sum(self.names.values())

    @property
    def is_pattern(self) -> bool:
        return any(each.is_pattern for each in self.citations)

    def quotation(self, corpus: Corpus, paragraphs: Sequence[Paragraph]) -> tuple[int, str]:
        """Return the line and words that concern the file. Empty if the lesson says it all."""
        lines = {each.line: each.typed for each in self.citations if not each.declared}
        passage = quotations.passage_about(paragraphs, lines, self.names)
        is_one_lesson = genres.is_one_lesson(corpus, self.note)
        if not passage:
            whole = quotations.lesson_of(self.note, corpus.body(self.note), paragraphs)
            return 0, "" if is_one_lesson else whole
        typed = [lines[line] for line in lines if passage.line <= line <= passage.last_line]
        # Our own notes are short, so what they say of a file is seldom an aside.
        is_own_remark = typed and not (
            self.note.included or passage.is_background or passage.is_label
        )
        if is_one_lesson and not passage.is_warning and not is_own_remark:
            return 0, ""
        return passage.line, excerpt_from(passage.whole_text, typed[0] if typed else "")


def concerns(
    scan: Scan, citations: Sequence[FileCitation], paragraphs: Mapping[str, list[Paragraph]]
) -> list[Concern]:
    """List what is worth an interruption, the strongest first.

    `paragraphs` has an entry for each note that may be delivered.
    """
    corpus = scan.corpus
    lessons = [note for note in scan.notes if note.key in paragraphs]
    cited: dict[str, list[FileCitation]] = defaultdict(list)
    for citation in citations:
        cited[citation.key].append(citation)
    with scan.codebase:
        code = _Code(scan.codebase)
        names = {note.key: _names_in(corpus, note) for note in lessons}
        holders = code.files_by_rare_name(set[str]().union(*names.values()))
        found: list[Concern] = []
        for note in lessons:
            own = [*cited[note.key], *code.governed_by(note)]
            by_path = _by_citations(corpus, code, note, own, paragraphs[note.key])
            for name in sorted(holders.keys() & names[note.key]):
                for path in holders[name]:
                    concern = by_path.setdefault(path, Concern(note, path))
                    concern.names[name] = 1 / len(holders[name])
            found += filter(_is_strong, by_path.values())
    order = {(each.key, each.path): place for place, each in enumerate(citations)}
    found.sort(key=lambda each: (-each.weight, order.get((each.note.key, each.path), 0)))
    return list(_without_weakest_guesses(found))


class _Code:
    """What the project's files tell of the evidence. Without git, nothing."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._files: list[str] = []
        with suppress(git.GitError):
            code = filter(codebase.is_code, codebase.files)
            self._files = [path for path in code if not file_kinds.is_borrowed(path)]
        self._had_namesake = cache(self._find_namesake)

    def is_broad(self, citation: FileCitation) -> bool:
        return bool(self._files) and citation.is_broad(len(self._files))

    def governed_by(self, note: Note) -> Iterator[FileCitation]:
        """Yield the folder of a nested AGENTS.md, as if its `sources` listed that."""
        folder, name = posixpath.split(note.path)
        if folder and name in _NESTED_INSTRUCTIONS:
            yield FileCitation(
                path=folder,
                key=note.key,
                line=0,
                text="",
                typed=folder,
                symbol="",
                is_pattern=True,
                declared=True,
                breadth=sum(path.startswith(f"{folder}/") for path in self._files),
                gone=False,
            )

    def may_mean_another(self, citation: FileCitation) -> bool:
        """Tell whether only the file's name was typed, and another file has or had that name."""
        name = posixpath.basename(citation.path)
        is_bare = name != citation.path and "/" not in citation.typed
        return is_bare and bool(self._files) and self._had_namesake(name)

    def _find_namesake(self, name: str) -> bool:
        return len(set(map(self._codebase.present_path, self._codebase.by_name.get(name, ())))) > 1

    def files_by_rare_name(self, names: set[str]) -> dict[str, list[str]]:
        """Return the files that hold each of `names`, for those that only a few hold."""

        def search(_previous: object) -> dict[str, list[str]]:
            wanted = {name.encode() for name in names}
            holders: dict[bytes, list[str]] = defaultdict(list)
            for path in self._files:
                for name in wanted & words_in(self._codebase.read(path)):
                    holders[name].append(path)
            return {
                name.decode(): paths for name, paths in holders.items() if len(paths) <= _RARE_FILES
            }

        if not names or not self._files:
            return {}
        # All of the code is read again after a commit, and not after each edit.
        key = digest([self._codebase.head, self._files, sorted(names)])
        return self._codebase.corpus.cache.latest("rare names", key, search, dict[str, list[str]])


def _names_in(corpus: Corpus, note: Note) -> set[str]:
    """Return the identifiers in the part of a note that teaches."""
    lines = corpus.body(note).split("\n")
    parts = [lines[part.start - 1 : part.stop - 1] for part in genres.lesson_lines(corpus, note)]
    return set(code_shaped_words("\n".join(chain.from_iterable(parts))))


def _by_citations(
    corpus: Corpus,
    code: _Code,
    note: Note,
    citations: list[FileCitation],
    paragraphs: list[Paragraph],
) -> dict[str, Concern]:
    """Weigh the best citation of each file and pattern."""
    teaching = genres.lesson_lines(corpus, note)
    is_one_lesson = genres.is_one_lesson(corpus, note)
    cites_few = not note.included and len({each.path for each in citations}) <= _FEW_FILES

    def weigh(citation: FileCitation) -> float:
        if citation.is_pattern:
            return 0 if code.is_broad(citation) else _IN_GLOB
        if citation.declared:
            return _IN_SOURCES
        line = citation.line
        paragraph = next((each for each in paragraphs if each.line <= line <= each.last_line), None)
        is_rule = paragraph is not None and paragraph.states_rule
        if not is_rule and not any(line in part for part in teaching):
            return 0
        if not paragraph or code.may_mean_another(citation):
            return _IN_PASSING
        is_about_file = cites_few or not paragraph.is_item
        teaches = is_one_lesson or paragraph.is_advice
        return _IN_PROSE if is_rule or (is_about_file and teaches) else _IN_PASSING

    by_path: dict[str, Concern] = {}
    for citation in citations:
        if weight := weigh(citation):
            concern = by_path.setdefault(citation.path, Concern(note, citation.path))
            concern.citations.append(citation)
            concern.citation_weight = max(concern.citation_weight, weight)
    return by_path


def _is_strong(concern: Concern) -> bool:
    # A test holds the names of all that it tests, so it must be cited.
    is_guess_at_test = not concern.citations and file_kinds.is_test(concern.path)
    return concern.weight >= _ENOUGH and not is_guess_at_test


def _without_weakest_guesses(strongest_first: list[Concern]) -> Iterator[Concern]:
    """Keep a lesson that does not cite a file only if it is among that file's best."""
    stronger: dict[str, int] = defaultdict(int)
    for each in strongest_first:
        if each.citations or stronger[each.path] < MOST_NOTES_PER_FILE:
            yield each
        stronger[each.path] += 1
