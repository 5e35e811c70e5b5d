"""Log-normal shadowing that is correlated over the ground. Leading axes are batch axes.

    loss_db(x) = sigma_db * sqrt(2 / N) * sum of cos(k[n] . x + phase[n]) over N waves

The wave vectors `k` are drawn from the spectrum of the exponential correlation function.
"""

import math

import numpy as np

from iort.channel.wave_phases import WAVES, fill_phases
from iort.core.arrays import Bools, Floats, chunks

_CACHE_FACTOR = 16  # chunks this much smaller than usual stay in the processor's cache


class Shadowing:
    """For each cell a fixed field over the ground, with correlation `exp(-distance / range)`.

    It is a sum of plane waves, so it needs no grid and a place always has the same value.
    """

    def __init__(
        self, sigma_db: float, range_m: float, cells: tuple[int, ...], rng: np.random.Generator
    ) -> None:
        """`cells` is the shape [..., cell], with an axis for any batch of worlds."""
        shape = (*cells[:-1], 1, cells[-1], WAVES)
        # One wave from each of equal slices of that correlation's spectrum.
        above = 1 - (np.arange(WAVES) + rng.random(shape)) / WAVES
        wave_per_m = np.sqrt(np.maximum(above, 1e-6) ** -2 - 1) / range_m
        bearing_rad, phase_rad = rng.uniform(-np.pi, np.pi, (2, *shape))
        parts = wave_per_m * np.cos(bearing_rad), wave_per_m * np.sin(bearing_rad), phase_rad
        self._turns = np.stack(parts, axis=-2).reshape(-1, cells[-1], 3, WAVES) / (2 * np.pi)
        self._world = np.arange(len(self._turns)).reshape(*cells[:-1], 1)
        self._amplitude_db = np.full(WAVES, sigma_db * math.sqrt(2 / WAVES))

    def loss_db(self, robot_m: Floats, where: Bools | bool = True) -> Floats:
        """[..., robot, cell], from [..., robot, 2 or more]. It is 0 where `where` is false."""
        world = self._world + np.zeros(robot_m.shape[:-1], np.int64)
        shape = (*world.shape, self._turns.shape[1])
        places, wanted = np.empty((*world.shape, 2)), np.empty(shape, bool)
        places[:], wanted[:] = robot_m[..., :2], where
        world, places, wanted = world.ravel(), places.reshape(-1, 2), wanted.reshape(-1, shape[-1])
        loss_db = np.zeros(wanted.shape)
        for some in chunks(len(world), shape[-1] * WAVES * _CACHE_FACTOR):
            links = wanted[some]
            # Within one turn float32 is exact to 1e-7, and numpy's cosine is ten times as fast.
            waves = np.empty((links.size, WAVES), np.float32)
            waves = waves[: fill_phases(self._turns, world[some], places[some], links, waves)]
            waves *= np.float32(2 * np.pi)
            loss_db[some][links] = np.cos(waves, out=waves) @ self._amplitude_db
        return loss_db.reshape(shape)
