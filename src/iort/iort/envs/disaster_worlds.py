"""The gains that an agent will meet, worked out ahead: nothing that it does can change them.

numpy's cost is in its calls, not in the size of such small arrays. So the loop's own mobility moves
the robots of many episodes at once, and its own channel measures many slots at once.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from iort.arrays import Floats
from iort.disaster.channel import Channel, Normals
from iort.disaster.impairments import Reports
from iort.disaster.mobility import DisasterMobility
from iort.disaster.network import network_of
from iort.disaster.propagation import Propagation
from iort.disaster.roster import roster
from iort.disaster.scenario import DisasterScenario
from iort.envs.quick_normals import QuickNormals
from iort.fleet import KinematicFleet
from iort.seeds import Stream, generator

Tracks = Iterator[tuple[Floats, Floats]]  # blocks of positions and velocities [slot, ..., robot, 3]
Episode = Iterator[tuple[Floats, Floats, Floats]]  # blocks of true, reported and path gains

_BLOCK_GAINS = 30_000  # few enough to stay in the processor's cache
_BLOCK_SLOTS = 128
_EPISODES_AHEAD = 128
_POSES_AHEAD = 600_000  # 29 MB


def episodes(
    scenario: DisasterScenario, batch: tuple[int, ...], seed: int | None, rng: np.random.Generator
) -> Iterator[Episode]:
    """Endless. Without a batch, the first is the world of a run with that `seed`, if any."""
    robots = len(scenario.fleet.members())
    gains = math.prod(batch) * robots * len(scenario.cells) * scenario.radio.subchannels
    block_slots = min(max(1, _BLOCK_GAINS // gains), _BLOCK_SLOTS)
    cell_m = network_of(scenario).position_m

    def measured(tracks: Tracks, normals: Normals, seed: int, *episode: int) -> Episode:
        radio, slot_s = scenario.radio, scenario.slot_s
        shadowing = generator(seed, Stream.SHADOWING, *episode)
        propagation = Propagation(scenario, (*batch, len(cell_m)), shadowing)
        channel = Channel(radio, cell_m, slot_s, (*batch, robots), normals, propagation)
        reports = Reports(radio, slot_s, generator(seed, Stream.MEASUREMENT, *episode))
        for gain, mean_gain in itertools.starmap(channel.measure, tracks):
            yield gain, reports.of(gain), mean_gain

    if seed is not None and not batch:
        tracks = _tracks(replace(scenario, seed=seed), (), block_slots)
        yield measured(tracks, generator(seed, Stream.FADING), seed)
    ahead = min(max(1, _POSES_AHEAD // (robots * scenario.slots)), _EPISODES_AHEAD)
    while True:
        drawn = replace(scenario, seed=int(rng.integers(2**63)))
        together = _tracks(drawn, batch or (ahead,), block_slots)
        each = [together] if batch else _one_by_one(together, ahead)
        for number, tracks in enumerate(each):
            normals = QuickNormals(generator(drawn.seed, Stream.FADING, number))
            yield measured(tracks, normals, drawn.seed, number)


def _tracks(scenario: DisasterScenario, batch: tuple[int, ...], block_slots: int) -> Tracks:
    """One slot more than a run has, for the observation that follows the last action."""
    robots = roster(scenario, batch)
    fleet, mobility = KinematicFleet(robots, scenario.slot_s), DisasterMobility(scenario, robots)
    for first in range(0, scenario.slots + 1, block_slots):
        slots = range(first, min(first + block_slots, scenario.slots + 1))
        # As `vectors` lays them out, with each component contiguous.
        position_m, velocity_mps = np.moveaxis(
            np.empty((2, 3, len(slots), *robots.start.yaw_rad.shape)), 1, -1
        )
        for row, slot in enumerate(slots):
            position_m[row], velocity_mps[row] = fleet.poses.position_m, fleet.poses.velocity_mps
            fleet.step(mobility.motion(slot, fleet.poses))
        yield position_m, velocity_mps


def _one_by_one(together: Tracks, worlds: int) -> Iterator[Tracks]:
    """Each world's own tracks. A block is worked out when the first of them reaches it."""

    def own(blocks: Tracks, world: int) -> Tracks:
        return (
            (position_m[:, world], velocity_mps[:, world]) for position_m, velocity_mps in blocks
        )

    copies = [together] if worlds == 1 else itertools.tee(together, worlds)
    return map(own, copies, range(worlds))
