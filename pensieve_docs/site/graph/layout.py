"""Where each node stands: a deterministic function of the graph, in near-linear time.

Nodes are grouped into small clusters. Each cluster is drawn by itself and then treated as one
disc, and the discs are arranged in the same way. So quadratic work is only ever done on a few
dozen things, and a new link leaves the inside of other clusters alone. Points are complex numbers.
"""

import cmath
import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from random import Random

from msgspec import Struct

from pensieve_docs.site.graph.clusters import MAX_COMPONENT, Links, find_clusters, links_between

_LINK_LENGTH = 90
_NODE_ROOM = 22  # The radius that a node keeps to itself.
_CLUSTER_MARGIN = 30
_WIDER = 1.12  # Screens are wider than they are tall.
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_TURNS = [cmath.rect(1, angle) for angle in (0, 0.2, -0.2, 0.45, -0.45, 0.75, -0.75, 1.1, -1.1)]


class Spot(Struct, frozen=True, array_like=True, gc=False):
    x: int
    y: int
    cluster: int


def lay_out(count: int, pairs: Iterable[tuple[int, int]]) -> list[Spot]:
    """A spot for each of the nodes `0 .. count - 1`. The order of `pairs` makes no difference."""
    links: list[dict[int, float]] = [{} for _ in range(count)]
    for one, other in sorted(pairs):
        if one != other:
            links[one][other] = links[other][one] = 1
    clusters = find_clusters(links)
    shapes = [_draw_cluster(cluster, links) for cluster in clusters]
    points = _assemble(clusters, shapes, [_NODE_ROOM] * count, links)
    cluster_of = {node: number for number, cluster in enumerate(clusters) for node in cluster}
    return [Spot(round(p.real), round(p.imag), cluster_of[node]) for node, p in enumerate(points)]


def _draw_cluster(members: Sequence[int], links: Links) -> list[complex]:
    """Each node as near as it can be to where its links want it."""
    wanted = [point * _LINK_LENGTH for point in _embed(members, links)]
    # A long tail would claim a large and mostly empty disc.
    room = _LINK_LENGTH * math.sqrt(len(members)) * 0.8
    placed: dict[int, complex] = {}
    for index in sorted(range(len(members)), key=lambda index: abs(wanted[index])):
        discs = [(point, 2.0 * _NODE_ROOM) for point in placed.values()]
        distance, angle = cmath.polar(wanted[index])
        placed[index] = _first_free(cmath.rect(1, angle), room * math.tanh(distance / room), discs)
    return [placed[index] for index in range(len(members))]


def _pack(members: Sequence[int], radii: Sequence[float], links: Links) -> list[complex]:
    """Each disc as near the middle as it fits, on about the side where its links want it."""
    wanted = _embed(members, _strongest(members, links))
    placed: dict[int, complex] = {}
    for index in sorted(range(len(members)), key=lambda index: -radii[members[index]]):
        radius = radii[members[index]]
        discs = [(point, radius + radii[members[other]]) for other, point in placed.items()]
        side = cmath.rect(1, cmath.phase(wanted[index]))
        places = [_first_free(side * turn, 0, discs) for turn in _TURNS]
        placed[index] = min(places, key=lambda place: abs(complex(place.real, place.imag * _WIDER)))
    return [placed[index] for index in range(len(members))]


def _assemble(
    groups: Sequence[Sequence[int]],
    shapes: Sequence[Sequence[complex]],
    radii: Sequence[float],
    links: Links,
) -> list[complex]:
    """The place of every node, given the shape of each group about its own middle."""
    middles = [sum(shape) / len(shape) for shape in shapes]
    reaches = [
        _CLUSTER_MARGIN + max(abs(p - middle) + radii[n] for n, p in zip(group, shape, strict=True))
        for group, shape, middle in zip(groups, shapes, middles, strict=True)
    ]
    between = links_between(groups, links)
    if len(groups) <= MAX_COMPONENT:
        centres = _pack(range(len(groups)), reaches, between)
    else:
        regions = find_clusters(between)
        packed = [_pack(region, reaches, between) for region in regions]
        centres = _assemble(regions, packed, reaches, between)
    points = [0j] * len(links)
    for group, shape, middle, centre in zip(groups, shapes, middles, centres, strict=True):
        for node, point in zip(group, shape, strict=True):
            points[node] = centre + point - middle
    return points


def _strongest(members: Sequence[int], links: Links) -> dict[int, dict[int, float]]:
    """Nearly all clusters have some link to each other, so only the strongest say anything."""
    kept: dict[int, dict[int, float]] = {member: {} for member in members}
    for member in members:
        inside = [other for other in links[member] if other in kept]
        for other in sorted(inside, key=links[member].__getitem__, reverse=True)[:2]:
            kept[member][other] = kept[other][member] = 1
    return kept


def _embed(members: Sequence[int], links: Links | dict[int, dict[int, float]]) -> list[complex]:
    """Points around 0 whose distances approach the number of links between the members.

    This is stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018).
    """
    index_of = {member: index for index, member in enumerate(members)}
    near = [[index_of[other] for other in links[member] if other in index_of] for member in members]
    hops = [_hops_from(start, near) for start in range(len(members))]
    pairs = [(i, j, hops[i][j]) for i, j in _shuffled_pairs(len(members)) if j in hops[i]]
    points = [cmath.rect(0.4 * math.sqrt(i + 0.5), i * _GOLDEN_ANGLE) for i in range(len(members))]
    longest = max((distance for _, _, distance in pairs), default=1)
    rounds = 10 if len(members) < len(links) else 40  # A graph that is one cluster can afford more.
    for round_ in range(rounds):
        step = longest**2 * (0.1 / longest**2) ** (round_ / (rounds - 1))
        shares = [min(step / max(distance, 1) ** 2, 1) / 2 for distance in range(longest + 1)]
        for i, j, distance in pairs:
            gap = points[i] - points[j] or 0.01
            move = gap * (shares[distance] * (1 - distance / abs(gap)))
            points[i] -= move
            points[j] += move
    middle = sum(points) / max(len(points), 1)
    return [point - middle for point in points]


def _hops_from(start: int, near: Sequence[Sequence[int]]) -> dict[int, int]:
    hops, queue = {start: 0}, [start]
    for node in queue:
        for other in near[node]:
            if other not in hops:
                hops[other] = hops[node] + 1
                queue.append(other)
    return hops


@cache
def _shuffled_pairs(count: int) -> list[tuple[int, int]]:
    random = Random(0).random  # Unlike `shuffle`, it is promised to be the same in every Python.
    return sorted(combinations(range(count), 2), key=lambda _: random())


def _first_free(
    direction: complex, start: float, discs: Iterable[tuple[complex, float]]
) -> complex:
    """The first point on the ray from 0, at `start` or beyond, that is inside none of `discs`."""
    blocked = []
    for centre, radius in discs:
        local = centre / direction
        if abs(local.imag) < radius:
            half = math.sqrt(radius**2 - local.imag**2)
            blocked.append((local.real - half, local.real + half))
    for enters, leaves in sorted(blocked):
        if enters < start < leaves:
            start = leaves
    return direction * start
