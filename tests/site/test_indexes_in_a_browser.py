"""The home page, the indexes, the health page and the review queue, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.site.reading import Published
from tests.support import Folder

STALE = 35  # More than the health page shows of any other rule.


@pytest.fixture(scope="module")
def address(tmp_path_factory, host):
    folder = Folder(tmp_path_factory.mktemp("indexes"))
    for number in range(120):
        review_by = "2026-01-02" if number < STALE else None
        folder.note(f"knowledge/n{number:03}", title=f"Fact {number}", review_by=review_by)
    for name, tags in (("go", "[Go]"), ("golang", "[golang]"), ("cargo", "[cargo, test]")):
        folder.note(f"knowledge/a-{name}", title=f"Note {len(name)}", tags=tags)
    for hour, name in enumerate(("second", "zeroth", "first"), 10):
        folder.note(f"maxims/{name}", title=f"Written at {hour}", created="2026-02-01")
        folder.commit(when=f"2026-02-01T{hour}:00:00Z")
    folder.note("maxims/new", title="Not yet committed", created="2026-02-01")
    return host(Published.of(folder).root)


def titles(page):
    return page.locator(".pv-row-head > a:visible")


def test_the_count_squeezes_no_menu_on_a_phone(new_page, address):
    page = new_page(viewport={"width": 375, "height": 700})
    page.goto(f"{address}knowledge/?tag=golang")
    expect(page.locator(".pv-toolbar output")).to_contain_text("1 of")
    lacking = """menu => {
        const shown = menu.offsetWidth;
        menu.style.flex = "none";
        return menu.offsetWidth - shown;
    }"""
    for name in ("status", "sort"):
        assert page.locator(f".pv-toolbar [name={name}]").evaluate(lacking) <= 0


def test_a_tag_matches_only_in_full(page, address):
    page.goto(f"{address}knowledge/")
    for typed in ("go", "#GO"):
        page.get_by_placeholder("Filter by").fill(typed)
        expect(titles(page)).to_have_text(["Note 2"])
    page.get_by_placeholder("Filter by").fill("")

    # These notes are on the second page of the index.
    control = page.get_by_label("Tag", exact=True)
    expect(control.locator("option")).to_have_text(["Any tag", "#cargo", "#go", "#golang", "#test"])
    control.select_option("golang")
    expect(titles(page)).to_have_text(["Note 6"])
    page.reload()
    expect(titles(page)).to_have_text(["Note 6"])
    titles(page).click()
    expect(page.locator("h1")).to_have_text("Note 6")


def test_a_tag_takes_in_its_sub_tags(page, folder, host):
    for name, tag in (("Parent", "db"), ("Child", "db/locks"), ("Namesake", "dbt")):
        folder.note(f"knowledge/{name.lower()}", title=name, tags=f"[{tag}]")
    page.goto(f"{host(Published.of(folder).root)}knowledge/?tag=db")
    expect(page.locator(".pv-toolbar output")).to_contain_text("2 of 3")
    assert sorted(titles(page).all_inner_texts()) == ["Child", "Parent"]


def test_back_finds_the_list_as_it_was_left(page, address):
    page.goto(f"{address}pages/2/knowledge/?sort=title")
    page.get_by_role("button", name="Show more").click()
    page.get_by_role("link", name="Fact 115").click()
    expect(page.locator("h1")).to_have_text("Fact 115")
    page.go_back()
    expect(titles(page)).to_have_count(123)
    expect(page.locator(".pv-filtered").get_by_role("link", name="Fact 115")).to_be_in_viewport()


def test_among_equal_dates_the_newest_is_first(page, address):
    page.goto(address)
    newest = ["Not yet committed", "Written at 12", "Written at 11", "Written at 10"]
    assert titles(page).all_text_contents()[:4] == newest
    page.goto(f"{address}maxims/?sort=oldest")
    expect(titles(page)).to_have_text(newest[::-1])


def test_every_note_whose_review_has_passed_is_listed(page, address):
    page.goto(address)
    page.get_by_role("link", name="Stale notes").click()
    expect(page.get_by_text("Its review was due on 2026-01-02.")).to_have_count(STALE)
    page.goto(f"{address}short-term/")
    expect(page.locator(".pv-row", has_text="Due 2026-01-02")).to_have_count(STALE)
    page.goto(f"{address}knowledge/?status=stale")
    expect(page.locator("output")).to_have_text(f"{STALE} of 123")


def test_an_archived_draft_leaves_the_review_queue(page, folder, host):
    folder.note("maxims/waiting", short_term=True, title="Waiting", status="draft")
    folder.note("maxims/dropped", short_term=True, title="Dropped", status="archived")
    page.goto(f"{host(Published.of(folder).root)}short-term/")
    expect(titles(page)).to_have_text(["Waiting"])
