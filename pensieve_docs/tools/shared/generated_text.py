"""The files and blocks that we write for a project, and whether anyone has edited them since.

Like a seed, each carries the digest of its own text.
"""

import re
from string import Template

from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.system.resources import TEMPLATES

_STAMP = re.compile(r"(?<=\(pensieve-digest:)\w*")

# Routes, and the site's name and folder, are the project's own. In the digest they would make two
# branches that each add a route conflict.
_OWN_LINE = re.compile(r"(?:site_name|docs_dir): .*|- .*\.md ?`+|- Others: .*|- None yet\.")


def render(template: str, **values: str) -> str:
    """Fill in `template`, a path in templates/, and stamp the text with its digest."""
    text = Template((TEMPLATES / template).read_text("utf-8")).substitute(values)
    return _STAMP.sub(_digest(text), text, count=1)


def is_ours(text: str) -> bool:
    """Return whether the text carries our stamp."""
    return bool(_STAMP.search(text))


def is_unedited(text: str) -> bool:
    """Return whether the text's stamp still fits it."""
    stamp = _STAMP.search(text)
    return stamp is not None and stamp[0] == _digest(text)


def own_lines(text: str) -> list[str]:
    """Return the lines that a refresh carries over."""
    return list(filter(_OWN_LINE.fullmatch, text.split("\n")))


def _digest(text: str) -> str:
    """Hash the text, less blank lines, trailing spaces, the stamp and the project's own lines."""
    lines = []
    for line in _STAMP.sub("", text, count=1).split("\n"):
        line = line.rstrip()
        if line and not _OWN_LINE.fullmatch(line):
            lines.append(line)
    return revision_of("\n".join(lines).encode())[:8]
