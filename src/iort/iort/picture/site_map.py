"""What a picture needs to know of each setting: its fixed parts, and what a good link is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from iort.arrays import Floats, Ints
from iort.occupancy.keys import OccupancyMap
from iort.picture.shapes import circle
from iort.scenario.keys import Scenario
from iort.units import to_db

LOAD_NAMES = ("empty", "up to half full", "up to full", "overloaded")
_UNITS_ACROSS = 125
_CARRIER_HEIGHT_M = 0.7
_CORNERS = [(0, 1), (2, 1), (2, 3), (0, 3)]  # among a box's west, south, east and north edge


class SiteMap(ABC):
    """Plane coordinates are [..., 2], in `map`."""

    grade_title: ClassVar[str]
    grade_names: ClassVar[tuple[str, str, str, str]]  # as `palette.GRADES`
    coverage_title: ClassVar[str]
    coverage_unit: ClassVar[str]

    outline_m: Floats  # [point, 2], closed and anticlockwise
    obstacles_m: Floats  # [obstacle, 4, 2], anticlockwise
    tallest_m: float
    ring_edges_m: Floats = np.empty((0, 0, 2))  # [ring + 1, point, 2], from the station outward
    ring_capacity_robots = 1.0

    def __init__(self, scenario: Any) -> None:
        self.cell = tuple(cell.name for cell in scenario.cells)
        self.cell_m = np.array([(cell.x_m, cell.y_m) for cell in scenario.cells])
        members = scenario.fleet.members()
        self.robot = tuple(robot.name for robot in members)
        self.kind = tuple(robot.kind for robot in members)

    @property
    def centre_m(self) -> Floats:
        return (self.outline_m.min(axis=0) + self.outline_m.max(axis=0)) / 2

    @property
    def span_m(self) -> float:
        return float(np.ptp(self.outline_m, axis=0).max())

    @property
    def unit_m(self) -> float:
        """The radius of a robot's mark: a few pixels, when the whole site is in view."""
        return self.span_m / _UNITS_ACROSS * min(1.0, (30 / len(self.robot)) ** 0.25)

    @property
    def mark_height_m(self) -> float:
        """Marks stand this far above their robots, where no obstacle hides them."""
        return self.tallest_m + self.unit_m

    def _show_map(self, own_map: OccupancyMap) -> None:
        """Unknown ground is drawn as the walls are: neither is driven on."""
        from iort.occupancy.boxes import MOST_BOXES, WALL_HEIGHT_M, boxes_m  # they bring scipy

        self.outline_m = np.array(own_map.bounds_m)[[*_CORNERS, _CORNERS[0]]]
        self.obstacles_m = boxes_m(own_map, with_unknown=True)[:MOST_BOXES, _CORNERS]
        self.tallest_m = WALL_HEIGHT_M

    def load_level(self, robots: Floats) -> Ints:
        """Indices into `LOAD_NAMES`, for rings with this many robots."""
        return np.searchsorted((0, 0.5, 1), robots / self.ring_capacity_robots)

    @abstractmethod
    def grade(self, links: Mapping[str, Any]) -> Ints:
        """Indices into `grade_names`, from the fields of `Links` with any leading axes."""

    @abstractmethod
    def coverage(self, position_m: Floats) -> Floats:
        """[place] in `coverage_unit`, higher being better, from [place, 3]."""

    @abstractmethod
    def limits(self) -> dict[str, Any]:
        """The constants that the explanation of a link quotes."""


class DisasterMap(SiteMap):
    grade_title = "Link rate, bit/s/Hz"
    grade_names = ("below QoS", "under 2", "2 to 4", "over 4")
    coverage_title = "SNR from the best cell at full power, without fading or interference"
    coverage_unit = "dB"

    def __init__(self, scenario: Any) -> None:
        from iort.disaster.network import network_of
        from iort.disaster.propagation import Propagation
        from iort.disaster.scenario import MAST_HEIGHT_M

        super().__init__(scenario)
        self._scenario, self._network, ruins = scenario, network_of(scenario), scenario.site.ruins
        self._propagation = Propagation(scenario)
        self.outline_m = scenario.site.radius_m * circle(96)
        corners = [
            complex(ruin.x_m, ruin.y_m)
            + complex(x * ruin.length_m, y * ruin.width_m) / 2 * 1j ** (ruin.yaw_deg / 90)
            for ruin in ruins
            for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]
        self.obstacles_m = np.array(corners, dtype=complex).view(np.float64).reshape(-1, 4, 2)
        self.tallest_m = max([MAST_HEIGHT_M, *(ruin.height_m for ruin in ruins)])
        if scenario.site.map:
            self._show_map(scenario.site.map)

    def grade(self, links: Mapping[str, Any]) -> Ints:
        return (1 + np.digitize(links["rate_bps_hz"], (2, 4))) * links["qos_met"]

    def coverage(self, position_m: Floats) -> Floats:
        from iort.disaster.channel import cell_path_gain, obstructed

        network = self._network
        gain = cell_path_gain(position_m, network.position_m, self._scenario.radio)
        gain = obstructed(gain, self._propagation.losses_db(position_m, network.position_m))
        return to_db((gain * network.power_budget_w).max(axis=-1) / network.noise_w)

    def limits(self) -> dict[str, Any]:
        from iort.disaster.network import needs_bps_hz

        return {
            "noise_w": self._network.noise_w,
            "backhaul_bps_hz": self._network.backhaul_bps_hz.tolist(),
            "qos_bps_hz": needs_bps_hz(self._scenario).tolist(),
        }


class WarehouseMap(SiteMap):
    grade_title = "Link: power needed"
    grade_names = ("packets waiting", "over 1 mW", "0.01 to 1 mW", "under 0.01 mW")
    coverage_title = "power in hand before a robot falls silent, without fading"
    coverage_unit = "dB"

    def __init__(self, scenario: Any) -> None:
        from iort.warehouse.uplink import Uplink

        super().__init__(scenario)
        self._uplink = uplink = Uplink(scenario)
        bounds_m = np.array(scenario.site.bounds_m)
        self.outline_m = bounds_m[[*_CORNERS, _CORNERS[0]]]
        edges_m = np.array(scenario.site.racks_m()).reshape(-1, 4)
        self.obstacles_m = edges_m[:, _CORNERS]
        self.tallest_m = max(scenario.site.rack_height_m, _CARRIER_HEIGHT_M)
        if scenario.site.map:
            self._show_map(scenario.site.map)
        radii_m = np.arange(uplink.rings + 1) * uplink.ring_width_m
        radii_m[-1] *= 1.5  # or its polygon would cut the farthest corner
        circles_m = uplink.station_m + radii_m[:, None, None] * circle(72)
        self.ring_edges_m = np.clip(circles_m, bounds_m[:2], bounds_m[2:])
        self.ring_capacity_robots = uplink.capacity_robots

    def grade(self, links: Mapping[str, Any]) -> Ints:
        # Without the fading, which is new in every slot and would make the colours flicker.
        return (3 - np.digitize(links["power_w"] * links["fading"], (1e-5, 1e-3))) * links[
            "qos_met"
        ]

    def coverage(self, position_m: Floats) -> Floats:
        uplink = self._uplink
        power_w = uplink.unfaded_power_w(
            uplink.distance_m(position_m), uplink.wall_gain(position_m)
        )
        return to_db(uplink.max_power_w / power_w)

    def limits(self) -> dict[str, Any]:
        uplink = self._uplink
        return {
            "noise_w": uplink.noise_w,
            "max_power_w": uplink.max_power_w,
            "level_w": uplink.level_w.tolist(),
            "capacity_robots": uplink.capacity_robots,
        }


def site_map(scenario: Scenario) -> SiteMap:
    """Each imports only its own setting, since the warehouse's brings scipy."""
    return (DisasterMap if scenario.setting == "disaster" else WarehouseMap)(scenario)
