"""The scenario keys that every kind of shared access has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from iort.access.event_keys import MAX_EVENTS, CellEvent
from iort.access.shared import Airtime, LinkModel, Scheduler
from iort.access.traffic import MAX_RATE_BPS, QueueKeys, TrafficKeys
from iort.channel.fading import FadingKeys
from iort.channel.log_distance import LogDistanceKeys
from iort.core.arrays import Bools, Floats
from iort.core.units import watts_from_dbm
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import Cell, Robot

MAX_QUEUED_PACKETS = 10_000_000  # robots times the limit of a queue
POWER = {"minimum": -30, "maximum": 60}  # in dBm
_RATE = {"minimum": 0, "maximum": MAX_RATE_BPS}


@dataclass(frozen=True, kw_only=True)
class SharedCell(Cell):
    power_dbm: float | None = key("Its own transmit power. Null is the radio's.", None, **POWER)
    up: bool = key("False keeps it down until an event restores it.", True)


@dataclass(frozen=True, kw_only=True)
class OwnTraffic:
    uplink_bps: float | None = key("Mean rate that it sends.", None, **_RATE)
    downlink_bps: float | None = key("Mean rate sent to it.", None, **_RATE)
    duty_cycle: float | None = key("Share of the time with traffic.", None, minimum=1e-3, maximum=1)
    burst_s: float | None = key("Mean length of a burst.", None, minimum=0.001)
    deadline_s: float | None = key("A packet that takes longer is late.", None, exclusiveMinimum=0)


@dataclass(frozen=True, kw_only=True)
class SharedRobot(Robot):
    traffic: OwnTraffic = key("Its own traffic. A null key is as under `traffic`.", OwnTraffic)


@dataclass(frozen=True, kw_only=True)
class SharedKeys(FadingKeys, LogDistanceKeys):
    min_distance_m: float = key("Shorter links count as this long.", 1.0, exclusiveMinimum=0)
    cell_power_dbm: float = key("A cell's transmit power.", 20.0, **POWER)
    max_power_dbm: float = key("The most that a robot can transmit.", 18.0, **POWER)
    queue: QueueKeys = key("Each device's packet queue.", QueueKeys)
    roam_s: float = key(
        "A robot that joins a cell has no link for this long.", 0.1, minimum=0, maximum=60
    )
    link_timeout_s: float = key(
        "A robot gives up a cell that it has not heard for this long.", 1.0, minimum=0, maximum=60
    )
    measurement_noise_db: float = key("Sigma of each level in a scan.", 2.0, minimum=0, maximum=30)


@dataclass(frozen=True, kw_only=True)
class SharedScenario(Scenario, ABC):
    measures_always: ClassVar[bool] = False  # whether a robot measures every cell in every slot
    # The mean wait for a busy channel of a packet with a priority. None: it gets no precedence.
    priority_wait_s: ClassVar[float | None] = None

    cells: tuple[SharedCell, ...]
    radio: SharedKeys
    traffic: TrafficKeys = key("What each robot sends and receives.", TrafficKeys)
    events: tuple[CellEvent, ...] = key("When cells fail and return.", (), maxItems=MAX_EVENTS)

    @abstractmethod
    def link_model(self) -> LinkModel: ...

    @abstractmethod
    def airtime(self) -> Airtime: ...

    @abstractmethod
    def scheduler(self, rng: np.random.Generator) -> Scheduler: ...

    @property
    @abstractmethod
    def scan_s(self) -> float:
        """How long a scan keeps a robot from its cell."""

    @property
    def max_power_w(self) -> float:
        return float(watts_from_dbm(self.radio.max_power_dbm))

    def interfering_cells(self) -> Bools:
        """[cell, cell]: the pairs that send on one carrier without waiting for each other."""
        return np.zeros((len(self.cells), len(self.cells)), dtype=bool)

    def cell_power_dbm(self) -> Floats:
        """[cell], while it is up."""
        usual_dbm = self.radio.cell_power_dbm
        return np.array([usual_dbm if c.power_dbm is None else c.power_dbm for c in self.cells])

    def backhaul_bps(self, cell_m: Floats) -> Floats:
        """[..., cell] each way, with the cells at `cell_m` [..., cell, 3]."""
        return np.full(cell_m.shape[:-1], np.inf)

    def robot_traffic(self) -> list[TrafficKeys]:
        """[robot]: `traffic`, with each listed robot's own keys over it."""
        traffic = [self.traffic] * len(self.fleet.members())
        for index, robot in enumerate(self.fleet.robots[: len(traffic)]):
            if isinstance(robot, SharedRobot):
                own = {name: v for name, v in vars(robot.traffic).items() if v is not None}
                try:
                    traffic[index] = replace(self.traffic, **own)
                except ImpossibleValueError as error:
                    where = f"fleet.robots.{index}.traffic.{error.key}"
                    raise ImpossibleValueError(where, error.reason) from None
        return traffic

    def refuse_impossible_network(self) -> None:
        for index, event in enumerate(self.events):
            event.refuse_unfit(self, f"events.{index}.")
        if len(self.robot_traffic()) * self.radio.queue.limit_packets > MAX_QUEUED_PACKETS:
            reason = f"times the number of robots must be at most {MAX_QUEUED_PACKETS:,}."
            raise ImpossibleValueError("radio.queue.limit_packets", reason)
