import json
import sys

from pensieve_docs.site.graph.local import MAX_PER_SIDE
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


def test_a_new_link_does_not_cost_the_import_of_pyvis(folder, monkeypatch):
    folder.note("maxims/a")
    before = json.loads(Published.of(folder).read("graph/network.json"))
    monkeypatch.setitem(sys.modules, "pyvis.network", None)

    folder.note("maxims/b", "[[a]]")
    after = json.loads(Published.of(folder).read("graph/network.json"))

    assert (len(before["edges"]), len(after["edges"])) == (0, 1)
    assert after["options"] == before["options"] != {}
