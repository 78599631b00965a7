"""Notes among the files that MkDocs found. Left to itself, it would publish them as they are."""

import logging
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from mkdocs_pensieve.settings import is_among_notes, is_empty_docs_dir
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.site import Site

log = logging.getLogger("mkdocs.plugins.pensieve")


class HostFiles:
    def __init__(self, config: MkDocsConfig, corpus: Corpus) -> None:
        self._config = config
        self._corpus = corpus
        self._docs_dir = Path(config.docs_dir)  # As the user set it. `Settings` may replace it.
        self.withheld_outputs: list[str] = []  # Where MkDocs would have put the removed files.

    def remove_private(self, files: Files) -> None:
        """Remove whatever is in the notes' folder, and the included documents that are withheld."""
        for file in list(files):
            if self._is_private(file):
                files.remove(file)
                self.withheld_outputs.append(file.dest_uri)
        if self.withheld_outputs:
            log.info("Files of the docs folder that are withheld: %d", len(self.withheld_outputs))
        if is_empty_docs_dir(self._config.docs_dir):
            self._add_named_assets(files)

    def public_markdown(self, page: Page, markdown: str, site: Site) -> str:
        """The text of a host's page. An included document loses its comments and credentials."""
        note = self._document(page.file)
        if not note:
            return markdown
        if site.has_note_pages:  # Search would find it twice.
            page.meta.setdefault("search", {"exclude": True})
        if note.credentials or "%%" in markdown:
            return self._corpus.body(note).lstrip("\n")
        return markdown

    def _is_private(self, file: File) -> bool:
        if not file.abs_src_path:
            return False
        if is_among_notes(Path(file.abs_src_path), self._corpus.project):
            return True
        if note := self._document(file):
            return not note.publish
        # The pictures and index pages of a withheld folder go with its documents.
        path = self._path_of(file)
        collection = self._corpus.collection_of(path) if path else None
        return bool(collection and not collection.publish)

    def _document(self, file: File) -> Note | None:
        """The included document that this file of the host is, if any."""
        if not self._corpus.collections:
            return None
        return self._corpus.note_at(self._path_of(file))

    def _path_of(self, file: File) -> str:
        """From the project's root. Empty for a generated file, and for one of the theme's."""
        if not file.abs_src_path or file.src_dir in self._config.theme.dirs:
            return ""
        return self._corpus.project.relative(Path(file.abs_src_path).resolve())

    def _add_named_assets(self, files: Files) -> None:
        """Publish the styles, scripts and images in the notes' folder that mkdocs.yml names."""
        config = self._config
        images = config.theme.get("logo"), config.theme.get("favicon")
        for asset in (*config.extra_css, *config.extra_javascript, *images):
            if not asset:
                continue
            name = str(asset)
            path = self._docs_dir / name
            if not path.is_file() or not self._corpus.project.contains(path):
                continue
            if themes_own := files.get_file_from_path(name):
                files.remove(themes_own)
            files.append(File.generated(config, name, abs_src_path=str(path)))
