"""Included documents on the site."""

import pytest

from tests.site.reading import Published


def record(number, title, day, status, context="Text."):
    return (
        f"# {number}. {title}\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Context\n\n{context}\n"
    )


@pytest.fixture
def records(folder):
    """A project that has included documents and no note of its own."""
    superseded = "Superseded by [2. Use Pulsar](0002-pulsar.md)"
    folder.write("docs/adr/0001-kafka.md", record(1, "Use Kafka", "2024-01-05", superseded))
    folder.write("docs/adr/0002-pulsar.md", record(2, "Use Pulsar", "2024-03-01", "Accepted"))
    folder.write("docs/adr/0003-nats.md", record(3, "Use NATS", "2024-03-01", "Withdrawn"))
    folder.write("docs/adr/0004-redis.md", record(4, "Use Redis", "2024-06-01", "Proposed"))
    folder.write(".serena/memories/style.md", "# Style\n\nqqmemory\n")
    includes = '[[include]]\npath = "docs/adr"\n[[include]]\npath = ".serena/memories"\n'
    folder.write(".pensieve/config.toml", includes)
    folder.commit()
    folder.git("remote", "add", "origin", "git@github.com:team/app.git")
    return folder


def test_a_record_shows_its_own_status_its_successor_and_its_file(records):
    site = Published(records.root / records.json("build")["out"])

    def kicker(name):
        return site.article(f"decisions/adr/{name}").between("pv-kicker", "</p>").text.lower()

    assert kicker("0001-kafka") == "decision · want superseded"
    assert kicker("0002-pulsar") == "decision · want accepted"
    assert kicker("0003-nats") == "decision · want withdrawn"
    assert kicker("0004-redis") == "decision · want proposed"
    kafka = site.article("decisions/adr/0001-kafka")
    assert "Use Pulsar" in kafka.between("pv-banner", "</div>").text
    assert "https://github.com/team/app/edit/main/docs/adr/0001-kafka.md" in kafka.values("href")
    assert "does not hold" in site.article("decisions/adr/0003-nats").text

    timeline = site.article("decisions").between("pv-timeline", "</ul>").text
    order = ["2024-06", "Use Redis", "2024-03", "Use NATS", "Use Pulsar", "2024-01", "Use Kafka"]
    assert sorted(order, key=timeline.index) == order
    assert "Maxims" not in site.page("").text
    assert site.holding("qqmemory") == []
    assert site.dead_links() == []


def test_a_comment_is_in_no_output(records, publish):
    records.write("src/queue.py", "def send_all(): ...\n")
    records.write("src/qqfile.py", "")
    records.write("src/qqgone.py", "")
    context = "See `src/queue.py` %%qq1 `src/qqfile.py` `src/qqgone.py` [[qq2]]%%.\n\n%%\nqq3\n%%"
    records.write("docs/adr/0005-x.md", record(5, "X %%qq4%%", "2025-01-01", "Accepted", context))
    records.note(
        "decisions/2026-01-01-own",
        "## One-line Conclusion\nSend %%qq5%% nothing, as [[0005-x]] %%qq6%% says.\n## H %%qq7%%",
        description="About %%qq8%% sending",
        guards="[{forbid: send, in: [src/queue.py]}]",
    )
    records.commit()
    records.git("rm", "src/qqgone.py")
    records.commit()
    site = publish()
    assert "GUARD-001" in site.article("health").text
    assert "See src/queue.py" in site.article("code/src/queue.py").text
    for secret in (*(f"qq{number}" for number in range(1, 9)), "qqfile", "qqgone"):
        assert [path for path in site.holding(secret) if not path.endswith(".min.js")] == [], secret


def test_a_withheld_folder_inside_the_docs_leaves_the_hosts_site_too(folder, publish):
    folder.write("docs/index.md", "# Host")
    folder.write("docs/private/plan.md", "# Plan\n\nqqsecret ![](chart.svg)")
    folder.write("docs/private/chart.svg", "<svg>qqsecret</svg>")
    folder.write("docs/guide/public.md", "# Public\n\nqqpublic")
    folder.write("docs/guide/local.md", "# Local\n\nqqsecret")
    folder.write(".gitignore", "local.md\n")
    private = '[[include]]\npath = "docs/private"\npublish = false\n'
    folder.write(
        ".pensieve/config.toml", f'{private}[[include]]\npath = "docs/guide"\npublish = true\n'
    )
    folder.write("mkdocs.yml", "site_name: Docs\nplugins: [pensieve]")
    folder.commit()
    site = publish()
    assert site.holding("qqsecret") == []
    assert "qqpublic" in site.article("guide/public").text
    assert "qqpublic" in site.body("pensieve/knowledge/guide/public").text
