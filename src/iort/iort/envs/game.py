"""What a setting supplies, so that one environment class and one adapter serve either."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray

from iort.errors import InputError
from iort.scenario.keys import Scenario
from iort.scenario.loading import load_scenario

Features = NDArray[np.float32]
Source = str | Path | Scenario | None


class Codec(Protocol):
    """Between an agent's arrays and an allocator's question and answer."""

    observation_space: Space[Any]
    action_space: Space[Any]

    def encode(self, question: Any, /) -> Features: ...

    def decode(self, action: Any, question: Any, /) -> Any: ...


class Game(Protocol):
    """Episodes of one world, or of a batch of worlds whose axis leads every array."""

    steps: int  # in an episode

    @property
    def codec(self) -> Codec: ...

    def start(self, seed: int | None, rng: np.random.Generator) -> Features:
        """`seed` is None to go on from the last one. `rng` was made from that last seed."""

    def step(self, action: Any) -> tuple[Features, Any, dict[str, Any]]:
        """The next observation, the reward, and the figures of this step."""


def scenario_for(setting: str, source: Source, overrides: Mapping[str, Any] | None) -> Any:
    """The scenario that an environment's arguments ask for. By default, the setting's preset."""
    if not isinstance(source, Scenario):
        source = load_scenario(source or setting, overrides)
    elif overrides:
        raise InputError("overrides go with a preset or a file, not with a loaded scenario.")
    if source.setting != setting:
        raise InputError(f"{source.name} is a {source.setting} scenario, not a {setting} one.")
    return source
