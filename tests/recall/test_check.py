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


@pytest.mark.parametrize(
    ("alternatives", "decision"),
    [
        ("- Kafka\n- Embedded SQLite", "Use SQLite rather than Kafka."),
        ("- Kafka\n- SQLite", "Do not adopt Kafka; we keep the jobs in SQLite."),
        ("- Kafka\n- SQLite", "Replace Kafka with SQLite."),
        ("- Kafka\n- SQLite", "Kafka was rejected. SQLite holds the jobs."),
        ("### Option A: Kafka\n### Option B: SQLite", "We go with option B."),
        ("1. Kafka\n2. SQLite", "Option 2, for its size."),
        ("- Kafka: too heavy.\n- SQLite: small. **Chosen.**", "See above."),
        ("| 方案 | 说明 |\n|---|---|\n| A 用 Kafka | 重 |\n| B 用 SQLite | 轻 |", "采用方案 B。"),
        ("- Kafka 集群\n- SQLite 文件", "不用 Kafka，改用 SQLite 文件。"),
    ],
)
def test_the_chosen_option_is_never_quoted_as_rejected(folder, alternatives, decision):
    folder.note(QUEUE, f"## Alternatives Considered\n{alternatives}\n\n## Decision\n{decision}")
    assert evidence(folder, "Store it in SQLite") == []
    assert evidence(folder, "Store it in Kafka") == [(QUEUE, "alternative")]


MADR = """---
status: {status}
date: 2024-03-01
---
# Queue the jobs

## Considered Options

* [Kafka](https://kafka.example/intro)
* No broker, only SQLite
* RabbitMQ with SQLite

## Decision Outcome

Chosen option: "No broker, only SQLite", because Kafka is heavy.
"""


def include_record(folder, status):
    folder.write("docs/adr/0001-queue.md", MADR.format(status=status))
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs/adr"\n')


def test_the_options_that_an_included_record_passed_over_are_its_rejected_ones(folder):
    include_record(folder, "accepted")
    for plan in ("Try Kafka", "Try RabbitMQ"):
        assert evidence(folder, plan) == [("decisions/adr/0001-queue", "alternative")]
    assert evidence(folder, "Tune SQLite, with no broker") == []


def test_a_withdrawn_record_does_not_hold(folder):
    include_record(folder, "withdrawn")
    answer = check(folder.corpus(), "Queue the jobs in Kafka")
    assert answer.results == []
    assert "not offered: decisions/adr/0001-queue (withdrawn)" in answer.as_text()


def test_a_plan_that_no_note_covers_gets_two_lines(folder):
    decide(folder, "- Kafka")
    folder.note("maxims/tested", "Test it.")
    folder.note("maxims/unreviewed", "Maybe.", short_term=True)

    printed = folder.run("check", "--text", "Mend a typo in the licence").stdout

    assert printed == "No note covers this.\nMaxims that hold everywhere: small, tested.\n"
    assert "not both" in folder.run("check", "-", "--text", "x", code=2).stderr


def test_knowledge_and_pipelines_are_searched_too(folder):
    folder.note("knowledge/index", "Rebuilding the index locks the table.", title="Index rebuilds")
    folder.note("pipelines/run-when-rebuilding", "First rebuild the index of a replica table.")
    results = check(folder.corpus(), "Rebuild the index of the orders table").results
    assert {each.layer for each in results if each.strong} == {"knowledge", "pipeline"}


def test_a_guard_that_a_diff_would_break_comes_first(folder):
    decide(folder, "- Kafka")
    guards = "[{forbid: '^import pika', in: ['src/*.py']}]"
    folder.note("maxims/plain", "## One-line Conclusion\nNo brokers.", guards=guards)
    folder.write("src/jobs.py", "import os\n")
    diff = "--- a/src/jobs.py\n+++ b/src/jobs.py\n@@ -1 +1,2 @@\n import os\n+{}\n"

    first, second, *_ = check(folder.corpus(), diff.format("import pika, kafka")).results

    [breach] = first.evidence
    assert (first.key, first.strong, second.key) == ("maxims/plain", True, QUEUE)
    assert (breach.kind, breach.matched, breach.line) == ("guard", ["src/jobs.py"], 2)
    assert "Guard broken at src/jobs.py:2" in first.as_text()
    assert evidence(folder, diff.format("import pika  # pensieve:allow plain: a trial")) == []


def test_words_far_apart_in_a_long_text_mention_nothing(folder):
    decide(folder, "- A hosted message broker cluster in two regions")
    apart = " and so on," * 20
    assert evidence(folder, "Rent a hosted message broker") == [(QUEUE, "alternative")]
    assert evidence(folder, apart.join(["hosted", " message", " broker"])) == []


def test_a_decision_that_rests_on_a_quoted_note_is_named(folder):
    folder.note("knowledge/pool", "Ten at most.", sources="[src/pool.py]")
    folder.note("decisions/cap", "Based on: [[knowledge/pool]]")
    printed = check(folder.corpus(), "Edit `src/pool.py`").as_text()
    assert "! Cites src/pool.py" in printed
    assert "See also decisions/cap (cap), based on knowledge/pool" in printed


def test_the_text_counts_the_breaches_that_it_does_not_list(folder):
    folder.note("maxims/plain", "No brokers.", guards="[{forbid: pika, in: ['*.py']}]")
    diff = "--- /dev/null\n+++ b/jobs.py\n@@ -0,0 +1,30 @@\n" + "+import pika\n" * 30
    answer = check(folder.corpus(), diff)
    assert len(answer.results[0].evidence) == 30
    assert "… and 26 more" in answer.as_text()


def test_each_kind_of_objection_is_called_by_its_name(folder):
    decide(folder, "- Kafka", "- Invalidation condition: workers span hosts")
    printed = check(folder.corpus(), "Let Kafka workers span racks").as_text()
    assert "! Rejected alternative (line 10; you mention Kafka): Kafka" in printed
    assert "! Invalidation condition (line 16; you mention workers, span)" in printed
