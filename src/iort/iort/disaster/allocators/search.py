"""The allocator without learning: estimates, fixed margins, and an iterated local search."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.core.arrays import Floats
from iort.core.units import from_db
from iort.disaster.allocators.estimation import LinkEstimator
from iort.disaster.allocators.fairness import RateHistory, takes_turns
from iort.disaster.allocators.incumbent import Incumbent
from iort.disaster.allocators.local_search import DRAWS, LocalSearch
from iort.disaster.allocators.power_control import PowerControl
from iort.disaster.allocators.problem import Problem, problem_of
from iort.disaster.contract import Allocation, Observation
from iort.disaster.scenario import DisasterScenario
from iort.scenario.schema import key

# The effort by the size of the fleet. Other fleets fall between these.
_LOG_ROBOTS = np.log([5, 25, 100, 1000])
_FIRST_STARTS = [5, 8, 1, 1]
_EXACT_EFFORTS = [1, 2, 1, 1]  # multiplies the starts, where the gains are exact
_FIRST_ROUNDS = [35, 40, 60, 30]
_LATER_ROUNDS = [3, 8, 1, 0]
_FIRST_SWEEPS, _LATER_SWEEPS = 3, 2
_JITTER_BPS_HZ, _TOLERANCE_BPS_HZ = 8.0, 40.0  # with which later starts switch cells off
# What a handover must gain in one slot. A gain from fading that reports follow will soon pass,
# and one from slow fading that they hide is in doubt as well.
_HANDOVER_COST_BPS_HZ = {"followed": 10.0, "averaged": 4.5, "hidden": 16.0, "turns": 0.5}
_EXACT_COST_SHARES = [1, 0.55, 0.55, 0.55]  # in full cells, one gain takes several handovers


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    objective: Literal["energy_efficiency", "sum_rate", "proportional_fairness"] = key(
        "What is maximised once QoS is met.", "energy_efficiency"
    )
    rounds: int | None = key(
        "The rounds from each start. Null chooses them for the fleet's size.",
        None,
        minimum=0,
        maximum=1000,
    )
    breadth: float = key("A factor on the number of starts.", 1.0, exclusiveMinimum=0, maximum=100)
    fade_margin_db: float = key(
        "The fade margin of a link of which only the mean is known. Other links get a share of it.",
        11.0,
        minimum=0,
        maximum=40,
    )
    outage_cost_bps_hz: float = key(
        "The cost of a slot below QoS on an uncertain link.", 55.0, minimum=1, maximum=300
    )


class Search(Allocator[Observation, Allocation]):
    """A subclass may set each link's margin and each cell's bonus otherwise, in `advise`."""

    observes = "every heard gain and its history, backhaul, and its last allocation and rates"
    scenario: DisasterScenario
    estimator: LinkEstimator
    _rates: RateHistory

    def __init__(self, scenario: DisasterScenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self.settings = allocator_settings(scenario, SearchSettings)
        self._previous: Allocation | None = None

    def advise(self, search: LocalSearch, problem: Problem, observation: Observation) -> None:
        """Called in each slot but the first, with the last allocation in place and priced."""

    def allocate(self, observation: Observation) -> Allocation:
        last = Allocation(
            observation.last_cell, observation.last_subchannel, observation.last_power_w
        )
        if self._previous is not None and self.estimator.fits(observation):
            self._rates.update(observation)
            if not last.power_w.any():
                last = self._previous  # too late to be applied, it still spares a second cold start
        else:
            robots, late = len(observation.robot), self.scenario.radio.measurement_delay_s > 0
            self.estimator = LinkEstimator(observation, self.scenario.slot_s, late)
            self._rates = RateHistory(robots)
            self.margin_db = np.full(robots, self.settings.fade_margin_db)
        self.estimator.update(observation)
        self._previous = self._searched(observation, last)
        return self._previous

    def _searched(self, observation: Observation, last: Allocation) -> Allocation:
        problem = self._problem(observation)
        if problem is None:
            return Allocation.nobody(len(observation.robot))
        index, settings = problem.fleet_index, self.settings
        warm, size = last.power_w[index].any(), np.log(len(index))
        rounds = settings.rounds
        if rounds is None:
            rounds = round(np.interp(size, _LOG_ROBOTS, _LATER_ROUNDS if warm else _FIRST_ROUNDS))
        starts = settings.breadth * (1 if warm else np.interp(size, _LOG_ROBOTS, _FIRST_STARTS))
        if not (warm or problem.spread.any()):
            starts *= np.interp(size, _LOG_ROBOTS, _EXACT_EFFORTS)

        found: list[Incumbent] = []
        for start in range(max(1, round(starts))):
            if warm and not start:
                search = _warm_start(problem, last)
                self.advise(search, problem, observation)
            else:
                search = self._cold_start(problem, varied=start > int(warm))
            found.append(search.improve(self.rng.random((rounds, DRAWS))))
        # One move displaces one robot. Admission may have moved a whole chain to make room.
        stranded = (np.asarray(found[0].resource) < 0) & (problem.qos_sinr > 0)
        if warm and (stranded & (problem.spread == 0)).any():
            search = self._cold_start(problem, varied=False)
            found.append(search.improve(self.rng.random((rounds, DRAWS))))
        best = reduce(lambda a, b: b if a.loses_to(b.utility_bps_hz, b.total_w) else a, found)
        return problem.allocation(np.asarray(best.resource), np.asarray(best.power_w))

    def _cold_start(self, problem: Problem, varied: bool) -> LocalSearch:
        """From the cells that admitted the robots, less those that are not worth their power."""
        search, cell = LocalSearch(PowerControl(problem), _FIRST_SWEEPS), problem.admitted_cell
        search.start(cell, np.full_like(cell, -1), np.zeros(len(cell)))
        jitter_bps_hz = self.rng.normal(0, _JITTER_BPS_HZ * varied, len(problem.budget_w))
        search.thin_out(jitter_bps_hz, _TOLERANCE_BPS_HZ * varied)
        return search

    def _problem(self, observation: Observation) -> Problem | None:
        settings, radio, estimator = self.settings, self.scenario.radio, self.estimator
        estimates, turns, weight = radio.qos_margin is None, takes_turns(observation), None
        if settings.objective == "proportional_fairness":
            weight = self._rates.proportional_fair_weights()
        elif turns and estimates:
            weight = self._rates.backlog_weights()
        problem = problem_of(
            observation,
            gain=estimator.gain if estimates else None,
            spread=np.asarray(estimator.spread) if estimates else None,
            aim=radio.qos_margin or 1.0,
            outage_cost_bps_hz=settings.outage_cost_bps_hz,
            weight=weight,
            counts_power=settings.objective == "energy_efficiency",
        )
        if problem is None:
            return None
        spread, costs = problem.spread[:, None], _HANDOVER_COST_BPS_HZ
        if spread.any():
            problem.target_sinr[:] *= from_db(self.margin_db[problem.fleet_index, None] * spread)
        cost_bps_hz: Floats | float | None = radio.handover_cost_bps_hz
        if cost_bps_hz is None and turns:
            cost_bps_hz = costs["turns"]
        elif cost_bps_hz is None:
            trust = np.asarray(estimator.trust)[problem.fleet_index, None]
            cost_bps_hz = trust * costs["followed"] + (1 - trust) * costs["averaged"]
            cost_bps_hz += (trust * spread) ** 2 * costs["hidden"]
            share = np.interp(np.log(len(spread)), _LOG_ROBOTS, _EXACT_COST_SHARES)
            cost_bps_hz *= np.where(spread > 0, 1, share)
        serving_cell = np.asarray(estimator.serving_cell)
        problem.bonus_bps_hz[:] = -cost_bps_hz * problem.is_handover(serving_cell)
        return problem


def _warm_start(problem: Problem, last: Allocation) -> LocalSearch:
    search, index = LocalSearch(PowerControl(problem), _LATER_SWEEPS), problem.fleet_index
    cell, subchannel = np.array([last.cell[index], last.subchannel[index]], dtype=np.int64)
    search.start(cell, subchannel, last.power_w[index].astype(float))
    return search
