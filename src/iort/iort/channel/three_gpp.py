"""3GPP's channels on a scenario's site: urban macro, urban micro and the indoor factory.

    loss_db = the law's loss with or without line of sight + shadowing - the sector's gain

A link has line of sight if it crosses no ruin, wall or rack. On a site with none of these, that is
drawn with the law's probability, from a field that varies smoothly over the ground.
"""

from abc import abstractmethod
from typing import cast

import numpy as np

from iort.channel import Channel
from iort.channel.log_distance import LogDistanceKeys
from iort.channel.sectors import Sectors
from iort.channel.shadowing import Shadowing
from iort.channel.three_gpp_laws import FACTORIES, Geometry, Law, UrbanMacro, UrbanMicro
from iort.core.arrays import Bools, Floats
from iort.core.units import from_db
from iort.errors import InputError
from iort.scenario.keys import Scenario

_HIGHEST_MAST_M = 35.0  # in either report; a cell above this is the aerial end of its links
_CARRIERS_GHZ = (0.5, 100)  # the range of TR 38.901


class ThreeGpp(Channel):
    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        radio = cast(LogDistanceKeys, scenario.radio)
        self._keys, self._sectors = radio.three_gpp, Sectors(scenario.cells)
        self._law = self._chosen_law()
        self._carrier_ghz = (
            np.array([c.carrier_hz or radio.carrier_hz for c in scenario.cells]) / 1e9
        )
        if (self._carrier_ghz != self._carrier_ghz.clip(*_CARRIERS_GHZ)).any():
            raise InputError(
                f"radio.carrier_hz: {radio.channel} holds from 0.5 to 100 GHz, not at "
                f"{radio.carrier_hz:g} Hz. Write 3.5 GHz as 3.5e9."
            )
        self._mast_m = np.array([0 if c.z_m else self._law.cell_height_m for c in scenario.cells])
        self._fields: list[Shadowing] = []

    @abstractmethod
    def _chosen_law(self) -> Law: ...

    def mean_gain(self, robot_m: Floats, cell_m: Floats) -> Floats:
        robot_m, cell_m = self._antennas_m(robot_m, cell_m)
        link = self._geometry(robot_m, cell_m)
        self.line_of_sight = clear = self._line_of_sight(robot_m, cell_m, link)
        los_db, nlos_db = self._law.losses_db(link)
        self.losses_db = losses_db = {"wall_loss_db": np.where(clear, 0.0, nlos_db - los_db)}
        if self._keys.shadowing:
            (los_sigma_db, nlos_sigma_db), (los, nlos, _) = self._law.sigmas_db(link), self._drawn()
            losses_db["shadowing_db"] = los_sigma_db * los.loss_db(robot_m, clear)
            losses_db["shadowing_db"] += nlos_sigma_db * nlos.loss_db(robot_m, ~clear)
        return from_db(self._sectors.gain_db(robot_m, cell_m) - los_db - sum(losses_db.values()))

    def sigma_db(self, robot_m: Floats, cell_m: Floats) -> Floats:
        robot_m, cell_m = self._antennas_m(robot_m, cell_m)
        link = self._geometry(robot_m, cell_m)
        return np.where(self._line_of_sight(robot_m, cell_m, link), *self._law.sigmas_db(link))

    def _antennas_m(self, robot_m: Floats, cell_m: Floats) -> tuple[Floats, Floats]:
        robot_m, cell_m, lowest_m = (
            np.array(robot_m, float),
            np.array(cell_m, float),
            self._keys.robot_height_m,
        )
        robot_m[..., 2] = np.maximum(robot_m[..., 2], lowest_m)
        cell_m[:, 2] = np.maximum(cell_m[:, 2] + self._mast_m, lowest_m)
        return robot_m, cell_m

    def _geometry(self, robot_m: Floats, cell_m: Floats) -> Geometry:
        ground_m = np.hypot(robot_m[..., :1] - cell_m[:, 0], robot_m[..., 1:2] - cell_m[:, 1])
        robot_z_m, cell_z_m = robot_m[..., 2:], cell_m[:, 2]
        direct_m = np.maximum(
            np.hypot(ground_m, robot_z_m - cell_z_m), self.scenario.radio.min_distance_m
        )
        if cell_z_m.max() > _HIGHEST_MAST_M:  # a link is the same both ways, so the ends may swap
            swap = cell_z_m > np.maximum(robot_z_m, _HIGHEST_MAST_M)
            robot_z_m, cell_z_m = (
                np.where(swap, cell_z_m, robot_z_m),
                np.where(swap, robot_z_m, cell_z_m),
            )
        return Geometry(ground_m, direct_m, robot_z_m, cell_z_m, self._carrier_ghz)

    def _line_of_sight(self, robot_m: Floats, cell_m: Floats, link: Geometry) -> Bools:
        rule, site = self._keys.line_of_sight, self.scenario.site
        if rule in ("always", "never"):
            return np.full(link.ground_m.shape, rule == "always")
        if rule == "site" and site.obstructs_radio:
            return site.obstacles_crossed(robot_m, cell_m) == 0
        from scipy.special import ndtr  # a scenario must load without scipy

        return ndtr(self._drawn()[2].loss_db(robot_m)) < self._law.los_probability(link)

    def _drawn(self) -> list[Shadowing]:
        """Unit normal fields for the shadowing with and without line of sight, and for that state.

        They are drawn on first use, once `worlds` is known.
        """
        if not self._fields:
            ranges_m = *self._law.shadowing_distances_m, self._law.los_distance_m
            cells = (*self.worlds, len(self.scenario.cells))
            self._fields = [Shadowing(1.0, range_m, cells, self.rng) for range_m in ranges_m]
        return self._fields


class Uma(ThreeGpp):
    def _chosen_law(self) -> Law:
        return UrbanMacro()


class Umi(ThreeGpp):
    def _chosen_law(self) -> Law:
        return UrbanMicro()


class Inf(ThreeGpp):
    def _chosen_law(self) -> Law:
        return FACTORIES[self._keys.factory]
