"""Whether a note says the same at two revisions, however it is typed and wherever notes moved."""

import re
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.words import split_losslessly

_WIKILINK_TARGET = re.compile(r"\[\[[^\[\]|#]*")
_EMPHASIS = re.compile(r"</?(?:em|strong)>")
_LINK_NUMBER = re.compile(r'(?<="link:)\d+')  # How `Document.html` numbers a note's links.


@dataclass(frozen=True)
class Revisions:
    """The notes before and after a change, and where each one moved."""

    before: Corpus
    after: Corpus
    moved: Mapping[str, str]  # The old and the new path of each note that has another.
    changed_paths: Collection[str]

    def read_the_same(
        self, old: Note, new: Note, old_lines: Container[int], new_lines: Container[int]
    ) -> bool:
        """Tell whether these lines of the body differ in no more than layout and emphasis."""
        old_links = _links_on(self.before, old, old_lines)
        new_links = _links_on(self.after, new, new_lines)
        if not self._lead_to_the_same(old_links, new_links):
            return False
        old_text = _without_targets(self.before, old, old_lines)
        new_text = _without_targets(self.after, new, new_lines)
        return old_text == new_text or _as_read(old_text) == _as_read(new_text)

    def bodies(self, old: Note, new: Note) -> tuple[str, str]:
        """Return both texts, without the links' targets if those have at most followed a move."""
        old_links, new_links = self.before.graph.outgoing(old), self.after.graph.outgoing(new)
        if not self.moved or not self._lead_to_the_same(old_links, new_links):
            return self.before.body(old), self.after.body(new)
        return (
            _without_targets(self.before, old, body_lines(self.before, old)),
            _without_targets(self.after, new, body_lines(self.after, new)),
        )

    def followed_moves(self, old: Note, new: Note) -> list[Note]:
        """Find the moved notes that `new` was edited to follow. Empty if it has any other edit."""
        if not self.moved or old.path != new.path:
            return []
        old_links, new_links = self.before.graph.outgoing(old), self.after.graph.outgoing(new)
        if not self._lead_to_the_same(old_links, new_links) or self._fields_differ(old, new):
            return []
        old_text = _without_targets(self.before, old, body_lines(self.before, old))
        if old_text != _without_targets(self.after, new, body_lines(self.after, new)):
            return []

        destinations = {note.path for note in self.after.standing.claimed_by(new)}
        for was, now in zip(old_links, new_links, strict=True):
            if was.link.target != now.link.target:
                destinations.add(now.target.path if now.target else self._owner_of(now.file))
        moved = sorted(destinations.intersection(self.moved.values()))
        return list(filter(None, map(self.after.note_at, moved)))

    def changed_attachments(self, old: Note, new: Note) -> list[str]:
        """Find the pictures and other files whose content changed behind the same link."""
        was = {each.link.target: each for each in self.before.graph.outgoing(old)}
        changed = []
        for now in self.after.graph.outgoing(new):
            before = was.get(now.link.target)
            if before and _has_attachment(before, now) and not self._same_attachment(before, now):
                changed.append(now.file or before.file)
        return list(dict.fromkeys(changed))

    def _lead_to_the_same(self, olds: Sequence[Reference], news: Sequence[Reference]) -> bool:
        return len(olds) == len(news) and all(map(self._same_destination, olds, news))

    def _same_destination(self, old: Reference, new: Reference) -> bool:
        if old.link.fragment != new.link.fragment:
            return False
        if _has_attachment(old, new):
            return self._same_attachment(old, new)
        # If a link breaks though nobody touched it, that is a finding, and not this note's edit.
        if old.link.target == new.link.target:
            return True
        if old.target and new.target:
            return self.path_now(old.target) == new.target.path
        return bool(old.file) and old.file == new.file

    def _same_attachment(self, old: Reference, new: Reference) -> bool:
        if old.kind != new.kind:
            return False
        if old.file == new.file and not self._may_have_changed(new.file):
            return True
        return _content(self.before, old.file) == _content(self.after, new.file)

    def _may_have_changed(self, file: str) -> bool:
        real = PurePosixPath(self.after.tree.locate(file) or file)
        # Git names only the submodule for a change inside one.
        return any(str(path) in self.changed_paths for path in (file, real, *real.parents))

    def _fields_differ(self, old: Note, new: Note) -> bool:
        """Tell whether fields differ in more than link targets and superseded notes' names."""
        was_superseded = {self.path_now(note) for note in self.before.standing.claimed_by(old)}
        if was_superseded != {note.path for note in self.after.standing.claimed_by(new)}:
            return True
        for name in (old.fields.keys() | new.fields.keys()) - {"supersedes"}:
            was, now = repr(old.fields.get(name)), repr(new.fields.get(name))
            if _WIKILINK_TARGET.sub("", was) != _WIKILINK_TARGET.sub("", now):
                return True
        return False

    def path_now(self, old: Note) -> str:
        return self.moved.get(old.path, old.path)

    def _owner_of(self, file: str) -> str:
        """Return the path of the moved note in whose folder an attachment lies, if any."""
        for path in self.moved.values():
            if file.startswith(path.removesuffix(".md").removesuffix("/content") + "/"):
                return path
        return ""


def body_lines(corpus: Corpus, note: Note) -> set[int]:
    """Return the numbers of the lines outside the frontmatter."""
    first, last = note.block_lines
    return set(range(1, corpus.body(note).count("\n") + 2)) - set(range(first, last + 1))


def _links_on(corpus: Corpus, note: Note, lines: Container[int]) -> list[Reference]:
    return [each for each in corpus.graph.outgoing(note) if each.link.line in lines]


def _without_targets(corpus: Corpus, note: Note, wanted: Container[int]) -> str:
    """Return the wanted lines, with one placeholder for the target of every link."""
    lines = corpus.body(note).split("\n")
    # From the right, so that a replacement does not shift the columns of the next.
    for number, start, end in sorted({(e.line, e.start, e.end) for e in note.links}, reverse=True):
        line = lines[number - 1]
        lines[number - 1] = f"{line[:start]}target{line[end:]}"
    return "\n".join(line for number, line in enumerate(lines, 1) if number in wanted)


def _as_read(markdown: str) -> list[str]:
    """List the rendered text's words, signs and elements. Signs count: `> 5` is not `< 5`."""
    html = _LINK_NUMBER.sub("", _EMPHASIS.sub("", Document(markdown).html()))
    return [token for token in split_losslessly(html) if not token.isspace()]


def _has_attachment(old: Reference, new: Reference) -> bool:
    return "attachment" in (old.kind, new.kind)


def _content(corpus: Corpus, file: str) -> bytes | None:
    try:
        data = corpus.tree.read(file, SCHEMA.limits.attachment_bytes)
    except UnreadableError:
        return None
    if data and b"\0" not in data:
        return data.replace(b"\r\n", b"\n")  # Git may convert a text file's line ends.
    return data
