"""The sections that every scenario has, with the keys that shared code may read in them.

Each kind of site, channel, access and mobility extends its section, beside its own code.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from iort.core.arrays import Floats, Ints
from iort.scenario.deployment_keys import Hardware
from iort.scenario.embedded.occupancy_map import MAX_COORDINATE_M, OccupancyMap
from iort.scenario.embedded.radio_map import RadioMapFile
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.simulation_keys import Simulated

MAX_CELLS = 1000
WALL_LOSS_DB = 5.0  # a light inner wall at 5 GHz (3GPP TR 36.814), and the default on a map
MAX_ROBOTS = 5000
# A name becomes part of a ROS topic and of a Gazebo model.
NAME_PATTERN = "^[A-Za-z](_?[A-Za-z0-9]){0,40}$"
COORDINATE = {"minimum": -MAX_COORDINATE_M, "maximum": MAX_COORDINATE_M}
LEVEL = {"minimum": -300, "maximum": 300}  # in dB or dBm

Kind = Literal["ugv", "drone", "carrier"]


@dataclass(frozen=True, kw_only=True)
class Site(ABC):
    map: OccupancyMap | None = key(
        "A Nav2 map's YAML file, relative to this file. A run's own scenario holds its pixels.",
        None,
    )

    @classmethod
    @abstractmethod
    def keys_under(cls, site_map: OccupancyMap) -> dict[str, Any]:
        """The values of the keys that a map takes the place of."""

    @property
    @abstractmethod
    def outline_m(self) -> Floats:
        """[point, 2]: the site's edge, closed and anticlockwise."""

    @property
    @abstractmethod
    def footprints_m(self) -> Floats:
        """[obstacle, 4, 2]: the corners of each ruin or rack, anticlockwise."""

    @property
    @abstractmethod
    def tallest_m(self) -> float:
        """The height of the tallest of them."""

    @cached_property
    def obstructs_radio(self) -> bool:
        """Whether it has anything that `obstacles_crossed` counts."""
        return bool(self.map or len(self.footprints_m))

    @abstractmethod
    def obstacles_crossed(self, robot_m: Floats, cell_m: Floats) -> Ints:
        """[..., robot, cell]: the walls and ruins between [..., robot, 3] and [cell, 3]."""


@dataclass(frozen=True, kw_only=True)
class Sector:
    azimuth_deg: float = key("Where it points, anticlockwise from east.", minimum=-360, maximum=360)
    downtilt_deg: float = key("How far below level it points.", 0.0, minimum=-90, maximum=90)
    beamwidth_deg: float = key("Its horizontal half-power width.", 65.0, minimum=1, maximum=360)
    vertical_beamwidth_deg: float = key(
        "Its vertical half-power width.", 65.0, minimum=1, maximum=180
    )
    gain_dbi: float = key("Its gain where it points.", 8.0, minimum=-30, maximum=60)


@dataclass(frozen=True, kw_only=True)
class Cell:
    name: str = key("A name, unique among cells and robots.", pattern=NAME_PATTERN)
    x_m: float = key("Distance east of the origin.", **COORDINATE)
    y_m: float = key("Distance north of the origin.", **COORDINATE)
    z_m: float = key("The antenna's height in the radio model.", 0.0, **COORDINATE)
    radio_id: int | None = key(
        "The number by which real radios report it.", None, minimum=0, maximum=2**63 - 1
    )
    reference_power_dbm: float | None = key(
        "The transmit power of the signal whose level robots measure, such as LTE's reference "
        "signal. Null is the cell's whole power.",
        None,
        **LEVEL,
    )
    sector: Sector | None = key("A directional antenna. Null radiates equally all round.", None)

    @property
    def carrier_hz(self) -> float | None:
        """None where it is the radio's."""
        return None


@dataclass(frozen=True, kw_only=True)
class RadioKeys:
    channel: str = key(
        "The model of the mean gain: log_distance, 3gpp_uma, 3gpp_umi, 3gpp_inf, radio_map, or "
        "FILE.py:CLASS.",
        "log_distance",
    )
    map: RadioMapFile | None = key(
        "The file of the channel radio_map, relative to this file. A run's folder has a copy.", None
    )
    access: str = key("The multiple-access scheme.")
    min_distance_m: float = key("Shorter links count as this long.", 10.0, exclusiveMinimum=0)


@dataclass(frozen=True, kw_only=True)
class MobilityKeys:
    model: str = key("How robots move.")


@dataclass(frozen=True, kw_only=True)
class Limits:
    radius_m: float = key("A robot's bounding radius.", 1.1, exclusiveMinimum=0, maximum=50)
    max_speed_mps: float = key("The top speed.", 25.0, exclusiveMinimum=0, maximum=100)
    acceleration_mps2: float = key("Ground robots' highest acceleration.", 3.0, exclusiveMinimum=0)
    lateral_acceleration_mps2: float = key(
        "The highest acceleration in a turn.", 4.0, exclusiveMinimum=0
    )
    turn_rate_rad_s: float = key("The highest turn rate.", 1.5, exclusiveMinimum=0)


@dataclass(frozen=True, kw_only=True)
class Robot(Hardware):
    name: str = key("A name, unique among cells and robots.", pattern=NAME_PATTERN)
    kind: Kind = key("Which body it has.")
    start_m: tuple[float, float] | None = key("Its starting x and y. Null is random.", None)
    sim: Simulated = key("Settings that apply only in a simulation.", Simulated)


Member_co = TypeVar("Member_co", bound=Robot, covariant=True)


@dataclass(frozen=True, kw_only=True)
class FleetOf(Generic[Member_co]):
    """The part of the `fleet` section that does not depend on the setting."""

    size: int | None = key(
        "The number of robots: those listed, then generated ones. Null is those listed.",
        None,
        minimum=1,
        maximum=MAX_ROBOTS,
    )
    robots: tuple[Member_co, ...] = ()
    limits: Limits = key("The robots' size and their limits of motion.", Limits)

    def __post_init__(self) -> None:
        if self.size is None and not self.robots:
            raise ImpossibleValueError("size", "the fleet is empty. Give a size, or list robots.")

    def members(self) -> tuple[Member_co, ...]:
        """Every robot of a run: those listed, and then those generated to reach `size`."""
        return self._members

    @cached_property
    def _members(self) -> tuple[Member_co, ...]:
        listed = self.robots[: self.size]
        missing = max(0, (self.size or 0) - len(listed))
        return (*listed, *self.generated(missing, {robot.name for robot in listed}))

    def generated(self, count: int, taken: set[str]) -> Sequence[Member_co]:
        """Generates `count` robots whose names are not `taken`."""
        raise NotImplementedError


def generated_names(kind: Kind, count: int, taken: set[str]) -> list[str]:
    """`ugv_1`, `ugv_2` and so on, less those that are taken."""
    names = [f"{kind}_{number + 1}" for number in range(count + len(taken))]
    return [name for name in names if name not in taken][:count]


@dataclass(frozen=True, kw_only=True)
class Physics:
    """The part of the `gazebo` section that does not depend on the setting."""

    step_s: float | None = key(
        "The physics step. Null chooses one for the fleet.", None, minimum=1e-4, maximum=0.05
    )
    real_time_factor: float = key(
        "Simulated time over real time. 0 is as fast as it goes.", 1.0, minimum=0
    )

    @property
    def has_rotors(self) -> bool:
        return False
