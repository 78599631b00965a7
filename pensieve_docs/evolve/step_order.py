"""The usual order of steps, from runs of which no two need be alike.

A step counts where it first appears in a run, which discounts retries. Two steps are ordered if
most runs that have both agree. The answer is the longest chain in which every two steps are
ordered, which leaves out strays: they fall on both sides of some step. Last, the chain must be
followed more often than shuffled runs would follow any chain, so that noise yields nothing.
"""

import itertools
from collections import Counter
from collections.abc import Container, Sequence
from math import exp, factorial, lgamma, log, log1p, perm
from statistics import fmean
from typing import NamedTuple

AGREEMENT = 0.6  # Two steps are ordered if more than this share of the runs with both agree.
MIN_RUNS = 3  # Two runs agree too easily.
MAX_STEPS = 60  # The search for a chain takes time by the fourth power of this.
_CHANCE = 0.005  # Noise may yield an order this often.
_FAR = 2  # A step that is further than this from its place counts as only this far.
_MAX_MEAN_DISTANCE = 0.7  # A step that is further from its place on average has none.

Steps = tuple[str, ...]
Votes = Counter[tuple[str, str]]  # How many runs have the first step before the second.


class Order(NamedTuple):
    steps: tuple[str, ...] = ()
    followed: int = 0  # The runs that have all of the steps, in this order.
    unplaced: tuple[str, ...] = ()  # Steps that most runs have, but at no usual place.


def usual_order(runs: Sequence[Sequence[str]]) -> Order:
    """Find the order in which most runs take their steps. It is empty if chance explains it."""
    if len(runs) < MIN_RUNS:
        return Order()
    whole_runs = [tuple(dict.fromkeys(run)) for run in runs]
    support = Counter(itertools.chain.from_iterable(whole_runs))
    usual = [step for step, count in support.most_common(MAX_STEPS) if count > len(runs) / 2]
    orders = [_keep_only(usual, run) for run in whole_runs]
    chain = _chain_without_strays(usual, orders)
    if len(chain) < 2 or len(chain) <= len(usual) / 3:
        return Order()  # Most of what these runs do is in no order.

    as_done = [_keep_only(chain, order) for order in orders]
    complete = sum(len(order) == len(chain) for order in as_done)
    followed = as_done.count(chain)
    unanimous = all(run == chain for run in whole_runs)
    if not unanimous and _chance(len(chain), len(usual), complete, followed) > _CHANCE:
        return Order()
    return Order(chain, followed, tuple(step for step in usual if step not in chain))


def _keep_only(wanted: Container[str], steps: Steps) -> Steps:
    return tuple(step for step in steps if step in wanted)


def _chain_without_strays(steps: list[str], orders: list[Steps]) -> Steps:
    votes = Votes()
    for order in orders:
        votes.update(itertools.combinations(order, 2))
    candidates = list(steps)
    while True:
        chain = _longest_chain(candidates, votes)
        stray = _worst_stray(chain, orders)
        if stray is None:
            return chain
        candidates.remove(stray)


def _longest_chain(steps: list[str], votes: Votes) -> Steps:
    def precedes(first: str, second: str) -> bool:
        return votes[first, second] > AGREEMENT * (votes[first, second] + votes[second, first])

    def weight(chain: Steps) -> int:
        return sum(votes[pair] for pair in itertools.combinations(chain, 2))

    earlier = {}
    for step in steps:
        earlier[step] = {other for other in steps if precedes(other, step)}
    chains: list[Steps] = [()]  # The best one that ends with each step so far.
    for step in sorted(steps, key=lambda step: len(earlier[step])):
        extended = [(*_keep_only(earlier[step], chain), step) for chain in chains]
        chains.append(max(extended, key=weight))
    return max(chains, key=weight)


def _worst_stray(chain: Steps, orders: list[Steps]) -> str | None:
    """Find the step that lands furthest from its place in the chain, if that is too far.

    A frequent stray may fall between two steps often enough to get into the chain.
    """
    distances: dict[str, list[int]] = {step: [] for step in chain}
    for order in orders:
        places = {step: place for place, step in enumerate(_keep_only(distances, order))}
        for expected, step in enumerate(_keep_only(places, chain)):
            distances[step].append(min(abs(places[step] - expected), _FAR))
    mean_distances = {step: fmean(found) for step, found in distances.items()}
    worst = max(chain, key=mean_distances.__getitem__, default=None)
    if worst is not None and mean_distances[worst] > _MAX_MEAN_DISTANCE:
        return worst
    return None


def _chance(length: int, choices: int, runs: int, followed: int) -> float:
    """Return an upper bound on the chance that some chain this long is followed so often."""
    luck = 1 / factorial(length)

    def exactly(hits: int) -> float:
        """Return the binomial probability, in logarithms: its factors overflow at 1,000 runs."""
        ways = lgamma(runs + 1) - lgamma(hits + 1) - lgamma(runs - hits + 1)
        return exp(ways + hits * log(luck) + (runs - hits) * log1p(-luck))

    return perm(choices, length) * sum(map(exactly, range(followed, runs + 1)))
