"""Skipping what two versions share must give what a count of all their lines would."""

import random
from collections import Counter

import pytest

from pensieve_docs.staleness.lost_lines import lost_lines


def edited(lines, chance):
    lines = list(lines)
    for _ in range(chance.randrange(6)):
        start = chance.randrange(len(lines) + 1)
        end = start + chance.choice([0, 1, 1, 5, 300])
        source = chance.randrange(len(lines) + 1)
        lines[start:end] = chance.choice(
            [
                [],
                [b"# " + line for line in lines[start:end]],
                [line + b"x" for line in lines[start:end]],
                lines[source : source + chance.choice([1, 40, 400])],
            ]
        )
    return lines


@pytest.mark.parametrize("distinct", [3, 50, 10**6])
def test_the_lost_lines_are_those_that_the_new_version_has_less_often(distinct):
    chance = random.Random(distinct)
    for _ in range(300):
        size = chance.choice([1, 30, 1500])
        old = [b"value_%d = 1" % chance.randrange(distinct) for _ in range(size)]
        new = edited(old, chance)
        before, after = (b"\n".join(each) + chance.choice([b"", b"\n"]) for each in (old, new))
        assert set(lost_lines(before, after).split(b"\n")) - {b""} == set(
            Counter(old) - Counter(new)
        )
