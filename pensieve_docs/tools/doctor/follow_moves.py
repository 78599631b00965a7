"""The repair that only git's history shows: notes and guards follow the files that have moved."""

import re
from collections.abc import Iterator, Sequence

from pensieve_docs.corpus import Corpus, Note, config
from pensieve_docs.staleness import Scan, with_moves

_Files = dict[str, bytes | None]

# The name of a guard's field, where YAML or TOML may have one.
_FIELD = re.compile(r"""(?:^[ \t-]*|[{,] *)["']?(\w+)["']? *[:=]""", re.MULTILINE)


def plan(corpus: Corpus, *, included: bool) -> tuple[_Files, list[str]]:
    """Return the files to write, and a line for each change. `included` documents change too."""
    notes = [note for note in corpus.notes.values() if included or not note.included]
    files, lines = _in_citations(corpus, notes)
    for path, data, changed in _in_guards(corpus, notes, files):
        files[path] = data
        lines += [f"{path}: GUARD-002 Changed `{old}` to `{new}`." for old, new in changed]
    return files, lines


def _in_citations(corpus: Corpus, notes: Sequence[Note]) -> tuple[_Files, list[str]]:
    if corpus.config.rules.get("CODE-001") == "off":
        return {}, []
    moves = Scan(corpus, [note.key for note in notes]).moved_citations()
    files: _Files = {}
    lines = []
    for key in dict.fromkeys(move.key for move in moves):
        note = corpus.notes[key]
        own, before = [move for move in moves if move.key == key], corpus.data(note)
        files[note.path] = with_moves(before, own)
        for move in own:
            if with_moves(before, [move]) != before:  # Frontmatter may spell a path with escapes.
                lines.append(
                    f"{note.path}: CODE-001 Changed `{move.typed}` to `{move.replacement}`."
                )
    return files, lines


def _in_guards(
    corpus: Corpus, notes: Sequence[Note], edited: _Files
) -> Iterator[tuple[str, bytes, list[tuple[str, str]]]]:
    """Yield each file whose guards change, with its new content and the old and new globs."""
    scan = Scan(corpus, [])
    if moved := _moved_globs(scan, corpus.config.guards):
        path = corpus.path(config.FILE_NAME)
        yield path, *_with_globs(corpus.tree.read(path) or b"", moved, 1, None)
    for note in notes:
        if not note.has_field("guards") or not corpus.standing.is_current(note):
            continue
        if moved := _moved_globs(scan, note.fields["guards"]):
            first = note.line_of("guards")
            later = [line for line in note.field_lines.values() if line > first]
            data = edited.get(note.path) or corpus.data(note)
            yield (
                note.path,
                *_with_globs(data, moved, first, min([*later, note.block_lines[1]]) - 1),
            )


def _moved_globs(scan: Scan, guards: object) -> dict[tuple[str, str], str]:
    """Return what each glob must now say, by its field and what it says."""
    moved: dict[tuple[str, str], str] = {}
    for guard in _as_list(guards):
        if not isinstance(guard, dict):
            continue
        pairs = {}
        for field in ("in", "except", "forbid_file"):
            patterns = [each for each in _as_list(guard.get(field)) if isinstance(each, str)]
            pairs[field] = scan.moved_globs(patterns)
        if not pairs["in"]:  # By itself, it may be there to keep the old folder from coming back.
            del pairs["forbid_file"]
        for field, own in pairs.items():
            moved |= {(field, old): new for old, new in own}
    return moved


def _with_globs(
    data: bytes, moved: dict[tuple[str, str], str], first: int, last: int | None
) -> tuple[bytes, list[tuple[str, str]]]:
    """Replace globs between two lines. The same text in a pattern or a message stays."""
    lines = data.splitlines(keepends=True)
    text = b"".join(lines[first - 1 : last]).decode()
    changed = []

    def replacement(glob: re.Match[str]) -> str:
        fields = _FIELD.findall(text, 0, glob.start())
        new = moved.get((fields[-1], glob[0])) if fields else None
        if new:
            changed.append((glob[0], new))
        return new or glob[0]

    olds = "|".join(re.escape(old) for _, old in moved)
    whole_value = rf"""(?<=[\s\[,"'])(?:{olds})(?=[\s\],}}"']|$)"""
    lines[first - 1 : last] = [re.sub(whole_value, replacement, text).encode()]
    return b"".join(lines), changed


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]
