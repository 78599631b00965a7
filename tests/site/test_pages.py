"""What each kind of page shows."""

import json
from xml.etree import ElementTree

import pytest

from pensieve_docs.site import Publication, indexes
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.publication import tag_path
from pensieve_docs.site.repository_links import RepositoryLinks
from tests.site.reading import Published

DECISION = "decisions/2026-01-01-use-sqlite"


def test_a_note_shows_its_facts_and_renders_as_on_github(folder, publish):
    folder.write(".pensieve/knowledge/auth/flow.png", b"\x89PNG\r\n\x1a\n\0")
    body = (
        "# Signing in\n## Tokens\nText\n- one\n  - two\n\n- [x] done[^1]\n\n"
        "> [!WARNING]\n> Careful\n\n| a |\n|--:|\n| b |\n\n![Flow](flow.png)\n\n"
        "```python\ndef check(): ...\n```\n\n[^1]: A footnote\n"
    )
    folder.note(
        "knowledge/auth", body, title="Signing in", tags="[Auth, C++]", updated="2026-02-03"
    )
    site = publish()
    article = site.article("knowledge/auth")

    for fact in ("Knowledge · IS", "Active", "Created 2026-01-01", "Updated 2026-02-03", "C++"):
        assert fact in article.text
    assert [tag for tag, _ in article.tags].count("h1") == 1
    assert '<span class="k">def</span>' in article.source
    assert "markdown-alert markdown-alert-warning" in article.values("class")
    assert article.values("type", "input") == ["checkbox"]
    assert article.values("alt", "img") == ["Flow"]
    assert "#tokens" in site.page("knowledge/auth").between("md-nav--secondary", "</nav>").values(
        "href"
    )
    assert site.dead_links() == []


def test_an_opening_heading_that_says_more_than_the_title_is_kept(folder, publish):
    folder.note("knowledge/a", "# Caching, and why it failed", title="Caching")
    assert "Caching, and why it failed" in publish().body("knowledge/a").text


def test_links_read_as_titles_and_unresolved_ones_are_marked(folder, publish):
    folder.note("knowledge/b", "## 失效 条件", title="The B note")
    folder.note(
        "knowledge/a", "[[b]], [[b|mine]], [[b#失效 条件]], [[nowhere]], [[#nothing]], `[[b]]`"
    )
    site = publish()
    body = site.body("knowledge/a")

    assert body.text == "The B note, mine, The B note › 失效 条件, nowhere, nothing, [[b]]"
    assert len(body.values("href")) == 3
    assert body.values("class").count("pv-unresolved") == 2
    assert site.dead_links() == []


def test_relations_are_grouped_and_backlinks_quote_their_sentence(folder, publish):
    folder.note("knowledge/locks", title="Locks")
    folder.note("pipelines/run-when-migrating", f"- Based on: [[{DECISION}]]", title="Migrate")
    prose = "It is small. We measured, and\n[[locks]] says **why** v1.2 waits. Then we chose."
    folder.note(DECISION, f"- 基于：[[locks]]\n\n{prose}", title="Use SQLite")
    site = publish()

    decision = site.article(DECISION).between("pv-relations", "</section>")
    assert decision.between('data-relation="based-on"', "</div>").text.endswith("rests on Locks")
    assert decision.between('data-relation="leads-to"', "</div>").text.endswith("on this Migrate")
    backlinks = site.article("knowledge/locks").between("pv-backlinks", "</ul>")
    assert backlinks.text == "Use SQLiteWe measured, and Locks says why v1.2 waits."


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        ("# T\nFirst.\n## 摘要\n> It is `x`.[^1]\n\n[^1]: Note", "It is x."),
        (
            "- Based on: [[a]]\n```\ncode\n```\n<!-- hidden -->\n\nOn <host>, see [[a]].",
            "On <host>, see a.",
        ),
        ("word " * 100, "word " * 35 + "word…"),
    ],
)
def test_a_summary_is_the_conclusion_or_the_first_prose(folder, body, summary):
    folder.note("knowledge/a", body)
    publication = Publication(folder.corpus())
    assert Excerpts(publication).summary(publication.notes["knowledge/a"]) == summary


def test_a_hub_and_an_index_stay_bounded_and_still_reach_every_note(folder, publish, monkeypatch):
    monkeypatch.setattr(indexes, "PAGE_SIZE", 10)
    folder.note("maxims/hub")
    for number in range(25):
        folder.note(f"knowledge/n{number}", "- Related: [[hub]]")
    site = publish()

    hub = site.article("maxims/hub")
    assert len(hub.between("pv-backlinks", "</ul>").values("href")) == 20
    assert "All 25 backlinks" in hub.text
    for first in ("knowledge", "pages/backlinks/maxims/hub"):
        pages = [site.article(path) for path in (first, f"pages/2/{first}", f"pages/3/{first}")]
        assert [page.values("class").count("pv-row") for page in pages] == [10, 10, 5]
    assert site.dead_links() == []


def test_the_timeline_marks_a_superseded_decision_and_links_its_successor(folder, publish):
    folder.note(DECISION, title="Use SQLite")
    later = "decisions/2026-03-01-use-postgres"
    folder.note(later, title="Use Postgres", created="2026-03-01", supersedes=f"[{DECISION}]")
    site = publish()

    timeline = site.article("decisions").between("pv-timeline", "</ul>").text
    assert timeline.index("2026-03") < timeline.index("Use Postgres") < timeline.index("2026-01")
    assert "Superseded by Use Postgres" in timeline
    assert "Superseded by Use Postgres" in site.article(DECISION).text
    assert "SupersedesUse SQLite" in site.article(later).text


@pytest.mark.parametrize(
    "body",
    [
        "## Task Blueprint\n### Read\n#### Detail\n### Write\n## Failure Fallback\nStop.",
        "## 任务 1：读\n## 任务 2：写\n## Failure Fallback\nStop.",
    ],
)
def test_a_pipelines_tasks_are_steps(folder, publish, body):
    folder.note("pipelines/run-when-x", body)
    shown = publish().body("pipelines/run-when-x")
    assert shown.values("data-step") == ["1", "2"]
    assert shown.source.rindex("</section>") < shown.source.index("Stop.")


def test_the_queue_has_due_dates_and_promotion_keeps_the_url(folder, publish, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1768003200")  # 2026-01-10
    folder.note("knowledge/new", short_term=True, status="draft", created="2026-01-09")
    folder.note("knowledge/old", short_term=True, status="draft")
    site = publish()

    queue = site.article("short-term").between("pv-unfiltered", "</ul>").text
    assert queue.index("Overdue") < queue.index("Due 2026-01-08") < queue.index("Due 2026-01-16")
    assert queue.count("Overdue") == 1
    for path in ("", "knowledge", "tags/test", "knowledge/new"):
        assert "Unreviewed" in site.article(path).text


def test_history_shows_the_author_and_what_is_stale_and_that_does_not_spread(folder, publish):
    folder.write("src/auth.py", "x = 1\n")
    folder.write("src/busy.py", "y = 1\n")
    folder.note("knowledge/auth", sources="[src/auth.py]", title="Auth")
    folder.note(DECISION, "- Based on: [[auth]]", sources="[src/busy.py]")
    folder.commit(when="2026-01-05T12:00:00Z")
    folder.git("rm", "src/auth.py")
    folder.write("src/busy.py", "y = 1\nz = 2\n")
    commit = folder.commit()
    folder.git("remote", "add", "origin", "https://me:hunter2@github.com/team/app.git")
    site = publish()

    auth = site.article("knowledge/auth")
    assert "Last changed by Test, 2026-01-05" in auth.text
    assert f"src/auth.py is gone since {commit[:7]}." in auth.text
    assert "out of date" not in site.article(DECISION).text
    edit = "https://github.com/team/app/edit/main/.pensieve/knowledge/auth/content.md"
    assert edit in auth.values("href")
    assert site.holding("hunter2") == []

    folder.run("doctor", "--write-baseline", code=None)
    assert "out of date" not in publish().article("knowledge/auth").text


@pytest.mark.parametrize(
    ("remote", "base"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/edit/main/"),
        (
            "ssh://git@gitlab.example.com:2222/a/b/c",
            "https://gitlab.example.com/a/b/c/-/edit/main/",
        ),
        ("https://example.com/a/b", ""),
        ("/srv/github/b.git", ""),
    ],
)
def test_an_edit_link_needs_a_host_that_we_know(tmp_path, remote, base):
    assert RepositoryLinks.find(tmp_path, remote).editor == base


def test_of_two_files_with_one_key_the_health_page_names_the_published_one(folder, publish):
    folder.note("maxims/twin")
    folder.note("maxims/twin", short_term=True, publish="false")
    health = publish().article("health").between("GRAPH-007", "</section>").text
    assert ".pensieve/maxims/twin.md:1" in health
    assert "short-term" not in health


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b/blob/c0ffee/x.py#L3"),
        ("https://gitlab.com/a/b", "https://gitlab.com/a/b/-/blob/c0ffee/x.py#L3"),
        ("git@bitbucket.org:a/b.git", "https://bitbucket.org/a/b/src/c0ffee/x.py#lines-3"),
        ("https://example.com/a/b", ""),
    ],
)
def test_each_host_has_an_address_for_a_line_of_a_commit(tmp_path, remote, url):
    assert RepositoryLinks.find(tmp_path, remote).commit_url("c0ffee", "x.py", 3) == url


def test_a_repository_called_edit_still_shows_its_files():
    links = RepositoryLinks.from_editor("https://example.com/edit/edit/edit/main/")
    assert links.source_url("a b.py", 3) == "https://example.com/edit/edit/blob/main/a%20b.py#L3"


def test_tags_that_differ_get_different_safe_paths():
    tags = ["c", "C++", "C#", "../x", "con", "认证", "a b", "a-b", "x" * 300]
    paths = [tag_path(tag) for tag in tags]
    assert len(set(paths)) == len(tags)
    assert all(path.count("/") == 1 and "." not in path and len(path) < 80 for path in paths)
    assert "tags/con" not in paths
    assert tag_path("Auth") == tag_path("auth") == "tags/auth"


def test_files_for_machines(folder, publish):
    folder.write(".pensieve/config.toml", '[site]\nname = "R&D"\nurl = "https://example.com/kb"\n')
    file = folder.note("knowledge/a b", "## Summary\nIt <b>works</b>.", title="A [x] <y> & z")
    site = publish()

    assert site.read("knowledge/a b.md") == file.read_text()
    line = r"- [A \[x\] \<y> & z](https://example.com/kb/knowledge/a%20b.md): It works."
    assert line in site.read("llms.txt").splitlines()
    feed = ElementTree.fromstring(site.read("feed.xml"))
    assert feed.findtext("{*}title") == "R&D"
    assert feed.findtext("{*}entry/{*}title") == "A [x] <y> & z"
    assert feed.find("{*}entry/{*}link").get("href") == "https://example.com/kb/knowledge/a%20b/"
    assert "https://example.com/kb/knowledge/a%20b/" in site.read("sitemap.xml")
    assert json.loads(site.read("graph.json"))


def test_a_real_folder_publishes_whole(virtuoso):
    site = Published.of(virtuoso)
    keys = virtuoso.corpus().notes
    assert len(keys) == 51
    assert sum(site.body(key).values("class").count("pv-unresolved") for key in keys) == 6
    assert site.dead_links() == []
