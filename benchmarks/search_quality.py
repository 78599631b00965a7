"""How well the site's search ranks in a real browser, beside recall on the same questions.

Alone: `python benchmarks/search_quality.py FOLDER`, where FOLDER holds `asking/`, `corpora/` and
`recall/`. It needs Chromium on PATH.
"""

import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from playwright.sync_api import Browser, sync_playwright

import asking_quality
import chromium
import recall_quality
from mkdocs_pensieve.runner import build_site
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.recall import recall

_DEPTH = 10
_OUTSIDE = re.compile(r"^\w+://(?!127\.0\.0\.1:)")
_ANSWERED = ".pv-search:is([data-state=results], [data-state=none])"
_ADDRESSES = "rows => rows.map(row => row.dataset.page)"

Question = tuple[str, set[str]]  # Its text, and the keys of the right answers.


def measure(shared: Path, scratch: Path) -> dict[str, float]:
    program = chromium.program()
    if not program:
        print("The site's search is not measured: there is no Chromium on PATH.", file=sys.stderr)
        return {}
    cases = asking_quality.read_cases(shared)
    sets = {
        "asking": (
            asking_quality.copy_of_real_folder(shared, scratch / "search-asking"),
            [(case["text"], set(case["want"])) for case in cases if case["want"]],
        ),
        "manuals": (
            recall_quality.unpack_pages(shared, scratch / "search-manuals"),
            [(text, {key}) for text, key in recall_quality.read_questions(shared)],
        ),
    }
    figures = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        for name, (root, questions) in sets.items():
            project = Project.find(root)
            corpus = Corpus.load(project)
            rankings = {
                "site": _ask_the_site(browser, project, questions),
                "recall": [_ask_recall(corpus, text) for text, _ in questions],
            }
            for who, keys in rankings.items():
                ranks = list(map(_rank, keys, questions))
                figures[f"{name}_{who}_hit_at_3"] = fmean(0 < rank <= 3 for rank in ranks)
                figures[f"{name}_{who}_mrr_at_10"] = fmean(rank and 1 / rank for rank in ranks)
        browser.close()
    return figures


def _ask_recall(corpus: Corpus, text: str) -> list[str]:
    return [result.key for result in recall(corpus, text, limit=_DEPTH).results]


def _ask_the_site(
    browser: Browser, project: Project, questions: Sequence[Question]
) -> list[list[str]]:
    rankings = []
    with chromium.served(build_site(project, fail_on="never").folder) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.route(_OUTSIDE, lambda route: route.abort())
        page.goto(address)
        page.keyboard.press("/")
        for text, _ in questions:
            page.get_by_role("combobox", name="Search").fill(" ".join(text.split()))
            page.wait_for_selector(_ANSWERED)
            for _ in range(_DEPTH):
                page.keyboard.press("ArrowDown")  # So that the list grows to that length.
            page.evaluate("new Promise((resume) => setTimeout(resume, 50))")
            urls = page.locator("a[role=option]").evaluate_all(_ADDRESSES)
            rankings.append([url.removeprefix(address).strip("/") for url in urls[:_DEPTH]])
        page.close()
    return rankings


def _rank(keys: Sequence[str], question: Question) -> int:
    """From 1, or 0 if no right answer is among the keys."""
    _, right = question
    return next((place for place, key in enumerate(keys, 1) if key in right), 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for figure, value in measure(Path(sys.argv[1]), Path(temporary)).items():
            print(f"{figure:28} {value:.3f}")
