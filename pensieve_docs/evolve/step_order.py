"""The usual order of steps, from runs of which no two need be alike.

A step counts where it first appears in a run, which discounts retries. Two steps are ordered if
most runs that have both agree. The answer is the longest chain in which every two steps are
ordered, which leaves out strays: they fall on both sides of some step. Last, the chain must be
followed more often than shuffled runs would follow any chain, so that noise yields nothing.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import exp, factorial, lgamma, log, log1p, perm
from statistics import fmean
from typing import NamedTuple

AGREEMENT = 0.6
MIN_RUNS = 3
MAX_STEPS = 60
_CHANCE = 0.005
_WANDERING = 0.7  # Places from its own, on average, where anything past two counts as two.


class Order(NamedTuple):
    steps: tuple[str, ...] = ()
    followed: int = 0  # The runs that have all of the steps, in this order.
    unplaced: tuple[str, ...] = ()  # Steps that most runs have, but at no usual place.


def usual_order(runs: Sequence[Sequence[str]]) -> Order:
    if len(runs) < MIN_RUNS:
        return Order()
    support = Counter(step for run in runs for step in dict.fromkeys(run))
    usual = {step: n for step, n in support.most_common(MAX_STEPS) if n > len(runs) / 2}
    orders = [tuple(step for step in dict.fromkeys(run) if step in usual) for run in runs]
    candidates, votes = list(usual), Counter(p for order in orders for p in combinations(order, 2))
    while stray := _wanderer(chain := _longest_chain(candidates, votes), orders):
        candidates.remove(stray)
    seen = [tuple(step for step in order if step in chain) for order in orders]
    complete, followed = sum(len(order) == len(chain) for order in seen), seen.count(chain)
    unanimous = all(tuple(dict.fromkeys(run)) == chain for run in runs)
    if len(chain) < 2 or len(chain) <= len(usual) / 3:
        return Order()
    if not unanimous and _chance(len(chain), len(usual), complete, followed) > _CHANCE:
        return Order()
    return Order(chain, followed, tuple(step for step in usual if step not in chain))


def _longest_chain(steps: list[str], votes: Counter[tuple[str, str]]) -> tuple[str, ...]:
    """`votes` counts the runs that have one step before another."""

    def precedes(first: str, second: str) -> bool:
        return votes[first, second] > AGREEMENT * (votes[first, second] + votes[second, first])

    def weight(chain: tuple[str, ...]) -> int:
        return sum(votes[pair] for pair in combinations(chain, 2))

    earlier = {step: {other for other in steps if precedes(other, step)} for step in steps}
    chains: list[tuple[str, ...]] = [()]  # The best one that ends with each step so far.
    for step in sorted(steps, key=lambda step: len(earlier[step])):
        starts = (tuple(other for other in chain if other in earlier[step]) for chain in chains)
        chains.append(max(((*start, step) for start in starts), key=weight))
    return max(chains, key=weight)


def _wanderer(chain: tuple[str, ...], orders: list[tuple[str, ...]]) -> str | None:
    """A frequent stray may fall between two steps often enough, but it also lands far from them."""
    distances: dict[str, list[int]] = {step: [] for step in chain}
    for order in orders:
        places = {step: n for n, step in enumerate(step for step in order if step in distances)}
        for expected, step in enumerate(step for step in chain if step in places):
            distances[step].append(min(abs(places[step] - expected), 2))
    wandering = {step: fmean(found) for step, found in distances.items()}
    return max(
        (s for s in chain if wandering[s] > _WANDERING), key=wandering.__getitem__, default=None
    )


def _chance(length: int, choices: int, runs: int, followed: int) -> float:
    """At most how likely it is that some chain of this length is followed so often by luck."""
    luck = 1 / factorial(length)

    def exactly(hits: int) -> float:
        ways = lgamma(runs + 1) - lgamma(hits + 1) - lgamma(runs - hits + 1)
        return exp(ways + hits * log(luck) + (runs - hits) * log1p(-luck))

    return perm(choices, length) * sum(map(exactly, range(followed, runs + 1)))
