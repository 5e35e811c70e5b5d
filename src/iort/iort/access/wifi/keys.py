"""The scenario keys of `radio.access: wifi`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from iort.access.shared import Airtime, LinkModel, Scheduler
from iort.access.shared_keys import SharedCell, SharedKeys, SharedScenario
from iort.access.wifi.airtime import WifiAirtime
from iort.access.wifi.phy import LONGEST_FRAME_S, MIN_SINR_DB, ChannelKeys, Phy, WifiKeys
from iort.access.wifi.scheduler import WifiScheduler
from iort.channel.log_distance import PathLoss
from iort.core.units import to_db
from iort.scenario.schema import ImpossibleValueError, key
from iort.scenario.sections import LEVEL, MAX_CELLS, WALL_LOSS_DB

MAX_WIFI_ROBOTS = 2000  # memory and time grow with the square of it
FREE_SPACE_DB = {2.4: 40.0, 5: 46.7, 6: 47.9}  # at 1 m and at the bottom of each band, in GHz
_BSSID = r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}"


@dataclass(frozen=True, kw_only=True)
class AccessPoint(ChannelKeys, SharedCell):
    z_m: float = key("The antenna's height.", 2.5, minimum=0, maximum=1000)
    radio_id: int | str | None = key(  # type: ignore[assignment]  # text becomes a number
        "A real radio's own id for it: a number, or a BSSID such as 02:00:00:00:01:00.",
        None,
        minimum=0,
        maximum=2**63 - 1,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.radio_id, str):
            if not re.fullmatch(_BSSID, self.radio_id.lower()):
                reason = "must be a whole number, or a BSSID such as 02:00:00:00:01:00."
                raise ImpossibleValueError("radio_id", reason)
            object.__setattr__(self, "radio_id", int(re.sub("[:-]", "", self.radio_id), 16))

    @property
    def carrier_hz(self) -> float:
        return self.centre_mhz() * 1e6


@dataclass(frozen=True, kw_only=True)
class IndoorPathLoss(PathLoss):
    intercept_db: float = key(
        "Loss at the reference distance: free space at 5 GHz. If the highest band in use is 2.4 or "
        "6 GHz, the default is 40 or 47.9.",
        FREE_SPACE_DB[5],
        **LEVEL,
    )
    slope_db: float = key("Further loss for each tenfold distance.", 22.0, minimum=0, maximum=100)


@dataclass(frozen=True, kw_only=True)
class WifiRadio(WifiKeys, SharedKeys):
    access: Literal["wifi"] = key("Robots contend for their access point's channel.", "wifi")
    path_loss: IndoorPathLoss = key("In the highest band that is in use.", IndoorPathLoss)
    wall_loss_db: float = key(
        "For each wall, ruin or blocking rack crossed.", WALL_LOSS_DB, minimum=0, maximum=100
    )
    shadowing_distance_m: float = key("Its correlation is 1/e this far apart.", 10.0, minimum=0.01)
    carrier_hz: float = key("Carrier frequency, for the Doppler shift.", 5.2e9, exclusiveMinimum=0)
    scan_dwell_s: float = key("A scan spends this long on a channel.", 0.03, minimum=0, maximum=1)
    scan_channels: int | None = key(
        "How many channels a scan visits. Null is those in use.", None, minimum=1, maximum=100
    )


@dataclass(frozen=True, kw_only=True)
class WifiScenario(SharedScenario):
    # The voice access category of 802.11e has its own queue and the shortest backoff. It waits out
    # the frame on the air, and seldom another, so the longest frame's time errs on the slow side.
    priority_wait_s: ClassVar[float | None] = LONGEST_FRAME_S

    cells: tuple[AccessPoint, ...] = key("The access points.", (), maxItems=MAX_CELLS)
    radio: WifiRadio = key("The Wi-Fi network.", WifiRadio)

    @classmethod
    def defaults_given(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        band_ghz = max((cell.get("band_ghz", 5) for cell in values.get("cells", ())), default=5)
        return {"radio": {"path_loss": {"intercept_db": FREE_SPACE_DB[band_ghz]}}}

    @property
    def band_gain_db(self) -> tuple[float, ...]:
        """The law is that of the highest band in use."""
        loss_db = [FREE_SPACE_DB[cell.band_ghz] for cell in self.cells]
        highest_db = max(loss_db, default=0)
        return tuple(highest_db - each_db for each_db in loss_db)

    @property
    def scan_s(self) -> float:
        return (self.radio.scan_channels or self._channels_in_use) * self.radio.scan_dwell_s

    @property
    def _channels_in_use(self) -> int:
        return len({(cell.band_ghz, cell.channel) for cell in self.cells})

    @cached_property
    def _phy(self) -> Phy:
        return Phy(self.radio, self.cells)

    def link_model(self) -> LinkModel:
        phy = self._phy
        width_mhz = np.array([cell.width_mhz for cell in self.cells], float)
        return LinkModel(
            channel=np.array([cell.channel for cell in self.cells]),
            bandwidth_hz=width_mhz * 1e6,
            noise_dbm=to_db(phy.noise_w) + 30,
            min_level_dbm=self.radio.sensitivity_dbm + to_db(width_mhz / 20),
            overlap=phy.overlap.copy(),
            min_snr_db=MIN_SINR_DB,
            mcs_bps=phy.rate_bps.copy(),
        )

    def airtime(self) -> Airtime:
        return WifiAirtime(self)

    def scheduler(self, rng: np.random.Generator) -> Scheduler:
        return WifiScheduler(self, self._phy, rng)

    def refuse_impossible_network(self) -> None:
        if len(self.fleet.members()) > MAX_WIFI_ROBOTS:
            raise ImpossibleValueError("fleet.size", f"Wi-Fi takes at most {MAX_WIFI_ROBOTS}.")
        super().refuse_impossible_network()
        if (self.radio.scan_channels or np.inf) < self._channels_in_use:
            reason = f"must be at least the {self._channels_in_use} that the access points use."
            raise ImpossibleValueError("radio.scan_channels", reason)
        kinds = {(cell.band_ghz, cell.width_mhz): i for i, cell in enumerate(self.cells)}
        for index in kinds.values():
            try:
                Phy(self.radio, [self.cells[index]])
            except ImpossibleValueError as error:
                where = f"cells.{index}.{error.key}"
                raise ImpossibleValueError(where, f"{error.reason}.") from None
