"""The part of a corpus that readers may see: its notes and tags, and their URLs."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import quote

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import RESERVED_ON_WINDOWS, fold
from pensieve_docs.corpus.standing import is_archived, is_reviewed, says_superseded
from pensieve_docs.site.link_summary import LinkSummary
from pensieve_docs.site.repository_links import RepositoryLinks
from pensieve_docs.staleness import uncommitted_files
from pensieve_docs.system.resources import TEMPLATES

SITE_TEMPLATES = TEMPLATES / "site"

_NEEDS_QUOTING = re.compile(r"[^\w./~-]", re.ASCII)

_LONGEST_TAG = 60  # Characters. In UTF-8, that stays within the 255 bytes of a file name.

STATES = ("superseded", "archived", "unreviewed")  # Also the names of their interface strings.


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
    titles: Mapping[str, str] = field(default_factory=dict)  # By key: links show these instead.

    @cached_property
    def notes(self) -> Mapping[str, Note]:
        """The published notes by key, in key order. Nothing about any other may be shown."""
        return {key: note for key, note in self.corpus.notes.items() if self.allows(note)}

    @cached_property
    def link_summary(self) -> LinkSummary:
        return LinkSummary(self.corpus, self.notes)

    @cached_property
    def strings(self) -> Mapping[str, str]:
        return interface_strings()[self.language]

    def allows(self, note: Note) -> bool:
        return self.corpus.policy.allows(note, locally=self.is_local)

    def title_of(self, note: Note) -> str:
        """Return the title by which links name a note."""
        return self.titles.get(note.key, note.title)

    def shows(self, note: Note) -> bool:
        return self.notes.get(note.key) is note

    def url(self, path: str) -> str:
        return self.file_url(f"{path}/" if path else "") + self.page_suffix

    def destination(self, path: str) -> str:
        """Return the file that holds the page at `path`, below the root of the site."""
        return f"{self.prefix}{path}/index.html" if path else f"{self.prefix}index.html"

    def edit_url(self, file: str) -> str:
        return self.repository.edit_url(file)

    def source_url(self, file: str, line: int = 0) -> str:
        """Return a file's or folder's address at the repository's host. Empty if unknown."""
        return self.repository.source_url(file, line)

    def built_url(self, file: str, line: int = 0) -> str:
        """Return a line's address in the commit that is built. Empty if the file differs."""
        commit, uncommitted = self._work_tree
        return "" if file in uncommitted else self.repository.commit_url(commit, file, line)

    @cached_property
    def _work_tree(self) -> tuple[str, set[str]]:
        try:
            status = uncommitted_files(self.corpus)
        except git.GitError:
            return "", set()
        return status.head, {*status.changed, *status.untracked}

    def file_url(self, path: str) -> str:
        path = self.prefix + path
        # Each part asks for the URL of every note, and `quote` is slow to find nothing to do.
        return quote(path) if _NEEDS_QUOTING.search(path) else path

    @property
    def page_suffix(self) -> str:
        """What follows the last `/` in a page's URL."""
        return "" if self.directory_urls else "index.html"

    def depth(self, path: str) -> int:
        """Count how many folders below the root of the site the page at `path` is."""
        return self.prefix.count("/") + path.count("/") + bool(path)

    def root_from(self, path: str) -> str:
        """Return the way from the page at `path` up to the root of the site. Ends in `/`."""
        return "../" * self.depth(path) or "./"


@cache
def interface_strings() -> Mapping[str, Mapping[str, str]]:
    """Load every part's `templates/site/<part>/strings.toml`, by language."""
    by_language: dict[str, dict[str, str]] = {}
    for file in sorted(SITE_TEMPLATES.rglob("strings.toml")):
        for language, strings in tomllib.loads(file.read_text("utf-8")).items():
            by_language.setdefault(language, {}).update(strings)
    return by_language


class Tag(NamedTuple):
    name: str
    path: str
    notes: list[str]  # Their keys.


@lru_cache(maxsize=8192)
def tag_path(tag: str) -> str:
    """Return the path of a tag's page. Case is ignored, but `C++` and `C#` stay apart."""
    folded = fold(tag)
    name = re.sub(r"[^\w-]+", "-", folded)[:_LONGEST_TAG]
    if name != folded or re.fullmatch(RESERVED_ON_WINDOWS, name):
        name = f"{name.strip('-')}-{revision_of(folded.encode(errors='replace'))[:6]}"
    return f"tags/{name}"


def tags_of(notes: Iterable[Note]) -> list[Tag]:
    """Collect the notes' tags, the most used first, each spelled as it first appears.

    A tag also has the notes of its sub-tags, as `ops` has those of `ops/retry`.
    """
    notes = list(notes)
    tags: dict[str, Tag] = {}
    for note in notes:
        for name in note.tags:
            if (path := tag_path(name)) not in tags:
                tags[path] = Tag(name, path, [])
    for note in notes:
        for name in note.tags:
            while name:
                tag = tags.get(tag_path(name))
                if tag and note.key not in tag.notes[-1:]:  # It may have come to one tag twice.
                    tag.notes.append(note.key)
                name = name.rpartition("/")[0]
    return sorted(tags.values(), key=lambda tag: (-len(tag.notes), tag.path))


def state_of(corpus: Corpus, note: Note) -> str:
    """Return the first of `STATES` that holds, if any: a search result or node shows only one."""
    if corpus.standing.is_superseded(note) or says_superseded(note):
        return "superseded"
    if is_archived(note):
        return "archived"
    return "" if is_reviewed(note) else "unreviewed"
