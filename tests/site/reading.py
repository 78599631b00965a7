"""A built site, read as a visitor or a crawler would read it."""

import posixpath
from dataclasses import dataclass
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mkdocs_pensieve.runner import build_site


class Html(HTMLParser):
    """The tags of a page, and the text of its article."""

    def __init__(self, source):
        super().__init__()
        self.source = source
        self.tags = []
        self._pieces = []
        self.feed(source)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._pieces.append(data)

    @property
    def text(self):
        return " ".join("".join(self._pieces).split())

    def values(self, attribute, tag=None):
        return [
            attributes[attribute]
            for name, attributes in self.tags
            if attribute in attributes and tag in (None, name)
        ]

    def between(self, start, end):
        """From the tag that holds `start` up to `end`."""
        begin = self.source.rindex("<", 0, self.source.index(start) + 1)
        return Html(self.source[begin : self.source.index(end, begin)])


@dataclass
class Published:
    root: Path

    @classmethod
    def of(cls, folder, out=None, **options):
        return cls(build_site(folder.project, out, fail_on="never", **options).folder)

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def page(self, path):
        return Html(self.read(posixpath.join(path, "index.html")))

    def article(self, path):
        return self.page(path).between("<article", "</article>")

    def body(self, key):
        article = self.article(key)
        has_links = '<section class="pv-connections"' in article.source
        end = '<section class="pv-connections"' if has_links else "</article>"
        return self.page(key).between("data-pensieve-body", end)

    def holding(self, text):
        """The files in which `text` stands, in any letter case."""
        wanted = text.lower().encode()
        return [path for path, data in self.files().items() if wanted in data.lower()]

    def dead_links(self):
        parsed = cache(lambda path: Html(self.read(path)))
        files = self.files()

        def is_dead(page, url):
            parts = urlsplit(url)
            if parts.scheme or parts.netloc:
                return False
            path = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(parts.path)))
            path = posixpath.normpath(f"{path}/index.html") if path not in files else path
            path = path if parts.path else page
            if path not in files:
                return True
            if not parts.fragment or "=" in parts.fragment:  # The graph keeps its state there.
                return False
            return unquote(parts.fragment) not in parsed(path).values("id") + parsed(path).values(
                "name"
            )

        pages = [path for path in files if path.endswith("index.html")]
        assert pages
        return [
            (page, url)
            for page in pages
            for url in (*parsed(page).values("href"), *parsed(page).values("src"))
            if is_dead(page, url)
        ]
