"""A file's or folder's page says what must be known before changing it."""

import pytest
from playwright.sync_api import expect

from pensieve_docs.corpus import Corpus
from pensieve_docs.recall.impacts import impact
from tests.site.reading import Published
from tests.support import DECISION_SECTIONS, Folder

DECISION = "decisions/2026-01-01-quiet"
AUTH = """Logins are slow. All of them go
through `src/auth.py`, which tries
`MAX_RETRIES = 3` times, e.g. after a timeout. Nothing else does.

`src/auth.py` has no cache. ![A sketch](sketch.png) is `docs/flow.png`.
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("files"))
    folder.write("src/auth.py", "MAX_RETRIES = 3\n")
    folder.write("src/deep/loud.py", "x = 1\nprint(x)\n")
    folder.write("src/tui/render.rs", "fn draw() {}\n")
    for path in ("src/deep/calm.py", "src/tui/app.rs", "db/a.sql", "docs/flow.png"):
        folder.write(path, f"# {path}\n")
    folder.note("knowledge/auth", AUTH, title="Logins")
    folder.note("knowledge/tui", "```\nsrc/tui/\n├── app.rs\n└── render.rs\n```", title="Screens")
    folder.note("knowledge/frames", "Each frame is drawn by `render.rs`.")
    folder.note("knowledge/tables", sources="['db/*.sql']", title="Tables")
    body, guards = f"- Based on: [[auth]]\n{DECISION_SECTIONS}", "[{forbid: print, in: ['src/**']}]"
    folder.note(DECISION, body, title="Be quiet", guards=guards)
    folder.commit()
    folder.git("rm", "src/tui/render.rs")
    folder.write("src/auth.py", "MAX_RETRIES = 5\n")
    folder.commit()
    folder.write("src/tui/overlay/render.rs", "struct Overlay;\n")
    folder.commit()
    return folder


@pytest.fixture(scope="module")
def site(project):
    return Published.of(project)


def test_pages_are_for_what_is_named_or_broken_and_for_its_folders(site):
    pages = {path.removesuffix("/index.html") for path in site.files() if path.startswith("code/")}
    files = {"src/auth.py", "src/deep/loud.py", "src/tui/app.rs", "src/tui/render.rs"}
    assert pages == {
        "code",
        *(f"code/{each}" for each in (*files, "db", "src", "src/deep", "src/tui")),
    }
    assert "Tables" in site.article("code/db").text
    assert "through db/*.sql" in site.article("code/db").text
    assert "Broken" in site.article("code/src/deep").text
    assert "Holds" in site.article("code/src/tui").text
    assert "Screens" in site.article("code/src/tui/render.rs").text
    assert "Guard broken" in site.article("decisions").text
    assert site.dead_links() == []


def test_a_page_names_the_notes_that_impact_does(project, site):
    answer = impact(Corpus.load(project.project), ["src/auth.py"])
    keys = {each.key for each in (*answer.affected, *answer.guards)}
    assert keys == {"knowledge/auth", DECISION}
    article = site.article("code/src/auth.py")
    links = {each["href"] for _, each in article.tags if "pv-link" in each.get("class", "")}
    assert links == {f"../../../{key}/" for key in keys}
    assert "Be quiet rests on Logins" in article.text


def test_an_untrue_sentence_is_marked_and_a_breach_leads_to_its_file(site, page, host):
    address = host(site.root)
    page.goto(f"{address}code/src/auth.py/")
    untrue = page.locator("blockquote[data-untrue]")
    sentence = "All of them go through src/auth.py, which tries MAX_RETRIES = 3 times, e.g. after a"
    expect(untrue).to_contain_text(f"{sentence} timeout. No longer true")
    expect(untrue).to_contain_text("it is now 5")
    expect(untrue).not_to_contain_text("slow")

    page.goto(f"{address}{DECISION}/")
    page.get_by_role("link", name="src/deep/loud.py:2").click()
    expect(page.locator("h1")).to_have_text("src/deep/loud.py")
    expect(page.locator("[data-guard]")).to_have_text("Broken")


def test_the_filter_and_the_search_find_a_path(site, page, host):
    page.goto(f"{host(site.root)}code/")
    expect(page.locator("[data-path='src/auth.py']")).to_contain_text("Untrue lines")
    expect(page.locator("[data-path='src/deep/loud.py']")).to_contain_text("Guard broken")
    shown, field = page.locator(".pv-tree a:visible"), page.get_by_placeholder("Filter by path")
    field.fill("AUTH")
    expect(shown).to_have_text(["src/", "auth.py"])
    field.fill("src/deep/calm.py")
    expect(shown).to_have_text(["src/", "deep/"])
    field.fill("nothing")
    expect(page.get_by_text("No note or guard names such a path.")).to_be_visible()

    field.blur()
    page.keyboard.press("/")
    titles = page.locator("[role=option] strong")
    for query, first in (("deep/loud.py", "src/deep/loud.py"), ("auth.py", "src/auth.py")):
        page.get_by_role("combobox", name="Search").fill(query)
        expect(titles.first).to_have_text(first)
    page.get_by_role("combobox", name="Search").fill("auth")
    expect(titles.first).to_have_text("Logins")


def test_a_wrong_statement_in_an_instruction_file_is_marked(folder):
    folder.write("Makefile", "lint:\n\ttrue\n")
    folder.write("src/app.py", "x = 1\n")
    folder.write("AGENTS.md", "# Rules\n\nAfter editing `src/app.py`, run `make deploy`.\n")
    folder.write(".pensieve/config.toml", '[[include]]\npath = "AGENTS.md"\npublish = true\n')
    folder.commit()
    text = Published.of(folder).article("code/src/app.py").text
    assert "Untrue lines" in text
    assert "deploy" in text.partition("No longer true")[2]


def test_a_file_that_lost_a_name_is_not_struck_out_and_its_guard_is_marked_stale(folder):
    folder.write("src/auth.py", "def verify_session(): pass\n")
    body = "`verify_session` in `src/auth.py` checks it."
    folder.note("maxims/check", body, title="Check", guards="[{forbid: print, in: [src]}]")
    folder.commit()
    folder.write("src/auth.py", "x = 1\n")
    folder.commit()
    site = Published.of(folder)
    assert "pv-untrue" not in site.article("maxims/check").values("class")
    assert "Guards Check Stale" in site.article("code/src").text
