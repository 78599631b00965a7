"""The files that published notes refer to, in a form that runs no script and holds no secret."""

import base64
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from pensieve_docs.corpus.destinations import AUDIO, VIDEO, Reference
from pensieve_docs.corpus.file_text import blank_out, revision_of
from pensieve_docs.corpus.frontmatter import read_block
from pensieve_docs.corpus.included.families import EXTENSIONS
from pensieve_docs.corpus.layout import is_image
from pensieve_docs.corpus.tree import Tree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.markdown_copy import shown_markdown
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.site_contents import Lazy, Site
from pensieve_docs.text import credentials

_BINARY = (".pdf", ".zip", ".gz", ".tgz", ".docx", ".xlsx", ".pptx", *AUDIO, *VIDEO)
_INERT_TEXT = (".txt", ".csv", ".json")
_SVG_ROOT = re.compile(r"<svg\s[^<>]*>")
_SVG_SIZE = re.compile(r"""\s(width|height|viewBox)\s*=\s*["']([\w\s.,%+-]+)["']""")


def add_attachments(site: Site) -> dict[str, str]:
    """Publish the attachments, and map each file to its path on the site."""
    corpus = site.publication.corpus
    paths = {}
    for file in _publishable(site.publication):
        try:
            data = corpus.tree.read(file, SCHEMA.limits.attachment_bytes)
        except UnreadableError as error:
            site.notices.append(f"The attachment {file} is left out. {error.cause}")
            continue
        if data is None:
            continue
        if name := _name(file, data):
            folder = revision_of(file.encode())[:8]
            paths[file] = f"attachments/{folder}/{name}"
            site.add_file(paths[file], Lazy(revision_of(data), partial(_safe, corpus.tree, file)))
        else:
            cause = "A binary file of its kind cannot be searched for credentials."
            site.notices.append(f"The attachment {file} is left out. {cause}")
    return paths


def _publishable(publication: Publication) -> list[str]:
    files = sorted({reference.file for reference in _references_to_attachments(publication)})
    allows = publication.corpus.policy.allows_attachment
    return [file for file in files if allows(file, locally=publication.is_local)]


def _references_to_attachments(publication: Publication) -> Iterator[Reference]:
    """Yield the published notes' references to attachments.

    A name that happens to be found in a withheld note's folder does not publish that file.
    """
    corpus = publication.corpus
    own = [note for note in corpus.files if not note.included]
    withheld = [note.path for note in own if not publication.allows(note)]
    private = tuple(path.removesuffix(".md").removesuffix("/content") + "/" for path in withheld)
    for key, note in publication.notes.items():
        if not publication.link_summary.by_key[key].attachments:
            continue
        for reference in corpus.graph.outgoing(note):
            if reference.kind != "attachment":
                continue
            if not (reference.is_found_by_name and reference.file.startswith(private)):
                yield reference


def _read(tree: Tree, file: str) -> bytes | None:
    try:
        return tree.read(file, SCHEMA.limits.attachment_bytes)
    except UnreadableError:
        return None


def _name(file: str, data: bytes) -> str | None:
    """Return the name to publish a file under, or None if it must be left out.

    Anything that a browser might run, such as HTML, is published as plain text.
    """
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
    if file.lower().endswith(EXTENSIONS):
        text = _without_hidden_text(text)
    masked = text.encode(errors="surrogateescape")
    return _as_picture(text, masked) if _is_svg(file) else masked


def _without_hidden_text(markdown: str) -> str:
    """Return the text without its frontmatter and comments."""
    # The parser takes only valid text.
    valid = markdown.encode(errors="replace").decode("utf-8-sig").replace("\r\n", "\n")
    block = read_block(valid, included=True)
    return shown_markdown(blank_out(valid, block.first_line, block.last_line)).lstrip("\n")


def _is_svg(file: str) -> bool:
    return file.lower().endswith(".svg")


def _as_picture(text: str, svg: bytes) -> bytes:
    """Wrap `svg` as a picture in another SVG: browsers let a picture neither run nor fetch."""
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
