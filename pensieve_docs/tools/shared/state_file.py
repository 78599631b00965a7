"""`state.md`: the lifecycle state and where things are, with nothing that branches fight over."""

import re
from codecs import BOM_UTF8

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.doctor.state_files import GRAPH
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA

FILE_NAME = "state.md"

_TITLE = "# Pensieve Project State"
_LIFECYCLE, _PATHS, _GRAPH = "Lifecycle State", "Project Paths", "Graph"

# What we, or the bash tool, write in those three sections. Any other line there is the user's.
_GENERATED = re.compile(
    r"^(?:- (?:State|Last Event|Last Note|Last Updated|Project Root|Skill Root|User Data"
    r"|Runtime State):.*\n|See `.*pensieve-user-data-graph\.md`.*\n|```mermaid\n(?s:.*?)^```.*\n)",
    re.MULTILINE,
)
# A heading and all below it. A line in a closed code fence is no heading.
_SECTION = re.compile(
    r"(?:^## .*\n|\A)(?:(```|~~~).*\n(?:.*\n)*?\1.*\n|(?!## ).*\n)*", re.MULTILINE
)


def refreshed(corpus: Corpus, state: str) -> dict[str, bytes]:
    """Return state.md as it should be, or nothing if it is current, unreadable or not ours."""
    path = corpus.path(FILE_NAME)
    try:
        data = corpus.tree.read(path) or b""
        old = decode(data, path)
    except UnreadableError:
        return {}
    if (corpus.project.root / path).is_symlink() and f"## {_LIFECYCLE}" not in old:
        return {}  # A cloned repository must not turn every write into an edit of another file.
    new = _merge(old, _sections(corpus, state))
    if new == old:
        return {}
    if b"\r\n" in data:
        new = new.replace("\n", "\r\n")
    bom = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    return {path: bom + new.encode()}


def _sections(corpus: Corpus, state: str) -> dict[str, str]:
    # The default place, even if this machine keeps its state elsewhere: the file is shared.
    runtime = corpus.path(SCHEMA.state_folder)
    return {
        _LIFECYCLE: f"- State: {state}",
        _PATHS: f"- User Data: `{corpus.path('')}`\n- Runtime State: `{runtime}/`",
        _GRAPH: f"See `{runtime}/{GRAPH.name}`, which `pensieve doctor` writes.",
    }


def _merge(old: str, ours: dict[str, str]) -> str:
    """Put our text at the top of each of our sections, and add those that are absent."""
    if not old.strip():
        old = _TITLE
    text = ""
    for match in _SECTION.finditer(old.rstrip("\n") + "\n"):
        heading, _, body = match[0].partition("\n")
        generated = ours.pop(heading.removeprefix("## ").strip(), None)
        if generated is None:
            text += match[0]
            continue
        text += f"{heading}\n\n{generated}\n\n"
        if theirs := _GENERATED.sub("", body).strip("\n"):
            text += f"{theirs}\n\n"
    for title, generated in ours.items():
        text = f"{text.rstrip()}\n\n## {title}\n\n{generated}"
    return text.rstrip("\n") + "\n"
