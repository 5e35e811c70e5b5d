"""The keys of a disaster scenario. Defaults are those of the model."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from iort.access.event_keys import MAX_EVENTS
from iort.access.ofdma_keys import OfdmaCell, OfdmaKeys, OfdmaScenario
from iort.channel.fading import FadingKeys
from iort.channel.log_distance import LogDistanceKeys, PathLoss
from iort.channel.reports import ReportKeys
from iort.core.units import MPS_PER_KMH
from iort.disaster.event_keys import Event
from iort.mobility.keys import GaussMarkovKeys, OpenGroundScenario
from iort.scenario import sections
from iort.scenario.keys import refuse_impossible
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import (
    MAX_CELLS,
    MAX_ROBOTS,
    FleetOf,
    Kind,
    Member_co,
    Physics,
    generated_names,
)
from iort.site.open_ground import OpenGround

SCENARIO_TYPES = {  # by `radio.access`
    "ofdma": "iort.disaster.scenario:DisasterScenario",
    "wifi": "iort.disaster.wifi_scenario:WifiDisasterScenario",
    "cellular": "iort.disaster.cellular_scenario:CellularDisasterScenario",
}
MAX_GAINS = 20_000_000  # robots times cells times subchannels: the fading's state
MAST_RADIUS_M = 4.0  # the ground that a mast or a van takes up
MULTICOPTER_MAX_STEP_S = 0.005


@dataclass(frozen=True, kw_only=True)
class Radio(OfdmaKeys, ReportKeys, FadingKeys, LogDistanceKeys):
    path_loss: PathLoss = key("The path loss from a cell to a robot.", PathLoss)


@dataclass(frozen=True, kw_only=True)
class GroundRobot(sections.Robot):
    kind: Literal["ugv", "drone"] = key("A wheeled ground robot, or a drone.", "ugv")


@dataclass(frozen=True, kw_only=True)
class Robot(GroundRobot):
    qos_bps_hz: float | None = key(
        "Its minimum rate. Null is radio.qos_bps_hz.", None, minimum=0, maximum=40
    )
    priority: int = key("Among robots that have waited as long, higher is served first.", 0)


@dataclass(frozen=True, kw_only=True)
class GroundFleet(FleetOf[Member_co]):
    member_type: ClassVar[Any]
    drone_share: float = key("The share of generated robots that fly.", 0.4, minimum=0, maximum=1)

    def generated(self, count: int, taken: set[str]) -> list[Member_co]:
        drones = round(count * self.drone_share)
        counts: dict[Kind, int] = {"ugv": count - drones, "drone": drones}
        return [
            self.member_type(name=name, kind=kind)
            for kind, number in counts.items()
            for name in generated_names(kind, number, taken)
        ]


@dataclass(frozen=True, kw_only=True)
class Fleet(GroundFleet[Robot]):
    member_type = Robot
    robots: tuple[Robot, ...] = key("Robots with settings of their own.", (), maxItems=MAX_ROBOTS)


@dataclass(frozen=True, kw_only=True)
class Drives:
    ugv: Literal["diff_drive", "velocity"] = key(
        "A ground robot has wheels, or slides.", "diff_drive"
    )
    drone: Literal["velocity", "multicopter"] = key(
        "A drone floats, or has simulated rotors.", "velocity"
    )


@dataclass(frozen=True, kw_only=True)
class Gazebo(Physics):
    drive: Drives = key("How each kind of robot is moved.", Drives)

    @property
    def has_rotors(self) -> bool:
        return self.drive.drone == "multicopter"

    def __post_init__(self) -> None:
        if self.has_rotors and (self.step_s or 0) > MULTICOPTER_MAX_STEP_S:
            reason = f"a multicopter is unstable above {MULTICOPTER_MAX_STEP_S} s. Use that."
            raise ImpossibleValueError("step_s", reason)


@dataclass(frozen=True, kw_only=True)
class GroundScenario(OpenGroundScenario):
    """What a disaster is on any access."""

    setting: Literal["disaster"] = key("The family of site and mobility.", "disaster")
    site: OpenGround = key("The ground, and its ruins or map.", OpenGround)
    mobility: GaussMarkovKeys = key("How robots wander.", GaussMarkovKeys)
    gazebo: Gazebo = key("Settings that apply only to a run in Gazebo.", Gazebo)

    def __post_init__(self) -> None:
        if not self.cells:
            raise ImpossibleValueError("cells", "there is none. List one, or extend a preset.")
        self.refuse_repeated_names()
        self.refuse_uneven("gazebo.step_s", self.gazebo.step_s)
        self._refuse_impossible_motion(self.fleet.members())

    def _refuse_impossible_motion(self, robots: tuple[sections.Robot, ...]) -> None:
        if self.mobility.speed_kmh * MPS_PER_KMH > self.fleet.limits.max_speed_mps:
            fastest_kmh = self.fleet.limits.max_speed_mps / MPS_PER_KMH
            reason = f"must be at most {fastest_kmh:g}, or raise fleet.limits.max_speed_mps."
            raise ImpossibleValueError("mobility.speed_kmh", reason)
        tallest_m = max((ruin.height_m for ruin in self.site.ruins), default=0)
        if tallest_m >= self.mobility.min_altitude_m and any(r.kind == "drone" for r in robots):
            reason = f"drones would hit a ruin {tallest_m:g} m high. Raise it above that."
            raise ImpossibleValueError("mobility.min_altitude_m", reason)
        for index, robot in enumerate(self.fleet.robots):
            if robot.start_m and (reason := self._why_unreachable(robot, robot.start_m)):
                raise ImpossibleValueError(f"fleet.robots.{index}.start_m", reason)
        refuse_impossible(self, self._why_unreachable)
        for index, robot in enumerate(self.fleet.robots):
            for number, place_m in enumerate(robot.sim.waypoints_m):
                if len(place_m) > 2 and (reason := self.mobility.why_not_flown(place_m[2])):
                    where = f"fleet.robots.{index}.sim.waypoints_m.{number}"
                    raise ImpossibleValueError(where, reason)

    def why_undrivable(self, robot: sections.Robot) -> str:
        fits = (robot.limits.radius_m or 0) <= self.fleet.limits.radius_m
        return "" if fits else "steering allows for fleet.limits.radius_m. Raise that to its own."

    def obstacles(self) -> list[tuple[float, float, float]]:
        """Circles (x, y, radius) about each ruin, each standing cell and the macro station."""
        ruins = [(ruin.x_m, ruin.y_m, ruin.radius_m) for ruin in self.site.ruins]
        standing = (c for index, c in enumerate(self.cells) if index not in self.cell_carriers)
        masts = [(cell.x_m, cell.y_m, MAST_RADIUS_M) for cell in standing]
        return [*ruins, *masts, *self._other_masts()]

    def _other_masts(self) -> list[tuple[float, float, float]]:
        return [(0.0, 0.0, MAST_RADIUS_M)]

    def _why_unreachable(self, robot: sections.Robot, place_m: tuple[float, float]) -> str:
        if self.site.map:
            from iort.mobility.map_starts import why_off_the_floor  # it brings scipy

            return why_off_the_floor(self, robot.kind, place_m)
        if math.hypot(*place_m) > self.site.radius_m:
            return f"is outside the site. Keep it within {self.site.radius_m:g} m of the origin."
        for x_m, y_m, radius_m in self.obstacles() if robot.kind == "ugv" else ():
            reach_m = radius_m + self.fleet.limits.radius_m
            if math.dist(place_m, (x_m, y_m)) < reach_m:
                return f"is in the obstacle at ({x_m:g}, {y_m:g}). Keep {reach_m:.1f} m from there."
        return ""


@dataclass(frozen=True, kw_only=True)
class DisasterScenario(GroundScenario, OfdmaScenario):
    cells: tuple[OfdmaCell, ...] = key(
        "The base stations that serve robots.", (), maxItems=MAX_CELLS
    )
    radio: Radio = key("The downlink's channel and access.", Radio)
    fleet: Fleet = key("The robots.", lambda: Fleet(size=5))
    events: tuple[Event, ...] = key("Scheduled changes to the cells.", (), maxItems=MAX_EVENTS)

    def __post_init__(self) -> None:
        for index, event in enumerate(self.events):
            event.refuse_unfit(self, f"events.{index}.")
        super().__post_init__()
        self._refuse_too_many_gains(
            len(self.fleet.members()) * len(self.cells) * self.radio.subchannels
        )

    def _refuse_too_many_gains(self, gains: int) -> None:
        if gains > MAX_GAINS:
            reason = f"robots times cells times subchannels must be at most {MAX_GAINS:,}."
            raise ImpossibleValueError("fleet.size", reason)
        if gains * self.radio.delay_slots(self.slot_s) > MAX_GAINS:
            reason = f"it would keep more than {MAX_GAINS:,} gains. Shorten it."
            raise ImpossibleValueError("radio.measurement_delay_s", reason)

    def _other_masts(self) -> list[tuple[float, float, float]]:
        # The ground that a van will take is kept clear from the start.
        vans = [(e.x_m, e.y_m or 0.0, MAST_RADIUS_M) for e in self.events if e.x_m is not None]
        return [*vans, *super()._other_masts()]
