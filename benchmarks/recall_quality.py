"""How well recall ranks, beside a plain full-text baseline, on questions that others labelled.

Alone: `python benchmarks/recall_quality.py FOLDER`, where FOLDER holds `recall/`.
"""

import csv
import re
import sqlite3
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.recall import recall

_DEPTH = 10
_AMPLE = 1_000_000  # A budget that leaves out nothing.


def measure(shared: Path, scratch: Path) -> dict[str, float]:
    root = scratch / "recall-quality"
    with tarfile.open(shared / "recall/pages.tar.xz") as archive:
        archive.extractall(root, filter="data")
    with (shared / "recall/questions.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    questions, answers = [row["question"] for row in rows], [row["key"] for row in rows]

    corpus = Corpus.load(Project.find(root))
    ranked = [recall(corpus, question, budget=_AMPLE, limit=_DEPTH) for question in questions]
    by_default = [recall(corpus, question) for question in questions]
    ours = _ranks(answers, [[result.key for result in each.results] for each in ranked])
    fitted = _ranks(answers, [[result.key for result in each.results] for each in by_default])
    baseline = _ranks(answers, _baseline(corpus, questions))
    return {
        "questions": len(questions),
        "mrr_at_10": _mrr(ours),
        "hit_at_5": _hit(ours, 5),
        "baseline_mrr_at_10": _mrr(baseline),
        "baseline_hit_at_5": _hit(baseline, 5),
        "in_default_budget": _hit(fitted, _DEPTH),
        "mean_tokens": fmean(each.as_json()["tokens"] for each in by_default),
    }


def _baseline(corpus: Corpus, questions: Sequence[str]) -> list[list[str]]:
    """SQLite FTS5 with the Porter stemmer over whole pages, and a question's words joined by OR."""
    search = f"SELECT key FROM page WHERE page MATCH ? ORDER BY rank LIMIT {_DEPTH}"
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE VIRTUAL TABLE page USING fts5(key UNINDEXED, text, tokenize=porter)"
        )
        pages = ((key, corpus.body(note)) for key, note in corpus.notes.items())
        database.executemany("INSERT INTO page VALUES (?, ?)", pages)
        queries = (" OR ".join(f'"{w}"' for w in re.findall(r"\w+", text)) for text in questions)
        return [[key for (key,) in database.execute(search, (query,))] for query in queries]


def _ranks(answers: Sequence[str], rankings: Sequence[list[str]]) -> list[int | None]:
    pairs = zip(answers, rankings, strict=True)
    return [keys.index(answer) + 1 if answer in keys else None for answer, keys in pairs]


def _mrr(ranks: Sequence[int | None]) -> float:
    return fmean(1 / rank if rank else 0 for rank in ranks)


def _hit(ranks: Sequence[int | None], depth: int) -> float:
    return fmean(rank is not None and rank <= depth for rank in ranks)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, value in measure(Path(sys.argv[1]), Path(folder)).items():
            print(f"{name:20} {value:.3f}")
