"""Choosing the MkDocs configuration, and filling in what `mkdocs.yml` leaves unsaid."""

import html
import io
import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, urljoin

from mkdocs.config import load_config
from mkdocs.config.config_options import ExtraScriptValue
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.theme import Theme
from mkdocs.utils.yaml import get_yaml_loader, yaml_load

from mkdocs_pensieve.theme import QuickTheme
from pensieve_docs.corpus import Corpus, Project, site_configs
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import Publication, Site
from pensieve_docs.site.repository_links import RepositoryLinks

BESIDE_DOCS = "pensieve/"

# A server watches the folder of its first build, so that one lasts until the process ends.
_empty_folders: dict[Path, TemporaryDirectory[str]] = {}

_PLUGINS_WITH_PAGES = ("pensieve", "pensieve-pages")


def empty_docs_dir(project: Project) -> str:
    """Return a temporary `docs_dir` for a site without docs. Plugins such as `blog` write there."""
    if project.root not in _empty_folders:
        _empty_folders[project.root] = TemporaryDirectory(prefix="pensieve-docs-")
    return _empty_folders[project.root].name


def remove_empty_docs_dir(project: Project) -> None:
    if folder := _empty_folders.pop(project.root, None):
        folder.cleanup()


def is_empty_docs_dir(folder: str | None) -> bool:
    return any(folder == empty.name for empty in _empty_folders.values())


def as_written(config_file: str | Path | None) -> dict[str, Any]:
    """Read a configuration without MkDocs's defaults, which cannot be told from choices later."""
    if not config_file or not Path(config_file).is_file():
        return {}
    with Path(config_file).open("rb") as file:
        written = yaml_load(file, get_yaml_loader(config=MkDocsConfig()))
    return written if isinstance(written, dict) else {}


def site_url(config: MkDocsConfig, corpus: Corpus) -> str | None:
    """Return the site's address from `mkdocs.yml`, else from `config.toml`."""
    url = corpus.config.site.url
    if config.site_url or not url:
        return config.site_url
    # Themes print it unescaped.
    return quote(url.strip().removesuffix("/"), safe=":/%") + "/"


def is_among_notes(path: Path, project: Project) -> bool:
    return path.resolve().is_relative_to(project.data_root)


class Settings:
    """What `mkdocs.yml` leaves unsaid, filled in so that `plugins: [pensieve]` is enough."""

    def __init__(self, config: MkDocsConfig, corpus: Corpus) -> None:
        self._config = config
        self._corpus = corpus
        self._docs_dir = Path(config.docs_dir)
        self._written = as_written(config.config_file_path)
        theme = self._written.get("theme")
        self._written_theme = theme if isinstance(theme, dict) else {}

    def prepare(self) -> None:
        config = self._config
        if is_among_notes(self._docs_dir, self._corpus.project):
            config.docs_dir = empty_docs_dir(self._corpus.project)
            # It is there to stop a generator that runs without us, and would drop the theme too.
            config.exclude_docs = None
        if "theme" not in self._written and config.theme.name == "mkdocs":
            config.theme = Theme("material", search_index_only=True)
        config.theme = QuickTheme(config.theme)
        if "font" not in self._written_theme:
            config.theme["font"] = False  # Material would fetch one from Google.
        config.site_url = site_url(config, self._corpus)

    def public_url(self) -> str:
        """Return the site's address, if it is known. mike sets one without the closing slash."""
        url = self._config.site_url
        return url.removesuffix("/") + "/" if url else ""

    def publication(self, files: Files, prefix: str | None) -> Publication:
        config = self._config
        # A page that a plugin leaves in the empty folder does not take the notes' place at the top.
        has_docs = any(not is_empty_docs_dir(page.src_dir) for page in files.documentation_pages())
        if prefix is None:
            prefix = BESIDE_DOCS if has_docs else ""
        publication = Publication(
            self._corpus,
            prefix=normal_prefix(prefix),
            language=self._language(),
            directory_urls=config.use_directory_urls,
            repository=self._repository_links(),
        )
        is_ours_to_style = not has_docs or "theme" not in self._written
        if config.theme.name == "material" and is_ours_to_style:
            look = _look(publication.strings) | {"language": publication.language}
            for name, value in look.items():
                if name not in self._written_theme:
                    config.theme[name] = value
        return publication

    def link_assets(self, site: Site) -> None:
        # Ours comes first, so that the user's own styles win.
        self._config.extra_css.insert(0, site.stylesheet_url)
        for url in site.scripts:
            script = ExtraScriptValue(url)
            script.defer = True
            self._config.extra_javascript.append(script)

    def _language(self) -> str:
        if language := self._corpus.config.site.language:
            return language
        theme = self._config.theme
        of_theme = str(theme.get("language") or theme.locale)
        return "zh" if of_theme.startswith("zh") else "en"

    def _repository_links(self) -> RepositoryLinks:
        config, root = self._config, self._corpus.project.root
        if "edit_uri" not in self._written:
            return RepositoryLinks.find(root, config.repo_url)
        if not config.edit_uri:
            return RepositoryLinks()
        docs = urljoin((config.repo_url or "").removesuffix("/") + "/", config.edit_uri)
        docs_to_root = Path(os.path.relpath(root, self._docs_dir)).as_posix()
        links = RepositoryLinks.from_editor(urljoin(docs, f"{docs_to_root}/"))
        known = RepositoryLinks.find(root, config.repo_url)
        return links._replace(around_commit=known.around_commit)


def normal_prefix(prefix: str) -> str:
    """Return the prefix as a relative path that ends in `/`, or empty."""
    path = posixpath.normpath(prefix.replace("\\", "/").strip("/"))
    if path.startswith("..") or ":" in path:
        raise PensieveError(
            f"The prefix `{prefix}` is not a folder inside the site.",
            "Set `prefix` in mkdocs.yml to a plain name, such as `notes/`.",
        )
    return "" if path == "." else f"{path}/"


def _look(strings: Mapping[str, str]) -> dict[str, object]:
    def palette(mode: str, scheme: str, icon: str, switch: str) -> dict[str, object]:
        return {
            "media": f"(prefers-color-scheme: {mode})",
            "scheme": scheme,
            "primary": "pensieve",
            "accent": "pensieve",
            "toggle": {"icon": f"material/{icon}", "name": strings[switch]},
        }

    return {
        "palette": [
            palette("light", "default", "weather-night", "dark_mode"),
            palette("dark", "slate", "white-balance-sunny", "light_mode"),
        ],
        "features": ["content.code.copy", "toc.follow"],
        "icon": {"logo": "material/graph-outline"},
    }


class Configuration:
    """What `pensieve build` and `serve` use: the project's own file, if that enables us."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._root = corpus.project.root
        self._file: Path | None = None
        self._written: dict[str, Any] = {}
        self._options: dict[str, Any] = {}
        for name in site_configs.FILE_NAMES:
            file = self._root / name
            # One that is about other docs need not even be valid here.
            if not file.is_file() or not re.search(rb"pensieve|INHERIT", file.read_bytes()):
                continue
            written = as_written(file)
            options = _our_options(written.get("plugins"))
            if options is not None:
                self._file, self._written, self._options = file, written, options
                break

    def load(self) -> MkDocsConfig:
        if not self._file:
            return self.load_notes_only()
        has_docs = "docs_dir" in self._written or (self._root / "docs").is_dir()
        docs_dir = None if has_docs else empty_docs_dir(self._corpus.project)
        return load_config(str(self._file), docs_dir=docs_dir)

    def load_notes_only(self) -> MkDocsConfig:
        """Configure a site without the project's other docs, theme and plugins."""
        name = self._corpus.config.site.name or self._written.get("site_name") or self._root.name
        return load_config(
            io.StringIO("{}"),
            site_name=html.escape(str(name)),
            site_url=self._url_of_the_notes(),
            theme="material",
            docs_dir=empty_docs_dir(self._corpus.project),
            plugins=[{"pensieve": {"fail_on": self._options.get("fail_on")}}],
        )

    def back_link_from(self, out: Path) -> str | None:
        """Return the link from `out` to the site around it, if another generator built one."""
        if not self._file:
            return "../" if (out.parent / "index.html").is_file() else None
        # Anywhere but in the notes' own place, the user asks for the whole configured site.
        site_dir = self._root / str(self._written.get("site_dir") or "site")
        if out.resolve() == (site_dir / self._prefix()).resolve():
            return "../" * self._prefix().count("/")
        return None

    def _prefix(self) -> str:
        return normal_prefix(str(self._options.get("prefix") or "")) or BESIDE_DOCS

    def _url_of_the_notes(self) -> str | None:
        url = self._written.get("site_url")
        if self._corpus.config.site.url or not url:
            return None
        return f"{str(url).removesuffix('/')}/{self._prefix()}"


def _our_options(plugins: object) -> dict[str, Any] | None:
    """Return the options under which `plugins:` lists us. None if it does not."""
    # `plugins: pensieve` means us too. MkDocs then says that it must be a list.
    for item in plugins if isinstance(plugins, list) else [plugins]:
        by_name = item if isinstance(item, dict) else {str(item): None}
        for name in _PLUGINS_WITH_PAGES:
            if name in by_name:
                options = by_name[name]
                return options if isinstance(options, dict) else {}
    return None
