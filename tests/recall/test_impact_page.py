import pytest

from tests.support import FAKE_TOKEN

MARKUP = "</script><img src=x onerror=alert(1)> href {{ 1 }} 缓存"


@pytest.fixture
def linked(folder):
    folder.write("src/pool.py", "")
    folder.note("knowledge/pool", "See `src/pool.py`.", title=f"'{MARKUP}'")
    folder.note("decisions/merger", "Based on: [[pool]]", title="Buy Initech", publish="false")
    folder.note("pipelines/run-when-tuning", "Based on: [[merger]]", title="Tune")
    folder.note("knowledge/unrelated")
    return folder


def html(folder, *arguments):
    return folder.run("impact", *arguments, "--format", "html").stdout


def test_the_page_draws_from_a_file_with_no_request_and_titles_stay_text(linked, page):
    file = linked.write("../impact.html", html(linked, "src/pool.py")).resolve()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())

    drawn = page.evaluate("network.body.data.nodes.map((node) => node.label)")
    assert drawn == ["src/pool.py", MARKUP, "A withheld note", "Tune"]
    arrows = page.evaluate("network.body.data.edges.map((edge) => [edge.from, edge.to])")
    assert arrows == [[0, 1], [1, 2], [2, 3]]
    assert page.locator("tbody td:last-child").all_inner_texts() == drawn[:-1]

    place = page.evaluate("network.canvasToDOM(network.getPosition(1))")
    page.locator("canvas").hover(position=place)
    assert page.locator(".vis-tooltip").text_content().startswith(MARKUP)
    assert page.locator("img").count() == 0
    assert requests == [file.as_uri()]


@pytest.mark.parametrize(
    "arguments",
    [["pool"], ["merger"], [".pensieve/decisions/merger.md"], ["pool", "--layer", "pipeline"]],
)
def test_a_withheld_note_keeps_its_place_but_not_its_name(linked, arguments):
    page = html(linked, *arguments)
    assert "A withheld note" in page
    assert "pipelines/run-when-tuning" in page
    assert [word for word in ("merger", "Initech", str(linked.root)) if word in page] == []


def test_the_page_says_what_it_leaves_out(linked):
    assert "2 more left out" in html(linked, "src/pool.py", "--limit", "1")
    assert "No affected note" in html(linked, "unrelated")


def test_a_credential_in_a_name_is_masked(linked):
    linked.write(f"src/{FAKE_TOKEN}.py", "")
    linked.note(f"decisions/{FAKE_TOKEN}", f"See `src/{FAKE_TOKEN}.py`. Based on: [[pool]]")
    assert FAKE_TOKEN not in html(linked, "src/", f"src/{FAKE_TOKEN}.py")
