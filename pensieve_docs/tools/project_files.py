"""The noxfile.py, mkdocs.yml and lines of .gitignore that we write for a project."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Sequence

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.layout import SITE_MARKER
from pensieve_docs.errors import UnreadableError
from pensieve_docs.tools import generated

EXCLUSION = (
    "# A generator that runs without the pensieve plugin, such as Zensical, must publish no note.\n"
    'exclude_docs: "*"'
)

_PLUGIN = re.compile(rb"""(?m)^(?:[ \t]*-|plugins:.*[\[,])[ \t]*["']?pensieve\b""")
_REQUIREMENT = re.compile(r'"(pensieve-docs @ [^"\\]+)"')
_GITIGNORE = ".gitignore"


def noxfile(requirement: str | None) -> str:
    """Without an address to install us from, it installs nothing: our name is not ours."""
    if requirement is None:
        return generated.render("project/noxfile-plain.py.in")
    return generated.render("project/noxfile.py.in", requirement=json.dumps(requirement))


def requirement_in(noxfile_text: str) -> str | None:
    match = _REQUIREMENT.search(noxfile_text)
    return match[1] if match else None


def mkdocs(corpus: Corpus, settings: Sequence[str] = ()) -> str:
    """The configuration, with these lines for the site's name and folder or else fresh ones."""
    lines = list(settings or _fresh_settings(corpus))
    for line in lines:
        name, _, value = line.partition(": ")
        if name == "docs_dir" and corpus.project.data_path in value:
            lines.append(EXCLUSION)
            break
    return generated.render("project/mkdocs.yml.in", settings="\n".join(lines))


def enables_plugin(mkdocs_file: bytes) -> bool:
    return bool(_PLUGIN.search(mkdocs_file))


def ignoring_output(corpus: Corpus, *, site: bool, nox: bool) -> dict[str, bytes]:
    """The project's .gitignore, if it lacks a folder that our mkdocs.yml or noxfile.py fills."""
    if (corpus.project.root / _GITIGNORE).is_symlink():
        return {}  # Git does not follow it.
    try:
        data = corpus.tree.read(_GITIGNORE) or b""
    except UnreadableError:
        return {}
    folders = []
    is_theirs = any(corpus.tree.walk("site")) and not corpus.tree.locate(f"site/{SITE_MARKER}")
    if site and not is_theirs:
        folders.append(b"site")
    if nox:
        folders.append(b".nox")
    # A line such as `!site/` is the user's word on that folder too.
    named = {line.strip(b" !/*") for line in data.removeprefix(BOM_UTF8).splitlines()}
    lines = [f"/{folder.decode()}/" for folder in folders if folder not in named]
    return {_GITIGNORE: appended(data, "\n".join(lines))} if lines else {}


def appended(data: bytes, text: str) -> bytes:
    """`data` with the lines of `text` at its end, in its own line ends."""
    line_end = b"\r\n" if b"\r\n" in data else b"\n"
    if data and not data.endswith(b"\n"):
        data += line_end
    return data + f"{text}\n".encode().replace(b"\n", line_end)


def _fresh_settings(corpus: Corpus) -> list[str]:
    values = {"site_name": corpus.config.site.name or corpus.project.root.name or "Notes"}
    # MkDocs refuses a missing docs/ before it loads any plugin. And where docs/ holds included
    # documents, a generator that runs without us would publish those that are withheld.
    holds_notes = any(note.path.startswith("docs/") for note in corpus.files)
    if holds_notes or not corpus.tree.has_folder("docs"):
        values["docs_dir"] = corpus.project.data_path
    return [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()]
