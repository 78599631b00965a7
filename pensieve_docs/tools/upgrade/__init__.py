"""upgrade: update this package, then let the new code refresh what the old code wrote."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from pensieve_docs.corpus import Corpus, Note, Project, seeds, site_configs
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.layout import path_of
from pensieve_docs.corpus.seeds import SeedState
from pensieve_docs.doctor import baseline
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.store import Change
from pensieve_docs.store.change import unified_diff
from pensieve_docs.system import clock, origin
from pensieve_docs.text.escape import markdown_code
from pensieve_docs.tools import sync_instructions
from pensieve_docs.tools.admin import ci
from pensieve_docs.tools.admin.ci import FileUpdate
from pensieve_docs.tools.shared import editor, generated_text, launcher, project_files, reports
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan
from pensieve_docs.tools.sync_instructions import block, marked_files
from pensieve_docs.tools.upgrade.package import current_version, update

__all__ = ["Upgraded", "current_version", "refresh", "seed_keys", "update"]

# Gives the files of a layer above this one, as they should be now: the agents' hooks.
Refresher = Callable[[Corpus], Mapping[str, bytes | None]]

# An earlier routing block had these. They go even from one that has been edited.
_NUMBERED_NOTICE = " The numbered lines let branches merge."
_NUMBERED_LINE = re.compile(r"(?m)^<!-- \d{1,2} -->\n")


class Upgraded(NamedTuple):
    previous_version: str
    version: str
    refreshed: list[str]
    kept: list[Change]  # For each edited file, the change that would make it ours.
    removed: list[str]

    def as_json(self) -> dict[str, Any]:
        kept = [{"path": change.path, "diff": unified_diff([change])} for change in self.kept]
        return self._asdict() | {"kept": kept}

    def as_text(self) -> str:
        lines = []
        if self.kept:
            lines.append(unified_diff(self.kept).replace("\r\n", "\n"))
        lines.append(self._versions())
        lines += [f"refreshed {path}" for path in self.refreshed]
        lines += [f"removed {path}" for path in self.removed]
        for change in self.kept:
            lines.append(f"kept {change.path}: it is edited, and ours differs as shown")
        if any(_is_seed(change.path) for change in self.kept):
            lines.append("To take our text of a seed, add `--reset-seed KEY`.")
        return "\n".join(lines)

    def as_markdown(self) -> str:
        parts = (
            "# Pensieve Upgrade Report",
            self._versions(),
            reports.section("Refreshed", map(markdown_code, self.refreshed)),
            reports.section("Removed", map(markdown_code, self.removed)),
            reports.diff_section("Edited, and so kept", unified_diff(self.kept)),
        )
        return "\n\n".join(filter(None, parts))

    def _versions(self) -> str:
        return f"Version before: {self.previous_version}. Version now: {self.version}."


def refresh(
    project: Project,
    previous_version: str,
    reset: Sequence[str],
    report_files: reports.ReportFiles,
    *,
    also: Refresher | None = None,
    dry_run: bool = False,
) -> Outcome[Upgraded]:
    """Refresh the project's seeds and generated files. Outside one, only report the versions."""
    if not reset and not project.data_root.is_dir():
        return Outcome(Upgraded(previous_version, current_version(), [], [], []), dry_run=dry_run)
    done = apply(project, "upgrade", partial(plan, reset=reset, also=also), dry_run=dry_run)
    if not dry_run:
        ci.write_above(project, done.result.above)
    changes = [*done.changes, *done.result.above]
    refreshed = [change.path for change in changes if change.after is not None]
    removed = [change.path for change in changes if change.after is None]
    result = Upgraded(previous_version, current_version(), refreshed, done.result.kept, removed)
    outcome = Outcome(result, changes, done.transaction, dry_run, done.caused, done.notices)
    return report_files.write(project, outcome, result.as_markdown(), result.as_json())


def _is_seed(path: str) -> bool:
    return any(key in path for key in seeds.KEYS)


class LeftOver(NamedTuple):
    """The changes that are not in the plan."""

    kept: list[Change]  # For each edited file, the change that would make it ours.
    above: list[Change]  # To files above the project's folder, which the log does not reach.


def plan(
    corpus: Corpus, reset: Sequence[str] = (), also: Refresher | None = None
) -> Plan[LeftOver]:
    """Plan to refresh what is unedited.

    The seeds in `reset` become ours even if edited or absent.
    """
    keys = seed_keys(corpus, reset)
    updates = chain(
        _seeds(corpus, keys), _project_files(corpus), _blocks(corpus), ci.updates(corpus)
    )
    files: dict[str, bytes | None] = {}
    left_over = LeftOver(kept=[], above=[])
    for change, accepted in updates:
        if change.before == change.after:
            continue
        if not accepted:
            left_over.kept.append(change)
        elif change.path.startswith("../") and not change.path.startswith(corpus.path("")):
            left_over.above.append(change)
        else:
            files[change.path] = change.after

    if keys:
        files |= sync_instructions.refreshed(corpus.with_changes(files))
    files |= baseline.upgraded(corpus)
    if also:
        files |= also(corpus)
    files |= project_files.ignoring_output(
        corpus,
        site=generated_text.is_ours(_text_of(corpus, site_configs.FILE_NAMES[0])),
        nox=generated_text.is_ours(_text_of(corpus, launcher.NOXFILE)),
    )
    mended, notices = _mended_site_configs(corpus.with_changes(files))
    files |= mended
    kept = [change for change in left_over.kept if change.path not in files]
    return Plan(left_over._replace(kept=kept), files, refresh_state=True, notices=notices)


def seed_keys(corpus: Corpus, names: Sequence[str]) -> set[str]:
    return {_seed_key(corpus, name) for name in names}


def _seed_key(corpus: Corpus, name: str) -> str:
    """Return the seed that `name` means, even one that is absent."""
    resolved = [note.key for note in corpus.resolver.resolve(name.replace("\\", "/"))]
    for key in seeds.KEYS:
        if name in (key, key.rpartition("/")[2]) or key in resolved:
            return key
    raise PensieveError(f"`{name}` is not a seed.", f"Name one of: {', '.join(seeds.KEYS)}.")


def _seeds(corpus: Corpus, reset: Collection[str]) -> Iterator[FileUpdate]:
    for key in seeds.KEYS:
        state, note = seeds.state_of(corpus, key), corpus.notes.get(key)
        if note is None and key in reset:
            new = seeds.planted(key, clock.today()).encode()
            yield FileUpdate(Change(corpus.path(path_of(key)), None, new), accepted=True)
        elif note and state != SeedState.CURRENT and (note.readable or key in reset):
            change = Change(note.path, corpus.data(note), _replanted(corpus, note))
            yield FileUpdate(change, accepted=state == SeedState.OLDER or key in reset)


def _replanted(corpus: Corpus, note: Note) -> bytes:
    """Return our text, with the dates and line ends of the copy that is there."""
    today = clock.today()
    created = note.created or today
    old = corpus.data(note) if note.readable else b""
    data = _overwritten(old, seeds.planted(note.key, created))
    dates = {"updated": today if today > created else None, "review_by": note.review_by}
    return editor.set_fields(data, dates, note.path)


def _project_files(corpus: Corpus) -> Iterator[FileUpdate]:
    for path in (launcher.NOXFILE, *site_configs.FILE_NAMES, *project_files.SKILL_PATHS.values()):
        text = _text_of(corpus, path)
        if generated_text.is_ours(text) and (new := _regenerated(corpus, path, text)):
            data = corpus.tree.read(path) or b""
            yield FileUpdate(
                Change(path, data, _overwritten(data, new)), generated_text.is_unedited(text)
            )


def _text_of(corpus: Corpus, path: str) -> str:
    """Read a file's text. Empty if it is absent or unreadable, and so not one that we wrote."""
    try:
        return decode(corpus.tree.read(path) or b"", path)
    except UnreadableError:
        return ""


def _regenerated(corpus: Corpus, path: str, text: str) -> str | None:
    if path in project_files.SKILL_PATHS.values():
        return project_files.regenerated_skill(corpus, path, text)
    if path in site_configs.FILE_NAMES:
        return project_files.mkdocs(corpus, generated_text.own_lines(text))
    return project_files.noxfile(_requirement(project_files.requirement_in(text)))


def _requirement(present: str | None) -> str | None:
    """Return our source, unless only this machine reaches it and the team reaches `present`."""
    source = origin.shareable()
    if source is None or (source.is_local and present and "file:" not in present):
        return present
    return source.requirement


def _blocks(corpus: Corpus) -> Iterator[FileUpdate]:
    for path, data, inside in marked_files(corpus):
        if not generated_text.is_ours(inside):
            continue
        new = block.splice(data, path, block.render(corpus, generated_text.own_lines(inside)))
        yield FileUpdate(Change(path, data, new), generated_text.is_unedited(inside))
        if not generated_text.is_unedited(inside) and _NUMBERED_NOTICE in inside:
            plain = _NUMBERED_LINE.sub("", f"{inside}\n").replace(_NUMBERED_NOTICE, "")
            yield FileUpdate(Change(path, data, block.splice(data, path, plain)), accepted=True)


def _mended_site_configs(corpus: Corpus) -> tuple[dict[str, bytes], list[str]]:
    """Give even an edited mkdocs.yml the line that keeps the notes from other generators.

    Also returns a notice for each file where that cannot be done by adding a line.
    """
    files, notices = {}, []
    for path, _ in site_configs.exposing_notes(corpus):
        data = corpus.tree.read(path) or b""
        # Without our plugin to lift it, the exclusion would leave the site empty.
        if project_files.enables_plugin(data) and not re.search(rb"(?m)^exclude_docs\b", data):
            files[path] = project_files.appended(data, project_files.EXCLUSION)
        else:
            notices.append(
                f"{path} would let another generator publish withheld notes. Enable the pensieve "
                "plugin there, and give `exclude_docs` a line that is just `*`."
            )
    return files, notices


def _overwritten(data: bytes, text: str) -> bytes:
    return editor.replace_lines(data, 1, len(data.splitlines()), text)
