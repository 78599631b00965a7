"""A long note on a narrow screen."""

import pytest
from playwright.sync_api import expect

from tests.site.reading import Published
from tests.support import Folder

PHONE = {"width": 360, "height": 640}
SUM = " + ".join(f"x_{{{number}}}" for number in range(30))
FILLER = "A line.\n\n" * 30
TEXT = f"""
Inline ${SUM}$ and short $y_j = f^2$ here.

- Listed ${SUM}$

$$ {SUM} $$

## First

{FILLER}### Inner `<b>`

{FILLER}## Last

{FILLER}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory, host):
    folder = Folder(tmp_path_factory.mktemp("project"))
    folder.note("knowledge/long", TEXT)
    folder.note("knowledge/short", "## Only")
    return host(Published.of(folder).root)


def test_a_long_formula_scrolls_by_itself(new_page, address):
    page = new_page(viewport=PHONE)
    page.goto(f"{address}knowledge/long/")

    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    scrolled = "formula => { formula.scrollLeft = 99; return formula.scrollLeft }"
    assert page.locator("math").first.evaluate(scrolled) == 99


def test_a_long_note_has_its_contents(new_page, address):
    page = new_page(viewport=PHONE)
    page.goto(f"{address}knowledge/long/")
    contents = page.locator(".pv-contents")

    contents.get_by_text("Table of contents").click()
    expect(contents.get_by_role("link")).to_have_text(["First", "Inner <b>", "Last"])
    contents.get_by_role("link", name="Last").click()
    expect(page.get_by_role("heading", name="Last")).to_be_in_viewport()

    page.set_viewport_size({"width": 1280, "height": 640})
    expect(contents).to_be_hidden()
    page.goto(f"{address}knowledge/short/")
    expect(contents).to_have_count(0)
