"""What an experiment shows so far. Each person counts once, however many conversations they have had."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from engine.evaluation.metrics import Estimate

FEWEST_PEOPLE = 30
FALSE_ALARMS = 0.05
LIKELY_DIFFERENCE = 0.08  # in success rate; the test is keenest for differences of about this size


class Sums(NamedTuple):
    """Of one value for each person."""

    people: float = 0
    total: float = 0
    squares: float = 0

    @property
    def variance_of_mean(self) -> float:
        """The floor keeps an arm in which everyone did the same from seeming certain."""
        variance = (self.squares - self.total**2 / self.people) / (self.people - 1) / self.people
        return variance if variance > 1e-12 else self.people**-2

    def estimate(self) -> Estimate | None:
        return Estimate(self.total / self.people, 1.96 * math.sqrt(self.variance_of_mean)) if self.people > 1 else None


def winner(rates: Sequence[Sums]) -> int | None:
    """The arm whose success rate is above every other's, or None while it is too early to tell.

    People look at a report again and again, which would find a winner sooner or later with ordinary intervals. This
    is a mixture sequential test, whose rate of false alarms holds however often it is read.
    """
    if any(arm.people < FEWEST_PEOPLE for arm in rates):
        return None
    means = [arm.total / arm.people for arm in rates]
    best, pairs = means.index(max(means)), math.comb(len(rates), 2)

    def clearly_beats(other: int) -> bool:
        variance = rates[best].variance_of_mean + rates[other].variance_of_mean
        spread = variance + LIKELY_DIFFERENCE**2
        lead = means[best] - means[other]
        evidence = (lead * LIKELY_DIFFERENCE) ** 2 / (variance * spread) - math.log(spread / variance)
        return evidence > 2 * math.log(pairs / FALSE_ALARMS)

    return best if all(clearly_beats(other) for other in range(len(rates)) if other != best) else None
