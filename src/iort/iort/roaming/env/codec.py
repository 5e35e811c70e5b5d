"""Encodes a shared access's observation for an agent, and decodes its action, robot by robot."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space

from iort.access.shared_keys import SharedScenario
from iort.core.arrays import Floats, Floats32, Ints
from iort.errors import InputError, likely_fix
from iort.mobility.keys import OpenGroundScenario
from iort.roaming.contract import Association, Observation, ValidAssociation
from iort.roaming.env.features import CANDIDATES, FEATURES, candidates, chosen, features

ACTIONS, MOVEMENTS = ("hybrid", "flat", "discrete"), ("none", "carriers", "all")
SCAN = CANDIDATES  # the choice after the candidates
POWER_RANGE_DB = 20.0  # from an action of -1 to one of 1, which is the most


class SharedCodec:
    def __init__(
        self, scenario: SharedScenario, actions: str = "hybrid", movement: str = "none"
    ) -> None:
        for name, value, known in (
            ("actions", actions, ACTIONS),
            ("movement", movement, MOVEMENTS),
        ):
            if value not in known:
                raise InputError(f"{name}: there is no '{value}'. {likely_fix(str(value), known)}")
        robots = len(scenario.fleet.members())
        self._actions, self._robots = actions, robots
        self._noise_dbm = scenario.link_model().noise_dbm
        self._max_power_w = np.full(robots, scenario.max_power_w)
        self._carries = np.zeros(robots)
        self._carries[list(scenario.cell_carriers.values())] = 1
        self._top_speed_mps: Floats | None = None  # [robot, 1]; NaN for one that is not steered
        parts: dict[str, spaces.Space[Any]] = {
            "choice": spaces.Discrete(SCAN + 1),
            "power": spaces.Box(-1, 1, (1,)),
        }
        if movement != "none":
            self._refuse_movement(scenario, movement)
            steered = (self._carries > 0) | (movement == "all")
            most_mps = scenario.fleet.limits.max_speed_mps
            self._top_speed_mps = np.where(steered[:, None], most_mps, np.nan)
            parts["velocity"] = spaces.Box(-1, 1, (3,))
        self._flat_size = SCAN + 2 + 3 * ("velocity" in parts)
        self.robot_observation_space: spaces.Space[Any] = spaces.Box(-1, 1, (FEATURES,))
        self.robot_action_space: spaces.Space[Any] = {
            "hybrid": spaces.Dict(parts),
            "flat": spaces.Box(-1, 1, (self._flat_size,)),
            "discrete": parts["choice"],
        }[actions]
        self.observation_space = batch_space(self.robot_observation_space, robots)
        self.action_space = batch_space(self.robot_action_space, robots)

    def _refuse_movement(self, scenario: SharedScenario, movement: str) -> None:
        if not isinstance(scenario, OpenGroundScenario):
            raise InputError("movement: in a warehouse the planner moves the robots.")
        if self._actions == "discrete":
            raise InputError("movement: a velocity needs actions='hybrid' or 'flat'.")
        if movement == "carriers" and not self._carries.any():
            raise InputError("movement: no robot carries a cell. Use 'all', or set carried_by.")

    def encode(self, seen: Observation) -> Floats32:
        return self.encode_among(candidates(seen), seen)

    def decode(self, action: Any, seen: Observation) -> Association:
        return Association(*self.decode_among(candidates(seen), action))

    def encode_among(self, listed: Ints, seen: Observation) -> Floats32:
        """As `encode`, for a caller that keeps the observation's `candidates`."""
        return features(seen, listed, self._noise_dbm, self._carries)

    def decode_among(self, listed: Ints, action: Any) -> ValidAssociation:
        """Every action in the space gives a valid association."""
        try:
            choice, power, velocity = self._parts(action)
            cell, scan = chosen(listed, choice)
        except (ValueError, TypeError, LookupError):
            raise InputError(f"a robot's action is not in {self.robot_action_space}.") from None
        power_w, velocity_mps = self._max_power_w.copy(), None
        if power is not None:
            power_w *= 10 ** ((_within_one(power, 1) - 1) * (POWER_RANGE_DB / 20))
        if velocity is not None and self._top_speed_mps is not None:
            velocity_mps = _within_one(velocity, 0) * self._top_speed_mps
        return ValidAssociation(cell, power_w, scan, velocity_mps)

    def _parts(self, action: Any) -> tuple[Ints, Floats | None, Floats | None]:
        robots, steers = self._robots, self._top_speed_mps is not None
        if self._actions == "flat":
            row = np.asarray(action, float).reshape(robots, self._flat_size)
            return row[:, : SCAN + 1].argmax(axis=1), row[:, SCAN + 1], row[:, SCAN + 2 :]
        hybrid = self._actions == "hybrid"
        choice = np.asarray(action["choice"] if hybrid else action)
        return (
            choice.astype(np.int64, casting="same_kind").reshape(robots),
            np.asarray(action["power"], float).reshape(robots) if hybrid else None,
            np.asarray(action["velocity"], float).reshape(robots, 3) if steers else None,
        )


def _within_one(values: Floats, for_nan: float) -> Floats:
    return np.where(np.isnan(values), for_nan, np.minimum(np.maximum(values, -1.0), 1.0))
