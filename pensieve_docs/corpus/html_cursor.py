"""What surrounds a position in rendered HTML.

It only moves forward, which keeps it linear, and visits only the few kinds of tag that matter.
"""

import re
from collections.abc import Iterator

from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA

# The tags around code and links, and the start of a comment. In those, a wikilink is only text.
_BOUNDARY = re.compile(r"<(/?)(code(?=[\s>])|pre(?=[\s>])|a(?=>|\s[^<>]*?(?<=\s)href=)|!--)")
_CONTAINER = re.compile(r'<(/?)(li|blockquote)(?: data-sourcepos="(\d{1,9}))?(?:[\s:][^<>]*)?>')


class HtmlCursor:
    def __init__(self, rendered: str) -> None:
        self._html = rendered
        self._position = self._line_start = 0
        self._tag_start = -1
        self._inside: set[str] = set()
        self._containers: list[int | None] = []  # Where each open list item starts; None: a quote.
        self._containers_read_to = 0

    def move_to(self, position: int) -> None:
        passed = self._html[self._position : position]
        self._follow_boundaries(passed)
        opened, closed = passed.rfind("<"), passed.rfind(">")
        if opened != closed:
            self._tag_start = self._position + opened if opened > closed else -1
        if (line_end := passed.rfind("\n")) >= 0:
            self._line_start = self._position + line_end + 1
        self._position = position

    @property
    def in_prose(self) -> bool:
        return self._tag_start < 0 and not self._inside

    @property
    def in_text(self) -> bool:
        """In prose, or in the words of a link."""
        return self._tag_start < 0 and self._inside <= {"a"}

    @property
    def open_tag(self) -> str:
        """The start of the tag that the position is in, if any, and not one in a comment."""
        in_tag = self._tag_start >= 0 and "!--" not in self._inside
        return self._html[self._tag_start : self._position] if in_tag else ""

    def openings(self) -> Iterator[int]:
        """Yield where the line starts, then each list item around it, from the inside out."""
        yield self._line_start
        self._read_containers(self._line_start)
        yield from filter(None, reversed(self._containers))

    def check_nesting(self) -> None:
        if self._html.count("<li") + self._html.count("<blockquote") > SCHEMA.limits.nesting:
            self._read_containers(len(self._html))

    def _follow_boundaries(self, passed: str) -> None:
        done = 0
        while True:
            if "!--" in self._inside:
                done = passed.find("-->", done)
                if done < 0:
                    return
                self._inside.remove("!--")
            boundary = _BOUNDARY.search(passed, done)
            if not boundary:
                return
            is_closing, name = boundary.groups()
            done = boundary.start(2)
            if is_closing:
                self._inside.discard(name)
            else:
                self._inside.add(name)

    def _read_containers(self, end: int) -> None:
        for tag in _CONTAINER.finditer(self._html, self._containers_read_to, end):
            if tag[1]:
                del self._containers[-1:]
            elif len(self._containers) < SCHEMA.limits.nesting:
                self._containers.append(tag.end() if tag[2] == "li" else None)
            else:
                cause = f"Lists or quotes are nested more than {SCHEMA.limits.nesting} levels deep."
                raise UnreadableError(cause, "Flatten them.", line=int(tag[3] or 1))
        self._containers_read_to = end
