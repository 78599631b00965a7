"""Our build, with everything on, against other generators with the notes out of their nav."""

import shutil
import sys
from collections.abc import Iterator
from itertools import cycle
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


def measure(bench: Workbench) -> Iterator[Ratio]:
    def ratio(name: str, ours: float, theirs: float, unit: str = "s") -> Ratio:
        return Ratio(name, bench.notes, ours, theirs, unit)

    build = [*PENSIEVE, "build"]
    hugo_project = _hugo_project(bench)
    targets = cycle(bench.decisions[2:])
    jobs = [
        Job(build, bench.project, bench.forget),
        Job(build, bench.project, bench.edit),
        Job(build, bench.project, lambda: _add_link(bench.decisions[1], next(targets))),
        Job([sys.executable, "-m", "hugo"], hugo_project, lambda: _forget(hugo_project)),
    ]
    cold, edited, relinked, hugo = in_turns(jobs, rounds=3)
    yield ratio("cold build / Hugo", cold.seconds, hugo.seconds)
    yield ratio("build after an edit / Hugo's build", edited.seconds, hugo.seconds)
    yield ratio("build after a link changed / Hugo's build", relinked.seconds, hugo.seconds)

    peer = _peer_project(bench, "zensical")
    zensical = [sys.executable, "-m", "zensical", "build"]
    their_note = peer / "docs" / bench.decisions[0].relative_to(bench.data)
    jobs = [
        Job(zensical, peer, lambda: _forget(peer)),
        Job(zensical, peer, lambda: bench.edit(their_note)),
    ]
    # At 10,000 notes, one round of each of these peers takes over two minutes.
    peer_cold, peer_edited = in_turns(jobs, rounds=3 if bench.notes <= 1000 else 1)
    yield ratio("cold build / Zensical", cold.seconds, peer_cold.seconds)
    yield ratio("build after an edit / Zensical", edited.seconds, peer_edited.seconds)
    yield ratio("peak memory / Zensical", cold.megabytes, peer_cold.megabytes, "MB")
    yield ratio("output / Zensical", _megabytes(bench.site), _megabytes(peer / "site"), "MB")

    stock = run(Job([sys.executable, "-m", "mkdocs", "build"], _peer_project(bench, "material")))
    yield ratio("cold build / MkDocs Material", cold.seconds, stock.seconds)
    yield ratio("peak memory / MkDocs Material", cold.megabytes, stock.megabytes, "MB")


def _add_link(note: Path, target: Path) -> None:
    with note.open("a", encoding="utf-8") as file:
        file.write(f"\n- Related: [[decisions/{target.stem}]]\n")


def _peer_project(bench: Workbench, name: str) -> Path:
    project = bench.folder / name
    shutil.copytree(bench.data, project / "docs", ignore=shutil.ignore_patterns(".*"))
    (project / "docs/index.md").write_text("# Home\n", encoding="utf-8")
    (project / "mkdocs.yml").write_text(_PEER_CONFIG, encoding="utf-8")
    return project


def _hugo_project(bench: Workbench) -> Path:
    """With a bare layout, which makes no search, backlinks or graph."""
    project = bench.folder / "hugo"
    shutil.copytree(bench.data, project / "content", ignore=shutil.ignore_patterns(".*"))
    (project / "layouts/_default").mkdir(parents=True)
    (project / "layouts/_default/single.html").write_text("{{ .Content }}", encoding="utf-8")
    (project / "hugo.toml").write_text('title = "Peer"\n', encoding="utf-8")
    return project


def _forget(peer: Path) -> None:
    for name in (".cache", "site", "public", "resources"):
        shutil.rmtree(peer / name, ignore_errors=True)


def _megabytes(site: Path) -> float:
    return sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6
