"""Cited code and guards on the site."""

import pytest
from playwright.sync_api import expect

from tests.site.reading import Published
from tests.support import DECISION_SECTIONS, Folder

DECISION = "decisions/2026-01-01-no-tokio"
BLOB = "https://github.com/team/app/blob/main"
GUARDS = "[{forbid: '^tokio', in: [Cargo.toml]}, {forbid: unsafe, in: ['src/**']}]"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("code"))
    for path in ("src/tui.rs", "src/old.rs", "src/private.rs", ".github/ci.yml", "index.html"):
        folder.write(path, f"// The file {path}\n")
    folder.write("Cargo.toml", "serde = 1\ntokio = 1 # qqcode\n")
    body = "Drawing is in `src/tui.rs`, <b>once</b> a frame. <!-- qqhidden -->\n\nSee `src/old.rs`."
    folder.note("knowledge/tui", body, title="The TUI", sources="[src/tui.rs, src/old.rs]")
    folder.note("knowledge/odd", "See `.github/ci.yml` and `index.html`.")
    decision = f"- Based on: [[tui]]\n{DECISION_SECTIONS}"
    folder.note(
        DECISION, decision, title="No tokio", guards=GUARDS, sources="['src/**', Cargo.toml]"
    )
    folder.note("maxims/draft", status="draft", guards="[{forbid: file, in: ['src/**']}]")
    folder.note("maxims/empty", guards="[{forbid: x, in: [nowhere.txt]}]")
    secret = "## One-line Conclusion\nqqwithheld, says `src/private.rs`."
    folder.note(
        "maxims/qqsecret", secret, publish="false", guards="[{forbid: serde, in: [Cargo.toml]}]"
    )
    folder.commit()
    folder.git("rm", "src/old.rs")
    folder.commit()
    folder.git("remote", "add", "origin", "git@github.com:team/app.git")
    return folder


@pytest.fixture(scope="module")
def site(project):
    built = project.json("build")  # Exit code 0: the broken guards do not fail it.
    assert built["must_fix"] == 3
    return Published(project.root / built["out"])


def test_a_reader_goes_from_the_tree_to_a_file_and_on_to_its_notes(site, page, host):
    page.goto(host(site.root))
    page.get_by_role("navigation", name="Navigation").get_by_role("link", name="Code").click()
    expect(page.locator(".pv-tree li li", has_text="old.rs")).to_contain_text("Gone")
    page.get_by_role("link", name="tui.rs").click()

    expect(page.locator("h2")).to_have_text(["Guards", "Decided", "Known"])
    expect(page.locator("blockquote")).to_have_text("Drawing is in src/tui.rs, once a frame.")
    expect(page.locator(".pv-row", has_text="No tokio")).to_contain_text("through src/**")
    opener = page.get_by_role("link", name="Open in the repository")
    expect(opener).to_have_attribute("href", f"{BLOB}/src/tui.rs")
    page.get_by_role("link", name="The TUI").click()

    sources = page.locator(".pv-facts", has_text="src/tui.rs")
    expect(sources.get_by_role("link").first).to_have_attribute("href", f"{BLOB}/src/tui.rs")
    expect(sources.locator(".pv-untrue")).to_have_text(["src/old.rs"])
    expect(page.locator(".pv-banner")).to_contain_text("src/old.rs is gone")


def test_a_decision_shows_whether_its_guards_hold(project, site, page, host):
    address = host(site.root)
    page.goto(f"{address}{DECISION}/")
    expect(page.locator("[data-guard]")).to_have_text(["Broken", "Holds"])
    place = page.get_by_role("link", name="Cargo.toml:2")
    built = BLOB.replace("main", project.git("rev-parse", "HEAD").strip())
    expect(place).to_have_attribute("href", f"{built}/Cargo.toml#L2")
    for key, verdict in (("maxims/draft", "Not enforced"), ("maxims/empty", "Cannot be checked")):
        page.goto(f"{address}{key}/")
        expect(page.locator("[data-guard]")).to_have_text([verdict])


def test_neither_code_nor_a_withheld_note_shows(site):
    for secret in ("qqcode", "qqwithheld", "qqsecret", "private.rs"):
        assert site.holding(secret) == [], secret
    assert "qqhidden" not in site.page("code/src/tui.rs").source


def test_any_file_name_gets_a_page_that_a_host_serves(site):
    assert {"code/~.github/ci.yml/index.html", "code/~index.html/index.html"} <= site.files().keys()
    assert site.dead_links() == []


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_the_pages_are_accessible_and_fit(site, host, new_page, axe, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 700})
    address = host(site.root)
    for path in ("code", "code/src", "code/src/tui.rs", DECISION, "health"):
        page.goto(f"{address}{path}/")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert axe(page) == [], path


def test_a_page_follows_the_code(folder, publish):
    folder.write("src/a.py", "x = 1\n")
    folder.note("maxims/quiet", "See `src/a.py`.", guards="[{forbid: print, in: [src]}]")
    folder.commit()
    assert "Holds" in publish().article("code/src/a.py").text
    folder.write("src/a.py", "print(1)\n")
    site = publish()
    assert "Broken" in site.article("code/src/a.py").text
    assert "Broken" in site.article("maxims/quiet").text
    folder.run("doctor", "--write-baseline", code=None)
    site = publish()
    for path in ("maxims/quiet", "code/src/a.py", "code/src"):
        text = site.article(path).text
        assert "Broken, but accepted" in text, path
        assert "Breaches accepted for now: 1" in text, path
        assert "src/a.py:1" in text, path
    assert "Guard broken" not in site.article("maxims").text
