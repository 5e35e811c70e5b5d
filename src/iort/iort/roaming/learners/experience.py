"""The MP-DQN as it explores, and the transitions that its decisions make.

A robot's cost in a slot is 1 if it is below QoS, plus its share of the others' outages. A cell's
outages grow about as a power of its load, so the marginal cost of a robot's airtime is that power,
the elasticity, times the outages, times the robot's share of the load.
"""

from dataclasses import replace

import numpy as np

from iort.access.shared_keys import SharedScenario
from iort.core.archive import Arrays
from iort.core.arrays import Bools, Floats, Ints, sum_by_index
from iort.roaming.allocators.loads import reach
from iort.roaming.allocators.mpdqn import Mpdqn
from iort.roaming.contract import Association, Observation
from iort.weights import Weights

_LEAST_COST = 0.01  # in every slot, so that the cost has a logarithm
_LEAST_LOAD = 0.05  # outages on an idle cell are not the other robots' doing
_JAMMED_DB = 10.0  # with this noise rise they are, whatever its load
_BLIND_SHARE = 0.12  # of episodes with no positions, and again of those with no measured load


class Explorer(Mpdqn):
    def __init__(
        self,
        scenario: SharedScenario,
        rng: np.random.Generator,
        weights: Weights,
        epsilon: float,
        elasticity: float,
        congested_load: float = 0.0,
    ) -> None:
        """`epsilon` is the share of random actions, and also of random powers.

        Outages on a cell below `congested_load` are charged to nobody else.
        """
        super().__init__(scenario, rng, weights)
        self._epsilon, self._elasticity = epsilon, elasticity
        self._congested_load = congested_load
        self._unplaced, self._unmeasured = rng.random(2) < _BLIND_SHARE
        self._costs: list[Floats] = []  # [robot] of the slot before each observation
        self._decisions: list[tuple[Ints, Ints, Floats, Bools, Ints, Floats]] = []

    def allocate(self, seen: Observation) -> Association:
        self._costs.append(self._cost(seen))
        if self._unplaced:
            unknown = seen.position_m * np.nan
            seen = replace(seen, position_m=unknown, velocity_mps=unknown)
        if self._unmeasured:
            seen = replace(seen, airtime=0 * seen.airtime, cell_load=0 * seen.cell_load)
        return super().allocate(seen)

    def choose(self, cost: Floats) -> Ints:
        at_random = self.rng.random(len(cost)) < self._epsilon
        drawn = np.where(np.isfinite(cost), self.rng.random(cost.shape), np.inf)
        return super().choose(np.where(at_random[:, None], drawn, cost))

    def carry_out(
        self, robots: Ints, features: Floats, allowed: Bools, action: Ints, parameter: Floats
    ) -> Floats:
        at_random = self.rng.random(len(robots)) < self._epsilon
        parameter = np.where(at_random, self.rng.uniform(-1, 1, len(robots)), parameter)
        slot = np.full(len(robots), len(self._costs) - 1)
        self._decisions.append((slot, robots, features, allowed, action, parameter))
        return parameter

    def transitions(self, horizon_s: float) -> Arrays:
        """From each decision to that robot's next, with costs discounted over `horizon_s`."""
        slot, robot, features, allowed, action, parameter = map(
            np.concatenate, zip(*self._decisions, strict=True)
        )
        order = np.lexsort((slot, robot))
        # The first association takes no time, unlike any later one.
        follows = (robot[order[1:]] == robot[order[:-1]]) & (slot[order[:-1]] > 0)
        this, following = order[:-1][follows], order[1:][follows]
        discount = np.exp(-self.scenario.slot_s / horizon_s)
        to_come = np.zeros((len(self._costs), len(self._costs[0])))  # [slot, robot]
        for index in range(len(to_come) - 2, -1, -1):
            to_come[index] = (1 - discount) * self._costs[index + 1] + discount * to_come[index + 1]
        later = discount ** (slot[following] - slot[this])
        start, end = (to_come[slot[each], robot[each]] for each in (this, following))
        return {
            "action": features[this, action[this]],
            "parameter": parameter[this, None],
            "cost": start - later * end,
            "discount": later,
            "next_actions": features[following],
            "next_allowed": allowed[following],
        }

    def _cost(self, seen: Observation) -> Floats:
        loads, cell, below = self.features.loads, seen.cell, 1.0 - seen.qos_met
        robots, airtime = np.arange(len(cell)), seen.airtime.sum(axis=1) * (cell >= 0)
        inr = loads.inr * seen.power_w[:, None] / seen.max_power_w
        share = loads.neighbours_of(cell) * reach(inr)
        share[robots, cell] = 1
        share *= airtime[:, None]
        share /= share.sum(axis=0) + _LEAST_LOAD
        crowded_out = below * (seen.serving_dbm > -np.inf)
        congested = (seen.cell_load >= self._congested_load) | (seen.noise_rise_db > _JAMMED_DB)
        crowded_out *= congested[cell]
        caused = share @ sum_by_index(crowded_out, cell, len(seen.cell_up))
        caused -= share[robots, cell] * crowded_out
        return _LEAST_COST + below + self._elasticity * caused
