"""The files that published notes refer to, in a form that runs no script and holds no secret."""

import base64
import posixpath
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pensieve_docs import git
from pensieve_docs.corpus import comments
from pensieve_docs.corpus.destinations import AUDIO, VIDEO, Reference
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import is_image
from pensieve_docs.corpus.tree import Tree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.contents import Lazy, Site
from pensieve_docs.site.publication import Publication
from pensieve_docs.text import credentials

_BINARY = (".pdf", ".zip", ".gz", ".tgz", ".docx", ".xlsx", ".pptx", *AUDIO, *VIDEO)
_INERT_TEXT = (".txt", ".csv", ".json")
_SVG_ROOT = re.compile(r"<svg\s[^<>]*>")
_SVG_SIZE = re.compile(r"""\s(width|height|viewBox)\s*=\s*["']([\w\s.,%+-]+)["']""")


def add_attachments(site: Site) -> dict[str, str]:
    """Publish them, and map each file to its path on the site."""
    corpus = site.publication.corpus
    paths = {}
    for file in _publishable(site.publication):
        data = _read(corpus.tree, file)
        if data is not None and (name := _name(file, data)):
            folder = revision_of(file.encode())[:8]
            paths[file] = f"attachments/{folder}/{name}"
            site.add_file(paths[file], Lazy(revision_of(data), partial(_safe, corpus.tree, file)))
    return paths


def _publishable(publication: Publication) -> list[str]:
    """An included document takes nothing with it that its settings or git leave out."""
    corpus = publication.corpus
    is_for_our_notes: dict[str, bool] = {}
    for reference in _references_to_attachments(publication):
        if not is_for_our_notes.get(reference.file):
            is_for_our_notes[reference.file] = not reference.source.included

    listed = {collection.name: set(collection.files) for collection in corpus.collections}
    files, unless_ignored = [], []
    for file in sorted(is_for_our_notes):
        real = corpus.tree.locate(file) or file
        if collection := corpus.collection_of(real):
            if real in listed[collection.name] and collection.may_publish(real):
                files.append(file)
        elif is_for_our_notes[file]:
            files.append(file)
        else:
            unless_ignored.append(file)
    ignored = _ignored_by_git(corpus.project.root, unless_ignored)
    return files + [file for file in unless_ignored if file not in ignored]


def _references_to_attachments(publication: Publication) -> Iterator[Reference]:
    """A name that happens to be found in a withheld note's folder does not publish that file."""
    corpus = publication.corpus
    withheld = [note.path for note in corpus.files if not note.publish and not note.included]
    private = tuple(path.removesuffix(".md").removesuffix("/content") + "/" for path in withheld)
    for key, note in publication.notes.items():
        if not publication.ties.by_key[key].attachments:
            continue
        for reference in corpus.graph.outgoing(note):
            if reference.kind != "attachment":
                continue
            if not (reference.is_found_by_name and reference.file.startswith(private)):
                yield reference


def _ignored_by_git(root: Path, files: list[str]) -> set[str]:
    try:
        return git.ignored_among(root, files)
    except git.GitError:
        return set()  # There is no repository.


def _read(tree: Tree, file: str) -> bytes | None:
    try:
        return tree.read(file, SCHEMA.limits.attachment_bytes)
    except UnreadableError:
        return None


def _name(file: str, data: bytes) -> str | None:
    """Anything that a browser might run, such as HTML, is published as plain text."""
    name = posixpath.basename(file)
    if is_image(name) or name.lower().endswith(_BINARY):
        is_unreadable_svg = _is_svg(name) and b"\0" in data
        return None if is_unreadable_svg else name
    if b"\0" in data:  # We could not find a credential in it.
        return None
    return name if name.lower().endswith(_INERT_TEXT) else f"{name}.txt"


def _safe(tree: Tree, file: str) -> bytes:
    data = _read(tree, file) or b""
    if not _is_svg(file) and (is_image(file) or file.lower().endswith(_BINARY)):
        return data
    text = credentials.mask(data.decode(errors="surrogateescape"))
    if file.lower().endswith(".md"):
        text = _without_comments(text)
    masked = text.encode(errors="surrogateescape")
    return _as_picture(text, masked) if _is_svg(file) else masked


def _without_comments(markdown: str) -> str:
    if "%%" not in markdown:
        return markdown
    # The parser takes only valid text.
    valid = markdown.encode(errors="replace").decode().replace("\r\n", "\n")
    return comments.removed(valid, (0, 0))


def _is_svg(file: str) -> bool:
    return file.lower().endswith(".svg")


def _as_picture(text: str, svg: bytes) -> bytes:
    """An SVG that only shows `svg`. Browsers let a picture neither run script nor fetch."""
    root = _SVG_ROOT.search(text)
    size = dict(_SVG_SIZE.findall(root[0] if root else ""))
    if box := size.get("viewBox", "").replace(",", " ").split()[2:]:
        size["viewBox"] = " ".join(["0", "0", *box])
    attributes = "".join(f' {name}="{value}"' for name, value in size.items())
    picture = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg"{attributes}>'
        f'<image width="100%" height="100%" href="{picture}"/></svg>'
    ).encode()
