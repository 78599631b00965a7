import random
import re
import shlex
from datetime import UTC, datetime

import pytest

from pensieve_docs import evolve
from pensieve_docs.doctor import examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve.pattern_miner import Issue, RiskyStep, mine
from pensieve_docs.evolve.records import RunSummary
from pensieve_docs.evolve.step_order import usual_order

STEPS = ("fetch", "build", "test", "tag", "publish")


def noisy_runs(seed, strays=12, count=30):
    """No two alike: a step may be retried, skipped or swapped, and strays fall anywhere."""
    chance, runs = random.Random(seed), set()
    while len(runs) < count:
        run = [step for step in STEPS if chance.random() > 0.05]
        at = chance.randrange(1, len(run))
        if chance.random() < 0.15:
            run[at - 1], run[at] = run[at], run[at - 1]
        if chance.random() < 0.6:
            run[at:at] = run[max(0, at - 2) : at]
        for _ in range(chance.randint(1, 3)):
            run.insert(chance.randint(0, len(run)), f"stray {chance.randrange(strays)}")
        runs.add(tuple(run))
    return sorted(runs)


def run(steps=STEPS, *, success=True, duration=10, issues=()):
    return RunSummary("release", success, datetime.now(UTC), duration, tuple(steps), tuple(issues))


def pattern_of(runs):
    (pattern,) = mine(runs).patterns
    return pattern


def journal_runs(folder, runs, type_="release"):
    for steps in runs:
        with evolve.task("t", type_, project=folder.root) as task:
            for step in steps:
                task.log(step)


@pytest.mark.parametrize("strays", [1, 3, 12])
def test_noisy_runs_yield_their_five_steps(strays):
    found = [usual_order(noisy_runs(seed, strays)).steps for seed in range(100)]
    assert found.count(STEPS) >= 99


@pytest.mark.parametrize(("count", "names"), [(5, 5), (10, 3), (30, 5), (30, 8), (200, 5)])
def test_random_runs_yield_no_order(count, names):
    pool = [f"step {number}" for number in range(names)]
    for chance in map(random.Random, range(40)):
        shuffled = [chance.sample(pool, min(5, names)) for _ in range(count)]
        drawn = [chance.choices(pool, k=chance.randint(3, 8)) for _ in range(count)]
        assert usual_order(shuffled).steps == usual_order(drawn).steps == ()


def test_a_few_clean_runs_are_enough():
    assert usual_order([["edit", "test", "edit", "test"]] * 4).steps == ("edit", "test")


def test_a_step_without_a_usual_place_is_still_reported():
    runs = [["plan", "lint", "test", "ship"], ["plan", "test", "lint", "ship"]] * 5
    order = usual_order(runs)
    assert (order.steps, order.followed, order.unplaced) == (
        ("plan", "lint", "ship"),
        10,
        ("test",),
    )


def test_too_little_data_says_so():
    found = mine([run()] * 4)
    assert (found.patterns, found.too_few_runs[0].runs) == ((), 4)
    pattern = pattern_of([run()] * 2 + [run(success=False)] * 3)
    assert pattern.best_practice == ()
    assert "Too little data" in pattern.best_practice_evidence


def test_rates_issues_and_steps_that_go_with_failure():
    good = [run(), run(["Fetch", *STEPS[1:]]), *[run(issues=["rare"])] * 2, *[run()] * 3]
    bad = [
        run(["fetch", "force push"], success=False, duration=110, issues=[issue])
        for issue in ("Timed out after 31s", "timed out after 30.5 s", "Timed out after 31s.")
    ]
    pattern = pattern_of(good + bad)
    assert (pattern.success_rate, pattern.mean_duration, pattern.median_duration) == (0.7, 40, 10)
    assert (pattern.best_practice, pattern.followed_by) == (STEPS, 7)
    assert pattern.common_issues == (Issue("Timed out after 31s", 3),)
    assert pattern.failure_steps == (RiskyStep("force push", 3, 0),)
    (advice,) = pattern.recommendations
    assert (advice.kind, advice.runs, advice.issues) == ("unreliable", 3, pattern.common_issues)


@pytest.mark.parametrize(("slow", "kinds"), [(3, []), (4, ["slow"])])
def test_slow_means_over_thirty_percent_over_five_minutes(slow, kinds):
    pattern = pattern_of([run(duration=301)] * slow + [run(duration=300)] * (10 - slow))
    assert [advice.kind for advice in pattern.recommendations] == kinds


def test_from_noisy_runs_to_a_routed_pipeline(folder):
    folder.run("init")
    journal_runs(folder, noisy_runs(seed=7))
    folder.run("wal", "compact")
    (pattern,) = folder.json("patterns")["patterns"]
    assert (pattern["runs"], pattern["best_practice"]) == (30, list(STEPS))
    assert " → ".join(STEPS) in folder.run("patterns", "release").stdout

    before = folder.snapshot()
    assert (
        "+### Task 5: publish" in folder.run("patterns", "release", "--propose", "--dry-run").stdout
    )
    assert folder.snapshot() == before
    keys = [each["key"] for each in folder.json("patterns", "release", "--propose")["written"]]
    assert folder.json("doctor")["findings"] == []

    corpus = folder.corpus()
    evidence, pipeline = map(corpus.find, keys)
    assert pipeline.key.startswith("pipelines/run-when-release-")
    assert (pipeline.short_term, pipeline.status) == (True, "draft")
    assert [link.target for link in corpus.graph.outgoing(pipeline)] == [evidence]
    assert "30 of 30 runs succeeded" in corpus.text(evidence)

    folder.run("refine", "promote", *keys)
    folder.run("sync-instructions")
    assert f"{pipeline.key}.md" in folder.read("AGENTS.md")
    assert folder.json("doctor")["status"] == "PASS"


@pytest.mark.parametrize("type_", ["发布", "../[[x]] <b>: {{ 7*7 }}", "???"])
def test_any_names_make_a_valid_proposal(folder, type_):
    journal_runs(folder, [["[[nowhere]]", "<script>", "# a | b `c`"]] * 5, type_)
    written = evolve.propose(type_, project=folder.root).result.written
    assert [f for f in examine(folder.corpus()).findings if "short-term" in f.path] == []
    corpus = folder.corpus()
    for each in written:
        html = corpus.rendering(corpus.notes[each.key]).html
        assert "&lt;script&gt;" in html
        assert "<b>" not in html


def test_a_step_is_one_argument_of_the_proposed_command(folder):
    journal_runs(folder, [["--help", "$(id) it's"]] * 5)
    pipeline = folder.read(evolve.propose("release", project=folder.root).result.written[1].path)
    commands = re.findall("`pensieve task log RUN (.*?)`", pipeline)
    assert list(map(shlex.split, commands)) == [["--", "--help"], ["$(id) it's"]]


def test_a_proposal_never_replaces_a_note(folder):
    journal_runs(folder, [STEPS] * 5)
    evolve.propose("release", project=folder.root)
    assert evolve.propose("release", project=folder.root).transaction is None
    journal_runs(folder, [STEPS])
    before = folder.snapshot()
    evolve.propose("release", project=folder.root)
    assert folder.snapshot().items() > before.items()


def test_nothing_is_proposed_without_evidence(folder):
    with pytest.raises(PensieveError, match="0 finished run"):
        evolve.propose("release", project=folder.root)
    journal_runs(folder, [[str(number)] for number in range(5)])
    with pytest.raises(PensieveError, match="No order of steps"):
        evolve.propose("release", project=folder.root)
