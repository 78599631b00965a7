"""Filling in what `mkdocs.yml` leaves unsaid, so that `plugins: [pensieve]` is all it needs."""

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

from mkdocs.config.config_options import ExtraScriptValue
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.theme import Theme
from mkdocs.utils.yaml import get_yaml_loader, yaml_load

from mkdocs_pensieve.theme import QuickTheme
from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import PensieveError
from pensieve_docs.site import Publication, Site, edit_links
from pensieve_docs.site.publication import SITE_TEMPLATES

NO_DOCS = str(SITE_TEMPLATES / "no-docs")
_BESIDE_DOCS = "pensieve/"


def as_written(config_file: str | Path | None) -> dict[str, Any]:
    """A configuration without MkDocs's defaults, which cannot be told from choices later."""
    if not config_file or not Path(config_file).is_file():
        return {}
    with Path(config_file).open("rb") as file:
        written = yaml_load(file, get_yaml_loader(config=MkDocsConfig()))
    return written if isinstance(written, dict) else {}


def site_url(config: MkDocsConfig, corpus: Corpus) -> str | None:
    """The one in `mkdocs.yml`, else the one in `config.toml`. Themes print it unescaped."""
    if config.site_url or not (url := corpus.config.site.url):
        return config.site_url
    return quote(url.strip().removesuffix("/"), safe=":/%") + "/"


class Settings:
    def __init__(self, config: MkDocsConfig, corpus: Corpus) -> None:
        self._config = config
        self._corpus = corpus
        self._docs_dir = Path(config.docs_dir)
        self._written = as_written(config.config_file_path)
        theme = self._written.get("theme")
        self._written_theme = theme if isinstance(theme, dict) else {}

    def prepare(self) -> None:
        config = self._config
        if self._is_among_notes(self._docs_dir):
            config.docs_dir = NO_DOCS
            # It is there to stop a generator that runs without us, and would drop the theme too.
            config.exclude_docs = None
        if "theme" not in self._written and config.theme.name == "mkdocs":
            config.theme = Theme("material", search_index_only=True)
        config.theme = QuickTheme(config.theme)
        if "font" not in self._written_theme:
            config.theme["font"] = False  # Material would fetch one from Google.
        config.site_url = site_url(config, self._corpus)

    def keep_notes_out_of(self, files: Files) -> None:
        """Left to itself, MkDocs would publish everything in the folder, withheld or not."""
        config = self._config
        for file in list(files):
            if file.abs_src_path and self._is_among_notes(Path(file.abs_src_path)):
                files.remove(file)
        if config.docs_dir != NO_DOCS:
            return
        images = config.theme.get("logo"), config.theme.get("favicon")
        for name in map(str, filter(None, (*config.extra_css, *config.extra_javascript, *images))):
            path = self._docs_dir / name
            if path.is_file() and self._corpus.project.contains(path):
                if same := files.get_file_from_path(name):
                    files.remove(same)
                files.append(File.generated(config, name, abs_src_path=str(path)))

    def publication(self, files: Files, prefix: str | None) -> Publication:
        config = self._config
        has_docs = bool(files.documentation_pages())
        if prefix is None:
            prefix = _BESIDE_DOCS if has_docs else ""
        publication = Publication(
            self._corpus,
            prefix=_normal(prefix),
            language=self._language(),
            directory_urls=config.use_directory_urls,
            edit_base=self._edit_base(),
        )
        if config.theme.name == "material" and (not has_docs or "theme" not in self._written):
            look = _look(publication.strings) | {"language": publication.language}
            config.theme.update({k: v for k, v in look.items() if k not in self._written_theme})
        return publication

    def link_assets(self, site: Site) -> None:
        # Ours come first, so that the user's own styles win.
        self._config.extra_css[:0] = site.stylesheets
        for url in site.scripts:
            script = ExtraScriptValue(url)
            script.type = "module" if url.endswith(".mjs") else ""
            script.defer = not script.type
            self._config.extra_javascript.append(script)

    def _is_among_notes(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self._corpus.project.data_root)

    def _language(self) -> str:
        theme = self._config.theme
        of_theme = str(theme.get("language") or theme.locale)
        return self._corpus.config.site.language or ("zh" if of_theme.startswith("zh") else "en")

    def _edit_base(self) -> str:
        config, root = self._config, self._corpus.project.root
        if "edit_uri" not in self._written:
            return edit_links.edit_base(root, config.repo_url)
        if not config.edit_uri:
            return ""
        docs = urljoin((config.repo_url or "").removesuffix("/") + "/", config.edit_uri)
        return urljoin(docs, Path(os.path.relpath(root, self._docs_dir)).as_posix() + "/")


def _normal(prefix: str) -> str:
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
