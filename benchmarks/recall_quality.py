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
from pensieve_docs.recall.answer import Result

_DEPTH = 10


def measure(shared: Path, scratch: Path) -> dict[str, float]:
    root = unpack_pages(shared, scratch / "recall-quality")
    questions, answers = zip(*read_questions(shared), strict=True)

    corpus = Corpus.load(Project.find(root))
    given = [recall(corpus, question, limit=_DEPTH) for question in questions]
    ours = _ranks(answers, [_keys(each.results) for each in given])
    quoted = _ranks(answers, [_keys(each.results[: each.quoted_count]) for each in given])
    baseline = _ranks(answers, _baseline(corpus, questions))
    return {
        "questions": len(questions),
        "mrr_at_10": _mrr(ours),
        "hit_at_5": _hit(ours, 5),
        "baseline_mrr_at_10": _mrr(baseline),
        "baseline_hit_at_5": _hit(baseline, 5),
        "quoted_in_default_budget": _hit(quoted, _DEPTH),
        "mean_tokens": fmean(each.as_json()["tokens"] for each in given),
    }


def unpack_pages(shared: Path, root: Path) -> Path:
    with tarfile.open(shared / "recall/pages.tar.xz") as archive:
        archive.extractall(root, filter="data")
    return root


def read_questions(shared: Path) -> list[tuple[str, str]]:
    """Each question, with the key of the page that answers it."""
    with (shared / "recall/questions.csv").open(encoding="utf-8", newline="") as file:
        return [(row["question"], row["key"]) for row in csv.DictReader(file)]


def _keys(results: Sequence[Result]) -> list[str]:
    return [result.key for result in results]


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
