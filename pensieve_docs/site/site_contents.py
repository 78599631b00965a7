"""What one build will publish. Each part of the suite adds its share."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, Literal, NamedTuple, TypeVar

import jinja2
from markupsafe import Markup, escape

from pensieve_docs import __version__
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.note import Heading
from pensieve_docs.doctor import Report
from pensieve_docs.errors import PensieveError
from pensieve_docs.site.code_map import CodeMap
from pensieve_docs.site.publication import SITE_TEMPLATES, Publication
from pensieve_docs.site.sanitiser import with_code
from pensieve_docs.system.parallel import Job

Content = TypeVar("Content", bound=str | bytes, covariant=True)

ASSETS = "assets/pensieve"
_STYLESHEET = f"{ASSETS}/site.css"


@dataclass(frozen=True, slots=True)
class Lazy(Generic[Content]):
    """Content that is made only if `inputs` changed since the last build.

    `inputs` is plain data that names all the content depends on, other than our own code and the
    publication's prefix, language, URL style and repository.
    """

    inputs: object
    make: Callable[[], Content]


FileContent = str | bytes | Lazy[str | bytes]


def source_of(name: str) -> str:
    """Read a file of `templates/site/`."""
    return (SITE_TEMPLATES / name).read_text("utf-8")


def materialise(content: Content | Lazy[Content]) -> Content:
    """Return the content itself, making it now if it is lazy."""
    return content.make() if isinstance(content, Lazy) else content


def inputs_of(content: Content | Lazy[Content]) -> object:
    """Return what the content depends on, without making it."""
    return content.inputs if isinstance(content, Lazy) else content


@dataclass(frozen=True, slots=True)
class Page:
    path: str
    title: str  # Plain text, as are `description` and the headings.
    html: str | Lazy[str]  # The article, with its own <h1>.
    nav: int | None = None  # Its rank in the navigation, if it is listed there.
    parent: str | None = None  # The path of the listed page under which it belongs.
    description: str = ""
    # A function is called only if `html` is made, and may depend on nothing but its inputs.
    toc: Sequence[Heading] | Callable[[], Sequence[Heading]] = ()
    wide: bool = False  # Takes the room of the table of contents.

    def headings(self) -> Sequence[Heading]:
        return self.toc() if callable(self.toc) else self.toc


class LateFiles(NamedTuple):
    """Files that take long to make. The pages are written in the meantime."""

    folder: str  # They are all in it.
    job: Job[dict[str, bytes]]


Slot = Literal["banner", "aside"]
Filler = Callable[[Note], str]


@dataclass(eq=False)
class Site:
    """Paths of pages and files are below the prefix."""

    publication: Publication
    examine: Callable[[], Report]
    name: str = ""
    url: str = ""  # The whole site's public address, if it is known. Ends in `/`.
    serving: bool = False
    has_note_pages: bool = True  # False when other parts run without `pensieve-pages`.
    host_files: Sequence[str] = ()  # Someone else's, by their paths from the root of the site.

    notices: list[str] = field(default_factory=list)  # For whoever runs the build.
    pages: dict[str, Page] = field(default_factory=dict)
    files: dict[str, FileContent] = field(default_factory=dict)
    findable_paths: Sequence[str] = ()  # The files and folders whose pages search lists.
    late_files: list[LateFiles] = field(default_factory=list)
    styles: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    head: list[Callable[[str], str]] = field(default_factory=list)  # Of our own pages only.
    header: list[Callable[[str], str]] = field(default_factory=list)
    slots: dict[Slot, list[Filler]] = field(default_factory=lambda: {"banner": [], "aside": []})

    def add_page(self, page: Page) -> None:
        if self.pages.setdefault(page.path, page) is not page:
            raise PensieveError(
                f"Two pages have the URL {self.publication.url(page.path)}.", "Rename one of them."
            )

    def listed_pages(self) -> list[Page]:
        """Return the pages of the navigation, in its order."""
        listed = [page for page in self.pages.values() if page.nav is not None]
        return sorted(listed, key=lambda page: page.nav or 0)

    def add_file(self, path: str, content: FileContent) -> None:
        self.files[path] = content

    def add_asset(self, name: str) -> str:
        """Publish a file of `templates/site/`, and return its URL."""
        path = f"{ASSETS}/{name.removeprefix('assets/')}"
        self.add_file(path, (SITE_TEMPLATES / name).read_bytes())
        return self.publication.file_url(path)

    def add_stylesheet(self, name: str) -> None:
        """Load a file of `templates/site/` on every page, a host site's too."""
        self.add_style(source_of(name))

    def add_style(self, css: str) -> None:
        """Add to the one stylesheet that holds all of our styles."""
        self.styles.append(css)
        self.add_file(_STYLESHEET, "\n".join(self.styles))

    @property
    def stylesheet_url(self) -> str:
        return self.publication.file_url(_STYLESHEET)

    def add_script(self, path: str, *sources: str) -> None:
        """Publish the sources as one file, which every page loads when it has been parsed."""
        self.add_file(f"{ASSETS}/{path}", "\n".join(sources))
        self.scripts.append(self.publication.file_url(f"{ASSETS}/{path}"))

    def add_to_header(self, html: Callable[[str], str]) -> None:
        """Put `html(root)` in the header of every page. `root` leads to the root of the site."""
        self.header.append(html)

    def fill(self, slot: Slot, html: Filler) -> None:
        """Put `html(note)` above each note's text (banner), or beside its links (aside).

        An aside is made only along with its page. So it may show only what that page depends on:
        the note's links and backlinks, and the titles at their other ends.
        """
        self.slots[slot].append(html)

    def host_uses(self, folder: str) -> bool:
        """Tell whether the other docs have a page or folder of that name below the prefix."""
        path = (self.publication.prefix + folder).casefold()
        starts = f"{path}/", f"{path}.html"
        return any(file.casefold().startswith(starts) for file in self.host_files)

    @cached_property
    def code_map(self) -> CodeMap:
        return CodeMap(self.publication, "pages/code" if self.host_uses("code") else "code")

    def refuse_collisions(self) -> None:
        if doubled := self.pages.keys() & self.files.keys():
            raise PensieveError(
                f"The note `{min(doubled)}` has the URL of another note's Markdown file.",
                "Its file name ends in `.md.md`: rename it.",
            )
        # Some file systems ignore letter case.
        pages = {path.casefold() for path in self.pages}
        files = {path.casefold() for path in self.files}
        prefix = self.publication.prefix.casefold()
        for path in self.host_files:
            if not path.casefold().startswith(prefix):
                continue
            inner = path.casefold().removeprefix(prefix)
            folder, _, name = inner.rpartition("/")
            if inner in files or (name == "index.html" and folder in pages):
                raise PensieveError(
                    f"The notes and the other docs collide: both have the URL `{path}`.",
                    "Set the plugin's `prefix` to a folder that the docs do not use.",
                )

    def render(self, template: str, path: str, /, **values: object) -> str:
        """Render a template of `templates/site/`, for the page at `path`. Values are escaped."""
        root = self.publication.root_from(path)
        return self.templates.get_template(template).render(values, root=root)

    @cached_property
    def templates(self) -> jinja2.Environment:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(SITE_TEMPLATES),
            autoescape=True,
            auto_reload=False,
            bytecode_cache=compiled_templates(),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        publication = self.publication
        environment.globals.update(
            t=publication.strings,
            language=publication.language,
            url=publication.url,
            file_url=publication.file_url,
        )
        environment.filters.update(with_code=_with_code, with_names=_with_names, with_key=_with_key)
        return environment


def compiled_templates() -> jinja2.BytecodeCache | None:
    """Return a cache of compiled templates. Compiling them is a third of a small rebuild.

    Jinja keeps them in a temporary folder that only this user can write. They are code, so they
    must not go in the state folder, which may have come with a clone.
    """
    try:
        return jinja2.FileSystemBytecodeCache(pattern=f"pensieve-{__version__}-%s.cache")
    except (OSError, RuntimeError):
        return None


def _with_names(sentence: str, **names: str | Sequence[str]) -> Markup:
    """Fill each gap of an interface string with a name, or a list of names, as code."""
    gaps = {}
    for gap, given in names.items():
        listed = [given] if isinstance(given, str) else given
        gaps[gap] = Markup(", ").join(Markup("<code>%s</code>") % name for name in listed)
    return escape(sentence).format(**gaps)


def _with_key(advice: str, key: str) -> str:
    """Put a note's key in the commands of our advice, so that they can be run as they stand."""
    advice = advice.replace(" KEY:", f" {key.rpartition('/')[2]}:")  # As an allow comment has it.
    return advice.replace(" KEY`", f" {shlex.quote(key)}`")


def _with_code(text: str) -> str:
    return Markup(with_code(text)) if "`" in text else text
