"""Which MkDocs configuration `pensieve build` and `pensieve serve` use."""

import html
import io
import re
from pathlib import Path
from typing import Any

from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig

from mkdocs_pensieve.settings import BESIDE_DOCS, as_written, empty_docs_dir, normal_prefix
from pensieve_docs.corpus import Corpus, site_configs

_PLUGINS_WITH_PAGES = ("pensieve", "pensieve-pages")


class Configuration:
    """The project's own file, if that enables us. Otherwise we need none."""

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
        """A site without the project's other docs, theme and plugins."""
        name = self._corpus.config.site.name or self._written.get("site_name") or self._root.name
        return load_config(
            io.StringIO("{}"),
            site_name=html.escape(str(name)),
            site_url=self._url_of_the_notes(),
            theme="material",
            docs_dir=empty_docs_dir(self._corpus.project),
            plugins=[{"pensieve": {"fail_on": self._options.get("fail_on")}}],
        )

    def way_back_from(self, out: Path) -> str | None:
        """The link from `out` to the site around it, if another generator has built one there."""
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
    """The options under which `plugins:` lists us. None if it does not."""
    # `plugins: pensieve` means us too. MkDocs then says that it must be a list.
    for item in plugins if isinstance(plugins, list) else [plugins]:
        by_name = item if isinstance(item, dict) else {str(item): None}
        for name in _PLUGINS_WITH_PAGES:
            if name in by_name:
                options = by_name[name]
                return options if isinstance(options, dict) else {}
    return None
