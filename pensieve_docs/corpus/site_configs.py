"""Which mkdocs.yml files would hand the notes to a generator that runs without our plugin."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.corpus.file_text import digest, line_at
from pensieve_docs.corpus.publishing.marks import MKDOCS
from pensieve_docs.errors import UnreadableError
from pensieve_docs.system import utf8

FILE_NAMES = MKDOCS.settings_files

_CAUSE = re.compile(r"^(?:docs_dir|INHERIT)\b", re.MULTILINE)


def exposing_notes(corpus: Corpus) -> Iterator[tuple[str, int]]:
    """Yield each such file, with the line that sets or inherits its `docs_dir`."""
    folder = corpus.project.data_path

    def read(path: str) -> str:
        return utf8.text_of(corpus.tree.read(path) or b"")

    for name in FILE_NAMES:
        try:
            text = read(name)
        except UnreadableError:
            continue  # No generator could read it either.
        judge = partial(_exposes, folder, name, text, read)
        if "INHERIT" in text:
            exposes = judge()
        else:  # The cache spares a warm run loading the parsers.
            key = digest([folder, text])
            exposes = folder in text and corpus.cache.get("site config", key, judge, bool)
        if exposes:
            cause = _CAUSE.search(text)
            yield name, line_at(text, cause.start()) if cause else 1


def _exposes(folder: str, name: str, text: str, read: Callable[[str], str]) -> bool:
    from pensieve_docs.corpus.publishing.site_settings import SettingsFile, mkdocs_settings

    try:
        settings = mkdocs_settings(SettingsFile(name, ".", text, read))
    except (UnreadableError, ValueError):
        return False
    docs_dir = posixpath.normpath(str(settings.get("docs_dir", "docs")))
    excluded = map(str.strip, str(settings.get("exclude_docs", "")).splitlines())
    return f"{docs_dir}/".startswith(f"{folder}/") and "*" not in excluded
