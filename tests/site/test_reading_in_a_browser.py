"""The reading features, in Chromium, under a sub-path."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser import held_back
from tests.site.reading import Published
from tests.support import Folder

DECISION = "decisions/2026-01-01-use-sqlite"
PAGES = ["", "knowledge/", "decisions/", "tags/", "short-term/", "health/", "knowledge/locks/"]
DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">'
    "<script>document.title = 'ran'; console.error('ran')</script></svg>"
)
EVERYTHING = f"""
Readers never block. See [[{DECISION}]], [[nowhere]] and <https://example.com>.[^1]

## Writers

One writer at a time. ![A drawing](x.svg) ![Outside](https://example.com/x.png)

- [ ] open

> [!NOTE]
> Quoted.

| Mode | {"wide" * 30} |
|---|---|
| `wal` | yes |

```python
@cached
def lock(path: str = "a") -> None:  # {"long " * 40}
    return print(f"{{path}}", 1, True)
```

[^1]: A footnote.
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory, host):
    folder = Folder(tmp_path_factory.mktemp("reading"))
    folder.write(".pensieve/knowledge/locks/x.svg", DRAWING)
    folder.note("knowledge/locks", EVERYTHING, title="Locks")
    folder.note(DECISION, "- Based on: [[locks#writers]]", title="Use SQLite")
    folder.note("decisions/2026-02-01-x", "[[locks]]", supersedes=f"[{DECISION}]")
    folder.note("pipelines/run-when-x", "## Task Blueprint\n### Read\n[[locks]]")
    folder.note("maxims/draft", short_term=True, status="draft")
    for number in range(104):
        status = "archived" if number == 103 else "active"
        folder.note(f"knowledge/n{number:03}", title=f"Fact {number}", tags="[bulk]", status=status)
    return host(Published.of(folder).root)


def test_a_link_is_previewed_on_hover_and_on_focus(page, address):
    page.goto(f"{address}{DECISION}/")
    preview = page.get_by_role("tooltip").filter(has_text="Locks")
    page.locator(".pv-body a").hover()
    expect(preview).to_contain_text("One writer at a time")
    expect(preview).not_to_contain_text("Readers never block")
    page.mouse.move(0, 0)
    expect(preview).to_be_hidden()

    page.locator(".pv-relations a").first.focus()
    expect(preview).to_contain_text("Readers never block")
    page.keyboard.press("Escape")
    expect(preview).to_be_hidden()


def test_an_index_filters_and_sorts_across_its_pages(page, address):
    page.goto(f"{address}knowledge/")
    titles = page.locator(".pv-row-head > a:visible")
    expect(titles).to_have_count(100)

    page.get_by_label("Sort").select_option("title")
    page.get_by_role("button", name="Show more").click()
    expect(titles.last).to_have_text("Locks")
    page.get_by_placeholder("Filter by").fill("FACT 10")
    expect(titles).to_have_text([f"Fact {n}" for n in (10, 100, 101, 102, 103)])
    page.locator("select[name=status]").select_option("archived")
    page.wait_for_url(lambda url: "status=archived" in url)
    page.reload()
    expect(titles).to_have_text(["Fact 103"])
    titles.click()
    expect(page.locator("h1")).to_have_text("Fact 103")


@pytest.mark.parametrize("late", ["site.js", "pages/2/tags/bulk/"])
def test_a_filter_counts_even_if_typed_before_its_script_or_data(page, address, late):
    with held_back(page, f"**/{late}"):
        page.goto(f"{address}tags/bulk/", wait_until="commit")
        page.get_by_placeholder("Filter by").fill("fact")
        page.get_by_placeholder("Filter by").fill("locks")
    expect(page.locator("output")).to_have_text("0 of 104")


def test_tags_are_filtered_from_the_first_key(page, address):
    with held_back(page, "**/site.js"):
        page.goto(f"{address}tags/", wait_until="commit")
        page.get_by_placeholder("Filter tags").fill("bul")
    expect(page.locator(".pv-tag")).to_have_text(["bulk 104"])


def test_it_reads_without_javascript(new_page, address):
    page = new_page(java_script_enabled=False)
    page.goto(address)
    page.locator(".pv-layers").get_by_role("link", name="Knowledge").click()
    expect(page.get_by_placeholder("Filter by")).to_be_hidden()
    page.locator(".pv-pager [rel=next]").click()
    page.get_by_role("link", name="Fact 0", exact=True).click()
    expect(page.locator("h1")).to_have_text("Fact 0")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_every_kind_of_page_is_accessible_and_fits(new_page, address, axe, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 700})
    for path in [*PAGES, "pipelines/run-when-x/", f"{DECISION}/"]:
        page.goto(address + path)
        theme = "slate" if scheme == "dark" else "default"
        expect(page.locator("body")).to_have_attribute("data-md-color-scheme", theme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        # Long lists repeat one row, and axe takes a while over each.
        page.evaluate(
            "document.querySelectorAll('.pv-row:nth-child(n+6)').forEach(e => e.remove())"
        )
        assert axe(page) == [], path


def test_a_drawing_shows_and_runs_no_script_even_when_opened(page, address):
    page.goto(f"{address}knowledge/locks/")
    image = page.get_by_alt_text("A drawing")
    image.scroll_into_view_if_needed()
    expect(image).to_have_js_property("naturalWidth", 40)
    page.route("**/favicon.ico", lambda route: route.fulfill(status=204))
    page.goto(image.evaluate("image => image.src"))
    assert page.title() != "ran"


def test_mermaid_is_all_that_a_diagram_loads(folder, publish, page, host, node_modules):
    diagrams = [
        'graph LR\n  A@{ img: "/tracker" }',
        "not a diagram",
        'sequenceDiagram\n  participant A\n  properties A: {"icon": "/tracker"}',
        "graph LR\n  Start --> Finish",
    ]
    fences = "".join(f"```mermaid\n{diagram}\n```\n" for diagram in diagrams)
    folder.note("knowledge/drawn", fences)
    folder.write(".pensieve/config.toml", '[site]\nmermaid_url = "mermaid.js"\n')
    site = publish()
    shutil.copy(node_modules / "mermaid/dist/mermaid.min.js", site.root / "mermaid.js")
    address, requests = host(site.root), []
    page.on("response", lambda response: requests.append(response.url))
    page.excused.append("Content Security Policy")

    page.goto(address)
    assert f"{address}mermaid.js" not in requests
    page.goto(f"{address}knowledge/drawn/")
    last = page.locator(".pv-mermaid").last.frame_locator(".pv-diagram")
    expect(last.get_by_text("Finish")).to_be_visible()
    assert not [url for url in requests if "tracker" in url]
    expect(page.get_by_text("not a diagram")).to_be_visible()

    folder.write(".pensieve/config.toml", '[site]\nmermaid_url = ""\n')
    publish()
    page.goto(f"{address}knowledge/drawn/?again")
    expect(page.get_by_text("Start --> Finish")).to_be_visible()


def test_search_and_styles_work_under_another_theme(page, folder, host):
    folder.note("knowledge/locks", title="Locks")
    theme = "{name: readthedocs, highlightjs: false}"
    folder.write("mkdocs.yml", f"site_name: Docs\ntheme: {theme}\nplugins: [pensieve]")
    page.goto(host(Published.of(folder).root))
    page.get_by_role("button", name="Search").click()
    page.get_by_role("combobox", name="Search").fill("locks")
    page.locator("#pv-results").get_by_role("option", name="Locks").click()
    expect(page.locator(".pv-facts").first).to_have_css("display", "flex")
