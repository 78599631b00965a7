"""Where one link leads: to a note, to a file, or to nothing."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import site_addresses
from pensieve_docs.corpus.layout import fold, is_image, place_of
from pensieve_docs.corpus.note import Link, Note
from pensieve_docs.corpus.resolver import Resolver
from pensieve_docs.corpus.sections import anchor_in
from pensieve_docs.corpus.tree import Tree

AUDIO = (".mp3", ".m4a", ".ogg", ".wav", ".flac")
VIDEO = (".mp4", ".webm", ".mov", ".ogv")
# An included folder may hold source code and settings as well, so only these go with its documents.
_INCLUDED_ATTACHMENTS = (*AUDIO, *VIDEO, ".pdf", ".docx", ".xlsx", ".pptx", ".csv")
_EMAIL = re.compile(r"[\w.+-]+@[A-Za-z][\w-]*(?:\.[A-Za-z]+)+")
_HANDLE = re.compile(r"@[\w/-]*")
_WHOLE_PROJECT = "/"  # No collection can have this name.


class Reference(Struct, frozen=True, gc=False):
    """Where one link leads.

    - `note`: to `target`. With no target it is unresolved, or ambiguous among `candidates`.
    - `attachment`: to a `file` that may be published with the note.
    - `file`: to another `file` or folder of the project, which is never published.
    - `missing`: to a `file` that does not exist, or to a name that all of `namesakes` have.
    - `inherited`: to a note of a project `above`, which is never published with this one.
    """

    source: Note
    link: Link
    kind: Literal["note", "attachment", "file", "missing", "inherited"]
    target: Note | None = None
    candidates: Sequence[Note] = ()
    file: str = ""
    namesakes: Sequence[str] = ()
    is_found_by_name: bool = False  # The link does not spell the way to `file`.
    above: Note | None = None
    may_be_served: bool = (
        False  # A `missing` address, that a site may serve with no file behind it.
    )

    @property
    def leaves_project(self) -> bool:
        """Whether it leads out, as to the host's `../../issues/12` or a repository beside ours."""
        return self.kind == "missing" and f"{self.file}/".startswith("../")

    @property
    def address(self) -> str | None:
        """What a missing file really is: a URL without its scheme, or "" for someone's `@name`."""
        target = self.link.target
        if self.kind != "missing" or self.link.embed:
            return None
        if target.startswith("www."):
            return f"https://{target}"
        if _EMAIL.fullmatch(target):
            return f"mailto:{target}"
        return "" if _HANDLE.fullmatch(target) else None


class IncludedFolder(Protocol):
    """A `Collection`, whose module a project that includes nothing need not import."""

    @property
    def name(self) -> str: ...
    @property
    def top(self) -> str: ...
    @property
    def files(self) -> Sequence[str]: ...


class Destinations:
    def __init__(
        self, resolver: Resolver, tree: Tree, folder: str, collections: Sequence[IncludedFolder]
    ) -> None:
        self._resolver = resolver
        self._tree = tree
        self._redirects = site_addresses.Redirects(tree)
        self._folder = f"{folder}/"
        self._collections = {collection.name: collection for collection in collections}
        self._files_by_name: dict[str | None, dict[str, list[str]]] = {}

    def of(self, source: Note, link: Link) -> Reference:
        """Return where `link` leads from `source`."""
        if not link.target:
            if source.included and not anchor_in(source, link.fragment):
                return self._by_label(source, link) or Reference(source, link, "note", source)
            return Reference(source, link, "note", source)
        if not link.wiki or link.target.startswith("../"):
            return self._by_path(source, link)
        if link.typed and self._resolver.has_hash_in_a_name:
            for longer in _with_longer_targets(link):
                if hits := self._resolver.resolve(longer.target, source):
                    return _to_notes(source, longer, hits)
        if link.embed and is_image(link.target):
            return self._by_path(source, link)
        if hits := self._resolver.resolve(link.target, source):
            return _to_notes(source, link, hits)
        return self._to_no_note(source, link)

    def _to_no_note(self, source: Note, link: Link) -> Reference:
        """Follow a wikilink that the resolver does not know, since it may still lead to a file."""
        found = self._by_path(source, link)
        if found.target or found.kind == "attachment" or found.namesakes:
            return found
        # Our own notes name notes with wikilinks. Other tools' documents name any file so.
        if found.kind == "file" and source.included:
            return found
        if found.kind == "missing" and link.embed and _has_extension(link.target):
            return found
        return _to_notes(source, link, ())

    def _by_path(self, source: Note, link: Link) -> Reference:
        paths = self._paths_meant(source, link)
        if hits := self._our_notes_at(paths[0], link):
            return _to_notes(source, link, hits)
        if found := self._at_one_of(paths, source, link):
            # In a vault, `Editor` names the note `Editor/Editor.md` rather than its folder.
            is_folder = found.kind == "file" and self._tree.has_folder(found.file)
            if not (is_folder and source.in_vault):
                return found
        if self._means_a_note(source, link, paths[0]):
            hits = self._resolver.resolve(without_parents(link.target), source)
            if hits or not source.included:
                return _to_notes(source, link, hits)
        found = found or self._by_label(source, link) or self._by_address(source, link)
        return found or self._by_file_name(source, link, paths[0])

    def _by_address(self, source: Note, link: Link) -> Reference | None:
        """Follow a link that is written for the site that its authors build."""
        target = link.target
        if not source.included or link.wiki:
            return None
        is_page = site_addresses.is_page_address(target)
        paths = []
        if target.startswith("/"):
            paths = list(site_addresses.from_site_root(target, source.path))
        elif is_page and target.startswith("."):
            paths = [site_addresses.from_page(target, source.path)]
        elif link.embed and not target.startswith("."):  # A site may set a base for its pictures.
            paths = list(site_addresses.from_site_root(target, source.path, may_have_name=False))
        if found := self._at_one_of(paths, source, link):
            return found
        if not is_page:
            return None
        if note := self._resolver.at_address(target, source):
            return Reference(source, link, "note", note)
        if target.startswith("/") and not self._is_among_pages(target, source):
            return Reference(source, link, "missing", file=target.strip("/"), may_be_served=True)
        return None

    def _is_among_pages(self, address: str, source: Note) -> bool:
        """Tell whether files stand behind the addresses around this one. `/login` has none."""
        if site_addresses.names_a_record(address):
            return True
        if self._redirects.cover(address, source.path):
            return False
        parent = posixpath.dirname(address.rstrip("/"))
        folders = site_addresses.from_site_root(parent, source.path) if parent != "/" else ()
        return any(map(self._tree.has_folder, folders))

    def _by_label(self, source: Note, link: Link) -> Reference | None:
        """Follow `[text](#label)` or `[text](label)` to Sphinx's `(label)=` on any page."""
        if not source.included or link.wiki or link.embed:
            return None
        label = link.target or link.fragment
        target = self._resolver.with_label(label, source)
        return Reference(source, replace(link, fragment=label), "note", target) if target else None

    def _at_one_of(self, paths: Sequence[str], source: Note, link: Link) -> Reference | None:
        for path in paths:
            if included := self._included_at(path):
                return Reference(source, link, "note", included)
            if found := self._to_file(source, link, path):
                return found
        return None

    def _by_file_name(self, source: Note, link: Link, path_meant: str) -> Reference:
        namesakes = self._files_named(source, link)
        if not namesakes and (link.wiki or source.in_vault) and source.included:
            namesakes = self._attachment_elsewhere(source, link)
        if len(namesakes) == 1 and (found := self._to_file(source, link, namesakes[0])):
            return replace(found, is_found_by_name=True)
        return Reference(source, link, "missing", file=path_meant, namesakes=namesakes)

    def _attachment_elsewhere(self, source: Note, link: Link) -> list[str]:
        """Find a vault's file outside the collection, which may be only a part of the vault."""
        ending = fold(f"/{link.target}")
        if not is_image(ending) and not ending.endswith(_INCLUDED_ATTACHMENTS):
            return []
        namesakes = self._files_in(_WHOLE_PROJECT).get(ending.rpartition("/")[2], ())
        own = f"{self._top_of(source)}/".removeprefix("./")  # What it lacks there is excluded.
        outside = [path for path in namesakes if not path.startswith((own, self._folder))]
        matching = [path for path in outside if fold(f"/{path}").endswith(ending)]
        nearest = site_addresses.nearest(matching, source.path)
        return [nearest] if nearest else []

    def _paths_meant(self, source: Note, link: Link) -> list[str]:
        """Return the paths from the project's root that a link could spell, most literal first."""
        target, top = link.target, self._top_of(source)
        beside = posixpath.dirname(source.path) or "."
        if target.startswith("/"):
            folders = [".", top]
        elif target.startswith(("./", "../")):
            folders = [beside]
        elif source.included:
            folders = [beside, top, "."]  # Agents' rule files cite code from the root.
        else:
            folders = [beside, top]
        return [posixpath.normpath(f"{folder}/{target}") for folder in folders]

    def _our_notes_at(self, path: str, link: Link) -> Sequence[Note]:
        # The resolver reads a wikilink by its own rules, unless that starts with `./` or `../`.
        is_a_path = not link.wiki or link.target.startswith(".")
        if not is_a_path or not path.startswith(self._folder):
            return ()
        inner = path.removeprefix(self._folder)
        place = place_of(inner if posixpath.splitext(inner)[1] else f"{inner}.md")
        return self._resolver.resolve(place.key) if place else ()

    def _included_at(self, path: str) -> Note | None:
        """Find the document at `path`. Generators let a link leave out `.md`, or say `.html`."""
        return next(filter(None, map(self._resolver.at_path, [path, *_pages_at(path)])), None)

    def _to_file(self, source: Note, link: Link, path: str) -> Reference | None:
        real = self._tree.locate(path)
        if not real and source.included:
            for page in filter(self._tree.locate, _pages_at(path)):
                return Reference(source, link, "file", file=page)  # An index or a template.
        if not real:
            return None
        if self._is_attachment(real):
            return Reference(source, link, "attachment", file=path)
        return Reference(source, link, "file", file=path)

    def _means_a_note(self, source: Note, link: Link, path: str) -> bool:
        """Return whether a dead path was meant for a note, perhaps from its former place."""
        if link.wiki:
            return link.target.startswith("../") and not is_image(link.target)
        if source.in_vault:  # There a Markdown link, too, may give only the name.
            return not is_image(link.target)
        if link.embed or source.included:
            return False
        inner = path.removeprefix(self._folder)
        return bool(place_of(inner) or place_of(without_parents(link.target)))

    def _files_named(self, source: Note, link: Link) -> list[str]:
        """Return the files of the note's collection whose paths end in the target."""
        if link.target.startswith((".", "/")):
            return []
        index = self._files_in(source.included)
        endings = [fold(f"/{link.target}")]
        if source.in_vault:
            endings.append(f"{endings[0]}.md")  # A template, which is no note.
        elif endings[0].endswith(".md"):
            return []  # A missing `content.md` or `README.md` must not find another.
        found = []
        for ending in endings:
            namesakes = index.get(ending.rpartition("/")[2], ())
            found += [path for path in namesakes if fold(f"/{path}").endswith(ending)]
        return found

    def _files_in(self, collection: str | None) -> dict[str, list[str]]:
        """Return the paths of a collection's files, by folded name."""
        if collection not in self._files_by_name:
            index: dict[str, list[str]] = {}
            paths: Iterable[str] = ()
            if collection is None:
                paths = self._tree.walk(self._folder.removesuffix("/"))
            elif collection == _WHOLE_PROJECT:
                paths = [path.removeprefix("./") for path in self._tree.walk(".")]
            elif collection in self._collections:
                paths = self._collections[collection].files
            for path in paths:
                index.setdefault(fold(posixpath.basename(path)), []).append(path)
            self._files_by_name[collection] = index
        return self._files_by_name[collection]

    def _top_of(self, note: Note) -> str:
        if note.included in self._collections:
            return self._collections[note.included].top
        return self._folder

    def _is_attachment(self, real: str) -> bool:
        if self._tree.has_folder(real):
            return False
        if self._is_in_a_collection(real):
            return is_image(real) or real.lower().endswith(_INCLUDED_ATTACHMENTS)
        inner = real.removeprefix(self._folder)
        if "/." in f"/{inner}":
            return False
        # The folder's top level holds settings and the baseline, which names withheld notes.
        is_in_a_subfolder = real.startswith(self._folder) and "/" in inner
        return is_image(inner) or (is_in_a_subfolder and not place_of(inner))

    def _is_in_a_collection(self, path: str) -> bool:
        name = fold(posixpath.basename(path))
        return any(path in self._files_in(each).get(name, ()) for each in self._collections)


def _pages_at(path: str) -> list[str]:
    return [path.removesuffix(".html") + ending for ending in site_addresses.PAGE_ENDINGS]


def _with_longer_targets(link: Link) -> Iterator[Link]:
    """Read `[[C# tips#Spans]]` with all of it as the name, and then with `C# tips`."""
    from pensieve_docs.corpus.links import unescape

    name = link.typed
    while "#" in name:
        fragment = link.typed[len(name) + 1 :]
        yield replace(
            link,
            target=unescape(name).strip(),
            fragment=unescape(fragment).strip(),
            end=link.start + len(name),
        )
        name = name.rpartition("#")[0]


def _to_notes(source: Note, link: Link, hits: Sequence[Note]) -> Reference:
    if len(hits) == 1:
        return Reference(source, link, "note", hits[0])
    return Reference(source, link, "note", candidates=hits)


def _has_extension(target: str) -> bool:
    """Return whether the target names a file that is not a note. `Release 1.2` has no extension."""
    extension = posixpath.splitext(target)[1][1:]
    return extension.isalnum() and not extension.isdigit() and extension != "md"


def without_parents(target: str) -> str:
    return posixpath.normpath(f"/{target}").lstrip("/")
