"""Pictures, diagrams, formulas and places, as a reader meets them."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.site.reading import Published
from tests.support import Folder

PHONE = {"width": 360, "height": 640}
CHAIN = " --> ".join(f"N{number}[Stage number {number}]" for number in range(8))
LINE_ART = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="200">'
    '<path d="M0 100h900" stroke="black"/></svg>'
)
FILLER = "A line.\n\n" * 40
TEXT = f"""
![Line art](art.svg)

$$ \\frac{{a}}{{b}} $$

> [!question]- Why?
> Because.
>
> ## Hidden heading

> [!tip] Tip
> ![[diagram#^part]]

{FILLER}The block. ^cap

{FILLER}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory, host, node_modules):
    folder = Folder(tmp_path_factory.mktemp("project"))
    diagram = f"```mermaid\ngraph LR\n  {CHAIN}\n  style N0 fill:#ffd\n```\n\nA part. ^part"
    folder.note("knowledge/diagram", diagram)
    folder.note("knowledge/text", TEXT)
    folder.note("knowledge/links", "[[text#^cap|The block]] and [[text#Hidden heading|Inside]]")
    folder.write(".pensieve/knowledge/text/art.svg", LINE_ART)
    folder.write(".pensieve/config.toml", '[site]\nmermaid_url = "mermaid.js"\n')
    site = Published.of(folder)
    shutil.copy(node_modules / "mermaid/dist/mermaid.min.js", site.root / "mermaid.js")
    return host(site.root)


def lightness(locator, style):
    """From 0 for black to 1 for white. What is see-through counts as black."""
    script = """(element, style) => {
      const [r, g, b, alpha = 1] = getComputedStyle(element)[style].match(/[\\d.]+/g).map(Number);
      return alpha * (r + g + b) / 765;
    }"""
    return locator.evaluate(script, style)


def test_a_wide_diagram_is_readable_on_a_dark_phone_and_enlarges(new_page, address):
    page = new_page(viewport=PHONE, color_scheme="dark", has_touch=True)
    page.goto(f"{address}knowledge/diagram/")
    label = page.frame_locator(".pv-diagram").get_by_text("Stage number 0")
    strip = page.locator(".pv-mermaid > div")

    expect(label).to_be_visible()
    inline_height = label.bounding_box()["height"]
    assert inline_height >= 14
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert strip.evaluate("strip => strip.scrollWidth") > PHONE["width"]
    assert lightness(label, "color") < 0.3 < 0.9 < lightness(strip, "backgroundColor")

    strip.tap()
    enlarged = page.frame_locator("dialog .pv-diagram").get_by_text("Stage number 0")
    expect(enlarged).to_be_visible()
    assert enlarged.bounding_box()["height"] > 1.3 * inline_height
    page.get_by_role("button", name="Close").tap()
    expect(page.locator(".pv-enlarged")).to_have_count(0)


def test_a_transparent_picture_shows_in_the_dark_and_enlarges(new_page, address, axe):
    page = new_page(viewport=PHONE, color_scheme="dark", has_touch=True)
    page.goto(f"{address}knowledge/text/")
    picture = page.locator("img.pv-enlarges")
    assert lightness(picture, "backgroundColor") > 0.9
    assert axe(page) == []

    picture.tap()
    assert page.locator("dialog img").bounding_box()["width"] == 900
    page.keyboard.press("Escape")
    expect(page.locator(".pv-enlarged")).to_have_count(0)

    picture.press("Enter")
    expect(page.locator("dialog img")).to_be_visible()


def test_formulas_and_folds_need_no_script(new_page, address):
    page = new_page(java_script_enabled=False)
    page.goto(f"{address}knowledge/text/")
    above, below = (page.locator("mfrac mi").nth(n).bounding_box() for n in (0, 1))
    assert above["y"] + above["height"] <= below["y"]

    expect(page.get_by_text("Because.")).to_be_hidden()
    page.locator("summary", has_text="Why?").click()
    expect(page.get_by_text("Because.")).to_be_visible()


def test_a_citation_leads_to_the_host_and_is_marked_once_it_is_untrue(page, folder, host):
    folder.write("src/state.py", "class JobQueue:\n    pass\n")
    folder.note("knowledge/jobs", "`JobQueue` is defined in `src/state.py:1`.")
    folder.commit()
    folder.git("remote", "add", "origin", "https://github.com/team/project.git")
    address = host(Published.of(folder).root)
    page.goto(f"{address}knowledge/jobs/")
    body = page.locator(".pv-body")
    source = "https://github.com/team/project/blob/main/src/state.py#L1"
    expect(body.get_by_role("link", name="src/state.py")).to_have_attribute("href", source)
    expect(body.locator(".pv-outdated")).to_have_count(0)

    folder.write("src/state.py", "")
    folder.commit()
    Published.of(folder)
    page.goto(f"{address}knowledge/jobs/?again")
    expect(body.get_by_title("JobQueue is gone")).to_have_text("JobQueue")


def test_a_link_lands_on_its_block_even_inside_a_fold(page, address):
    page.goto(f"{address}knowledge/links/")
    page.get_by_role("link", name="The block").click()
    expect(page.locator("article").get_by_text("The block.", exact=True)).to_be_in_viewport()

    page.goto(f"{address}knowledge/links/")
    page.get_by_role("link", name="Inside").click()
    heading = page.locator("#hidden-heading")
    expect(heading).to_be_in_viewport()
    expect(heading.locator(".headerlink")).to_have_attribute("href", "#hidden-heading")


def test_a_tag_stays_in_its_line_of_text(page, folder, host):
    folder.write("vault/.obsidian/app.json", "{}")
    folder.write("vault/Plan.md", "Ask #ops about it.")
    folder.run("include", "vault", "--publish")

    page.goto(f"{host(Published.of(folder).root)}knowledge/vault/Plan/")

    tag, line = (page.locator(f".pv-body {name}").bounding_box() for name in ("a.pv-tag", "p"))
    assert line["x"] < tag["x"]
    assert line["height"] < 2 * tag["height"]
