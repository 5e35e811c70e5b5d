"""The multi-pass deep Q network (MP-DQN), for any fleet and any layout of cells.

A robot's discrete actions are its nearest cells. An action's parameter is the link's fade margin,
and so its power. Each action is a row of its own through the networks, so Q sees no other action's
parameter. Q is the mean reward over the coming seconds. It is a dueling network: `value` is Q at
the actor's parameter, and `reward` gives the advantage of any other, which lasts for one slot.
The search makes the robots' choices fit together, with handovers cheaper toward a higher Q.
"""

from pathlib import Path

import numpy as np

from iort.core.units import from_db
from iort.disaster.allocators import move_networks
from iort.disaster.allocators.fairness import takes_turns
from iort.disaster.allocators.features import (
    FEATURE_VERSION,
    FEATURES,
    REWARD_UNIT_BPS_HZ,
    Candidates,
)
from iort.disaster.allocators.local_search import LocalSearch
from iort.disaster.allocators.problem import Problem
from iort.disaster.allocators.search import Search
from iort.disaster.allocators.training_ranges import warnings
from iort.disaster.contract import Observation
from iort.disaster.scenario import DisasterScenario
from iort.errors import InputError
from iort.learning.multi_pass import parameter_of, value_of
from iort.weights import NetworkShape, PolicyKind, Weights, load_weights

POLICY = PolicyKind(
    setting="disaster",
    allocator="mpdqn",
    feature_version=FEATURE_VERSION,
    networks=(
        NetworkShape("actor", FEATURES, 1),
        NetworkShape("reward", FEATURES + 1, 1),
        NetworkShape("value", FEATURES, 1),
    ),
    earlier=(move_networks.POLICY,),
)
_COST_SHARES = (0.2, 1.15, 2.0)  # of the search's handover cost: least, at equal Q, and most
_LEAD_SLOTS = 1.5  # the cost falls by this many slots' worth of a cell's lead in Q
_MARGIN_STEP = 0.2


class Mpdqn(Search):
    """The search, with the actor's margins and with Q's view of each handover."""

    shipped_weights = Path(__file__).with_name("mpdqn.npz")
    last_candidates: tuple[Problem, Candidates] | None = None  # for a learner to record

    def __init__(
        self, scenario: DisasterScenario, rng: np.random.Generator, weights: Weights | None = None
    ) -> None:
        super().__init__(scenario, rng)
        if self.settings.objective != "energy_efficiency":
            raise InputError(
                f"{scenario.name}: allocator.settings.objective: mpdqn is trained for "
                "energy_efficiency. Use the allocator search."
            )
        path = self.weights_file(scenario) or self.shipped_weights
        self.weights = weights or load_weights(path, POLICY)

    def warnings(self) -> list[str]:
        return warnings(self.scenario, self.weights.metadata.get("trained_on", {}))

    def advise(self, search: LocalSearch, problem: Problem, observation: Observation) -> None:
        radio = self.scenario.radio
        if "value" not in self.weights.networks:
            move_networks.try_moves(self.weights.networks, search, problem)
            return
        pause_slots = radio.handover_interruption_s / self.scenario.slot_s
        candidates = Candidates(search.links, problem, observation, self.estimator, pause_slots)
        if radio.qos_margin is None and problem.spread.any():
            self.set_margins(problem, candidates)
        if radio.handover_cost_bps_hz is None and not takes_turns(observation):
            self.set_handover_costs(problem, candidates)
        self.last_candidates = problem, candidates

    def set_margins(self, problem: Problem, candidates: Candidates) -> None:
        parameter = parameter_of(self.weights.networks["actor"], candidates.features)
        index, robot = problem.fleet_index, np.arange(len(parameter))[:, None]
        change_db = (
            candidates.margin_db(parameter[..., 0].astype(float)) - self.margin_db[index, None]
        )
        # Margins raise the prices that they were chosen by, so undamped they would oscillate.
        change_db[candidates.serving] *= _MARGIN_STEP
        problem.target_sinr[robot, candidates.rank] *= from_db(change_db * problem.spread[:, None])
        self.margin_db[index] += (change_db * candidates.serving).sum(axis=1)

    def set_handover_costs(self, problem: Problem, candidates: Candidates) -> None:
        """Q lowers or raises the search's cost, but a handover always costs something."""
        q = REWARD_UNIT_BPS_HZ * value_of(self.weights.networks["value"], candidates.features)
        robot, cost_bps_hz = np.arange(len(q))[:, None], -problem.bonus_bps_hz
        lead_bps_hz = np.full(cost_bps_hz.shape, -np.inf)
        staying = q[robot, candidates.serving.argmax(axis=1, keepdims=True)]
        lead_bps_hz[robot, candidates.rank] = q - staying
        least, even, most = _COST_SHARES
        advised_bps_hz = even * cost_bps_hz - _LEAD_SLOTS * lead_bps_hz
        advised_bps_hz = np.maximum(advised_bps_hz, least * cost_bps_hz)
        problem.bonus_bps_hz[:] = -np.minimum(advised_bps_hz, most * cost_bps_hz)
