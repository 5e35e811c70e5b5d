"""Turns a search's best plans into one answer, in which as many needs as can be are met exactly."""

from dataclasses import replace

import numpy as np

from iort.disaster.allocators.plans import Plans
from iort.disaster.allocators.problem import Problem
from iort.disaster.allocators.water_filling import Filled, fill
from iort.disaster.contract import Allocation
from iort.disaster.links import meets_qos

_ITERATIONS = 12
_SETTLING = 8
_LONG_SETTLING = 200
_ANY_COST_BPS_HZ = 1e5
_CONCESSION_ROUNDS = 3
_SINGLE_CONCESSIONS = 4


def finished(problem: Problem, plans: Plans) -> Allocation:
    filled = fill(problem, plans, _ITERATIONS, _SETTLING)
    tried = [filled]
    # The most efficient plan may fall short only because its powers have not settled.
    if filled.needs_met()[filled.merit().argmax()] < len(problem.robot):
        for spend in ({}, {"max_spend_bps_hz": _ANY_COST_BPS_HZ}):
            tried.append(fill(problem, filled.plans, _ITERATIONS, _LONG_SETTLING, **spend))
    filled, row = _best(tried)
    for _ in range(_CONCESSION_ROUNDS):
        if filled.needs_met()[row] == len(problem.robot):
            break
        tried.append(fill(problem, _concessions(filled, row), 2 * _ITERATIONS, _LONG_SETTLING))
        filled, row = _best(tried)
        if filled is not tried[-1]:
            break
    return problem.allocation(filled.plans.option[row], filled.plans.power_w[row])


def _best(tried: list[Filled]) -> tuple[Filled, int]:
    """By the model's order: the most needs met, then the highest efficiency."""
    rows = [
        (filled, int(np.lexsort((filled.efficiency, filled.needs_met()))[-1])) for filled in tried
    ]
    return max(rows, key=lambda pair: (pair[0].needs_met()[pair[1]], pair[0].efficiency[pair[1]]))


def _concessions(filled: Filled, row: int) -> Plans:
    """Copies of a plan that each give up the needs of some robots who fall short.

    The power spent on them is then saved, and no longer keeps others from their own needs.
    """
    problem, need_bps_hz = filled.coupling.problem, filled.plans.need_bps_hz[row]
    short = ~meets_qos(filled.rate_bps_hz[row], problem.need_bps_hz)
    short &= need_bps_hz > problem.least_bps_hz
    place = np.argsort(np.argsort(-filled.shortfall()[row] * short))
    worst = place < np.array([[1], [0.75], [0.5], [0.25]]) * short.sum()
    single = place == np.arange(min(_SINGLE_CONCESSIONS, short.sum()))[:, None]
    conceded = np.concatenate([worst, single]) & short
    plans = filled.plans[np.full(len(conceded), row)]
    # The prices of the struggle would take long to fall, so they start again.
    fresh = Plans.of(problem, plans.option, plans.power_w * ~conceded)
    return replace(fresh, need_bps_hz=np.where(conceded, problem.least_bps_hz, need_bps_hz))
