"""STR-70x: the routes in CLAUDE.md and AGENTS.md."""

from collections.abc import Iterator

from pensieve_docs.corpus import Corpus, routes
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.markers import conflict_line, find_markers
from pensieve_docs.doctor.findings import Finding, in_file
from pensieve_docs.doctor.rules.structure import only_includes
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.budget import listed

_CLAUDE, _AGENTS = SCHEMA.instruction_files["claude"], SCHEMA.instruction_files["agents"]


def check(corpus: Corpus) -> Iterator[Finding]:
    if not corpus.exists or only_includes(corpus):
        return
    # One file is often a symlink to the other.
    by_file = {corpus.tree.locate(path) or "": path for path in (_CLAUDE, _AGENTS)}
    present = [path for real, path in by_file.items() if real]
    if not present:
        yield in_file("STR-701", _AGENTS, f"There is no {_CLAUDE} or {_AGENTS}.")
    for path in present:
        may_import = path == _CLAUDE and _AGENTS in present
        try:
            yield from _check_file(corpus, path, may_import=may_import)
        except PensieveError as error:
            yield in_file("STR-702", path, error.cause, line=error.line, fix=error.remedy)


def _check_file(corpus: Corpus, path: str, *, may_import: bool) -> Iterator[Finding]:
    text = decode(corpus.tree.read(path) or b"", path)
    marked = find_markers(text, SCHEMA.markers["instructions"], path)
    if not marked:
        if not (may_import and routes.imports_file(text, _AGENTS)):
            yield in_file("STR-702", path, "The file has no routing block.")
        return
    block = marked.inside(text)
    if line := conflict_line(block):
        message = "The routing block holds an unresolved merge conflict."
        yield in_file("STR-703", path, message, line=marked.start + line)
        return
    missing, gone = routes.wrong_routes(corpus, block)
    problems = []
    if missing:
        problems.append(f"No route to: {_quoted(missing)}.")
    if gone:
        problems.append(f"Routes to what is gone, archived or superseded: {_quoted(gone)}.")
    if problems:
        yield in_file("STR-703", path, " ".join(problems), line=marked.start)


def _quoted(keys: list[str]) -> str:
    return listed([f"`{key}`" for key in keys])
