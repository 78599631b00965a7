"""Stopping a writer at each system call that changes the disk."""

import errno
import itertools
import os
import shutil
import signal
import sys
import traceback

import msgspec
import pytest

from pensieve_docs import store
from pensieve_docs.store import Change, checkout, disk, record

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")

# "swap" puts a user's file in place. One that is deleted is moved aside by "replace".
_CALLS = ("fsync", "swap", "replace", "unlink", "mkdir", "rmdir", "symlink", "truncate")


def in_child(action):
    """Run `action` in a real process of its own. False if a signal ended it."""
    pid = os.fork()
    if not pid:
        try:
            action()
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code <= 0, "the child raised"
    return code == 0


def killed(step, action, calls=_CALLS):
    """Send SIGKILL just before call number `step`. False if `action` finished sooner."""

    def doomed():
        _before_calls(
            pytest.MonkeyPatch(), calls, step, lambda: os.kill(os.getpid(), signal.SIGKILL)
        )
        action()

    return not in_child(doomed)


def fill_disk(monkeypatch, step):
    """From call number `step` on, whatever needs space fails. Returns the list of failures."""
    failures = []

    def fail():
        failures.append(step)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    _before_calls(monkeypatch, ("fsync", "symlink"), step, fail)
    return failures


def _before_calls(monkeypatch, names, step, fault):
    count = itertools.count()

    def watched(real):
        def call(*arguments, **options):
            if next(count) >= step:
                fault()
            return real(*arguments, **options)

        return call

    for name in names:
        if name == "swap":
            monkeypatch.setattr(disk, "_rename", watched(disk._rename))
        else:
            monkeypatch.setattr(os, name, watched(getattr(os, name)))


def as_format_1(folder):
    """Rewrite the log as the first release wrote it: contents inline, and no branch."""
    log = checkout.own_log(folder.project)
    steps = {each.id: iter(each.steps) for each in store.history(folder.project).transactions}

    def side(content):
        return content and {"data": content.read(), "mode": content.mode}

    lines = []
    for each in log.forward():
        data = each.read(object)
        if each.id in steps and each.kind == "BEGIN":
            data = {name: value for name, value in data.items() if name not in ("head", "keys")}
        elif each.id in steps and each.kind == "DATA":
            step = next(steps[each.id])
            data = {"path": step.path, "before": side(step.before), "after": side(step.after)}
        raw = msgspec.Raw(msgspec.json.encode(data))
        lines.append(record.encode(msgspec.structs.replace(each, version=1, data=raw)))
    (segment,) = segments(folder)
    segment.write_bytes(b"".join(lines))
    shutil.rmtree(log.folder / "contents")


def commit(folder, files, moved=None):
    """Write `files` as one transaction. None deletes, and `moved` maps new paths to old."""
    with store.writer(folder.project) as writer:
        changes = [
            Change(path, _content(folder.root / path), data, (moved or {}).get(path))
            for path, data in files.items()
        ]
        return writer.commit("test", changes)


def recover(folder):
    with store.writer(folder.project) as writer:
        return "\n".join(writer.notices)


def segments(folder):
    return sorted(folder.project.state_root.glob("wal/*/*.log"))


def kept(folder):
    return {path.read_bytes() for path in folder.project.state_root.glob("kept/*/*")}


def _content(file):
    return file.read_bytes() if file.exists() else None
