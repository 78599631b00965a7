"""The routing block: what it says, and how it is put between its markers."""

from collections.abc import Iterable, Sequence

from pensieve_docs.corpus import Corpus, Note, routes
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.markers import conflict_line, find_markers
from pensieve_docs.schema import SCHEMA, Markers
from pensieve_docs.text.escape import markdown_code, markdown_literal
from pensieve_docs.tools.shared import editor, generated_text, launcher

MARKERS = SCHEMA.markers["instructions"]

_FOLDER = SCHEMA.layers["pipeline"].folder

# Every agent reads the block at every start, so a route stays one short line.
_MOST_TRIGGERS = 8
_LONGEST_TRIGGER = 60
_NO_ROUTES = "- None yet."
_OTHERS = "- Others: see the file names in"


def render(corpus: Corpus, lines: Sequence[str] = ()) -> str:
    """Return the text between the markers, with these route lines or else fresh ones."""
    command = launcher.command(corpus)
    alias = ""
    if command != launcher.PLAIN:
        alias = (
            f"\n- Where a note says `{launcher.PLAIN}`, run `{command}` from the project's root."
        )
    return generated_text.render(
        "project/routes.md",
        folder=corpus.path(""),
        command=command,
        alias=alias,
        routes="\n".join(_in_order(lines or _route_lines(corpus) or [_NO_ROUTES])),
    )


def _route_lines(corpus: Corpus) -> list[str]:
    pipelines = routes.routed_pipelines(corpus)
    lines = [route_line(pipeline) for pipeline in pipelines[: SCHEMA.max_routes]]
    if len(pipelines) > SCHEMA.max_routes:
        lines.append(_others(corpus))
    return lines


def repaired(corpus: Corpus, text: str) -> str | None:
    """Return what `sync-instructions` puts in place of the block `text`, or None if it is right."""
    if conflict_line(text):
        text = _both_sides(text)
    elif not any(routes.wrong_routes(corpus, text)):
        return None
    if generated_text.is_unedited(text) or not text.strip():
        return render(corpus)
    return corrected(corpus, text) + "\n"


def corrected(corpus: Corpus, text: str) -> str:
    """Drop a block's dead routes and add those that it lacks, whoever worded it."""
    lines = [line for line in text.split("\n") if not _is_dead(corpus, line)]
    present: dict[str, str] = {}  # A route as we would write it -> the line that serves as it.
    missing = []
    for pipeline in routes.routed_pipelines(corpus):
        if naming := [line for line in lines if routes.names(corpus, line, pipeline)]:
            present[route_line(pipeline)] = naming[0]
        else:
            missing.append(route_line(pipeline))
    room = max(SCHEMA.max_routes - len(present), 0)
    added = missing[:room]

    # Each goes below the line that it would follow in a fresh block.
    position = min(map(lines.index, present.values()), default=len(lines))
    for line in _in_order([*present, *added]):
        if line in added:
            lines.insert(position, line)
        if (existing := present.get(line, line)) in lines:
            position = lines.index(existing) + 1

    if len(missing) > room and generated_text.is_ours(text) and _others(corpus) not in lines:
        lines.append(_others(corpus))
    return "\n".join(lines)


def splice(data: bytes, path: str, text: str, markers: Markers = MARKERS) -> bytes:
    """Put `text` between the markers, which are added at the end if there are none."""
    if marked := find_markers(decode(data, path), markers, path):
        data = editor.replace_lines(data, marked.start + 1, marked.end - 1, text)
    else:
        data = editor.append(data, f"{markers.start}\n{text}{markers.end}")
    find_markers(decode(data, path), markers, path)  # A file's name could hold a marker.
    return data


def _in_order(lines: Iterable[str]) -> list[str]:
    """Sort route lines, so that two branches' additions tend to land apart and merge cleanly."""
    return sorted(lines, key=lambda line: (line.startswith(_OTHERS), line))


def _both_sides(text: str) -> str:
    """Return `text` with each merge conflict replaced by the lines of both branches."""
    kept = []
    side = None  # The mark that opened the part of a conflict that we are in.
    for line in text.split("\n"):
        if conflict_line(line) or (side and line == "======="):
            side = None if line.startswith(">") else line[0]
        elif side != "|":  # That part shows the common ancestor.
            kept.append(line)
    return "\n".join(kept)


def _is_dead(corpus: Corpus, line: str) -> bool:
    """Return whether a line routes to nothing, or wrongly says that there are no routes."""
    if line == _NO_ROUTES:
        return bool(routes.routed_pipelines(corpus))
    for legacy in SCHEMA.legacy.folders:
        folder = f"{legacy}/{_FOLDER}"
        if f"{folder}/" in line and not corpus.tree.has_folder(folder):
            return True
    return bool(routes.gone_routes(corpus, line))


def _others(corpus: Corpus) -> str:
    return f"{_OTHERS} `{corpus.path(_FOLDER)}/`"


def route_line(pipeline: Note) -> str:
    triggers = (word[:_LONGEST_TRIGGER] for word in routes.triggers_of(pipeline)[:_MOST_TRIGGERS])
    return f"- {', '.join(map(_as_text, triggers))}: {markdown_code(pipeline.path)}"


def _as_text(trigger: str) -> str:
    """Escape a trigger.

    Outside a code span, Claude Code would import the file that `@path` names.
    """
    words = trigger.split()
    return " ".join(
        markdown_code(word) if "@" in word else markdown_literal(word) for word in words
    )
