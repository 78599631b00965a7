"""The routing block: what it says, and how it is put between its markers."""

from collections.abc import Sequence

from pensieve_docs.corpus import Corpus, Note, routes
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.markers import find_markers
from pensieve_docs.schema import SCHEMA, Markers
from pensieve_docs.text.escape import markdown_code, markdown_literal
from pensieve_docs.tools import editor, generated, launcher

MARKERS = SCHEMA.markers["instructions"]

_FOLDER = SCHEMA.layers["pipeline"].folder

# Every agent reads the block at every start, so a route stays one short line.
_MOST_TRIGGERS = 8
_LONGEST_TRIGGER = 60
_NO_ROUTES = "- None yet."


def render(corpus: Corpus, lines: Sequence[str] = ()) -> str:
    """The text between the markers, with these route lines or else fresh ones."""
    command = launcher.command(corpus)
    alias = f"\n- Where a note says `{launcher.PLAIN}`, run `{command}` from the project's root."
    return generated.render(
        "project/routes.md",
        folder=corpus.path(""),
        command=command,
        alias=alias if command != launcher.PLAIN else "",
        routes="\n".join(lines or route_lines(corpus) or [_NO_ROUTES]),
    )


def route_lines(corpus: Corpus) -> list[str]:
    pipelines = routes.routed_pipelines(corpus)
    lines = [_route(pipeline) for pipeline in pipelines[: SCHEMA.max_routes]]
    return [*lines, _others(corpus)] if len(pipelines) > SCHEMA.max_routes else lines


def corrected(corpus: Corpus, text: str) -> str:
    """A block in anyone's words, without its dead routes and with those that it lacks."""
    lines = [line for line in text.split("\n") if not _is_dead(corpus, line)]
    pipelines = routes.routed_pipelines(corpus)
    places = (_line_naming(corpus, pipeline, lines) for pipeline in pipelines)
    present = [place for place in places if place is not None]
    room, position = SCHEMA.max_routes - len(present), min(present, default=len(lines))
    # In the usual order, not all at the end, where two branches that add one would conflict.
    for pipeline in pipelines:
        if (place := _line_naming(corpus, pipeline, lines)) is not None:
            position = place + 1
        elif room > 0:
            lines.insert(position, _route(pipeline))
            room, position = room - 1, position + 1
        elif generated.is_ours(text) and _others(corpus) not in lines:
            lines.append(_others(corpus))
    return "\n".join(lines)


def splice(data: bytes, path: str, text: str, markers: Markers = MARKERS) -> bytes:
    """`data` with `text` between the markers, which are added at the end if there are none."""
    if marked := find_markers(decode(data, path), markers, path):
        data = editor.replace_lines(data, marked.start + 1, marked.end - 1, text)
    else:
        data = editor.append(data, f"{markers.start}\n{text}{markers.end}")
    find_markers(decode(data, path), markers, path)  # A file's name could hold a marker.
    return data


def _is_dead(corpus: Corpus, line: str) -> bool:
    if line == _NO_ROUTES:
        return bool(routes.routed_pipelines(corpus))
    moved = (f"{folder}/{_FOLDER}/" for folder in SCHEMA.legacy.folders)
    is_moved = any(path in line and not corpus.tree.has_folder(path[:-1]) for path in moved)
    return is_moved or bool(routes.wrong_routes(corpus, line)[1])


def _line_naming(corpus: Corpus, pipeline: Note, lines: list[str]) -> int | None:
    path = fold(pipeline.path.removeprefix(corpus.path("")))
    return next((index for index, line in enumerate(lines) if path in fold(line)), None)


def _others(corpus: Corpus) -> str:
    return f"- Others: see the file names in `{corpus.path(_FOLDER)}/`"


def _route(pipeline: Note) -> str:
    triggers = (word[:_LONGEST_TRIGGER] for word in routes.triggers_of(pipeline)[:_MOST_TRIGGERS])
    return f"- {', '.join(map(_as_text, triggers))}: {markdown_code(pipeline.path)}"


def _as_text(trigger: str) -> str:
    """Outside a code span, Claude Code would import the file that `@path` names."""
    words = trigger.split()
    return " ".join((markdown_code if "@" in word else markdown_literal)(word) for word in words)
