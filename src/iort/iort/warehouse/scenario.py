"""The keys of a warehouse scenario. Defaults are those of the model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from iort.access.noma_keys import NomaKeys
from iort.channel.log_distance import LogDistanceKeys, PathLoss
from iort.core.arrays import Floats
from iort.mobility.keys import GridTaskKeys
from iort.scenario import sections
from iort.scenario.keys import LONGEST_RUN_S, Scenario, refuse_impossible
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import (
    COORDINATE,
    MAX_ROBOTS,
    NAME_PATTERN,
    Cell,
    FleetOf,
    Limits,
    Physics,
    generated_names,
)
from iort.site.floor import RackedFloor

if TYPE_CHECKING:
    from iort.warehouse.grid import Grid

SCENARIO_TYPES = {  # by `radio.access`
    "noma": "iort.warehouse.scenario:WarehouseScenario",
    "wifi": "iort.warehouse.wifi_scenario:WifiWarehouseScenario",
    "cellular": "iort.warehouse.cellular_scenario:CellularWarehouseScenario",
}
MAX_ROBOT_TILES = 100_000_000  # robots times tiles: each robot holds a field of distances

_ROOM_AMONG_RACKS = "Use fewer robots, fewer racks or a larger floor."
_ROOM_ON_A_MAP = "Use fewer robots, or lower site.tile_m and fleet.limits.radius_m."


@dataclass(frozen=True, kw_only=True)
class Station:
    name: str = key("Its name, which no robot may have.", "station", pattern=NAME_PATTERN)
    x_m: float | None = key("Its x. Null is the middle of the floor.", None, **COORDINATE)
    y_m: float | None = key("Its y. Null is the middle of the floor.", None, **COORDINATE)


@dataclass(frozen=True, kw_only=True)
class Radio(NomaKeys, LogDistanceKeys):
    path_loss_exponent: float = key(
        "The path-loss exponent: the mean gain is the distance to the power of minus this.",
        3.5,
        minimum=0,
        maximum=10,
    )

    @property
    def path_loss(self) -> PathLoss:
        return PathLoss(intercept_db=0, slope_db=10 * self.path_loss_exponent)


@dataclass(frozen=True, kw_only=True)
class Robot(sections.Robot):
    kind: Literal["carrier"] = key("A warehouse robot, which can move in any direction.", "carrier")
    start_m: tuple[float, float] | None = key(
        "It starts in the middle of the tile at this x and y. Null draws a tile from the seed.",
        None,
    )


@dataclass(frozen=True, kw_only=True)
class CarrierLimits(Limits):
    radius_m: float = key("A robot's bounding radius.", 0.3, exclusiveMinimum=0, maximum=50)
    max_speed_mps: float = key(
        "The top speed, at which a late robot catches up.", 1.5, exclusiveMinimum=0, maximum=100
    )


@dataclass(frozen=True, kw_only=True)
class Fleet(FleetOf[Robot]):
    robots: tuple[Robot, ...] = key("Robots with settings of their own.", (), maxItems=MAX_ROBOTS)
    limits: CarrierLimits = key("The robots' size and their limits of motion.", CarrierLimits)

    def generated(self, count: int, taken: set[str]) -> list[Robot]:
        return [Robot(name=name) for name in generated_names("carrier", count, taken)]


@dataclass(frozen=True, kw_only=True)
class Drives:
    carrier: Literal["velocity"] = key("A body that slides at the commanded velocity.", "velocity")


@dataclass(frozen=True, kw_only=True)
class Gazebo(Physics):
    drive: Drives = key("How each kind of robot is moved.", Drives)


@dataclass(frozen=True, kw_only=True)
class FloorScenario(Scenario):
    """What a warehouse is on any access."""

    setting: Literal["warehouse"] = key("The family of site and mobility.", "warehouse")
    duration_s: float = key(
        "Simulated time of a run.", 400.0, exclusiveMinimum=0, maximum=LONGEST_RUN_S
    )
    site: RackedFloor = key("The floor, and its racks or map.", RackedFloor)
    fleet: Fleet = key("The robots.", lambda: Fleet(size=25))
    mobility: GridTaskKeys = key("How robots cross the floor.", GridTaskKeys)
    gazebo: Gazebo = key("Settings that apply only to a run in Gazebo.", Gazebo)

    def __post_init__(self) -> None:
        self.refuse_repeated_names()
        self.refuse_uneven("gazebo.step_s", self.gazebo.step_s)
        self._refuse_impossible_pace()
        self._refuse_tight_tiles()

    def refuse_unworkable(self) -> None:
        self._refuse_crowding(self.fleet.members())
        refuse_impossible(self, self._why_unreachable)

    @property
    def slots_per_step(self) -> int:
        return max(1, round(self.site.tile_m / self.mobility.speed_mps / self.slot_s))

    @property
    def middle_m(self) -> tuple[float, float]:
        west_m, south_m, east_m, north_m = self.site.bounds_m
        return (west_m + east_m) / 2, (south_m + north_m) / 2

    @property
    def clearance_m(self) -> float:
        """The least distance between centres that tracking aims for."""
        return 2 * self.fleet.limits.radius_m + self.mobility.margin_m

    def why_undrivable(self, robot: sections.Robot) -> str:
        if robot.motion == "gauss_markov":
            return "nothing wanders in a warehouse. Set motion: iort, or self."
        least_m = 2 * (
            (robot.limits.radius_m or 0) + robot.pose.error_m + self.mobility.tolerance_m
        )
        if self.site.tile_m < least_m - 1e-9:
            return (
                "a tile must hold its radius, its pose.error_m and mobility.tolerance_m on each "
                f"side. Raise site.tile_m to {least_m:g}."
            )
        if self.site.map and self.site.clearance_from_walls_m < least_m / 2 - 1e-9:
            return f"it could stray into a wall. Raise site.wall_clearance_m to {least_m / 2:g}."
        return ""

    def _refuse_impossible_pace(self) -> None:
        speed_mps, fastest_mps = self.mobility.speed_mps, self.fleet.limits.max_speed_mps
        if speed_mps > fastest_mps:
            reason = f"must be at most {fastest_mps:g}, or raise fleet.limits.max_speed_mps."
            raise ImpossibleValueError("mobility.speed_mps", reason)
        fitting_mps = self.site.tile_m / (self.slots_per_step * self.slot_s)
        if not math.isclose(speed_mps, fitting_mps, rel_tol=1e-3):
            reason = f"a tile must take a whole number of slots. Try {fitting_mps:.5g}."
            raise ImpossibleValueError("mobility.speed_mps", reason)

    def _refuse_tight_tiles(self) -> None:
        tile_m, clearance_m = self.site.tile_m, self.clearance_m
        # One robot that follows another round a corner passes it at a tile over the root of 2.
        if tile_m <= clearance_m * math.sqrt(2):
            raise ImpossibleValueError(
                "site.tile_m",
                f"must be more than {clearance_m * math.sqrt(2):.3f} for robots to follow each "
                "other round corners. Raise it, or lower fleet.limits.radius_m.",
            )
        if self.site.clearance_from_walls_m < (least_m := clearance_m / 2):
            reason = f"must be at least {least_m:g}, a robot's radius and half of its margin."
            raise ImpossibleValueError("site.wall_clearance_m", reason)
        if self.mobility.tolerance_m > (most_m := (tile_m - clearance_m) / 2):
            reason = f"must be at most {most_m:.3f}, or robots on neighbouring tiles could touch."
            raise ImpossibleValueError("mobility.tolerance_m", reason)

    def _grid(self) -> "Grid":
        from iort.warehouse.grid import grid_of  # scipy would add a fifth to a robot's own node

        return grid_of(self.site)

    def _why_unreachable(self, robot: sections.Robot, place_m: tuple[float, float]) -> str:
        reason = self._grid().why_unreachable(*place_m)
        return reason and f"{reason}. Choose a free tile."

    def _refuse_crowding(self, robots: tuple[Robot, ...]) -> None:
        grid = self._grid()
        if len(robots) * grid.tiles > MAX_ROBOT_TILES:
            reason = f"robots times tiles must be at most {MAX_ROBOT_TILES:,}. Use fewer of either."
            raise ImpossibleValueError("fleet.size", reason)
        if len(robots) >= (room := len(grid.reachable_tiles)):
            fix = _ROOM_ON_A_MAP if self.site.map else _ROOM_AMONG_RACKS
            reason = f"{len(robots)} robots cannot move on {room} connected free tiles. {fix}"
            raise ImpossibleValueError("fleet.size", reason)
        taken: dict[int, str] = {}
        for index, robot in enumerate(robots):
            if robot.start_m is None:
                continue
            where = f"fleet.robots.{index}.start_m"
            if reason := grid.why_unreachable(*robot.start_m):
                raise ImpossibleValueError(where, f"{reason}. Choose a free tile, or null.")
            first = taken.setdefault(int(grid.tile_at(np.array(robot.start_m))), robot.name)
            if first != robot.name:
                raise ImpossibleValueError(where, f"is on the tile of {first}. Move one of them.")


@dataclass(frozen=True, kw_only=True)
class WarehouseScenario(FloorScenario):
    """The paper's warehouse, in which the planner is the only policy."""

    ALIASES: ClassVar[Mapping[str, str]] = {"planner": "allocator"}

    station: Station = key("The one base station.", Station)
    radio: Radio = key("The uplink.", Radio)

    def refuse_unworkable(self) -> None:
        self._refuse_impossible_rate()
        super().refuse_unworkable()

    @property
    def cells(self) -> tuple[Cell]:
        station, (x_m, y_m) = self.station, self.middle_m
        x_m = x_m if station.x_m is None else station.x_m
        y_m = y_m if station.y_m is None else station.y_m
        return (Cell(name=station.name, x_m=x_m, y_m=y_m),)

    def cell_power_dbm(self) -> Floats:
        """The station sends nothing, so a level is that of a robot at its highest power."""
        return np.array([self.radio.max_power_dbm], float)

    @property
    def packets_per_step(self) -> int:
        """Made by each robot."""
        return self.slots_per_step * self.radio.packets_per_slot

    def _refuse_impossible_rate(self) -> None:
        radio = self.radio
        packets = min(radio.packets_per_slot, radio.capacity.packets or radio.packets_per_slot)
        if radio.packet_bits > (most_bits := radio.link_bps * self.slot_s / packets):
            raise ImpossibleValueError(
                "radio.packet_bits",
                f"a robot would send {packets * radio.packet_bits / self.slot_s / 1e6:g} Mbit/s, "
                f"but {radio.bandwidth_hz / 1e6:g} MHz at {radio.sinr_threshold_db:g} dB carries "
                f"{radio.link_bps / 1e6:g}. Use at most {math.floor(most_bits)}, or raise "
                "radio.bandwidth_hz or radio.sinr_threshold_db.",
            )
