import pytest

from pensieve_docs.recall import check

QUEUE = "decisions/queue"


def decide(folder, alternatives, condition="- Invalidation condition: never", **fields):
    body = (
        f"## Alternatives Considered\n{alternatives}\n\n## Decision\n"
        "Use SQLite, since Kafka costs more.\n\n"
        f"## Exploration Reduction\n{condition}"
    )
    folder.note(QUEUE, body, **fields)
    folder.note("decisions/logs", "## Decision\nKafka ships the logs. Kafka, Kafka and jobs.")
    folder.note("maxims/small", "Keep it small.")


def evidence(folder, plan):
    results = check(folder.corpus(), plan).results
    return [(result.key, each.kind) for result in results for each in result.evidence]


@pytest.mark.parametrize(
    "alternatives",
    [
        "- **Kafka**: too heavy for jobs.\n- **SQLite**: enough.",
        "1. Kafka — too heavy\n   for jobs.\n2. SQLite — enough.",
        "### Option A: Kafka\nToo heavy for jobs.\n### Option B: SQLite\nEnough.",
        "| Option | Why |\n|---|---|\n| Kafka | Too heavy for jobs |\n| SQLite | Enough |",
        "- Kafka 集群：太重\n- 嵌入式 SQLite（采纳）：够用",
        "We also looked at Kafka but a team of three people cannot run a cluster of brokers.",
    ],
)
def test_a_rejected_alternative_comes_first_and_the_chosen_one_is_no_objection(
    folder, alternatives
):
    decide(folder, alternatives)
    results = check(folder.corpus(), "Move the jobs to Kafka").results
    assert [each.key for each in results] == [QUEUE, "decisions/logs", "maxims/small"]
    [quoted] = results[0].evidence
    assert (quoted.kind, quoted.matched) == ("alternative", ["Kafka"])
    assert "Kafka" in folder.read(results[0].path).split("\n")[quoted.line - 1]
    assert evidence(folder, "Tune SQLite for the jobs") == []


@pytest.mark.parametrize(
    ("condition", "plan"),
    [
        ("- **Invalidation condition**: workers run on\n  several hosts", "Add hosts for workers"),
        ("### Invalidation conditions\n\n- Workers run on several hosts", "Add hosts for workers"),
        ("- Invalidation condition: the whole service moves onto Kubernetes", "Try kubernetes"),
        ("- 失效条件：需要多机部署", "下个月改为多机部署"),
    ],
)
def test_an_invalidation_condition_is_quoted(folder, condition, plan):
    decide(folder, "- Kafka", condition)
    assert evidence(folder, plan) == [(QUEUE, "invalidation")]


def test_a_diff_proposes_what_it_adds_and_touches_what_is_cited(folder):
    decide(folder, "- Kafka: too heavy.", sources="[src/jobs/]")
    diff = (
        "--- a/src/jobs/run.py\r\n+++ b/src/jobs/run.py\r\n@@ -1 +1 @@\r\n{}import kafka.client\r\n"
    )
    assert evidence(folder, diff.format("+")) == [(QUEUE, "alternative"), (QUEUE, "code")]
    assert evidence(folder, diff.format("-")) == [(QUEUE, "code")]


def test_a_retired_decision_governs_nothing(folder):
    decide(folder, "- Kafka: too heavy.", status="archived")
    assert QUEUE not in check(folder.corpus(), "Adopt Kafka").as_text()


def test_an_empty_diff_is_not_passed_in_silence(folder):
    decide(folder, "- Kafka")
    assert "nothing was checked" in folder.run("check", "-", stdin="\n").stdout


def test_a_plan_to_adopt_tokio_meets_the_decision_against_it(virtuoso):
    plans = [
        "adopt tokio",
        "We plan to adopt tokio as the async runtime.",
        "Add tokio to Cargo.toml and make execute_skill async, so that sessions run concurrently.",
        "# Plan\n1. Introduce tokio\n2. Rewrite the bridge client with async/await\n"
        "3. Use tokio::spawn for broadcast to multiple sessions\n4. Update the tests",
        "计划引入 tokio 异步运行时",
        'diff --git a/Cargo.toml b/Cargo.toml\n@@ -1 +1,2 @@\n+tokio = { version = "1" }\n',
    ]
    corpus = virtuoso.corpus()
    first = [check(corpus, plan).results[0] for plan in plans]
    assert [each.key for each in first] == ["decisions/2026-05-07-async-deferred"] * len(plans)
    assert all("tokio" in each.evidence[0].matched for each in first)
    virtuoso.write("plan.md", plans[1])
    assert virtuoso.json("check", "plan.md")["results"][0]["key"] == first[1].key
