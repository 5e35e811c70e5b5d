"""Puts the user's reward in the place of a game's own."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from iort.core.arrays import Floats, Floats32
from iort.envs.protocols import Game, RobotGame
from iort.errors import InputError, RunError

# Takes a step's `info`. Returns a reward for each robot, or one for the whole fleet.
Reward = Callable[[dict[str, Any]], Any]


class OwnReward:
    def __init__(self, game: Game, reward: Reward, fleet: tuple[int, ...]) -> None:
        """`fleet` is the shape [..., robot]."""
        if not callable(reward):
            raise InputError(f"reward: give a function of a step's info, not {reward!r}.")
        self.codec, self.steps = game.codec, game.steps
        self._game, self._reward, self._fleet = game, reward, fleet

    def start(self, seed: int | None, rng: np.random.Generator) -> Floats32:
        return self._game.start(seed, rng)

    def step(self, action: Any) -> tuple[Floats32, Any, dict[str, Any]]:
        observation, _, info = self._game.step(action)
        return observation, self._of_robots(info).mean(axis=-1), info

    def step_robots(self, action: Any) -> tuple[Floats32, Floats, dict[str, Any]]:
        observation, _, info = cast(RobotGame, self._game).step_robots(action)
        return observation, self._of_robots(info), info

    def _of_robots(self, info: dict[str, Any]) -> Floats:
        reward = np.asarray(self._reward(info), dtype=np.float64)
        if reward.shape not in (self._fleet, self._fleet[:-1]):
            raise RunError(
                f"the reward has the shape {reward.shape}. It must be {self._fleet} for each "
                f"robot's, or {self._fleet[:-1]} for the fleet's."
            )
        if not np.isfinite(reward).all():
            raise RunError("the reward is NaN or infinite.")
        return np.broadcast_to(reward.reshape(*self._fleet[:-1], -1), self._fleet)
