"""Which family a folder or file belongs to, by its path, its files' names or their content."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from math import ceil
from pathlib import PurePosixPath

from pensieve_docs.corpus.included import families
from pensieve_docs.corpus.included.families import Family
from pensieve_docs.corpus.included.file_names import EXTENSIONS, documents_among, record_number
from pensieve_docs.corpus.tree import Tree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.system import utf8

# Every command pays for this reading, so it is a sample. Two dozen files tell a habit well enough.
_SAMPLE_SIZE = 24
# Many pages of a vault link to nothing, while other Markdown hardly ever has a wikilink.
_VAULT_SHARE = 0.25

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_WIKILINK = re.compile(r"\[\[[^\s\[\]][^\[\]\n]{0,200}\]\](?!\()")
_STATUS = re.compile(r"^[-*#|> \t]{0,9}(?:status|状态)[* \t]{0,30}(?:[:：|]|\r?$)", re.I | re.M)
_DECISION = re.compile(
    r"^#{1,3} [\d. ]{0,6}(?:decision(?: outcome)?|considered options|决策|决定)\s*$", re.I | re.M
)


def recognise(tree: Tree, path: str, files: Sequence[str]) -> Family:
    """The family of `path`, which holds or is `files`."""
    if family := families.family_by_path(path):
        return family
    if _has_our_layout(path, files):
        return families.PENSIEVE
    markdown = [file for file in files if file.lower().endswith(EXTENSIONS)]
    # `docs` does not become a decision log by holding `docs/adr`.
    elsewhere = set(filter(families.family_by_path, set(map(posixpath.dirname, markdown))))
    own = [file for file in markdown if posixpath.dirname(file) not in elsewhere]
    pages = documents_among(own, families.PLAIN) or markdown
    if _most([_is_named_adr(page) for page in pages]):
        return families.RECORDS
    if _is_in_vault(tree, path):
        return families.VAULT

    sample = _sample(tree, pages)
    are_numbered = _most([record_number(posixpath.basename(page)) is not None for page in pages])
    has_statuses = _most([bool(_STATUS.search(text)) for text in sample])
    has_decisions = _most([bool(_DECISION.search(text)) for text in sample])
    if are_numbered + has_statuses + has_decisions >= 2:  # Other documents have any one of these.
        return families.RECORDS
    linking = sum(bool(_WIKILINK.search(text)) for text in sample)
    if linking > len(sample) * _VAULT_SHARE:
        return families.VAULT
    return families.PLAIN


def _is_in_vault(tree: Tree, path: str) -> bool:
    folders = (PurePosixPath(path), *PurePosixPath(path).parents)
    return any(tree.has_folder(str(folder / ".obsidian")) for folder in folders)


def _has_our_layout(path: str, files: Sequence[str]) -> bool:
    """As a repository has whose root is the folder of notes. Only ours has `maxims/`."""
    return any(file.startswith(f"{path}/maxims/") for file in files)


def _is_named_adr(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return "adr" in name and record_number(name) is not None


def _most(answers: list[bool]) -> bool:
    return sum(answers) > len(answers) / 2


def _sample(tree: Tree, pages: Sequence[str]) -> list[str]:
    """The text, less its code, of some pages from all over the folder."""
    step = ceil(len(pages) / _SAMPLE_SIZE) or 1
    texts = []
    for path in pages[::step]:
        with suppress(UnreadableError):
            text = utf8.text_of(tree.read(path) or b"")
            texts.append(_CODE.sub("", text))
    return texts
