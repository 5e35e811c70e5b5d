"""The scenario keys of the OFDMA downlink: its cells, their backhaul and the subchannels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from iort.access.event_keys import CellEvent
from iort.channel.log_distance import PathLoss
from iort.core.arrays import Floats
from iort.scenario.keys import Scenario
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import LEVEL, Cell, RadioKeys

MAX_SUBCHANNELS = 275


@dataclass(frozen=True, kw_only=True)
class OfdmaCell(Cell):
    kind: Literal["sbs", "mdru"] = key("A surviving small base station, or a van.", "sbs")
    power_dbm: float | None = key("Its power budget. Null is the radio's.", None, **LEVEL)
    backhaul_bps_hz: float | None = key("Its backhaul. Null is the radio's.", None, minimum=0)
    up: bool = key("False keeps it down until an event deploys or restores it.", True)


@dataclass(frozen=True, kw_only=True)
class Macro(PathLoss):
    power_dbm: float = key("Transmit power.", 43.0, **LEVEL)
    antennas: int = key("The number of its antennas.", 100, minimum=1)
    beam_group: int = key("Cells served at once.", 20, minimum=1)
    operating_w: float = key("Power drawn, which the efficiency leaves out.", 130.0, minimum=0)
    intercept_db: float = key("Loss to a cell at the reference distance.", 19.77, **LEVEL)
    slope_db: float = key("Further loss for each tenfold distance.", 39.1, minimum=0, maximum=100)

    def __post_init__(self) -> None:
        if self.beam_group > self.antennas:
            raise ImpossibleValueError("beam_group", f"must be at most antennas ({self.antennas}).")


@dataclass(frozen=True, kw_only=True)
class OfdmaKeys(RadioKeys):
    access: Literal["ofdma"] = key("Each robot gets one subchannel of a cell's downlink.", "ofdma")
    subchannels: int = key(
        "The number of subchannels, and so the most robots in a cell.",
        3,
        minimum=1,
        maximum=MAX_SUBCHANNELS,
    )
    bandwidth_hz: float = key("The bandwidth of one subchannel.", 15e3, minimum=1, maximum=1e12)
    noise_dbm_hz: float = key("Noise power spectral density.", -174.0, minimum=-300, maximum=0)
    cell_power_dbm: float = key("A cell's power budget, for all its robots.", 24.0, **LEVEL)
    circuit_power_w: float = key("Power that an active cell draws.", 0.5, exclusiveMinimum=0)
    qos_bps_hz: float = key("The least rate that a robot needs.", 1.0, minimum=0, maximum=40)
    backhaul_bps_hz: float | None = key(
        "A fixed rate for each cell (fibre, satellite). Null is the macro station's link.",
        None,
        minimum=0,
    )
    macro: Macro = key("The macro station, at the origin, which feeds the cells.", Macro)
    handover_interruption_s: float = key(
        "A robot that changes cell receives nothing for this long.", 0.0, minimum=0, maximum=60
    )
    handover_cost_bps_hz: float | None = key(
        "What search and mpdqn charge a slot's rates for a handover. Null lets them choose.",
        None,
        minimum=0,
        maximum=1000,
    )
    qos_margin: float | None = key(
        "Search and mpdqn take reports as exact, and aim at this many times each need. "
        "Null lets them estimate each link and choose its margin.",
        None,
        minimum=1,
        maximum=10,
    )


@dataclass(frozen=True, kw_only=True)
class OfdmaScenario(Scenario):
    cells: tuple[OfdmaCell, ...]
    radio: OfdmaKeys

    if TYPE_CHECKING:  # the setting declares the key, with the events that it has

        @property
        def events(self) -> tuple[CellEvent, ...]: ...

    def cell_power_dbm(self) -> Floats:
        usual_dbm = self.radio.cell_power_dbm
        return np.array([usual_dbm if c.power_dbm is None else c.power_dbm for c in self.cells])
