"""What an access supplies, so that one environment class and one adapter serve them all."""

from typing import Any, Protocol

import numpy as np
from gymnasium import Space

from iort.core.arrays import Floats, Floats32


class Codec(Protocol):
    """Converts an allocator's observation to an agent's arrays, and the agent's action back."""

    observation_space: Space[Any]
    action_space: Space[Any]

    def encode(self, observed: Any, /) -> Floats32: ...

    def decode(self, action: Any, observed: Any, /) -> Any: ...


class Game(Protocol):
    """Episodes of one world, or of a batch of worlds whose axis leads every array."""

    steps: int  # in an episode

    @property
    def codec(self) -> Codec: ...

    def start(self, seed: int | None, rng: np.random.Generator) -> Floats32:
        """Starts an episode. A `seed` of None continues from the last seed, which `rng` is from."""

    def step(self, action: Any) -> tuple[Floats32, Any, dict[str, Any]]:
        """The next observation, the reward, and the metrics of this step."""


class RobotCodec(Codec, Protocol):
    """One whose spaces are a row for each robot."""

    robot_observation_space: Space[Any]
    robot_action_space: Space[Any]


class RobotGame(Game, Protocol):
    """One in which each robot can be an agent."""

    @property
    def codec(self) -> RobotCodec: ...

    def step_robots(self, action: Any) -> tuple[Floats32, Floats, dict[str, Any]]:
        """As `step`, but the reward and the metrics are each robot's own."""
