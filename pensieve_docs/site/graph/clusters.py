"""Which nodes belong together. Nodes are numbers, and ties go to the lower one."""

from collections.abc import Iterable, Sequence

# For each node, the strength of its link to each neighbour.
Links = Sequence[dict[int, float]]

MAX_COMPONENT = 80  # A connected part up to this size is readable whole.
MAX_CLUSTER = 36
_MIN_CLUSTER = 3
_SWEEPS = 2


def find_clusters(links: Links) -> list[list[int]]:
    """A partition into groups of bounded size, a good deal fewer than the nodes."""
    parts = _components(links)
    clusters = [part for part in parts if len(part) <= MAX_COMPONENT]
    large = [[node] for part in parts if len(part) > MAX_COMPONENT for node in part]
    clusters += _communities(large, links)
    # Unlinked notes, and the leaves for which a hub had no room. The order keeps siblings close.
    strays = [node for cluster in clusters if len(cluster) < _MIN_CLUSTER for node in cluster]
    bundles = [strays[start : start + MAX_CLUSTER] for start in range(0, len(strays), MAX_CLUSTER)]
    return [cluster for cluster in clusters if len(cluster) >= _MIN_CLUSTER] + bundles


def links_between(groups: Sequence[Sequence[int]], links: Links) -> list[dict[int, float]]:
    """The graph whose nodes are `groups`, which must hold every neighbour of their members."""
    group_of = {node: number for number, group in enumerate(groups) for node in group}
    merged = []
    for number, group in enumerate(groups):
        strengths = _totals(
            (group_of[other], x) for node in group for other, x in links[node].items()
        )
        strengths.pop(number, None)
        merged.append(strengths)
    return merged


def _totals(pairs: Iterable[tuple[int, float]]) -> dict[int, float]:
    totals: dict[int, float] = {}
    for key, value in pairs:
        totals[key] = totals.get(key, 0) + value
    return totals


def _components(links: Links) -> list[list[int]]:
    seen: set[int] = set()
    components = []
    for start in range(len(links)):
        if start not in seen:
            seen.add(start)
            component = [start]
            for node in component:
                found = [other for other in links[node] if other not in seen]
                seen.update(found)
                component += found
            components.append(component)
    return components


def _communities(groups: list[list[int]], links: Links) -> list[list[int]]:
    """The Louvain method, with a cap on size: merge groups for as long as modularity gains."""
    degree_of = [sum(strengths.values()) for strengths in links]
    while groups:
        degrees = [sum(degree_of[node] for node in group) for group in groups]
        homes = _choose_homes(links_between(groups, links), degrees, list(map(len, groups)))
        merged: dict[int, list[int]] = {}
        for home, group in zip(homes, groups, strict=True):
            merged.setdefault(home, []).extend(group)
        is_settled = len(merged) > 0.8 * len(groups)
        groups = list(merged.values())
        if is_settled:
            break
    return groups


def _choose_homes(links: Links, degrees: Sequence[float], sizes: Sequence[int]) -> list[int]:
    homes = list(range(len(links)))
    home_degrees, home_sizes, total = list(degrees), list(sizes), sum(degrees)
    for node in list(homes) * _SWEEPS:
        best, size, share = homes[node], sizes[node], degrees[node] / total
        home_degrees[best] -= degrees[node]
        home_sizes[best] -= size
        pulls = _totals((homes[other], strength) for other, strength in links[node].items())
        best_gain = pulls.get(best, 0) - share * home_degrees[best]
        for home, pull in pulls.items():
            gain = pull - share * home_degrees[home]
            if gain > best_gain and home_sizes[home] + size <= MAX_CLUSTER:
                best, best_gain = home, gain
        homes[node] = best
        home_degrees[best] += degrees[node]
        home_sizes[best] += size
    return homes
