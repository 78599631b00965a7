"""The routing block: what it says, and how it is put between its markers."""

from collections.abc import Sequence

from pensieve_docs.corpus import Corpus, Note, routes
from pensieve_docs.corpus.text import decode
from pensieve_docs.escaping import markdown_code, markdown_text
from pensieve_docs.schema import SCHEMA, Markers
from pensieve_docs.tools import editing, generated, launcher

MARKERS = SCHEMA.markers["instructions"]

# Every agent reads the block at every start, so a route stays one short line.
_MOST_TRIGGERS = 8
_LONGEST_TRIGGER = 60


def render(corpus: Corpus, lines: Sequence[str] = ()) -> str:
    """The text between the markers, with these route lines or else fresh ones."""
    command = launcher.command(corpus)
    alias = f"\n- Where a note says `{launcher.PLAIN}`, run `{command}` from the project's root."
    return generated.render(
        "routes.md",
        folder=corpus.path(""),
        command=command,
        alias=alias if command != launcher.PLAIN else "",
        routes="\n".join(lines or route_lines(corpus) or ["- None yet."]),
    )


def route_lines(corpus: Corpus) -> list[str]:
    pipelines = routes.routed_pipelines(corpus)
    lines = [_route(pipeline) for pipeline in pipelines[: SCHEMA.max_routes]]
    if len(pipelines) > SCHEMA.max_routes:
        folder = corpus.path(SCHEMA.layers["pipeline"].folder)
        lines.append(f"- Others: see the file names in `{folder}/`")
    return lines


def splice(data: bytes, path: str, text: str, markers: Markers = MARKERS) -> bytes:
    """`data` with `text` between the markers, which are added at the end if there are none."""
    if marked := routes.find_markers(decode(data, path), markers, path):
        data = editing.replace_lines(data, marked.start + 1, marked.end - 1, text)
    else:
        data = editing.append(data, f"{markers.start}\n{text}{markers.end}")
    routes.find_markers(decode(data, path), markers, path)  # A file's name could hold a marker.
    return data


def _route(pipeline: Note) -> str:
    triggers = (word[:_LONGEST_TRIGGER] for word in routes.triggers_of(pipeline)[:_MOST_TRIGGERS])
    return f"- {markdown_text(', '.join(triggers))}: {markdown_code(pipeline.path)}"
