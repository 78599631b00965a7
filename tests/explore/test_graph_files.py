from pensieve_docs.site.graph_page import MAX_PER_SIDE
from tests.site.reading import Published


def test_the_local_graph_of_a_hub_is_bounded_and_prefers_typed_links(folder):
    folder.note("knowledge/hub")
    folder.note("knowledge/typed", "- Based on: [[hub]]")
    for number in range(30):
        folder.note(f"knowledge/n{number}", "[[hub]]")

    local = Published.of(folder).page("knowledge/hub").between('class="pv-local"', "</section>")

    curves = "".join(local.values("d"))
    assert len(local.values("data-layer", "li")) == curves.count("M") == MAX_PER_SIDE
    assert "../../knowledge/typed/" in local.values("href")
    assert f"and {31 - MAX_PER_SIDE} more" in local.text
