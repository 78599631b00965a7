"""The part of a corpus that readers may see, and where they find it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from urllib.parse import quote

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.site.repository_links import RepositoryLinks
from pensieve_docs.site.ties import Ties
from pensieve_docs.system.resources import TEMPLATES

SITE_TEMPLATES = TEMPLATES / "site"

_NEEDS_QUOTING = re.compile(r"[^\w./~-]", re.ASCII)


@dataclass(frozen=True, eq=False)
class Publication:
    """A page has a *path* below the prefix: a note's key, `tags/auth`, or "" for the home page.

    URLs are relative to the root of the whole site, so a link is `root_from(here) + url(there)`.
    """

    corpus: Corpus
    prefix: str = ""  # Empty, or ends in `/`.
    language: str = "en"
    directory_urls: bool = True
    repository: RepositoryLinks = field(default_factory=RepositoryLinks)
    is_local: bool = False  # Served on a loopback address, so that nothing leaves the machine.

    @cached_property
    def notes(self) -> Mapping[str, Note]:
        """The published notes by key, in key order. Nothing about any other may be shown."""
        return {key: note for key, note in self.corpus.notes.items() if self.allows(note)}

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.corpus, self.notes)

    @cached_property
    def strings(self) -> Mapping[str, str]:
        return interface_strings()[self.language]

    def allows(self, note: Note) -> bool:
        return self.corpus.policy.allows(note, locally=self.is_local)

    def shows(self, note: Note) -> bool:
        return self.notes.get(note.key) is note

    def url(self, path: str) -> str:
        return self.file_url(f"{path}/" if path else "") + self.page_suffix

    def destination(self, path: str) -> str:
        """The file that holds the page at `path`, below the root of the site."""
        return f"{self.prefix}{path}/index.html" if path else f"{self.prefix}index.html"

    def edit_url(self, file: str) -> str:
        return self.repository.edit_url(file)

    def source_url(self, file: str, line: int = 0) -> str:
        """A file or folder of the project at the repository's host. Empty if that is unknown."""
        return self.repository.source_url(file, line)

    def file_url(self, path: str) -> str:
        path = self.prefix + path
        # Each part asks for the URL of every note, and `quote` is slow to find nothing to do.
        return quote(path) if _NEEDS_QUOTING.search(path) else path

    @property
    def page_suffix(self) -> str:
        """What follows the last `/` in a page's URL."""
        return "" if self.directory_urls else "index.html"

    def depth(self, path: str) -> int:
        """How many folders below the root of the site the page at `path` is."""
        return self.prefix.count("/") + path.count("/") + bool(path)

    def root_from(self, path: str) -> str:
        """The way from the page at `path` up to the root of the site. Ends in `/`."""
        return "../" * self.depth(path) or "./"


@cache
def interface_strings() -> Mapping[str, Mapping[str, str]]:
    """By language. Each part has its own in `templates/site/<part>/strings.toml`."""
    by_language: dict[str, dict[str, str]] = {}
    for file in sorted(SITE_TEMPLATES.rglob("strings.toml")):
        for language, strings in tomllib.loads(file.read_text("utf-8")).items():
            by_language.setdefault(language, {}).update(strings)
    return by_language
