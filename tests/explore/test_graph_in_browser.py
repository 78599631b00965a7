import pytest
from playwright.sync_api import expect

from mkdocs_pensieve.build import Part
from mkdocs_pensieve.runner import build_site
from pensieve_docs.site import Page
from pensieve_docs.site.graph_page import embed_graph
from pensieve_docs.site.network import NetworkEdge, NetworkNode

MARKUP = '<a href="x"><img src=x onerror="alert(1)"></script>'
READY = "pensieve-graph[data-state=ready]"

# Counts what is drawn on any canvas.
SPY = """
  window.drawn = {frames: 0, labels: new Set()};
  const context = CanvasRenderingContext2D.prototype, {clearRect, fillText} = context;
  context.clearRect = function (...all) {
    drawn.frames++; drawn.labels.clear(); clearRect.apply(this, all);
  };
  context.fillText = function (...all) { drawn.labels.add(all[0]); fillText.apply(this, all); };
"""


def write_chain(folder):
    folder.note("maxims/a", "- Related: [[b]]", title="Alpha", tags="[red]")
    folder.note("decisions/b", "- Based on: [[c]]", title="Beta", tags="[red]")
    folder.note("knowledge/c", "See [[d]] and [[hidden]].", title="Gamma")
    folder.note("knowledge/d", title=MARKUP)
    folder.note("knowledge/hidden", "[[a]]", title="Withheld", publish="false")


def write_crowd(folder):
    for n in range(250):
        folder.note(f"knowledge/n{n}", f"- Based on: [[n{n // 5}]]", title=f"Note {n}")


@pytest.fixture(scope="module")
def chain(published):
    return published(write_chain)


@pytest.fixture(scope="module")
def crowd(published):
    return published(write_crowd)


def open_graph(page, url):
    page.goto(url)
    page.wait_for_selector(READY)


def listed(page):
    return set(page.locator("pensieve-graph li a").all_text_contents())


def point_of(page, key):
    point = page.locator(READY).evaluate("(graph, key) => graph.pointOf(key)", key)
    return point["x"], point["y"]


def colour_at(page, key):
    script = """(graph, key) => {
      const canvas = graph.querySelector("canvas"), box = canvas.getBoundingClientRect();
      const {x, y} = graph.pointOf(key);
      const [r, g, b] = canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data;
      return `rgb(${r}, ${g}, ${b})`;
    }"""
    return page.locator(READY).evaluate(script, key)


def dot_colour(row):
    return row.evaluate("row => getComputedStyle(row, '::before').backgroundColor")


def test_filters_are_kept_in_the_address(page, chain):
    open_graph(page, f"{chain}graph/")
    counts = page.locator("pensieve-graph [role=status]")
    assert listed(page) == {"Alpha", "Beta", "Gamma", MARKUP}
    expect(counts).to_have_text("Notes: 4 · Links: 3")

    page.get_by_role("checkbox", name="Mentions").uncheck()
    expect(counts).to_have_text("Notes: 4 · Links: 2")
    page.get_by_role("checkbox", name="Maxims").uncheck()
    expect(counts).to_have_text("Notes: 3 · Links: 1")
    page.get_by_role("combobox", name="Tags").select_option("red")
    page.wait_for_url(f"{chain}graph/?hide-layers=maxim&hide-relations=mentions&tag=red")

    open_graph(page, page.url)
    assert listed(page) == {"Beta"}
    expect(page.get_by_role("checkbox", name="Maxims")).not_to_be_checked()


def test_find_focuses_to_a_depth_and_back_undoes_it(page, chain):
    open_graph(page, f"{chain}graph/")
    page.get_by_role("searchbox").fill("alp")
    assert listed(page) == {"Alpha"}

    page.keyboard.press("Enter")
    assert listed(page) == {"Alpha", "Beta"}
    page.get_by_role("combobox", name="Depth").select_option("2")
    assert listed(page) == {"Alpha", "Beta", "Gamma"}
    page.wait_for_url(f"{chain}graph/?focus=maxims/a&depth=2")

    page.go_back()
    expect(page.locator("pensieve-graph li")).to_have_count(4)


def test_a_nonsensical_address_shows_what_it_can(page, chain):
    open_graph(page, f"{chain}graph/?focus=knowledge/hidden&depth=x&at=1,NaN,-3&hide-layers=,<b>")
    assert len(listed(page)) == 4

    open_graph(page, f"{chain}graph/?tag=none")
    expect(page.get_by_text("No note matches.")).to_be_visible()


def test_the_pointer_shows_focuses_and_opens(page, chain):
    open_graph(page, f"{chain}graph/")
    page.mouse.move(*point_of(page, "knowledge/d"))
    expect(page.locator("[data-tip] strong")).to_have_text(MARKUP)
    assert page.locator("pensieve-graph img").count() == 0

    page.keyboard.down("Shift")
    page.mouse.click(*point_of(page, "knowledge/d"))
    page.keyboard.up("Shift")
    assert listed(page) == {"Gamma", MARKUP}

    page.mouse.click(*point_of(page, "knowledge/c"), delay=400)  # However slow, it is a click.
    page.wait_for_url(f"{chain}knowledge/c/")


def test_a_drag_opens_nothing_and_a_held_finger_focuses(page, chain):
    open_graph(page, f"{chain}graph/")
    x, y = point_of(page, "knowledge/c")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y, steps=4)
    page.mouse.up()
    page.wait_for_url(lambda url: "?at=" in url)

    x, y = point_of(page, "maxims/a")
    finger = {"pointerType": "touch", "isPrimary": True, "clientX": x, "clientY": y}
    page.dispatch_event("canvas", "pointerdown", finger)
    page.wait_for_url(f"{chain}graph/?focus=maxims/a&depth=1")
    page.dispatch_event("canvas", "pointerup", finger)
    assert listed(page) == {"Alpha", "Beta"}


def test_colours_follow_the_layer_and_the_theme(page, chain):
    open_graph(page, f"{chain}graph/")
    row = page.locator("pensieve-graph li[data-layer=maxim]")
    light = colour_at(page, "maxims/a")
    assert light == dot_colour(row) != colour_at(page, "decisions/b")

    page.get_by_title("Switch to dark mode").click()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    assert colour_at(page, "maxims/a") == dot_colour(row) != light


def test_zoom_reveals_labels_and_the_graph_then_rests(page, crowd):
    page.add_init_script(SPY)
    page.clock.install()
    open_graph(page, f"{crowd}graph/")
    assert 0 < page.evaluate("drawn.labels.size") < 100
    assert not page.evaluate("drawn.labels.has('Note 249')")

    page.mouse.move(*point_of(page, "knowledge/n249"))
    for _ in range(20):
        page.mouse.wheel(0, -100)
    page.mouse.move(0, 0)
    page.clock.run_for(1000)
    assert page.evaluate("drawn.labels.has('Note 249')")

    frames, place = page.evaluate("drawn.frames"), point_of(page, "knowledge/n249")
    page.clock.run_for(1000)
    assert page.evaluate("drawn.frames") == frames

    open_graph(page, page.evaluate("location.href"))
    assert point_of(page, "knowledge/n249") == pytest.approx(place, abs=3)


def test_a_note_in_the_backdrop_opens_too(page, crowd):
    open_graph(page, f"{crowd}graph/")
    page.mouse.click(*point_of(page, "knowledge/n99"))
    page.wait_for_url(f"{crowd}knowledge/n99/")


def test_keys_move_the_view(page, chain):
    open_graph(page, f"{chain}graph/")
    start = point_of(page, "maxims/a")

    page.get_by_role("application").press("ArrowRight")
    assert point_of(page, "maxims/a")[0] < start[0] - 20
    page.keyboard.press("0")
    assert point_of(page, "maxims/a") == pytest.approx(start, abs=1)


def test_the_local_graph_needs_no_script(new_page, chain):
    page = new_page(java_script_enabled=False)
    page.goto(f"{chain}decisions/b/")
    expect(page.get_by_role("list", name="Notes that link here")).to_contain_text("Alpha")

    page.get_by_role("list", name="Notes linked from here").get_by_role("link").click()
    page.get_by_role("link", name="Open in the graph").click()

    page.wait_for_url(f"{chain}graph/?focus=knowledge/c")


@pytest.mark.parametrize(("scheme", "width"), [("light", 360), ("dark", 1280)])
def test_both_graphs_are_accessible(new_page, chain, axe, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 700})
    open_graph(page, f"{chain}graph/?focus=decisions/b")
    assert axe(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.goto(f"{chain}knowledge/c/")
    assert axe(page) == []


def test_another_page_can_show_changes(page, folder, host):
    class Preview(Part):
        def contribute(self, site):
            nodes = [
                NetworkNode("old", "Old", "maxim", "", change="removed"),
                NetworkNode("k", "K", "maxim", ""),
            ]
            edges = [
                NetworkEdge("old", "related", "k", "removed"),
                NetworkEdge("k", "related", "absent"),
            ]
            site.add_page(Page("diff", "Diff", embed_graph(site, "diff", nodes, edges)))

    folder.note("maxims/k")
    open_graph(page, host(build_site(folder.project, parts=[Preview()]).folder) + "diff/")

    removed = dot_colour(page.locator("li[data-change=removed]"))
    assert colour_at(page, "old") == removed != colour_at(page, "k")
    expect(page.locator("pensieve-graph [role=status]")).to_have_text("Notes: 2 · Links: 1")


def write_dependencies(folder):
    folder.note("knowledge/root", "- Leads to: [[middle]]", title="Root")
    folder.note("decisions/middle", "- Related: [[aside]]", title="Middle")
    folder.note("decisions/top", "- Based on: [[middle]]\n- Based on: [[other]]", title="Top")
    folder.note("decisions/summit", "- Based on: [[top]]", title="Summit")
    folder.note("knowledge/other", title="Other")
    folder.note("knowledge/aside", "See [[top]].", title="Aside")


@pytest.fixture(scope="module")
def dependencies(published):
    return published(write_dependencies)


def test_the_graph_shows_what_a_note_rests_on_or_what_rests_on_it(page, dependencies):
    open_graph(page, f"{dependencies}graph/?focus=decisions/top")
    direction = page.get_by_role("combobox", name="Links to follow")
    page.get_by_role("combobox", name="Depth").select_option("2")

    direction.select_option(label="What it rests on")
    assert listed(page) == {"Top", "Middle", "Other", "Root"}
    direction.select_option(label="What rests on it")
    assert listed(page) == {"Top", "Summit"}
    page.wait_for_url(f"{dependencies}graph/?focus=decisions/top&depth=2&show=dependents")

    open_graph(page, f"{dependencies}graph/?focus=knowledge/root&depth=2&show=dependents")
    assert listed(page) == {"Root", "Middle", "Top"}


def test_a_hidden_note_does_not_hide_what_lies_behind_it(page, chain):
    open_graph(page, f"{chain}graph/?focus=maxims/a&depth=2")
    page.get_by_role("checkbox", name="Decisions").uncheck()
    assert listed(page) == {"Alpha", "Gamma"}


def test_the_list_counts_what_it_leaves_out_and_grows(page, crowd):
    open_graph(page, f"{crowd}graph/")
    page.get_by_role("button", name="40 of 250").click()
    expect(page.locator("pensieve-graph li a").nth(40)).to_be_focused()
    assert len(listed(page)) == 80

    page.get_by_role("searchbox").fill("Note 249")
    expect(page.get_by_role("button", name="List more")).to_be_hidden()


def test_the_local_graph_says_which_way_each_link_goes(page, dependencies):
    page.goto(f"{dependencies}decisions/top/")
    expect(page.locator(".pv-local li")).to_have_text(
        ["SummitBased on this", "AsideMentions this", "MiddleBasis of this", "OtherBasis of this"]
    )


def test_find_and_what_it_finds_are_on_the_first_screen_of_a_phone(new_page, dependencies):
    page = new_page(viewport={"width": 360, "height": 640})
    open_graph(page, f"{dependencies}graph/")
    find = page.get_by_role("searchbox", name="Find a note")
    expect(find).to_be_in_viewport(ratio=1)
    expect(page.locator("pensieve-graph canvas")).to_be_in_viewport(ratio=0.6)

    find.fill("summ")
    expect(page.locator("pensieve-graph li", has_text="Summit")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0
