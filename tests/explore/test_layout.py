"""The layout runs in the browser, so these call it there."""

import json
import math
import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import REPOSITORY

MAX_COMPONENT = 80


@pytest.fixture(scope="module")
def lay_out(browser, host):
    page = browser.new_page()
    address = host(REPOSITORY / "templates/site/graph")
    page.route("**/*", lambda route: route.abort())
    page.route(f"{address}**", lambda route: route.continue_())
    page.goto(address)
    script = """async ([count, pairs]) => {
      const {layOut} = await import("./layout.js");
      return JSON.stringify(layOut(count, JSON.parse(pairs)));
    }"""
    yield lambda count, pairs: json.loads(page.evaluate(script, [count, json.dumps(pairs)]))
    page.close()


def distance(one, other):
    return math.dist((one["x"], one["y"]), (other["x"], other["y"]))


def communities(count, size):
    """Dense groups of `size` consecutive nodes, with a few links between groups."""
    rng = random.Random(1)
    inside = [
        (n, n - n % size + rng.randrange(size)) for n in range(count * size) for _ in range(4)
    ]
    across = [(rng.randrange(count * size), rng.randrange(count * size)) for _ in range(count * 3)]
    return inside + across


@settings(max_examples=15)
@given(count=st.integers(1, 130), data=st.data())
def test_any_graph_has_one_layout_without_overlaps(lay_out, count, data):
    node = st.integers(0, count - 1)
    pairs = data.draw(st.lists(st.tuples(node, node), max_size=250))

    spots = lay_out(count, pairs)

    assert spots == lay_out(count, data.draw(st.permutations(pairs)))
    assert len(spots) == count
    assert all(distance(*two) > 42 for two in combinations(spots, 2))


def test_an_empty_graph_has_an_empty_layout(lay_out):
    assert lay_out(0, []) == []


def test_communities_become_clusters_that_stand_apart(lay_out):
    spots = lay_out(12 * 20, communities(12, 20))

    groups = [spots[start : start + 20] for start in range(0, len(spots), 20)]
    assert [len({spot["cluster"] for spot in group}) for group in groups] == [1] * 12
    for one, other in combinations(groups, 2):
        assert min(distance(a, b) for a in one for b in other) > 85


def test_a_chain_is_drawn_stretched_out(lay_out):
    spots = lay_out(10, [(n, n + 1) for n in range(9)])

    assert distance(spots[0], spots[9]) > 5 * distance(spots[4], spots[5])


@pytest.mark.parametrize(
    "pairs",
    [[], [(0, n) for n in range(2000)], [(n, n + 1) for n in range(1999)], communities(100, 20)],
    ids=["unlinked", "star", "chain", "communities"],
)
def test_a_large_graph_is_drawn_in_small_clusters(lay_out, pairs):
    spots = lay_out(2000, pairs)

    sizes = Counter(spot["cluster"] for spot in spots)
    assert max(sizes.values()) <= MAX_COMPONENT
    assert len(sizes) < 2000 / 3
    assert len({(spot["x"] // 25, spot["y"] // 25) for spot in spots}) == 2000
