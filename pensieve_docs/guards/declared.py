"""The guards that a project declares, in its notes and in config.toml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pensieve_docs.corpus import Corpus, Note, config, standing
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.corpus.file_text import decode, line_at
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards.breaches import require_valid_pattern
from pensieve_docs.guards.guard import ACTION_KINDS, ALL_KINDS, Guard, GuardError, read_guards
from pensieve_docs.text import credentials

_LAYERS = ("maxim", "decision")
_TABLE_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*guards[ \t]*\]\]", re.MULTILINE)
_CONCLUSION_CHARACTERS = 300  # Each breach repeats it.


class Problem(NamedTuple):
    """Why a guard cannot be checked, and where it is written."""

    key: str  # Of its note, or the path of config.toml if it names none.
    path: str
    line: int
    message: str
    fix: str
    guard: Guard | None = None  # None if it could not be read.
    unread: str = ""  # The one file that it cannot check, if that is the problem.


@dataclass
class Declared:
    guards: list[Guard] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    actions: list[Guard] = field(default_factory=list)  # `guards` has those on the code.

    @property
    def requirements(self) -> list[Guard]:
        """The guards that require a command after edits in some files, which must exist."""
        return [guard for guard in self.actions if guard.before and tuple(guard.within) != (".",)]


class _Written(NamedTuple):
    """One item of `guards`, not yet validated."""

    note: Note
    fields: object
    path: str
    line: int


def binding(corpus: Corpus) -> Declared:
    """Return the guards that the code and the agents must obey."""
    declared = Declared()
    for item in _all_written(corpus):
        if isinstance(item, Problem):
            declared.problems.append(item)
        elif corpus.standing.is_binding(item.note):
            _add(corpus, item, declared)
        elif refuses_once(corpus, item.note) and _is_on_actions(item.fields):
            draft = Declared()
            _add(corpus, item, draft)
            declared.actions += [guard._replace(once=True) for guard in draft.actions]
            declared.problems += draft.problems
    return declared


def on_actions(corpus: Corpus) -> list[Guard]:
    """Return the guards by which the hook refuses tool calls."""
    return binding(corpus).actions if corpus.config.hooks.actions else []


def refuses_once(corpus: Corpus, note: Note) -> bool:
    """Tell whether the note waits for review. Until then, its guards on actions have `once`."""
    return not standing.is_reviewed(note) and corpus.standing.is_current(note)


def _is_on_actions(fields: object) -> bool:
    return isinstance(fields, dict) and not fields.keys().isdisjoint(ACTION_KINDS)


def of_note(corpus: Corpus, note: Note) -> Declared:
    """Return a note's guards, whether or not it binds."""
    declared = Declared()
    for item in (*_in_note(note), *_in_config(corpus)):
        if isinstance(item, _Written) and item.note.key == note.key:
            _add(corpus, item, declared)
    return declared


def guarded_keys(corpus: Corpus) -> set[str]:
    """Return the keys of the notes that have guards, whether or not they bind."""
    return {item.note.key for item in _all_written(corpus) if isinstance(item, _Written)}


def _all_written(corpus: Corpus) -> Iterator[_Written | Problem]:
    for note in corpus.notes.values():
        if note.has_field("guards"):
            yield from _in_note(note)
        if note.has_field("guard") and _holds_a_guard(note.fields["guard"]):
            message = "`guard` is not read, so this guard could never fail."
            yield Problem(note.key, note.path, note.line_of("guard"), message, "Call it `guards`.")
    yield from _in_config(corpus)


def _holds_a_guard(value: object) -> bool:
    """Tell whether a field called `guard` holds one. It may also be the team's own field."""
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict) and item.keys() & set(ALL_KINDS) for item in items)


def _in_note(note: Note) -> Iterator[_Written]:
    value = note.fields.get("guards") or []
    for fields in value if isinstance(value, list) else [value]:
        # Elsewhere, a `guards` that holds plain words is the team's own field.
        if isinstance(fields, dict) or (note.layer in _LAYERS and not note.included):
            yield _Written(note, fields, note.path, note.line_of("guards"))


def _in_config(corpus: Corpus) -> Iterator[_Written | Problem]:
    if not corpus.config.guards:
        return
    path = corpus.path(config.FILE_NAME)
    text = decode(corpus.tree.read(path) or b"", path)
    headers = _TABLE_HEADER.finditer(text)
    for table in corpus.config.guards:
        header = next(headers, None)  # Tables that are written inline have none.
        line = line_at(text, header.start()) if header else 1
        fields = dict(table)
        try:
            yield _Written(_note_named(corpus, fields.pop("note", None)), fields, path, line)
        except PensieveError as error:
            # Its note may be among them, and the doctor says that they were not checked.
            if not any(collection.unfetched for collection in corpus.collections):
                yield Problem(path, path, line, error.cause, error.remedy)


def _note_named(corpus: Corpus, target: object) -> Note:
    if not target or not isinstance(target, str):
        raise GuardError("A guard names no note.", 'Add `note = "KEY"` to its table.')
    return corpus.find(target)


def _add(corpus: Corpus, written: _Written, declared: Declared) -> None:
    note, fields, path, line = written
    try:
        if path == note.path and note.layer not in _LAYERS:
            remedy = "Move the guard to the decision that it enforces."
            raise GuardError("Only a maxim or a decision can hold guards.", remedy)
        conclusion = short_conclusion(corpus, note)
        guards = read_guards(fields, key=note.key, conclusion=conclusion, path=path, line=line)
        on_code = [guard for guard in guards if guard.kind not in ACTION_KINDS]
        for guard in on_code:
            require_valid_pattern(guard)
    except GuardError as error:
        declared.problems.append(Problem(note.key, path, line, error.cause, error.remedy))
    else:
        declared.guards += on_code
        declared.actions += [_masked(guard) for guard in guards if guard.kind in ACTION_KINDS]


def _masked(guard: Guard) -> Guard:
    """Mask what a refusal quotes: config.toml has not been masked as notes are."""
    pattern, message = credentials.mask(guard.pattern), credentials.mask(guard.message)
    excepted = tuple(map(credentials.mask, guard.excepted))
    return guard._replace(pattern=pattern, message=message, excepted=excepted)


def short_conclusion(corpus: Corpus, note: Note) -> str:
    """Return what a guard of the note says if it has no message of its own."""
    conclusion = conclusion_of(note, corpus.body(note))
    if len(conclusion) > _CONCLUSION_CHARACTERS:
        return f"{conclusion[:_CONCLUSION_CHARACTERS]}…"
    return conclusion
