"""The rules by which a claim holds, fails, or is inconclusive."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from iort.core.arrays import Floats
from iort.results.intervals import difference, gap

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"
NOT_RUN = "not run"  # the claim is about a larger learner than the budget trains
LEAST_TRAININGS = 3
FLAT_SHARE = 0.15  # of a curve's whole rise, that its last quarter may differ from the third
ALIKE_SHARE = 0.05  # two metrics this close are "similar"
_LEAST_EPISODES = 20


@dataclass(frozen=True)
class Finding:
    verdict: str
    measured: str


@dataclass(frozen=True)
class Contender:
    name: str
    values: Floats  # [training seed, seed]
    settled: bool = True  # false for a learner whose curves have not flattened


def start_and_end(curves: Floats) -> tuple[Floats, Floats]:
    """[training seed, 1] each: the means of the first twentieth and the last quarter."""
    start, end = np.array_split(curves, 20, axis=1)[0], np.array_split(curves, 4, axis=1)[-1]
    return start.mean(axis=1, keepdims=True), (end if end.size else start).mean(1, keepdims=True)


def flat_seeds(curves: Floats) -> int:
    """How many of `curves` [training seed, episode] rose, and then stopped changing."""
    if curves.shape[1] < _LEAST_EPISODES:
        return 0
    start, end = start_and_end(curves)
    third = np.array_split(curves, 4, axis=1)[2].mean(axis=1, keepdims=True)
    return int((np.abs(end - third) < FLAT_SHARE * (end - start)).sum())


def flattened(curves: Floats) -> bool:
    return len(curves) >= LEAST_TRAININGS and flat_seeds(curves) == len(curves)


def converges(name: str, curves: Floats) -> Finding:
    """A curve that is still moving may flatten later, so this cannot fail."""
    return Finding(HOLDS if flattened(curves) else INCONCLUSIVE, _flatness(name, curves))


def never_converges(name: str, curves: Floats, as_printed: bool, as_long: bool) -> Finding:
    """Only a learner `as_printed` can refute it, and only a training `as_long` can confirm it."""
    refuted, confirmed = flattened(curves), as_long and not flat_seeds(curves)
    verdict = FAILS if refuted else HOLDS if confirmed else INCONCLUSIVE
    return Finding(verdict if as_printed else NOT_RUN, _flatness(name, curves))


def exceeds(higher: Contender, lower: Contender, factor: float = 1) -> Finding:
    """A learner that has not settled might yet catch up, so beating it shows nothing."""
    lead = difference(higher.values, lower.values)
    holds = lead.sign > 0 and lower.settled
    fails = lead.sign < 0 and higher.settled and lower.settled
    measured = f"{higher.name} - {lower.name} = {lead.text(factor)}"
    if lead.sign and not (holds or fails):
        measured += _not_flat(higher, lower)
    return Finding(HOLDS if holds else FAILS if fails else INCONCLUSIVE, measured)


def in_order(*contenders: Contender) -> Finding:
    """The highest first."""
    return all_of(exceeds(higher, lower) for higher, lower in pairwise(contenders))


def alike(one: Contender, other: Contender) -> Finding:
    apart = gap(one.values, other.values)
    if apart is None or apart.half_width is None:
        return Finding(INCONCLUSIVE, f"{one.name} and {other.name} cannot be compared")
    holds = abs(apart.mean) + apart.half_width < ALIKE_SHARE
    fails = abs(apart.mean) - apart.half_width > ALIKE_SHARE
    verdict = HOLDS if holds else FAILS if fails else INCONCLUSIVE
    measured = f"{one.name} against {other.name}: {apart.text(100, '+')} %{_not_flat(one, other)}"
    return Finding(verdict if one.settled and other.settled else INCONCLUSIVE, measured)


def all_of(findings: Iterable[Finding]) -> Finding:
    parts = list(findings)
    verdicts = {part.verdict for part in parts}
    verdict = FAILS if FAILS in verdicts else INCONCLUSIVE if INCONCLUSIVE in verdicts else HOLDS
    return Finding(verdict, "; ".join(part.measured for part in parts))


def _not_flat(*contenders: Contender) -> str:
    """Says why an interval that is clear decides nothing."""
    return "" if all(one.settled for one in contenders) else " (a curve is not flat)"


def _flatness(name: str, curves: Floats) -> str:
    return f"{name}: {flat_seeds(curves)} of {len(curves)} curves flat"
