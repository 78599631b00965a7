import math
import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pensieve_docs.site.graph import layout
from pensieve_docs.site.graph.clusters import MAX_COMPONENT
from pensieve_docs.site.graph.layout import lay_out


def distance(one, other):
    return math.dist((one.x, one.y), (other.x, other.y))


def communities(count, size):
    """Dense groups of `size` consecutive nodes, with a few links between groups."""
    rng = random.Random(1)
    inside = [
        (n, n - n % size + rng.randrange(size)) for n in range(count * size) for _ in range(4)
    ]
    across = [(rng.randrange(count * size), rng.randrange(count * size)) for _ in range(count * 3)]
    return inside + across


@settings(max_examples=15)
@given(st.integers(1, 130), st.data())
def test_any_graph_has_one_layout_without_overlaps(count, data):
    node = st.integers(0, count - 1)
    pairs = data.draw(st.lists(st.tuples(node, node), max_size=250))

    spots = lay_out(count, pairs)

    assert spots == lay_out(count, data.draw(st.permutations(pairs)))
    assert len(spots) == count
    assert all(distance(*two) > 42 for two in combinations(spots, 2))


def test_an_empty_graph_has_an_empty_layout():
    assert lay_out(0, []) == []


def test_communities_become_clusters_that_stand_apart():
    spots = lay_out(12 * 20, communities(12, 20))

    groups = [spots[start : start + 20] for start in range(0, len(spots), 20)]
    assert [len({spot.cluster for spot in group}) for group in groups] == [1] * 12
    for one, other in combinations(groups, 2):
        assert min(distance(a, b) for a in one for b in other) > 85


def test_a_chain_is_drawn_stretched_out():
    spots = lay_out(10, [(n, n + 1) for n in range(9)])

    assert distance(spots[0], spots[9]) > 5 * distance(spots[4], spots[5])


@pytest.mark.parametrize(
    "pairs",
    [[], [(0, n) for n in range(2000)], [(n, n + 1) for n in range(1999)], communities(100, 20)],
    ids=["unlinked", "star", "chain", "communities"],
)
def test_quadratic_work_is_only_done_on_small_groups(pairs, monkeypatch):
    sizes, embed = [], layout._embed

    def watched(members, links):
        sizes.append(len(members))
        return embed(members, links)

    monkeypatch.setattr(layout, "_embed", watched)

    spots = lay_out(2000, pairs)

    assert max(sizes) <= MAX_COMPONENT
    assert sum(sizes) < 1.5 * 2000
    assert len({(spot.x // 25, spot.y // 25) for spot in spots}) == 2000
