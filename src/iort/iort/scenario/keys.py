"""The keys that every setting shares."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from iort.core.arrays import Floats
from iort.errors import InputError
from iort.scenario.deployment_keys import Deployment
from iort.scenario.embedded.occupancy_map import MAX_PACKED_CHARACTERS
from iort.scenario.relay_keys import MAX_RELAYED_TOPICS, RelayedTopic, refuse_impossible_relay
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import (
    Cell,
    FleetOf,
    Limits,
    MobilityKeys,
    Physics,
    RadioKeys,
    Robot,
    Site,
)

_Scenario = TypeVar("_Scenario", bound="Scenario")

FORMAT_VERSION = 2
LONGEST_RUN_S = 1e7
MAX_TITLE_CHARACTERS = 200


def refuse_repeats(key_name: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ImpossibleValueError(key_name, f"'{name}' is used {count} times. Rename one.")


@dataclass(frozen=True, kw_only=True)
class AllocatorChoice:
    name: str | None = key("The policy's name. Null is the default on this access.", None)
    weights: str | None = key(
        "A weights file, relative to this file. Null is the shipped one.", None
    )
    settings: dict[str, Any] = key("The policy's own settings.", dict)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """A site, a radio and a fleet. Each setting adds its own sections."""

    ALIASES: ClassVar[Mapping[str, str]] = {}  # other names under which a section may be given

    version: int = key(
        "The version of this format.", FORMAT_VERSION, minimum=1, maximum=FORMAT_VERSION
    )
    setting: str = key("The family of site and mobility.", "")
    name: str = key(
        "A title. By default, the name of the file.", "", maxLength=MAX_TITLE_CHARACTERS
    )
    seed: int = key("The seed of every random draw in a run.", 0, minimum=0, maximum=2**63 - 1)
    duration_s: float = key(
        "Simulated time of a run.", 60.0, exclusiveMinimum=0, maximum=LONGEST_RUN_S
    )
    slot_s: float = key("The time between two radio decisions.", 0.1, minimum=0.001, maximum=1)
    site: Site
    radio: RadioKeys
    fleet: FleetOf[Robot]
    mobility: MobilityKeys
    gazebo: Physics
    allocator: AllocatorChoice = key("The allocator. On noma it is the planner.", AllocatorChoice)
    deployment: Deployment = key("Settings that apply only to real robots.", Deployment)
    relay: tuple[RelayedTopic, ...] = key(
        "Topics, services and actions to carry over the links.",
        (),
        maxItems=MAX_RELAYED_TOPICS,
    )

    @classmethod
    def defaults_given(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults that depend on a file's other keys, which have been checked."""
        return {}

    @property
    def band_gain_db(self) -> tuple[float, ...]:
        """By how much each cell's band loses less than the log-distance law says."""
        return (0.0,) * len(self.cells)

    if TYPE_CHECKING:  # a key in one setting, and derived in another

        @property
        def cells(self) -> tuple[Cell, ...]: ...

    @property
    def model_names(self) -> dict[str, str]:
        """The channel's and the mobility's names, by option. Either may refer to a user's code."""
        return {"channel": self.radio.channel, "mobility": self.mobility.model}

    @property
    def planner_choice(self) -> AllocatorChoice | None:
        """The planner, where it is a second policy beside the allocator."""
        return None

    @property
    def cell_carriers(self) -> dict[int, int]:
        """For the index of each cell that a robot carries, the index of that robot."""
        return {}

    @property
    def slots(self) -> int:
        return max(1, round(self.duration_s / self.slot_s))

    def with_seed(self: _Scenario, seed: int) -> _Scenario:
        """As `replace`, but keeps the checks and the tables, since none depends on the seed."""
        seeded = copy.copy(self)
        object.__setattr__(seeded, "seed", seed)
        return seeded

    def cell_power_dbm(self) -> Floats:
        """[cell]: its transmit power while it is up."""
        raise NotImplementedError

    @property
    def rsrp_offset_db(self) -> float:
        """How far the power of the signal that RSRP measures is below a cell's whole power."""
        return 0.0

    def refuse_unworkable(self) -> None:
        """Makes the checks that search the site. `load_scenario` and `run_slots` call it.

        They are separate from `__post_init__` because they need scipy, which a robot may lack.
        """

    def why_undrivable(self, robot: Robot) -> str:
        """Why this mobility cannot drive that real robot safely. Empty if it can."""
        raise NotImplementedError

    def refuse_repeated_names(self) -> None:
        cells = [cell.name for cell in self.cells]
        refuse_repeats("cells", cells)
        refuse_repeats(
            "cells", (f"radio_id {c.radio_id}" for c in self.cells if c.radio_id is not None)
        )
        refuse_repeats("fleet.robots", cells + [robot.name for robot in self.fleet.members()])

    def refuse_uneven(self, key_name: str, step_s: float | None) -> None:
        """Poses are reported on a physics step, so a slot must be a whole number of steps."""
        steps = self.slot_s / (step_s or self.slot_s)
        if abs(steps - round(steps)) > 1e-6:
            fitting_s = self.slot_s / max(1, round(steps))
            raise ImpossibleValueError(
                key_name, f"{step_s} s does not divide slot_s ({self.slot_s} s). Try {fitting_s:g}."
            )


def refuse_unmodelled(scenario: Scenario, model: str, *keys: str) -> None:
    """Raises `InputError` if any of `keys`, which `model` does not support, is turned on."""
    for path in keys:
        if attrgetter(path)(scenario):
            raise InputError(f"{scenario.name}: {path}: {model} cannot model it. Turn it off.")


def refuse_impossible(
    scenario: Scenario, why_unreachable: Callable[[Robot, tuple[float, float]], str]
) -> None:
    """Checks the waypoints, the size of the embedded files and the relayed topics.

    `why_unreachable` takes a robot and a place, and returns a reason or an empty string.
    """
    for index, robot in enumerate(scenario.fleet.robots):
        for number, place_m in enumerate(robot.sim.waypoints_m):
            where = f"fleet.robots.{index}.sim.waypoints_m.{number}"
            if len(place_m) > 2 and robot.kind != "drone":
                raise ImpossibleValueError(where, "only a drone's has an altitude. Give [x, y].")
            if reason := why_unreachable(robot, (place_m[0], place_m[1])):
                raise ImpossibleValueError(where, reason)
    models = [robot.sim.model.sdf for robot in scenario.fleet.robots if robot.sim.model]
    pixels = scenario.site.map.pixels if scenario.site.map else ""
    if sum(map(len, (pixels, *models))) > MAX_PACKED_CHARACTERS:
        raise ImpossibleValueError(
            "fleet.robots",
            f"each robot's model and the map together pass the limit of {MAX_PACKED_CHARACTERS:,} "
            "bytes. Give fewer robots a model, or a simpler one.",
        )
    if scenario.relay:
        refuse_impossible_relay(scenario.relay, [robot.name for robot in scenario.fleet.members()])


def limits_of(robot: Robot, scenario: Scenario) -> Limits:
    """The robot's own limits, with the fleet's in place of any that it does not give."""
    own = {name: value for name, value in vars(robot.limits).items() if value is not None}
    return replace(scenario.fleet.limits, **own)
