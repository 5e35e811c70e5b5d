"""What a setting and an access supply, so that one loop and one stack run any of them."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeVar

from iort.access.events import CellTimeline
from iort.core.slot import Links, Motion, Poses
from iort.mobility.kinematics import Roster
from iort.runtime.diagnosis import Diagnosis
from iort.scenario.keys import Scenario
from iort.scenario.settings import SETTING_NAMES
from iort.site.view import SiteView

Role = Literal["allocator", "planner"]
In_contra = TypeVar("In_contra", contravariant=True)
Out_co = TypeVar("Out_co", covariant=True)


class Stage(Protocol[In_contra, Out_co]):
    """The radio or the mobility. In each slot it is opened once, then closed once."""

    def open(self, given: In_contra, /) -> Any | None:
        """Starts a slot. Returns an observation if the allocator is to act now, or else None."""

    def close(self, action: Any | None, /) -> Out_co:
        """Ends the slot. The action is untrusted, and is None if none was due or it was late."""


class Metrics(Protocol):
    """A setting's own part of `summary.json`, gathered in constant memory."""

    def add(self, links: Links, motion: Motion) -> None: ...

    def summary(self) -> dict[str, Any]: ...


@dataclass(frozen=True, kw_only=True)
class Policies:
    """The allocators, or the planners, that share one observation and one action."""

    observation: type
    # Takes an action and its observation. Returns a clean copy, or raises InvalidActionError.
    validated: Callable[[Any, Any], Any]
    # Names to "module:Class", so that only the chosen one is imported. The first is the default.
    allocators: Mapping[str, str]
    learners: Mapping[str, str]
    baseline: str  # the one that a report shows beside its run
    compared: tuple[str, ...]  # those that `iort evaluate` takes by default
    references: tuple[str, ...]  # its gaps are to the first of these that takes part
    checks: str  # "module:name" of the `Case`s of `iort check`


@dataclass(frozen=True, kw_only=True)
class Access:
    """The parts that depend on `radio.access`. Each callable takes its own kind of scenario."""

    radio: Callable[[Any], Stage[Poses, Links]]
    metrics: Callable[[Any], Metrics]  # with the setting's `motion_metrics` among them
    policies: Policies  # those that `allocator.name` chooses from
    headlines: tuple[str, ...]  # the metrics that `iort evaluate` shows, with gaps for the first
    preset: str  # what `iort check` tries its policies on
    shared: bool = False  # whether its links are `SharedLinks`
    fallback: str | None = None  # the allocator that serves while a station's own does not
    timeline: Callable[[Any], CellTimeline] | None = None  # where events change the cells
    # Each is "module:name", so that it is imported only where it is used. Empty is none.
    view: str  # a `SiteView`
    diagnosis: str  # a `Diagnosis`
    lone_link: str  # a `LoneLink`, from which the coverage follows
    notices: str  # gives the sentences about the network to show before a run
    game: str  # the environment's `Game`
    codec: str  # the environment's `Codec`
    station_radio: str = ""  # takes the scenario, and whether robots report their gains
    logged_channels: str = ""  # takes the scenario and a log, and yields an action for each line


@dataclass(frozen=True, kw_only=True)
class Setting:
    """The parts that do not depend on it. Each callable takes the setting's kind of scenario."""

    roster: Callable[[Any], Roster]
    mobility: Callable[[Any], Stage[Links, Motion]]
    motion_metrics: Callable[[Any], Metrics] | None = None
    starter: Mapping[str, object]  # the values that `iort init` fills its template with
    # By `radio.access`, where a planner is a second policy beside the allocator.
    planners: Mapping[str, Policies] = field(default_factory=dict)
    # Each is "module:name", so that it is imported only where it is used.
    access: Mapping[str, str]  # an `Access`, by `radio.access`
    notices: str  # gives the sentences about the site to show before a run
    station_mobility: str  # takes the scenario, and the station's `StateFile`

    def radio(self, scenario: Scenario) -> Stage[Poses, Links]:
        return access_of(scenario).radio(scenario)


def setting_named(name: str) -> Setting:
    return importlib.import_module(f"iort.{name}.setting").SETTING


def every_access() -> list[Access]:
    return [
        pkgutil.resolve_name(a) for n in SETTING_NAMES for a in setting_named(n).access.values()
    ]


def access_of(scenario: Scenario) -> Access:
    return pkgutil.resolve_name(setting_named(scenario.setting).access[scenario.radio.access])


def policies_of(scenario: Scenario, role: Role = "allocator") -> Policies:
    if role == "planner":
        return setting_named(scenario.setting).planners[scenario.radio.access]
    return access_of(scenario).policies


def site_view(scenario: Scenario) -> SiteView:
    return pkgutil.resolve_name(access_of(scenario).view)(scenario)


def diagnosis_of(scenario: Scenario) -> Diagnosis:
    return pkgutil.resolve_name(access_of(scenario).diagnosis)(scenario)
