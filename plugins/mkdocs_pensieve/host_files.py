"""Notes among the files that MkDocs found. Left to itself, it would publish them as they are."""

import logging
import posixpath
from pathlib import Path
from urllib.parse import unquote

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
        self._remove(files, [file for file in files if self._is_private(file)])
        self._remove(files, self._only_for_withheld_notes(files))
        if self.withheld_outputs:
            log.info("Files of the docs folder that are withheld: %d", len(self.withheld_outputs))
        if is_empty_docs_dir(self._config.docs_dir):
            self._add_named_assets(files)

    def public_markdown(self, page: Page, markdown: str, site: Site) -> str:
        """Return a host page's text. An included document loses its comments and credentials."""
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
        path = self._path_of(file)
        # A site's own styles and scripts are often built, and so ignored by git.
        if not path or not self._corpus.collections or file.is_css() or file.is_javascript():
            return False
        note = self._corpus.note_at(path)
        is_locked = note and (note.has_field("password") or note.has_field("use_secret"))
        if is_locked and "encryptcontent" in self._config.plugins:
            return False  # That plugin puts the page behind its password.
        return not self._corpus.policy.allows_on_host(path)

    def _remove(self, files: Files, withheld: list[File]) -> None:
        for file in withheld:
            files.remove(file)
            self.withheld_outputs.append(file.dest_uri)

    def _only_for_withheld_notes(self, files: Files) -> list[File]:
        """Find the pictures and other files that a withheld note uses, and no page that stays."""
        corpus = self._corpus
        media = [file for file in files.media_files() if self._path_of(file)]
        if not media:
            return []
        on_host = {self._path_of(page): page for page in files.documentation_pages()}
        withheld: list[Note] = []
        shown: list[Note] = []
        for note in corpus.files:
            stays = corpus.policy.allows(note) or note.path in on_host
            (shown if stays else withheld).append(note)
        private = self._files_used_by(withheld)
        if private:
            private -= self._files_used_by(shown)
        found = [file for file in media if self._path_of(file) in private]
        if not found:
            return []

        # The other pages, and mkdocs.yml, are no notes. Whatever they spell the way to stays.
        texts = [(page.src_uri, page.content_string) for page in files.documentation_pages()]
        if self._config.config_file_path:
            texts.append(("", Path(self._config.config_file_path).read_text("utf-8")))
        for page, text in texts:
            plain = unquote(text)
            found = [file for file in found if not _is_named(file.src_uri, page, plain)]
        return found

    def _files_used_by(self, notes: list[Note]) -> set[str]:
        outgoing = self._corpus.graph.outgoing
        return {each.file for note in notes for each in outgoing(note) if each.file}

    def _document(self, file: File) -> Note | None:
        """Return the included document that this file of the host is, if any."""
        if not self._corpus.collections:
            return None
        path = self._path_of(file)
        real = path and self._corpus.tree.locate(path)
        return self._corpus.note_at(path) or self._corpus.note_at(real or "")

    def _path_of(self, file: File) -> str:
        """Return a file's path from the project's root. Empty if generated, or the theme's."""
        if not file.abs_src_path or file.src_dir in self._config.theme.dirs:
            return ""
        path = Path(file.abs_src_path)
        return self._corpus.project.relative(path.parent.resolve() / path.name)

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


def _is_named(file: str, page: str, text: str) -> bool:
    return file in text or posixpath.relpath(file, posixpath.dirname(page) or ".") in text
