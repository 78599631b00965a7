"""The searchable text of a host site's own page."""

from html.parser import HTMLParser

from pensieve_docs.site.search.postings import Content

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_INLINE = {"a", "b", "code", "em", "i", "mark", "span", "strong"}
_VOID = {"br", "hr", "img", "input"}


def content_of(html: str) -> Content:
    reader = _PageReader()
    reader.feed(html)
    reader.close()
    return Content("".join(reader.text), "".join(reader.headings))


class _PageReader(HTMLParser):
    """Leaves out what Material's search would: an element marked `data-search-exclude` and, if
    that is a heading, its section."""

    def __init__(self) -> None:
        super().__init__()
        self.text: list[str] = []
        self.headings: list[str] = []
        self._in_heading = False
        self._excluded: list[str] = []  # The excluded element, once for each open one of its kind.
        self._excluded_section = ""  # Its heading's tag.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._separate(tag)
        is_excluded = tag in ("script", "style") or "data-search-exclude" in dict(attrs)
        if tag in _HEADINGS:
            self._in_heading = True
            ends_exclusion = tag <= self._excluded_section  # It is of the same level, or higher.
            if not self._excluded_section or ends_exclusion:
                self._excluded_section = tag if is_excluded else ""
        elif tag in self._excluded:
            self._excluded.append(tag)  # So that its end is not taken for the excluded one's.
        elif is_excluded and not self._excluded and tag not in _VOID:
            self._excluded.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self._separate(tag)
        if tag in _HEADINGS:
            self._in_heading = False
        elif tag in self._excluded:
            self._excluded.pop()

    def handle_data(self, data: str) -> None:
        if self._excluded or self._excluded_section:
            return
        if self._in_heading:
            self.headings.append(data)
        else:
            self.text.append(data)

    def _separate(self, tag: str) -> None:
        if tag not in _INLINE:
            self.text.append(" ")
            self.headings.append(" ")
