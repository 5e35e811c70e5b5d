"""The scenario keys of `radio.access: cellular`."""

import math
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from iort.access.cellular.airtime import CellularAirtime
from iort.access.cellular.carrier import DOWNLINK_SINR_DB, RADIO_FRAME_S, Carrier, CarrierKeys
from iort.access.cellular.scheduler import CellularScheduler
from iort.access.shared import Airtime, LinkModel, Scheduler
from iort.access.shared_keys import POWER, SharedCell, SharedKeys, SharedScenario
from iort.access.traffic import DOWN, MAX_RATE_BPS
from iort.channel.log_distance import PathLoss
from iort.core.arrays import Bools, Floats
from iort.core.units import to_db
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import MAX_CELLS


@dataclass(frozen=True, kw_only=True)
class BaseStation(SharedCell):
    z_m: float = key("The antenna's height.", 10.0, minimum=0, maximum=1000)
    channel: int = key(
        "The number of its carrier. Cells with the same number interfere.",
        0,
        minimum=0,
        maximum=3_279_165,  # so that it may be the carrier's real number, in LTE or NR
    )
    offset_db: float = key(
        "Its cell individual offset, which a3 adds to its level.", 0.0, minimum=-24, maximum=24
    )
    backhaul_bps: float | None = key(
        "The most that its backhaul carries each way. Null is no limit.",
        None,
        minimum=0,
        maximum=100 * MAX_RATE_BPS,
    )


@dataclass(frozen=True, kw_only=True)
class CellularRadio(CarrierKeys, SharedKeys):
    access: Literal["cellular"] = key("Each cell schedules its carrier's blocks.", "cellular")
    path_loss: PathLoss = key("The path loss between a cell and a robot.", PathLoss)
    cell_power_dbm: float = key("A cell's transmit power, over its whole carrier.", 30.0, **POWER)
    max_power_dbm: float = key("The most that a robot can transmit.", 23.0, **POWER)
    roam_s: float = key("A handover interrupts a link for this long.", 0.05, minimum=0, maximum=60)
    measurement_noise_db: float = key(
        "Sigma of each neighbour's level, after filtering.", 1.0, minimum=0, maximum=30
    )


@dataclass(frozen=True, kw_only=True)
class CellularScenario(SharedScenario):
    measures_always: ClassVar[bool] = True

    cells: tuple[BaseStation, ...] = key("The base stations.", (), maxItems=MAX_CELLS)
    radio: CellularRadio = key("The cellular network.", CellularRadio)

    @property
    def scan_s(self) -> float:
        return 0.0

    @property
    def rsrp_offset_db(self) -> float:
        return float(to_db(12 * Carrier(self.radio).blocks))  # one subcarrier of the carrier

    def link_model(self) -> LinkModel:
        carrier, cells = Carrier(self.radio), len(self.cells)
        noise_dbm = np.full(cells, to_db(carrier.noise_w[DOWN] * carrier.blocks) + 30)
        return LinkModel(
            channel=np.array([cell.channel for cell in self.cells]),
            bandwidth_hz=np.full(cells, self.radio.bandwidth_mhz * 1e6),
            noise_dbm=noise_dbm,
            min_level_dbm=noise_dbm + DOWNLINK_SINR_DB[0],
            overlap=np.eye(cells),  # a cell does not wait for its neighbours
            min_snr_db=DOWNLINK_SINR_DB,
            mcs_bps=np.tile(carrier.block_bps[DOWN] * carrier.blocks, (cells, 1)),
        )

    def interfering_cells(self) -> Bools:
        channel = np.array([cell.channel for cell in self.cells])
        return (channel[:, None] == channel) & ~np.eye(len(channel), dtype=bool)

    def backhaul_bps(self, cell_m: Floats) -> Floats:
        limits_bps = (cell.backhaul_bps for cell in self.cells)
        return np.full(cell_m.shape[:-1], [np.inf if bps is None else bps for bps in limits_bps])

    def airtime(self) -> Airtime:
        return CellularAirtime(self, Carrier(self.radio))

    def scheduler(self, rng: np.random.Generator) -> Scheduler:
        return CellularScheduler(self, Carrier(self.radio), rng)

    def refuse_impossible_network(self) -> None:
        super().refuse_impossible_network()
        frames = self.slot_s / RADIO_FRAME_S
        if not math.isclose(frames, round(frames)):  # shorter frames would understate every delay
            reason = f"must be a whole number of cellular radio frames, of {RADIO_FRAME_S:g} s."
            raise ImpossibleValueError("slot_s", reason)
