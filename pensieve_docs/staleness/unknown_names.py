"""What a note names that the repository does not have, so that its author can be told at once."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.staleness import name_index, path_lookup
from pensieve_docs.staleness.cited_paths import Cited, CitedPath
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.mentioned_names import (
    Mentions,
    Name,
    NameKind,
    NameMention,
    is_code_shaped,
)
from pensieve_docs.staleness.sentences import NoteText
from pensieve_docs.staleness.stale_lines import KEPT_FIELD
from pensieve_docs.text import credentials, globs
from pensieve_docs.text.likeness import closest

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


def find_unknown(codebase: Codebase, cited: Cited, mentioned: Mentions) -> list[Unverified]:
    """Find each path and name that the code lacks, at its first line. None if there is no code."""
    if not any(map(codebase.is_code, codebase.files)):
        return []
    found = list(_unknown_paths(codebase, cited))
    if not (codebase.history.is_partial and codebase.left_out):  # Else some code is out of reach.
        found += _unknown_names(codebase, mentioned)
    first: dict[tuple[str, str], Unverified] = {}
    for each in sorted(found, key=lambda each: (each.key, each.line)):
        if each.name not in codebase.corpus.notes[each.key].listed(KEPT_FIELD):
            first.setdefault((each.key, each.name), each)
    return list(first.values())


def _unknown_paths(codebase: Codebase, cited: Cited) -> Iterator[Unverified]:
    extensions = {posixpath.splitext(name)[1] for name in codebase.by_name} - {""}
    for note, own in cited.items():
        note_text = NoteText(codebase.corpus, note)
        for citation in own:
            if not _is_surely_a_path(codebase, citation, extensions, note_text):
                continue
            if _exists(codebase, note, citation):
                continue
            lines = [place.line for place in note_text.claims(citation.typed)]
            if lines or citation.declared:
                near = [credentials.mask(each) for each in _near_paths(codebase, note, citation)]
                yield Unverified(note.key, citation.typed, near, min(lines, default=citation.line))


def _is_surely_a_path(
    codebase: Codebase, citation: CitedPath, extensions: set[str], note_text: NoteText
) -> bool:
    """Rule out `and/or`, `Node.js`, `/etc/hosts`, patterns and commands."""
    if citation.declared:
        return True
    if citation.typed.startswith("/") or re.search(r"[\s*<>{}$]|\.\.\.", citation.typed):
        return False
    folder, slash, _ = citation.path.partition("/")
    if slash and not folder.startswith(".") and codebase.corpus.tree.has_folder(folder):
        return True
    if posixpath.splitext(citation.path)[1] not in extensions or not citation.path.isascii():
        return False
    return bool(slash) or f"`{citation.typed}" in note_text.text


def _exists(codebase: Codebase, note: Note, citation: CitedPath) -> bool:
    files = path_lookup.files_meant(codebase, note, citation)
    if not all(map(codebase.is_gone, files)):
        return True
    for path in path_lookup.possible_paths(codebase, note, citation):
        if codebase.corpus.tree.locate(path) or any(globs.matching(path, codebase.files)):
            return True
    return False


def _near_paths(codebase: Codebase, note: Note, citation: CitedPath) -> list[str]:
    """Suggest where the file went, else files of its name, else files with a name like it."""
    past = path_lookup.files_meant(codebase, note, citation)
    if successors := list(filter(None, map(codebase.successor, past))):
        return successors[:_MOST_SUGGESTIONS]
    name = posixpath.basename(citation.path)
    stem, extension = posixpath.splitext(name)
    stems = [each.removesuffix(extension) for each in codebase.by_name if each.endswith(extension)]
    names = [name] if name in codebase.by_name else [s + extension for s in _closest(stem, stems)]
    paths = [path for each in names for path in codebase.by_name[each]]
    present = [path for path in paths if path not in codebase.gone]
    return _closest(citation.path, present, cutoff=0)


def _unknown_names(codebase: Codebase, mentioned: Mentions) -> Iterator[Unverified]:
    claimed: list[tuple[Note, Name, int]] = []
    for note, own in mentioned.items():
        note_text = NoteText(codebase.corpus, note)
        for mention in filter(_is_surely_a_name, own):
            # A code block may be an example, which makes up its own names.
            places = note_text.claims(mention.typed, mention.name)
            if lines := [place.line for place in places if note_text.is_in_backticks(place)]:
                claimed.append((note, mention.name, lines[0]))
    files = name_index.files_by_name(codebase, list(dict.fromkeys(name for _, name, _ in claimed)))
    holders = name_index.possible_holders(codebase, {n for _, n, _ in claimed if not files[n]})
    absent = [each for each in claimed if each[1] in holders and not holders[each[1]]]
    near: dict[Name, list[str] | None] = {}
    for note, name, line in absent:
        if name not in near:
            near[name] = _near_names(codebase, name) if len(near) < _MOST_SEARCHED else []
        if (suggestions := near[name]) is not None:
            yield Unverified(note.key, name.subject, suggestions, line)


def _is_surely_a_name(mention: NameMention) -> bool:
    is_call = mention.typed.endswith(")`")
    return mention.name.kind in (NameKind.IDENTIFIER, NameKind.FLAG) or is_call


def _near_names(codebase: Codebase, name: Name) -> list[str] | None:
    """Suggest the code's names that are most like it. None if a test or a file's name has it."""
    text = name.text
    if any(posixpath.splitext(each)[0] == text for each in codebase.by_name):
        return None
    # One slip leaves at least one half of a name as it was.
    middle = len(text) // 2
    words: set[str] = set()
    halves = [text[:middle], text[middle:]]
    for path in name_index.files_with(codebase, halves, as_words=False)[:_MOST_FILES]:
        words.update(_FLAG_OR_WORD.findall(codebase.source(path).code))
    if text in words:
        return None
    if name.kind is NameKind.FLAG:
        words = {word for word in words if word.startswith("--")}
    elif is_code_shaped(text):
        words = set(filter(is_code_shaped, words))
    return [word for word in _closest(text, sorted(words)) if credentials.mask(word) == word]


def _closest(text: str, choices: Sequence[str], cutoff: int = _CLOSE) -> list[str]:
    return closest(text, choices, limit=_MOST_SUGGESTIONS, cutoff=cutoff)
