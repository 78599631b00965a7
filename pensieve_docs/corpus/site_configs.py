"""Which mkdocs.yml files would hand the notes to a generator that runs without our plugin."""

import posixpath
from collections.abc import Iterator

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.errors import UnreadableError

FILE_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")


def exposing_notes(corpus: Corpus) -> Iterator[tuple[str, int]]:
    """Yield each such file, with the line of its `docs_dir`."""
    folder = corpus.project.data_path
    for name in FILE_NAMES:
        try:
            data = corpus.tree.read(name)
        except UnreadableError:
            continue  # No generator could read it either.
        if not data or folder.encode(errors="replace") not in data:
            continue
        if line := _exposure(data, folder):
            yield name, line


def _exposure(data: bytes, folder: str) -> int:
    """Return the line of a `docs_dir` that is in `folder` and is not excluded, else 0."""
    import yaml

    try:
        # Composing runs none of the file's tags, such as `!ENV` and `!!python/name`.
        root = yaml.compose(data, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return 0
    if not isinstance(root, yaml.MappingNode):
        return 0
    settings = {}
    for name, value in root.value:
        if isinstance(name, yaml.ScalarNode) and isinstance(value, yaml.ScalarNode):
            settings[name.value] = value
    docs_dir, excluded = settings.get("docs_dir"), settings.get("exclude_docs")
    if not docs_dir or not f"{posixpath.normpath(docs_dir.value)}/".startswith(f"{folder}/"):
        return 0
    if excluded and "*" in map(str.strip, excluded.value.splitlines()):
        return 0
    return int(docs_dir.start_mark.line) + 1
