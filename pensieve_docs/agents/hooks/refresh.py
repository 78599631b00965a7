"""Keeping the index current from a background process, so that no hook has to build it."""

import os
import sys
import time
from contextlib import suppress

from pensieve_docs.agents.hooks.index import Index
from pensieve_docs.errors import PensieveError
from pensieve_docs.system.roots import Roots

MARKER = "hooks.building"  # An empty file while the indexer runs. If that fails, it says why.

# Up to this many notes are indexed in about a second, which is worth waiting for.
FEW_NOTES = 300
_WAIT_SECONDS = 4.0  # Unless PENSIEVE_HOOK_WAIT says otherwise.
_POLL_SECONDS = 0.02
# Not all that matters is watched: the date, uncommitted code, most notes of a large folder.
_FRESH_SECONDS = 300
# A marker this old was left by an indexer that failed or was killed.
_ABANDONED_SECONDS_IF_FEW = 30
_ABANDONED_SECONDS_IF_MANY = 600


def current_index(roots: Roots, *, may_wait: bool = True) -> Index | None:
    """The best index that can be had without stalling the agent. It may be behind the notes."""
    index = Index.open(roots)
    if index and not index.is_behind:
        if abs(time.time() - index.built_at) > _FRESH_SECONDS:  # The clock may have gone back.
            start(roots, index)
        return index
    has_started = start(roots, index)
    if not may_wait or not has_few_notes(roots, index):
        return index
    index = _after_build(roots, index)
    # A build that was running already may have missed the latest change.
    if not has_started and index and index.is_behind and start(roots, index):
        return _after_build(roots, index)
    return index


def wait_for_build(roots: Roots) -> None:
    """The time counts from the indexer's start, so a slow one holds up one hook and no more."""
    marker = os.path.join(roots.state_root, MARKER)
    longest = _wait_seconds()
    with suppress(OSError):  # The marker has gone, so the index is ready.
        while os.path.getsize(marker) == 0 and 0 <= _age(marker) < longest:
            time.sleep(_POLL_SECONDS)


def has_few_notes(roots: Roots, index: Index | None) -> bool:
    if index:
        return index.summary.note_count <= FEW_NOTES
    return has_at_most(roots, FEW_NOTES)


def has_at_most(roots: Roots, files_in_all: int) -> bool:
    """Whether the notes' folder is that small. It stops counting once it knows."""
    seen = 0
    for _, folders, files in os.walk(roots.data_root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        seen += len(files)
        if seen > files_in_all:
            return False
    return True


def start(roots: Roots, index: Index | None) -> bool:
    """Start the indexer. False if it is running, or the state folder cannot be written."""
    try:
        marker = roots.state_path(MARKER)
        if _is_abandoned(marker, roots, index):
            os.unlink(marker)
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL, 0o666))
        _spawn(roots)
    except (OSError, PensieveError):
        return False
    return True


def _is_abandoned(marker: str, roots: Roots, index: Index | None) -> bool:
    age = _age(marker)
    if age < 0:  # The clock was set back, or the marker came with a clone.
        return True
    if age > _ABANDONED_SECONDS_IF_MANY:
        return True
    return age > _ABANDONED_SECONDS_IF_FEW and has_few_notes(roots, index)


def _spawn(roots: Roots) -> None:
    import subprocess
    import warnings

    # With -P, no module of the project's can pose as one of ours.
    python = sys.executable, "-P", "-X", "utf8"
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        # The agent waits until our pipes are closed, and may end our process group.
        subprocess.Popen(
            [*python, "-m", "pensieve_docs.agents.hooks.indexer", *roots],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _after_build(roots: Roots, old: Index | None) -> Index | None:
    if old:
        old.close()  # Windows cannot replace a file that is open.
    wait_for_build(roots)
    return Index.open(roots)


def _wait_seconds() -> float:
    try:
        return float(os.environ["PENSIEVE_HOOK_WAIT"])
    except (KeyError, ValueError):
        return _WAIT_SECONDS


def _age(file: str) -> float:
    try:
        return round(time.time() - os.stat(file).st_mtime, 1)  # The two clocks differ by a tick.
    except OSError:
        return 0
