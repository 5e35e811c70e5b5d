"""The channel of a radio map: gain_db = the map's level - the power at which that level holds.

Levels are interpolated in dB. The scenario's law and walls stand in where the map has no level,
for a cell that it lacks, and for one that an event has moved. Beyond the grid they carry on from
the level at its edge. No shadowing is drawn on top of a map, since its levels include it.
"""

import functools
import math
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from iort.channel import Channel
from iort.channel.log_distance import LogDistance, LogDistanceKeys
from iort.channel.radio_map_lookup import HEADROOM_M, GridLookup
from iort.core.arrays import Bools, Floats, chunks
from iort.core.units import to_db
from iort.scenario.embedded.radio_map import RadioMap
from iort.scenario.embedding import radio_map_of
from iort.scenario.keys import Scenario

_LOG_PER_DB = math.log(10) / 10


class RadioMapChannel(Channel):
    is_estimate = True

    def __init__(
        self, scenario: Scenario, rng: np.random.Generator, radio_map: RadioMap | None = None
    ) -> None:
        """`radio_map`, if given, replaces the file that the scenario names."""
        super().__init__(scenario, rng)
        keys = self._keys = cast(LogDistanceKeys, scenario.radio)
        self._law = LogDistance(scenario, rng)
        radio_map = radio_map or radio_map_of(scenario)
        self._grid = _grid_of(radio_map, _Layout(keys, scenario.site, scenario.cells, scenario))
        self._exponent = keys.path_loss.slope_db / 10
        self._cells_at, self._unmapped = b"", np.zeros(0, dtype=np.int64)

    def mean_gain(self, robot_m: Floats, cell_m: Floats) -> Floats:
        place_m, cell_m = np.asarray(robot_m, float).reshape(-1, 3), self._noted(cell_m)
        gain = np.empty((len(place_m), len(cell_m)))  # its logarithm at first
        outside = self._grid.log_gain.interpolate(
            place_m, cell_m, self._exponent, self._keys.min_distance_m, gain
        )
        if outside and self._law.wall_loss_db:
            off, edge_m = self._off_the_grid(place_m)
            there, edge = self.scenario.site.obstacles_crossed(
                np.stack([place_m[off], edge_m[off]]), cell_m
            )
            gain[off] -= _LOG_PER_DB * self._law.wall_loss_db * (there - edge)
        gain = np.exp(gain, out=gain).reshape(*robot_m.shape[:-1], len(cell_m))
        if len(self._unmapped):
            self._law.worlds = self.worlds
            gain[..., self._unmapped] = self._law.mean_gain(robot_m, cell_m)[..., self._unmapped]
        return gain

    def sigma_db(self, robot_m: Floats, cell_m: Floats) -> Floats:
        place_m, cell_m = np.asarray(robot_m, float).reshape(-1, 3), self._noted(cell_m)
        sigma_db, law_db = np.empty((len(place_m), len(cell_m))), self._keys.shadowing_db
        self._grid.sigma_db.interpolate(place_m, cell_m, 0.0, 1.0, sigma_db)
        off, _ = self._off_the_grid(place_m)
        sigma_db[off] = np.maximum(sigma_db[off], law_db)
        sigma_db[:, self._unmapped] = law_db
        return sigma_db.reshape(*robot_m.shape[:-1], len(cell_m))

    def _noted(self, cell_m: Floats) -> Floats:
        """Finds the cells that the map does not hold, whenever the cells have moved."""
        cell_m = np.asarray(cell_m, float)
        if (cells_at := cell_m.tobytes()) != self._cells_at:
            if cell_m.shape != self._grid.cell_m.shape:
                raise ValueError("a radio map gives the gains of all the scenario's cells at once")
            moved = (cell_m != self._grid.cell_m).any(axis=1)
            self._cells_at, self._unmapped = cells_at, np.flatnonzero(moved | self._grid.lacking)
        return cell_m

    def _off_the_grid(self, place_m: Floats) -> tuple[Bools, Floats]:
        """Which places are, and the nearest point of the grid to each."""
        edge_m = np.clip(place_m, *self._grid.corners_m)
        return (edge_m != place_m).any(axis=1), edge_m


@dataclass(frozen=True)
class _Layout:
    """A scenario that equals any other with the same gains, as each episode has its own seed."""

    radio: object
    site: object
    cells: object
    scenario: Scenario = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class _Grid:
    """The map in the order of the scenario's cells, with its gaps filled."""

    log_gain: GridLookup
    sigma_db: GridLookup
    corners_m: Floats  # [2, 3]
    cell_m: Floats  # [cell, 3]
    lacking: Bools  # [cell]


@functools.lru_cache(maxsize=2)
def _grid_of(radio_map: RadioMap, layout: _Layout) -> _Grid:
    scenario, keys = layout.scenario, cast(LogDistanceKeys, layout.radio)
    law = LogDistance(scenario, np.random.default_rng(0))
    cell_m = np.array([(cell.x_m, cell.y_m, cell.z_m) for cell in scenario.cells], float)
    x_m, y_m, z_m = (np.array(a, float) for a in (radio_map.x_m, radio_map.y_m, radio_map.z_m))
    index_of = {name: index for index, name in enumerate(radio_map.cell)}
    log_gain, sigma_db = np.zeros((2, len(z_m), len(y_m), len(x_m), len(cell_m)), np.float32)
    band_gain_db = scenario.band_gain_db
    for column, cell in enumerate(scenario.cells):
        if (index := index_of.get(cell.name)) is None:
            continue
        gain_db = radio_map.rx_dbm[index] - radio_map.power_dbm[index]
        gap = np.isnan(gain_db)
        sigma_db[..., column] = np.where(gap, keys.shadowing_db, radio_map.sigma_db[index])
        gaps = np.argwhere(gap)
        for layer, row, along in (gaps[some].T for some in chunks(len(gaps), 3)):
            gap_m = np.column_stack([x_m[along], y_m[row], z_m[layer]])
            law_db = to_db(law.law_gain(gap_m, cell_m[[column]])[:, 0])
            gain_db[layer, row, along] = law_db + band_gain_db[column]
        log_gain[..., column] = _LOG_PER_DB * gain_db
    return _Grid(
        log_gain=GridLookup(x_m, y_m, z_m, log_gain),
        sigma_db=GridLookup(x_m, y_m, z_m, sigma_db),
        corners_m=np.array([(x_m[0], y_m[0], -np.inf), (x_m[-1], y_m[-1], z_m[-1] + HEADROOM_M)]),
        cell_m=cell_m,
        lacking=np.array([cell.name not in index_of for cell in scenario.cells]),
    )
