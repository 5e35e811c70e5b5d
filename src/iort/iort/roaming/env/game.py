"""The environment of shared access. A step is one slot of the loop that a run uses.

A robot's reward is 1 for a slot in which its traffic arrives in time. The fleet's is their mean.
"""

from typing import Any

import numpy as np
from gymnasium.vector.utils import batch_space, iterate

from iort.access.shared_keys import SharedScenario
from iort.core.arrays import Floats, Floats32
from iort.errors import InputError
from iort.roaming.contract import ValidAssociation
from iort.roaming.env.codec import SharedCodec
from iort.roaming.env.features import candidates
from iort.runtime.loop import Loop

# The fields of `SharedLinks` that `info` holds.
_REPORTED = ("qos_met", "cell", "power_w", "sinr", "goodput_bps", "delay_s", "loss", "position_m")


class SharedGame:
    """One world, or a `batch` of them that are stepped in turn."""

    def __init__(self, scenario: SharedScenario, batch: tuple[int, ...], **options: str) -> None:
        self.codec, self.steps = SharedCodec(scenario, **options), scenario.slots
        self._scenario, self._batch = scenario, batch
        self._batch_space = batch_space(self.codec.action_space, *batch)
        self._worlds: list[_World] = []

    def start(self, seed: int | None, rng: np.random.Generator) -> Floats32:
        """Without a batch, a `seed` gives the world of a run with that seed."""
        if seed is None or self._batch:
            seeds = rng.integers(2**63, size=self._batch or 1).tolist()
        else:
            seeds = [seed]
        self._worlds = [_World(self._scenario.with_seed(each), self.codec) for each in seeds]
        observations = np.array([world.observation for world in self._worlds])
        return observations if self._batch else observations[0]

    def step(self, action: Any) -> tuple[Floats32, Any, dict[str, Any]]:
        observation, info = self._step(action)
        met = info["qos_met"]
        share = met.mean(axis=-1) if self._batch else np.count_nonzero(met) / len(met)
        info["qos_share"] = share
        return observation, share, info

    def step_robots(self, action: Any) -> tuple[Floats32, Floats, dict[str, Any]]:
        observation, info = self._step(action)
        return observation, info["qos_met"].astype(float), info

    def _step(self, action: Any) -> tuple[Floats32, dict[str, Any]]:
        """`info` holds copies, so that writing into it changes no world."""
        codec, worlds = self.codec, self._worlds
        if not self._batch:
            fields = worlds[0].step(codec.decode_among(worlds[0].listed, action))
            return worlds[0].observation, {name: fields[name].copy() for name in _REPORTED}
        actions = list(iterate(self._batch_space, action))
        if len(actions) != len(worlds):
            raise InputError(f"there are {len(actions)} actions for {len(worlds)} worlds.")
        # All are decoded first, so that a refused action leaves the worlds in step.
        decoded = [codec.decode_among(w.listed, a) for w, a in zip(worlds, actions, strict=True)]
        links = [world.step(each) for each, world in zip(decoded, worlds, strict=True)]
        info = {name: np.array([fields[name] for fields in links]) for name in _REPORTED}
        return np.array([world.observation for world in worlds]), info


class _World:
    """A run's loop, and the observation for which it awaits an action."""

    def __init__(self, scenario: SharedScenario, codec: SharedCodec) -> None:
        self._loop, self._codec = Loop(scenario), codec
        self._open()

    def step(self, association: ValidAssociation) -> dict[str, Any]:
        """The fields of the slot's `SharedLinks`."""
        links = self._loop.close(association).links
        self._open()
        return vars(links)

    def _open(self) -> None:
        seen: Any = self._loop.open()
        self.listed = candidates(seen)
        self.observation = self._codec.encode_among(self.listed, seen)
