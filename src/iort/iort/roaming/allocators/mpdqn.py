"""The multi-pass deep Q network (MP-DQN) for shared access, on any fleet and any cells.

A robot's discrete actions are to stay, to scan or to roam. An actor gives each action a transmit
power, and each is a row of its own through Q, so Q sees no other action's power. Q is minus the
time below QoS that the robot will suffer and cause in the coming seconds. Its network gives the
logarithm of that cost, which spans several decades.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from iort.access.shared_keys import SharedScenario
from iort.allocator import Allocator
from iort.allocator_settings import allocator_settings
from iort.core.arrays import Bools, Floats, Ints
from iort.core.units import from_db
from iort.learning.multi_pass import parameter_of, q_value
from iort.perceptron import Array
from iort.roaming.allocators.features import (
    ACTIONS,
    FEATURE_VERSION,
    FEATURES,
    SCAN,
    STAY,
    Features,
    allowed_actions,
)
from iort.roaming.allocators.turns import Turns
from iort.roaming.contract import Association, Observation
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, key
from iort.weights import NetworkShape, PolicyKind, Weights, load_weights

POLICY = PolicyKind(
    setting="shared access",
    allocator="mpdqn",
    feature_version=FEATURE_VERSION,
    networks=(NetworkShape("actor", FEATURES, 1), NetworkShape("q", FEATURES + 1, 1)),
)
_WEAK_DB = 10.0  # above the sensitivity
_KEPT_MARGIN_DB = 15.0  # no power is lowered to within this of the sensitivity


@dataclass(frozen=True, kw_only=True)
class MpdqnSettings:
    hysteresis: float = key(
        "A roam must cut the expected cost by this share.", 0.25, minimum=0, exclusiveMaximum=1
    )
    scan_hysteresis: float = key("And a scan by this.", 0.02, minimum=-1, exclusiveMaximum=1)
    min_stay_s: float = key("A robot with a usable link keeps a cell this long.", 3.0, minimum=0)
    min_interval_s: float = key("The least time between scans.", 1.0, minimum=0)
    max_interval_s: float = key("The most time between scans.", 20.0, exclusiveMinimum=0)
    max_gap_db: float | None = key(
        "A weak link is always left for one this much stronger. Null is never.", 15.0, minimum=0
    )
    max_backoff_db: float = key("How far the power may be lowered.", 10.0, minimum=0, maximum=30)

    def __post_init__(self) -> None:
        if self.max_interval_s < self.min_interval_s:
            raise ImpossibleValueError("max_interval_s", "must be at least min_interval_s.")

    def cost_bias(self) -> Floats:
        """[action]: the hysteresis, as an addition to the log cost."""
        return -np.log1p(-np.array([0, self.scan_hysteresis] + [self.hysteresis] * (ACTIONS - 2)))


class Mpdqn(Allocator[Observation, Association]):
    observes = "the fleet's scans, traffic and QoS"
    shipped_weights = Path(__file__).with_name("mpdqn_wifi.npz")

    def __init__(
        self, scenario: SharedScenario, rng: np.random.Generator, weights: Weights | None = None
    ) -> None:
        super().__init__(scenario, rng)
        keys = self._keys = allocator_settings(scenario, MpdqnSettings)
        weights = weights or load_weights(self.weights_file(scenario), POLICY)
        self._networks, self._trained_on = weights.networks, weights.metadata.get("trained_on", {})
        self.features, self._turns = Features(scenario), Turns(scenario, keys.min_stay_s)
        self._cost_bias = keys.cost_bias()
        self._backoff_db = np.zeros(len(scenario.fleet.members()))
        loads = self.features.loads
        self._least_dbm = loads.model.min_level_dbm + _KEPT_MARGIN_DB - loads.uplink_db  # [cell]

    @classmethod
    def weights_file(cls, scenario: Scenario) -> Path:
        """Each kind of access has its own shipped weights."""
        shipped = cls.shipped_weights.with_name(f"mpdqn_{scenario.radio.access}.npz")
        return Path(scenario.allocator.weights or shipped)

    def warnings(self) -> list[str]:
        here = self.scenario.radio.access
        trained = self._trained_on.get("access", here)
        return [f"The weights were trained on {trained}, and this is {here}."] * (trained != here)

    def allocate(self, seen: Observation) -> Association:
        cell, level_dbm, scan = seen.cell, seen.serving_dbm, np.zeros(len(seen.cell), dtype=bool)
        self.features.observe(seen, level_dbm)
        if len(robots := self._turns.due(seen, level_dbm, self.features.loads.demand_bps)):
            cell = self._decide(seen, robots, level_dbm, scan)
        self._turns.await_scans(scan)
        spare_db = seen.rssi_dbm[np.arange(len(cell)), cell] - self._least_dbm[cell]
        backoff_db = np.minimum(self._backoff_db, np.maximum(spare_db, 0))
        return Association(cell, seen.max_power_w * from_db(-backoff_db), scan)

    def choose(self, cost: Floats) -> Ints:
        """[robot]: an action, from each one's log cost [robot, action]; inf is not allowed."""
        return cost.argmin(axis=1)

    def carry_out(
        self, robots: Ints, features: Floats, allowed: Bools, action: Ints, parameter: Floats
    ) -> Floats:
        """[robot]: the parameters to act on. A learner records the decisions here, and explores."""
        return parameter

    def _decide(self, seen: Observation, robots: Ints, level_dbm: Floats, scan: Bools) -> Ints:
        """Returns the fleet's cells, and fills in `scan`."""
        keys, rows = self._keys, np.arange(len(robots))
        cells, features = self.features.actions(seen, robots)
        may_join = self._turns.may_join(seen, robots, level_dbm)
        scans_s = keys.min_interval_s, keys.max_interval_s
        allowed = allowed_actions(seen, robots, cells, may_join, scans_s)
        leaving = self._turns.must_leave[robots] & allowed[:, SCAN + 1 :].any(axis=1)
        allowed[leaving, : SCAN + 1] = False
        cost, parameter = np.full(allowed.shape, np.inf), np.ones(allowed.shape)
        considered = features[allowed]
        proposed = parameter_of(self._networks["actor"], considered)
        parameter[allowed] = proposed[:, 0]
        cost[allowed] = q_value(self._networks["q"], considered, backoff_share(proposed))
        if keys.max_gap_db is not None:
            leaving = self._must_leave(seen, robots, cells, allowed, keys.max_gap_db)
            cost[leaving, : SCAN + 1] = np.inf
        action = self.choose(cost + self._cost_bias)
        gain = np.exp(cost[:, STAY]) - np.exp(cost[rows, action])
        cell = self._turns.granted(seen, robots, cells[rows, action], gain)
        action[cell[robots] != cells[rows, action]] = STAY  # it must wait for the next slot
        scan[robots] = action == SCAN
        chosen = self.carry_out(robots, features, allowed, action, parameter[rows, action])
        self._backoff_db[robots] = keys.max_backoff_db * backoff_share(chosen)
        return cell

    def _must_leave(
        self, seen: Observation, robots: Ints, cells: Ints, allowed: Bools, gap_db: float
    ) -> Bools:
        """Q keeps a weak link while it loses no packet, but real radios are worse than modelled."""
        level_dbm, own = seen.rssi_dbm[robots[:, None], cells], cells[:, STAY]
        weak = level_dbm[:, STAY] < self.features.loads.model.min_level_dbm[own] + _WEAK_DB
        far_stronger = allowed & (level_dbm > level_dbm[:, [STAY]] + gap_db)
        return weak & far_stronger.any(axis=1)


def backoff_share(parameter: Array) -> Array:
    """From 0 to 1, which is what Q sees. It is 0 over a range, so full power can be reached."""
    return ((-parameter + 0.8) / 1.8).clip(0, 1)
