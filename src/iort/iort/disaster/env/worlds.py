"""Precomputes the gains that an agent will observe, since its actions cannot change them.

numpy's cost is in its calls, not in the size of such small arrays. So the loop's own mobility moves
the robots of many episodes at once, and its own channel measures many slots at once.
State is kept in objects, since an environment that held a generator could not be copied or pickled.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from iort.access.network import network_of
from iort.channel.fading import Normals
from iort.channel.kinds import make_channel
from iort.channel.reports import Reports
from iort.core.arrays import Floats
from iort.core.copying import allow_typed_views
from iort.core.seeds import Stream, generator
from iort.disaster.env.quick_normals import QuickNormals
from iort.disaster.observation import fading_channel
from iort.disaster.scenario import DisasterScenario
from iort.mobility.gauss_markov import SteeredMobility
from iort.mobility.kinematics import KinematicFleet
from iort.mobility.starts import roster

_BLOCK_GAINS = 30_000  # few enough to stay in the processor's cache
_BLOCK_SLOTS = 128
_EPISODES_AHEAD = 128
_POSES_AHEAD = 600_000  # 29 MB


class _Tracks:
    """Where the robots of a batch of worlds go, worked out a block of slots at a time."""

    def __init__(
        self, scenario: DisasterScenario, batch: tuple[int, ...], block_slots: int, *, shared: bool
    ) -> None:
        """`shared` keeps every block, for episodes that each take one of the worlds."""
        self.scenario, self.cell_m = scenario, network_of(scenario).position_m
        robots = roster(scenario, batch)
        self._fleet = KinematicFleet(robots, scenario.slot_s)
        self._mobility = SteeredMobility(scenario, robots)
        self._block_slots, self._shared = block_slots, shared
        self._slots = scenario.slots + 1  # for the observation that follows the last action
        self._kept: list[tuple[Floats, Floats]] = []

    def __getstate__(self) -> dict[str, Any]:
        allow_typed_views()
        return vars(self)

    def block(self, number: int) -> tuple[Floats, Floats]:
        """Positions and velocities [slot, ..., robot, 3]. Blocks are first asked for in order."""
        if number < len(self._kept):
            return self._kept[number]
        fleet, first = self._fleet, number * self._block_slots
        slots = range(first, min(first + self._block_slots, self._slots))
        # As `vectors` lays them out, with each component contiguous.
        position_m, velocity_mps = np.moveaxis(
            np.empty((2, 3, len(slots), *fleet.poses.yaw_rad.shape)), 1, -1
        )
        for row, slot in enumerate(slots):
            position_m[row], velocity_mps[row] = fleet.poses.position_m, fleet.poses.velocity_mps
            fleet.step(self._mobility.motion(slot, fleet.poses))
        if self._shared:
            self._kept.append((position_m, velocity_mps))
        return position_m, velocity_mps


class Episode:
    def __init__(
        self, tracks: _Tracks, world: int | slice, rng: Normals, batch: tuple[int, ...], *index: int
    ) -> None:
        """`world` selects from the tracks, and `index` is the episode's substream of their seed."""
        self._tracks, self._world, self._blocks = tracks, world, 0
        scenario, seed = tracks.scenario, tracks.scenario.seed
        channel = make_channel(scenario, generator(seed, Stream.SHADOWING, *index), batch)
        fleet = (*batch, len(scenario.fleet.members()))
        self._channel = fading_channel(scenario, channel, fleet, rng)
        noise = generator(seed, Stream.MEASUREMENT, *index)
        self._reports = Reports(scenario.radio, scenario.slot_s, noise)

    def next_block(self) -> tuple[Floats, Floats, Floats]:
        """The true, the reported and the path gains of the next slots."""
        position_m, velocity_mps = (
            each[:, self._world] for each in self._tracks.block(self._blocks)
        )
        self._blocks += 1
        gain, mean_gain = self._channel.measure(position_m, velocity_mps, self._tracks.cell_m)
        return gain, self._reports.of(gain), mean_gain


class Episodes:
    """Endless. Without a batch, the first is the world of a run with that `seed`, if any."""

    def __init__(
        self,
        scenario: DisasterScenario,
        batch: tuple[int, ...],
        seed: int | None,
        rng: np.random.Generator,
    ) -> None:
        self._scenario, self._batch, self._rng = scenario, batch, rng
        self._run_seed = None if batch else seed
        robots = len(scenario.fleet.members())
        gains = math.prod(batch) * robots * len(scenario.cells) * scenario.radio.subchannels
        self._block_slots = min(max(1, _BLOCK_GAINS // gains), _BLOCK_SLOTS)
        fitting = min(max(1, _POSES_AHEAD // (robots * scenario.slots)), _EPISODES_AHEAD)
        self._ahead = self._used = 1 if batch else fitting

    def draw(self) -> Episode:
        if (seed := self._run_seed) is not None:
            self._run_seed = None
            own = _Tracks(replace(self._scenario, seed=seed), (), self._block_slots, shared=False)
            return Episode(own, slice(None), generator(seed, Stream.FADING), ())
        if self._used == self._ahead:
            self._used, self._seed = 0, int(self._rng.integers(2**63))
            drawn, worlds = replace(self._scenario, seed=self._seed), self._batch or (self._ahead,)
            self._tracks = _Tracks(drawn, worlds, self._block_slots, shared=self._ahead > 1)
        number, self._used = self._used, self._used + 1
        normals = QuickNormals(generator(self._seed, Stream.FADING, number))
        world = slice(None) if self._batch else number
        return Episode(self._tracks, world, normals, self._batch, number)
