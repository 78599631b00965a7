"""What a reader waits for in Chromium, on the sites that `builds` left behind."""

import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple
from urllib.parse import quote

from playwright.sync_api import Browser, sync_playwright

import chromium
from timer import Ratio
from workbench import Workbench

_FETCHED = """() => ["navigation", "resource"]
    .flatMap(type => performance.getEntriesByType(type))
    .reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""


class Visit(NamedTuple):
    seconds: float
    megabytes: float


def measure(bench: Workbench) -> Iterator[Ratio]:
    program = chromium.program()
    if not program:
        print("Search and graph are not measured: there is no chromium on PATH.", file=sys.stderr)
        return
    notes, query = bench.notes, f"?q={quote(bench.query())}"
    with (
        sync_playwright() as playwright,
        chromium.served(bench.site) as ours,
        chromium.served(bench.folder / "material/site") as material,
    ):
        browser = playwright.chromium.launch(executable_path=program)
        note = _visit(browser, f"{ours}decisions/{bench.decisions[0].stem}/", "h1")
        graph = _visit(browser, f"{ours}graph/", "pensieve-graph[data-state=ready]")
        search = _visit(browser, ours + query, ".pv-search[data-state=results] [role=option]")
        peer = _visit(
            browser, material + query, ".md-search-result__item", 1 if notes > 1000 else 5
        )
    yield Ratio("first search result / Material", notes, search.seconds, peer.seconds)
    yield Ratio("fetched for a search / Material", notes, search[1], peer[1], "MB")
    yield Ratio("graph usable / note page", notes, graph.seconds, note.seconds)


def _visit(browser: Browser, url: str, selector: str, repeat: int = 5) -> Visit:
    """From an empty browser cache until `selector` is there. Bytes count the whole page."""
    visits = []
    for _ in range(repeat):
        with browser.new_context() as context:
            page = context.new_page()
            page.set_default_timeout(600_000)
            start = time.perf_counter()
            page.goto(url)
            page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
            seconds = time.perf_counter() - start
            page.wait_for_load_state("networkidle")
            visits.append((seconds, page.evaluate(_FETCHED) / 1e6))
    return Visit(*map(median, zip(*visits, strict=True)))
