"""The environment of shared access. A step is one slot of the loop that a run uses.

A robot earns 1 for a slot in which its traffic arrives in time, and the reward is their mean.
"""

from dataclasses import replace
from typing import Any, cast

import numpy as np
from gymnasium.vector.utils import batch_space, iterate

from iort.access.shared_keys import SharedScenario
from iort.core.arrays import Floats, Floats32
from iort.core.slot import SharedLinks
from iort.errors import InputError
from iort.roaming.env.codec import SharedCodec
from iort.runtime.loop import Loop

# The fields of `SharedLinks` that `info` holds.
_REPORTED = ("qos_met", "cell", "power_w", "sinr", "goodput_bps", "delay_s", "loss", "position_m")


class SharedGame:
    """One world, or a `batch` of them that are stepped in turn."""

    def __init__(self, scenario: SharedScenario, batch: tuple[int, ...], **options: str) -> None:
        self.codec, self.steps = SharedCodec(scenario, **options), scenario.slots
        self._scenario, self._batch = scenario, batch
        self._batch_space = batch_space(self.codec.action_space, *batch)
        self._worlds: list[tuple[Loop, Any]] = []  # each with the observation that it waits on

    def start(self, seed: int | None, rng: np.random.Generator) -> Floats32:
        """Without a batch, a `seed` gives the world of a run with that seed."""
        own = seed is not None and not self._batch
        seeds = [seed] if own else rng.integers(2**63, size=self._batch or 1).tolist()
        loops = (Loop(replace(self._scenario, seed=cast(int, each))) for each in seeds)
        self._worlds = [(loop, loop.open()) for loop in loops]
        return self._observation()

    def step(self, action: Any) -> tuple[Floats32, Any, dict[str, Any]]:
        observation, reward, info = self.step_robots(action)
        share = reward.sum(axis=-1) / reward.shape[-1]
        return observation, share, info | {"qos_share": share}

    def step_robots(self, action: Any) -> tuple[Floats32, Floats, dict[str, Any]]:
        actions = list(iterate(self._batch_space, action)) if self._batch else [action]
        if len(actions) != len(self._worlds):
            raise InputError(f"there are {len(actions)} actions for {len(self._worlds)} worlds.")
        decoded = [
            self.codec.decode(a, seen) for a, (_, seen) in zip(actions, self._worlds, strict=True)
        ]
        links = []
        for index, (loop, _) in enumerate(self._worlds):
            links.append(cast(SharedLinks, loop.close(decoded[index]).links))
            self._worlds[index] = loop, loop.open()
        info = {name: self._joined([getattr(each, name) for each in links]) for name in _REPORTED}
        return self._observation(), info["qos_met"].astype(float), info

    def _observation(self) -> Floats32:
        return self._joined([self.codec.encode(seen) for _, seen in self._worlds])

    def _joined(self, arrays: list[Any]) -> Any:
        """A copy, so that writing into it changes no world."""
        return np.array(arrays if self._batch else arrays[0])
