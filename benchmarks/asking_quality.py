"""Whether recall, check and the prompt hook give the right note when one applies, and else nothing.

The cases are model-labelled questions, errors and plans about one real folder of 51 notes. They are
asked of that folder, of ten of its notes, of it among 2,808 manual pages, and of it among drafts.

Alone: `python benchmarks/asking_quality.py FOLDER`, where FOLDER holds `asking/`, `corpora/` and
`recall/`.
"""

import json
import random
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import recall_quality
from pensieve_docs.corpus import Corpus, Note, Project
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.recall import check, recall
from pensieve_docs.recall.hits import covering_notes

Case = dict[str, Any]
Outcome = dict[str, bool]

_FEW_NOTES = 10
_DRAFTS = 250
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|[。\n]")


def measure(shared: Path, scratch: Path) -> dict[str, float]:
    cases = read_cases(shared)
    chance = random.Random(1)

    real = _load(copy_of_real_folder(shared, scratch / "asking-real"))
    outcomes = {"real": [_judged(real, case) for case in cases]}
    outcomes["few"] = [_judged(_few_of(real, case, chance), case) for case in cases]

    root = copy_of_real_folder(shared, scratch / "asking-drafts")
    _write_drafts(root, real, chance)
    among_drafts = _load(root)
    outcomes["drafts"] = [_judged(among_drafts, case) for case in cases]

    root = copy_of_real_folder(shared, scratch / "asking-many")
    many = _load(recall_quality.unpack_pages(shared, root))
    outcomes["many"] = [_judged(many, case) for case in cases]

    figures: dict[str, float] = {}
    for folder, own in outcomes.items():
        figures |= {f"{folder}_{name}": share for name, share in _shares(own).items()}
    return figures


def read_cases(shared: Path) -> list[Case]:
    lines = (shared / "asking/dev.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def copy_of_real_folder(shared: Path, root: Path) -> Path:
    shutil.copytree(shared / "corpora/virtuoso-cli/.pensieve", root / ".pensieve")
    return root


def _load(root: Path) -> Corpus:
    return Corpus.load(Project.find(root))


def _judged(corpus: Corpus, case: Case) -> Outcome:
    ask = check if case["kind"] == "plan" else recall
    results = ask(corpus, case["text"]).results
    first_three = {result.key for result in results[:3]}
    strong = {result.key for result in results if result.strong}
    told = set(covering_notes(str(corpus.project.state_root), case["text"]) or ())

    wanted, harmless = set(case["want"]), set(case["also"])
    if wanted:
        return {
            "hit_at_3": bool(wanted & first_three),
            "strong_hit_at_3": bool(wanted & first_three & strong),
            "hook_delivered": bool(wanted & told),
        }
    outcome = {"silent": strong <= harmless, "hook_silent": told <= harmless}
    if "chatter" in case["tags"]:
        outcome["hook_silent_on_chatter"] = told <= harmless
    return outcome


def _shares(outcomes: Iterable[Outcome]) -> dict[str, float]:
    by_name = defaultdict(list)
    for outcome in outcomes:
        for name, is_right in outcome.items():
            by_name[name].append(is_right)
    return {name: fmean(values) for name, values in by_name.items()}


def _few_of(corpus: Corpus, case: Case, chance: random.Random) -> Corpus:
    """A note that the case wants, and others at random."""
    wanted = case["want"][:1]
    others = [key for key in corpus.notes if key not in wanted]
    kept = {*wanted, *chance.sample(others, _FEW_NOTES - len(wanted))}
    return replace(corpus, files=tuple(note for note in corpus.files if note.key in kept))


def _write_drafts(root: Path, corpus: Corpus, chance: random.Random) -> None:
    """Captures that each retell a reviewed note, briefly and partly in other words."""
    notes = list(corpus.notes.values())
    stray_words = [word for note in notes for word in corpus.body(note).split() if word.isalpha()]

    def reworded(text: str) -> str:
        """A quarter of the words are dropped, and nearly as many come from other notes."""
        kept = [word for word in text.split() if chance.random() > 0.25]
        for _ in range(len(kept) // 4):
            kept.insert(chance.randrange(len(kept)), chance.choice(stray_words))
        return " ".join(kept)

    for number in range(_DRAFTS):
        note = notes[number % len(notes)]
        sentences = _sentences_of(corpus, note)
        retold = [conclusion_of(note, corpus.body(note)), *chance.choices(sentences, k=4)]
        fields = {
            "id": f"capture-{number}",
            "type": "knowledge",
            "title": reworded(note.title) or note.title,
            "status": "draft",
            "created": "2026-06-01",
            "tags": ["capture"],
        }
        frontmatter = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
        body = "\n\n".join(map(reworded, retold))
        file = root / f".pensieve/short-term/knowledge/capture-{number}/content.md"
        file.parent.mkdir(parents=True)
        file.write_text(f"---\n{frontmatter}---\n## Summary\n{body}\n", encoding="utf-8")


def _sentences_of(corpus: Corpus, note: Note) -> Sequence[str]:
    pieces = (piece.strip("#>-|` ") for piece in _SENTENCE_END.split(corpus.body(note)))
    return [piece for piece in pieces if len(piece) > 30]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for figure, value in measure(Path(sys.argv[1]), Path(temporary)).items():
            print(f"{figure:32} {value:.3f}")
