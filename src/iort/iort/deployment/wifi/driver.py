"""Reports what wpa_supplicant is doing and, while the radio is armed, asks it to scan and roam.

wpa_supplicant stays in charge. The driver never pins, disables or leaves an access point, so the
robot goes on roaming by itself whatever becomes of the driver or the station.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from iort.access.wifi.keys import WifiScenario
from iort.core.units import watts_from_dbm
from iort.deployment.agreement import radio_ids
from iort.deployment.station_link import QUOTE_LIFE_S
from iort.deployment.wifi.counters import Counters
from iort.deployment.wifi.power import PowerError, TransmitPower
from iort.deployment.wifi.roams import Roams
from iort.deployment.wifi.scans import Scans
from iort.deployment.wifi.supplicant import CONNECTED, Supplicant, bssid_text
from iort.roaming.client_reports import ClientReport

_LEAST_POWER_DBM = 0  # nl80211 takes no less
_HINTS = {
    FileNotFoundError: "Check the interface's name, and ctrl_interface in its configuration.",
    PermissionError: "Add this user to the group that its ctrl_interface names.",
}


class Request(NamedTuple):
    """The station's newest assignment to an armed radio."""

    time_s: float  # when it came
    cell_id: int  # -1 asks for no roam
    power_w: float
    scan: bool


class WifiDriver:
    """Call `step` again and again. `request` gives None while the radio is not armed."""

    def __init__(
        self,
        scenario: WifiScenario,
        interface: str,
        request: Callable[[], Request | None],
        now_s: Callable[[], float],
    ) -> None:
        self._keys, self._request, self._now_s = scenario.deployment.wifi, request, now_s
        self._path = Path(self._keys.control_dir, interface)
        self._cell_dbm = dict(zip(radio_ids(scenario), scenario.cell_power_dbm(), strict=True))
        self._max_power_dbm = scenario.radio.max_power_dbm
        self._scans = Scans(scenario)
        self._roams = Roams(scenario, self._scans)
        self._counters, self._power = Counters(interface), TransmitPower(interface)
        self._supplicant: Supplicant | None = None
        self.problem = "it has not reached wpa_supplicant yet"
        self.power_problem = self.link_problem = ""

    def roam_problem(self) -> str:
        return self._roams.notice(self._now_s())

    def step(self) -> ClientReport | None:
        """Returns nothing while wpa_supplicant cannot be reached, and `problem` then says why."""
        try:
            supplicant = self._supplicant = self._supplicant or Supplicant(self._path)
            report = self._observe(supplicant)
            self._act(supplicant, report)
        except OSError as error:
            self.close()
            hint = _HINTS.get(type(error), "")
            reason = f"wpa_supplicant does not answer on {self._path}: {error.strerror or error}."
            self.problem = f"{reason} {hint}".rstrip()
            return None
        self.problem = ""
        return report

    def close(self) -> None:
        self._set_power(None)
        if self._supplicant:
            self._supplicant.close()
            self._supplicant = None

    def _observe(self, supplicant: Supplicant) -> ClientReport:
        scans, events = self._scans, list(supplicant.events())
        for event in events:
            scans.on_event(event, supplicant, self._now_s())
        bssid, now_s = supplicant.bssid(), self._now_s()
        self._roams.follow(bssid, now_s, reconnected=CONNECTED in events)
        supplicant.resume_selection()
        self.link_problem = self._link_problem(bssid)
        level_dbm, rate_bps = supplicant.signal() if bssid >= 0 else (None, None)
        power_dbm = self._power.level_dbm
        return ClientReport(
            cell_id=bssid,
            busy=self._roams.busy or scans.running(now_s),
            rssi_dbm=[] if level_dbm is None else [float(level_dbm)],
            power_w=[] if power_dbm is None else [float(watts_from_dbm(power_dbm))],
            uplink_phy_bps=[] if rate_bps is None else [rate_bps],
            uplink_loss=self._counters.uplink_loss(supplicant.frames() if bssid >= 0 else None),
            goodput_bps=self._counters.goodput_bps(self._now_s()),
            scan=scans.number,
            scan_age_s=now_s - scans.ended_s if scans.number else 0.0,
            scan_cell_id=list(scans.level_dbm),
            scan_rssi_dbm=list(map(float, scans.level_dbm.values())),
        )

    def _link_problem(self, bssid: int) -> str:
        if bssid < 0:
            return "" if self._roams.busy else "it has no access point"
        listed = bssid in self._roams.names
        return "" if listed else f"the scenario does not list its access point {bssid_text(bssid)}"

    def _act(self, supplicant: Supplicant, report: ClientReport) -> None:
        request, now_s, bssid = self._request(), self._now_s(), report.cell_id
        if request is None:
            self._roams.forget()
            self._set_power(None)
            return
        live = now_s - request.time_s < QUOTE_LIFE_S
        way_back = self._roams.way_back(bssid, request.time_s, now_s)
        target = request.cell_id if live else way_back
        steady = bssid >= 0 and not self._roams.busy
        leaving = target not in (-1, bssid)
        if steady and leaving:
            self._roams.attempt(supplicant, bssid, target, now_s)
        if steady and live and request.scan and not self._roams.busy:
            self._scans.start(supplicant, now_s)
        usable = steady and live and not self._roams.busy
        self._set_power(self._power_limit_dbm(request.power_w, report) if usable else None)

    def _power_limit_dbm(self, asked_w: float, report: ClientReport) -> int | None:
        """Never so low that the access point would hear less than `min_level_dbm`."""
        known = report.rssi_dbm and report.cell_id in self._cell_dbm and 0 <= asked_w < math.inf
        if not (self._keys.set_power and known) or self.power_problem:
            return None
        path_loss_db = self._cell_dbm[report.cell_id] - report.rssi_dbm[0]
        least_dbm = max(_LEAST_POWER_DBM, math.ceil(self._keys.min_level_dbm + path_loss_db))
        limit_dbm = max(least_dbm, round(10 * math.log10(max(asked_w * 1e3, 1))))
        return limit_dbm if limit_dbm < round(self._max_power_dbm) else None

    def _set_power(self, limit_dbm: int | None) -> None:
        """After one failure it only restores the power, until the node is restarted."""
        try:
            if limit_dbm is None:
                self._power.restore()
            else:
                self._power.limit(limit_dbm, self._now_s())
        except PowerError as error:
            hint = "It needs iw and the capability CAP_NET_ADMIN."
            self.power_problem = f"its transmit power cannot be set: {error}. {hint}"
