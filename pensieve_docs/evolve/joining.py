"""Choosing the place for tasks and the buffer, and bringing there what other places hold.

Joining only reads the others, and taking the same thing twice changes nothing. So it needs no lock
of theirs, is safe to interrupt, and works both ways: a sandbox joins the repository's tasks into
its work tree, and the next command outside one joins them back.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import count
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import database
from pensieve_docs.evolve.records import STREAM, RunSummary
from pensieve_docs.store import Kind, Record, checkout, places, transaction
from pensieve_docs.store.compaction import SUMMARIES_KEPT, Runs
from pensieve_docs.store.log import without_lock
from pensieve_docs.store.record import signature
from pensieve_docs.system import state

_JOINED_FILE = "joined.json"  # The signature of each file when it was last joined. Only a cache.
_ID_STEM = 90  # Characters of an id that leave room for a suffix.

_RunName = tuple[str, datetime]  # The same in every place, even if the task had to be renamed.
_Join = Callable[[Project, Project], None]


def home_of(project: Project, *, create: bool = False) -> Project:
    """Return the place to use, up to date. If nothing is stored yet, only `create` makes one."""
    if create:
        project.require_folder()  # Or keeping state would create `.pensieve/`.
    shared = places.shared_state(project)
    if shared is None or not project.data_root.is_dir():
        return project
    stored = {place: files for place in shared.all_places() if (files := _stored_in(place))}
    if not stored and not create:
        return project
    home = next(filter(places.is_writable, (shared, project)), None)
    if home is None:
        return shared if shared in stored else project
    if create and home is shared:
        shared.leave_pointer()
    stored.pop(home, None)
    if stored:
        _join_changed(project, home, stored)
    return home


def _stored_in(place: Project) -> dict[_Join, list[Path]]:
    """Find the files that hold a place's tasks and its buffer, by the function that joins them."""
    found: dict[_Join, list[Path]] = {}
    with suppress(OSError, PensieveError):  # A work tree that is gone, or is someone else's.
        log, buffer = checkout.own_log(place), checkout.own_buffer(place)
        if buffer.is_file():
            found[database.join] = [buffer]
        if without_lock(lambda: any(log.backward(signature(STREAM)))):
            found[_join_tasks] = [segment.path for segment in log.segments()]
    return found


def _join_changed(
    project: Project, home: Project, stored: dict[Project, dict[_Join, list[Path]]]
) -> None:
    file = home.state_path(_JOINED_FILE)
    before = _read_signatures(file)
    after: dict[str, str | None] = {}
    for place, files_by_join in stored.items():
        for join, files in files_by_join.items():
            signatures = {ascii(str(each)): state.settled_signature(each) for each in files}
            if None in signatures.values() or not signatures.items() <= before.items():
                try:
                    join(home, place)
                except (OSError, PensieveError):
                    if place == project:
                        raise
                    continue  # Trouble in another place must not stop the work here.
            after |= signatures
    if after != before:
        with suppress(OSError):
            state.replace(file, [msgspec.json.encode(after)])


def _read_signatures(file: Path) -> dict[str, str | None]:
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        if file.is_file():
            return msgspec.json.decode(file.read_bytes(), type=dict[str, str | None])
    return {}


def _join_tasks(home: Project, other: Project) -> None:
    theirs = _runs_in(other)
    with store.writer(home) as writer:
        ours = _runs_in(home)
        summaries = _joined_summaries(ours, theirs)
        joined = summaries + _joined_open_runs(ours, theirs, summaries)
        if set(map(_identity, joined)) != set(map(_identity, ours.summaries + ours.open_records)):
            writer.replace_stream(STREAM, joined)


def _runs_in(place: Project) -> Runs:
    log = checkout.own_log(place)
    return without_lock(lambda: Runs(log.forward(without=signature(transaction.STREAM))))


def _joined_summaries(ours: Runs, theirs: Runs) -> list[Record]:
    """Return one summary of each finished run, oldest first. Of two, the earlier one counts."""
    by_name: dict[_RunName, Record] = {}
    for record in sorted(ours.summaries + theirs.summaries, key=attrgetter("time")):
        by_name.setdefault(_name_of(record), record)
    return list(by_name.values())[-SUMMARIES_KEPT:]


def _joined_open_runs(ours: Runs, theirs: Runs, summaries: list[Record]) -> list[Record]:
    """Return the records of the runs that have ended nowhere, each with the steps of both."""
    ended = set(map(_name_of, summaries))
    by_name: dict[_RunName, list[Record]] = {}
    used_ids: set[str] = set()
    for run in (*ours.open.values(), *theirs.open.values()):
        name = _name_of(run[0])
        if name in ended:
            continue
        records = by_name.setdefault(name, [])
        id_ = records[0].id if records else _free_id(run[0].id, used_ids)
        used_ids.add(id_)
        known = set(map(_identity, records))
        renamed = (replace(record, id=id_) for record in run)
        records += [record for record in renamed if _identity(record) not in known]
    return [record for records in by_name.values() for record in records]


def _name_of(record: Record) -> _RunName:
    """Name a run by its first or its last record."""
    begun = record.read(RunSummary).begun if record.ends_run else None
    return record.id.partition("@")[0][:_ID_STEM], begun or record.time


def _free_id(id_: str, used: set[str]) -> str:
    """Return `id_` or, if another open task has it, the first free of `id_@2`, `id_@3` and on."""
    numbered = (f"{id_[:_ID_STEM]}@{number}" for number in count(2))
    return next(each for each in numbered if each not in used) if id_ in used else id_


def _identity(record: Record) -> tuple[str, Kind, datetime, bytes]:
    return record.id, record.kind, record.time, bytes(record.data)
