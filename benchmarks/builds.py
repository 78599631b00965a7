"""Our build, with everything on, against other generators with the notes out of their nav."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from timer import PENSIEVE, Job, Ratio, in_turns, run
from workbench import Workbench

_PEER_CONFIG = """\
site_name: Peer
theme: {name: material, font: false}
nav: [index.md]
not_in_nav: "*"
markdown_extensions: [tables, footnotes, pymdownx.superfences, pymdownx.highlight]
"""
_COLD_LIMIT = {1000: 1 / 2.5, 10_000: 1 / 3}
_REBUILD_LIMIT = {1000: 1 / 3, 10_000: 1 / 8}
_MEMORY_LIMIT = {1000: 1.0, 10_000: 0.75}


def measure(bench: Workbench) -> Iterator[Ratio]:
    notes, build = bench.notes, [*PENSIEVE, "build"]
    rounds = 3 if notes <= 1000 else 1
    peer = _peer_project(bench, "zensical")
    zensical = [sys.executable, "-m", "zensical", "build"]
    edited = peer / "docs" / bench.decisions[0].relative_to(bench.data)
    jobs = [
        Job(build, bench.project, bench.forget),
        Job(build, bench.project, bench.edit),
        Job(zensical, peer, lambda: _forget(peer)),
        Job(zensical, peer, lambda: bench.edit(edited)),
    ]
    cold, again, peer_cold, peer_again = in_turns(jobs, rounds)
    for name, ours, theirs, unit, limits in [
        ("cold build", cold.seconds, peer_cold.seconds, "s", _COLD_LIMIT),
        ("build after an edit", again.seconds, peer_again.seconds, "s", _REBUILD_LIMIT),
        ("peak memory", cold.megabytes, peer_cold.megabytes, "MB", _MEMORY_LIMIT),
    ]:
        yield Ratio(f"{name} / Zensical", notes, ours, theirs, unit, limits.get(notes))
    yield Ratio("output / Zensical", notes, _size(bench.site), _size(peer / "site"), "MB")

    stock = run(Job([sys.executable, "-m", "mkdocs", "build"], _peer_project(bench, "material")))
    yield Ratio("cold build / MkDocs Material", notes, cold.seconds, stock.seconds)
    yield Ratio("peak memory / MkDocs Material", notes, cold.megabytes, stock.megabytes, "MB")
    if shutil.which("hugo"):
        yield Ratio("cold build / bare Hugo", notes, cold.seconds, _hugo(bench))


def _peer_project(bench: Workbench, name: str) -> Path:
    project = bench.folder / name
    shutil.copytree(bench.data, project / "docs", ignore=shutil.ignore_patterns(".*"))
    (project / "docs/index.md").write_text("# Home\n", encoding="utf-8")
    (project / "mkdocs.yml").write_text(_PEER_CONFIG, encoding="utf-8")
    return project


def _forget(peer: Path) -> None:
    for name in (".cache", "site"):
        shutil.rmtree(peer / name, ignore_errors=True)


def _hugo(bench: Workbench) -> float:
    project = bench.folder / "hugo"
    shutil.copytree(bench.data, project / "content", ignore=shutil.ignore_patterns(".*"))
    (project / "layouts/_default").mkdir(parents=True)
    (project / "layouts/_default/single.html").write_text("{{ .Content }}", encoding="utf-8")
    (project / "hugo.toml").write_text('title = "Peer"\n', encoding="utf-8")
    return run(Job(["hugo"], project)).seconds


def _size(site: Path) -> float:
    return sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6
