"""Measure Pensieve Docs against its peers in one run, and print a Markdown table."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import against_release
import asking_quality
import builds
import cited_code
import cold_doctor
import commands
import first_hook
import hooks
import included_cost
import journal
import log_size
import nox_session
import page_loads
import recall_quality
import search_quality
import syntax_guards
from timer import Ratio
from workbench import Workbench

PARTS = (
    "commands",
    "growth",
    "hooks",
    "site",
    "release",
    "clones",
    "code",
    "include",
    "journal",
    "recall",
)

_RELEASE = "be1452b"  # Version 0.1.0.
_OTHER_SIZE = "Other size"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--clones", type=Path, nargs="+", default=[], help="only read")
    arguments = parser.parse_args()
    ratios = []
    with tempfile.TemporaryDirectory(prefix="pensieve-bench-") as scratch:
        for ratio in _measure(
            Path(scratch), arguments.notes, set(arguments.only), arguments.clones
        ):
            print(f"{ratio.name}, size {ratio.notes}: {_cell(ratio)}", file=sys.stderr)
            ratios.append(ratio)
        print(_table(ratios, arguments.notes), flush=True)
        if "recall" in arguments.only:
            _print_quality(Path(scratch))


def _measure(
    scratch: Path, sizes: list[int], parts: set[str], clones: list[Path]
) -> Iterator[Ratio]:
    if parts & {"commands", "hooks", "site"}:
        for notes in sizes:
            yield from _at_one_size(Workbench(scratch / str(notes), notes), parts)
    if "growth" in parts:
        yield from commands.growth(scratch / "growth")
        yield from commands.worklist_growth(scratch / "worklist")
    if "release" in parts:
        yield from against_release.measure(scratch / "release", _RELEASE, sizes)
        yield from nox_session.measure(scratch / "session", _RELEASE)
    if "clones" in parts and clones:
        yield from cold_doctor.measure(scratch / "clones", clones, _RELEASE)
        yield from first_hook.measure(scratch / "first hook", clones)
    if "code" in parts:
        yield from cited_code.measure(scratch / "code")
        yield from syntax_guards.measure(scratch / "guards")
    if "include" in parts:
        yield from included_cost.measure(scratch / "include")
    if "journal" in parts:
        yield from log_size.measure(scratch)
        yield from _journal(scratch)


def _at_one_size(bench: Workbench, parts: set[str]) -> Iterator[Ratio]:
    if "commands" in parts:
        yield from commands.measure(bench)
    if "hooks" in parts:
        yield from hooks.measure(bench)
    if "site" in parts:
        yield from builds.measure(bench)
        yield from page_loads.measure(bench)


def _journal(scratch: Path) -> Iterator[Ratio]:
    times = journal.measure(scratch)
    for write in ("begin", "log", "commit", "capture"):
        name = f"{write} after 100,000 records and compaction / on an empty log"
        full, empty = times[f"{write}_compacted_ms"], times[f"{write}_empty_ms"]
        yield Ratio(name, 0, full, empty, "ms")


def _table(ratios: list[Ratio], sizes: list[int]) -> str:
    """Return the table of docs/reference/performance.md, with a column for each size."""
    columns = {size: f"{size:,} notes" for size in sizes}
    headings = [*columns.values(), _OTHER_SIZE]
    rows: dict[str, dict[str, str]] = {}
    for ratio in ratios:
        cells = rows.setdefault(ratio.name, dict.fromkeys(headings, ""))
        cells[columns.get(ratio.notes, _OTHER_SIZE)] = _cell(ratio)
    lines = [["Ours / peer", *headings], ["---", *["--:"] * len(headings)]]
    lines += [[name, *cells.values()] for name, cells in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(ratio: Ratio) -> str:
    ours, value = (float(f"{number:.3g}") for number in (ratio.ours, ratio.value))
    return f"{ours:,g} {ratio.unit} ({value:g})"


def _print_quality(scratch: Path) -> None:
    shared = os.environ.get("PENSIEVE_TEST_DATA")
    if not shared:
        print("Recall quality needs the data that PENSIEVE_TEST_DATA names.", file=sys.stderr)
        return
    print("\n| Quality | |\n|---|--:|")
    for module in (recall_quality, asking_quality, search_quality):
        folder = scratch / module.__name__
        folder.mkdir()
        for name, value in module.measure(Path(shared), folder).items():
            print(f"| {name} | {value:.3f} |", flush=True)


if __name__ == "__main__":
    main()
