"""What a note names that the repository does not have, so that its author can be told at once."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.history import holders, located, lost_names
from pensieve_docs.history.citations import Citation, citations
from pensieve_docs.history.loss import KEPT_FIELD
from pensieve_docs.history.names import Kind, Mention, Name, is_code_shaped
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.source import Source
from pensieve_docs.history.wording import Wording
from pensieve_docs.text import credentials, globs

_MOST_SUGGESTIONS = 3
_CLOSE = 75  # Of 100. Lower, and names that only share a prefix are offered.
_MOST_SEARCHED = 10  # Names for which near matches are sought: each costs a search of the code.
_MOST_FILES = 300  # That are read for them.
_FLAG_OR_WORD = re.compile(r"--[\w-]+|\w+", re.ASCII)


class Unverified(Struct, frozen=True):
    key: str
    name: str
    suggestions: list[str]
    line: int

    def as_text(self) -> str:
        text = f"{self.key}, line {self.line}: `{self.name}` is not in the repository."
        if not self.suggestions:
            return text
        return f"{text} Did you mean {' or '.join(f'`{each}`' for each in self.suggestions)}?"


def unverified(corpus: Corpus, keys: Iterable[str]) -> list[Unverified]:
    """The paths and names that these notes claim, and the code lacks. Empty without git."""
    notes = [corpus.notes[key] for key in dict.fromkeys(keys) if key in corpus.notes]
    cited = citations(corpus, notes)
    mentioned = lost_names.mentions(corpus, notes, cited)
    if not cited and not mentioned:
        return []
    with Repository(corpus) as repository:
        try:
            if not any(map(repository.is_code, repository.files)):
                return []
            found = [*_paths(repository, cited), *_names(repository, mentioned)]
        except git.GitError:
            return []
    first: dict[tuple[str, str], Unverified] = {}
    for each in sorted(found, key=lambda each: (each.key, each.line)):
        if each.name not in corpus.notes[each.key].listed(KEPT_FIELD):
            first.setdefault((each.key, each.name), each)
    return list(first.values())


def _paths(repository: Repository, cited: dict[Note, list[Citation]]) -> Iterator[Unverified]:
    extensions = {posixpath.splitext(name)[1] for name in repository.by_name} - {""}
    for note, own in cited.items():
        wording = Wording(repository.corpus, note)
        for citation in own:
            if not _is_surely_a_path(repository, citation, extensions, wording):
                continue
            if _exists(repository, note, citation):
                continue
            lines = [place.line for place in wording.claims(citation.typed)]
            if lines or citation.declared:
                near = [credentials.mask(each) for each in _near_paths(repository, note, citation)]
                yield Unverified(note.key, citation.typed, near, min(lines, default=citation.line))


def _is_surely_a_path(
    repository: Repository, citation: Citation, extensions: set[str], wording: Wording
) -> bool:
    """Not `and/or`, `Node.js`, `/etc/hosts`, a pattern or a command."""
    if citation.declared:
        return True
    if citation.typed.startswith("/") or re.search(r"[\s*<>{}$]|\.\.\.", citation.typed):
        return False
    folder, slash, _ = citation.path.partition("/")
    if slash and not folder.startswith(".") and repository.corpus.tree.has_folder(folder):
        return True
    if posixpath.splitext(citation.path)[1] not in extensions or not citation.path.isascii():
        return False
    return bool(slash) or f"`{citation.typed}" in wording.text


def _exists(repository: Repository, note: Note, citation: Citation) -> bool:
    files = located.files_meant(repository, note, citation)
    if not all(map(repository.is_gone, files)):
        return True
    for path in located.readings(repository, note, citation):
        if repository.corpus.tree.locate(path) or any(globs.matching(path, repository.files)):
            return True
    return False


def _near_paths(repository: Repository, note: Note, citation: Citation) -> list[str]:
    """Where the file went, else files of its name, else files with a name like it."""
    past = located.files_meant(repository, note, citation)
    if successors := list(filter(None, map(repository.successor, past))):
        return successors[:_MOST_SUGGESTIONS]
    name = posixpath.basename(citation.path)
    stem, extension = posixpath.splitext(name)
    stems = [
        each.removesuffix(extension) for each in repository.by_name if each.endswith(extension)
    ]
    names = [name] if name in repository.by_name else [s + extension for s in _closest(stem, stems)]
    paths = [path for each in names for path in repository.by_name[each]]
    present = [path for path in paths if path not in repository.gone]
    return _closest(citation.path, present, cutoff=0)


def _names(repository: Repository, mentioned: lost_names.Mentions) -> Iterator[Unverified]:
    claimed: list[tuple[Note, Name, int]] = []
    for note, own in mentioned.items():
        wording = Wording(repository.corpus, note)
        for mention in filter(_is_surely_a_name, own):
            # A code block may be an example, which makes up its own names.
            places = wording.claims(mention.typed, mention.name)
            if lines := [place.line for place in places if wording.is_in_backticks(place)]:
                claimed.append((note, mention.name, lines[0]))
    held = holders.holders(repository, list(dict.fromkeys(name for _, name, _ in claimed)))
    absent = [each for each in claimed if not held[each[1]]]
    near: dict[Name, list[str] | None] = {}
    for note, name, line in absent:
        if name not in near:
            near[name] = _near_names(repository, name) if len(near) < _MOST_SEARCHED else []
        if (suggestions := near[name]) is not None:
            yield Unverified(note.key, name.subject, suggestions, line)


def _is_surely_a_name(mention: Mention) -> bool:
    is_call = mention.typed.endswith(")`")
    return mention.name.kind in (Kind.IDENTIFIER, Kind.FLAG) or is_call


def _near_names(repository: Repository, name: Name) -> list[str] | None:
    """The code's names that are most like this one. None if a test or a file's name has it."""
    text = name.text
    if any(posixpath.splitext(each)[0] == text for each in repository.by_name):
        return None
    # One slip leaves at least one half of a name as it was.
    middle = len(text) // 2
    words: set[str] = set()
    for path in holders.files_with(repository, [text[:middle], text[middle:]])[:_MOST_FILES]:
        words.update(_FLAG_OR_WORD.findall(Source(path, repository.read(path)).code))
    if text in words:
        return None
    if name.kind is Kind.FLAG:
        words = {word for word in words if word.startswith("--")}
    elif is_code_shaped(text):
        words = set(filter(is_code_shaped, words))
    return [word for word in _closest(text, sorted(words)) if credentials.mask(word) == word]


def _closest(text: str, choices: Sequence[str], cutoff: int = _CLOSE) -> list[str]:
    from rapidfuzz import fuzz, process  # Slow to import, and seldom needed.

    matches = process.extract(
        text,
        choices,
        scorer=fuzz.ratio,
        processor=str.lower,
        limit=_MOST_SUGGESTIONS,
        score_cutoff=cutoff,
    )
    return [choice for choice, _, _ in matches]
