"""The files that an included document's link may mean on the site that its authors build."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from pensieve_docs.corpus.included.families import record_ids, stem_of
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.sections import slug
from pensieve_docs.corpus.tree import Tree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.system import utf8

PAGE_ENDINGS = (".md", ".mdx", "/index.md", "/index.mdx")

# What generators serve from the root of a site, below its folder.
_SERVED_FOLDERS = (".", "static", "public", "content", "src/pages", ".vuepress/public")
# Docusaurus often stands beside the pages that it builds.
_SITE_FOLDERS = ("website", "site")
_SETTINGS = (
    "docs.json", "mint.json", "vercel.json", "netlify.toml", "_redirects", "public/_redirects",
    "static/_redirects", "astro.config.mjs", "astro.config.ts", "docusaurus.config.js",
    "docusaurus.config.ts", "next.config.js", "next.config.mjs", "next.config.ts",
)  # fmt: skip
# After `source:` or `from =`, or first on its line. `/:slug` and `/*` stand for all below.
_REDIRECTED = re.compile(
    r"""(?:\b(?:source|from)["']? ?[:=] ?\[?|^[ \t]*+)["']?((?:/[\w.-]+)+)(/[:*])?""", re.MULTILINE
)
_FIELDS = ("slug", "permalink", "id")
_DATE_OR_RANK = re.compile(r"\d{4}-\d\d-\d\d-|\d+[-_]")
_RECORD = re.compile(r"adr-?0*(\d+[a-z]?)")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,7}\Z")


def is_page_address(target: str) -> bool:
    """Tell whether `target` is spelled as a site spells a page, not as the name of a file."""
    return not _EXTENSION.search(target.removesuffix(".html"))


def from_site_root(target: str, source: str, *, may_have_name: bool = True) -> Iterator[str]:
    """Yield the paths that `/target` may be served from, those nearest to `source` first."""
    addresses = [target]
    _, _, rest = target.strip("/").partition("/")
    if may_have_name and ("/" in rest or (rest and is_page_address(rest))):
        addresses.append(rest)  # A site may itself be served below a name.
    for address in addresses:
        for site in (*_folders_above(source), *_SITE_FOLDERS):
            for served in _SERVED_FOLDERS:
                yield posixpath.normpath(f"{site}/{served}/{address}")


def from_page(target: str, source: str) -> str:
    """Return the path that a relative address means where `a/b.md` is served as `a/b/`."""
    return posixpath.normpath(f"{posixpath.dirname(source) or '.'}/{stem_of(source)}/{target}")


class Redirects:
    """The addresses that a site's settings name, which it serves though no file stands there."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._by_folder: dict[str, list[tuple[str, str]]] = {}

    def cover(self, address: str, source: str) -> bool:
        wanted = f"{address.rstrip('/')}/"
        for folder in (*_folders_above(source), *_SITE_FOLDERS):
            for named, wildcard in self._named_in(folder):
                if wanted.startswith(f"{named}/") if wildcard else wanted == f"{named}/":
                    return True
        return False

    def _named_in(self, folder: str) -> list[tuple[str, str]]:
        if folder not in self._by_folder:
            named = self._by_folder[folder] = []
            for name in _SETTINGS:
                with suppress(UnreadableError):
                    data = self._tree.read(posixpath.normpath(f"{folder}/{name}"))
                    named += _REDIRECTED.findall(utf8.text_of(data or b""))
        return self._by_folder[folder]


def last_part(address: str) -> str:
    """Return the end of an address, with a record's number spelled in one way."""
    name = fold(address.rstrip("/").rpartition("/")[2].removesuffix(".html"))
    return f"adr-{record[1]}" if (record := _RECORD.fullmatch(name)) else name


def names_a_record(address: str) -> bool:
    return bool(_RECORD.fullmatch(last_part(address)))


def given_names(note: Note) -> set[str]:
    """Return what may end a page's address in place of its file's name."""
    stem = stem_of(note.path)
    names = {stem[prefix.end() :]} if (prefix := _DATE_OR_RANK.match(stem)) else set()
    if slug(stem) != fold(stem):  # As `Spec v0.1` is served at `spec-v01`.
        names.add(slug(stem))
    if note.layer == "decision":
        names.update(f"adr-{number}" for number in record_ids(posixpath.basename(note.path)))
    for field in filter(note.has_field, _FIELDS):
        names.add(str(note.fields[field]))
    return set(map(last_part, names)) - {""}


def nearest(paths: Iterable[str], source: str) -> str | None:
    """Return the one path that shares the most folders with `source`, if there is just one."""
    shared = {path: len(posixpath.commonpath([source, path])) for path in paths}
    most = max(shared.values(), default=0)
    best = [path for path, length in shared.items() if length == most]
    return best[0] if len(best) == 1 else None


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = posixpath.dirname(path)
        yield path or "."
