"""Measure Pensieve Docs against its peers in one run, and print the ratios as Markdown."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import builds
import commands
import journal
import page_loads
import recall_quality
from timer import Ratio
from workbench import Workbench

PARTS = ("commands", "site", "journal", "recall")
_SCALED = ("cold build / Zensical", "peak memory / Zensical", "output / Zensical")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    arguments = parser.parse_args()
    print("| Measure | Notes | Ours | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|---|")
    ratios = []
    with tempfile.TemporaryDirectory(prefix="pensieve-bench-") as scratch:
        for ratio in _measure(Path(scratch), arguments.notes, arguments.only):
            print(_row(ratio), flush=True)
            ratios.append(ratio)
        for ratio in _scaling(ratios):
            print(_row(ratio))
        if "recall" in arguments.only:
            _print_recall_quality(Path(scratch))


def _measure(scratch: Path, sizes: list[int], parts: list[str]) -> Iterator[Ratio]:
    for notes in sizes if {"commands", "site"} & set(parts) else ():
        bench = Workbench(scratch / str(notes), notes)
        if "commands" in parts:
            yield from commands.measure(bench)
        if "site" in parts:
            yield from builds.measure(bench)
            yield from page_loads.measure(bench)
    if "journal" in parts:
        yield from _journal(scratch)


def _journal(scratch: Path) -> Iterator[Ratio]:
    times = journal.measure(scratch)
    for write in ("begin", "log", "commit", "capture"):
        name = f"{write} after 100,000 records and compaction / on an empty log"
        full, empty = times[f"{write}_compacted_ms"], times[f"{write}_empty_ms"]
        yield Ratio(name, 0, full, empty, "ms", limit=1.5)


def _scaling(ratios: list[Ratio]) -> Iterator[Ratio]:
    ours = {(ratio.name, ratio.notes): ratio for ratio in ratios if ratio.name in _SCALED}
    for (name, notes), large in ours.items():
        if small := ours.get((name, notes // 10)):
            label = f"{name.partition(' /')[0]} / ours at {small.notes:,} notes"
            yield Ratio(label, notes, large.ours, small.ours, large.unit, limit=11)


def _row(ratio: Ratio) -> str:
    target = ""
    if ratio.limit:
        target = f"≤ {ratio.limit:.3g}, {'met' if ratio.value <= ratio.limit else '**missed**'}"
    ours, peer = (f"{value:,.{2 if value < 100 else 0}f} {ratio.unit}" for value in ratio[2:4])
    notes = f"{ratio.notes:,}" if ratio.notes else ""
    return f"| {ratio.name} | {notes} | {ours} | {peer} | {ratio.value:.3g} | {target} |"


def _print_recall_quality(scratch: Path) -> None:
    shared = os.environ.get("PENSIEVE_TEST_DATA")
    if not shared:
        print("Recall quality needs the data that PENSIEVE_TEST_DATA names.", file=sys.stderr)
        return
    print("\n| Recall quality | |\n|---|--:|")
    for name, value in recall_quality.measure(Path(shared), scratch).items():
        print(f"| {name} | {value:.3f} |")


if __name__ == "__main__":
    main()
