"""The scans of the listed access points, whether wpa_supplicant or the driver starts them."""

import math
import secrets
from dataclasses import replace

from iort.access.wifi.keys import WifiScenario
from iort.deployment.agreement import radio_ids
from iort.deployment.wifi.supplicant import (
    LONGEST_SCAN_S,
    SCAN_FAILED,
    SCAN_RESULTS,
    SCAN_STARTED,
    Supplicant,
)


class Scans:
    def __init__(self, scenario: WifiScenario) -> None:
        self._bssids = radio_ids(scenario)
        self._min_interval_s = scenario.deployment.wifi.min_scan_interval_s
        primary = (replace(cell, width_mhz=20) for cell in scenario.cells)
        self._frequencies_mhz = {round(cell.centre_mhz()) for cell in primary}
        self._updates: dict[int, int] = {}
        self._started_s = self._asked_s = -math.inf
        self.number = 0
        self.ended_s = -math.inf
        self.level_dbm: dict[int, int] = {}  # by BSSID, of those that the last scan heard

    def running(self, now_s: float) -> bool:
        return now_s - self._started_s < LONGEST_SCAN_S  # or its end was missed

    def on_event(self, event: str, supplicant: Supplicant, now_s: float) -> None:
        if event == SCAN_STARTED and not self.running(now_s):
            self._started_s = now_s
        elif event == SCAN_RESULTS:
            self._read(supplicant, now_s)
        if event in (SCAN_RESULTS, SCAN_FAILED):
            self._started_s = -math.inf

    def start(self, supplicant: Supplicant, now_s: float) -> None:
        """Only while connected. A scan takes the radio off its channel, so they are spaced."""
        if self.running(now_s) or now_s < max(self.ended_s, self._asked_s) + self._min_interval_s:
            return
        self._asked_s = now_s
        if supplicant.scan_only(self._frequencies_mhz):
            self._started_s = now_s

    def _read(self, supplicant: Supplicant, now_s: float) -> None:
        """Its table, and the kernel's, also keep what earlier scans heard."""
        oldest_s = 1 + (now_s - self._started_s if self.running(now_s) else 0)
        level_dbm = {}
        for bssid in self._bssids:
            if bss := supplicant.bss(bssid):
                self._frequencies_mhz.add(bss.frequency_mhz)  # it may have changed its channel
                if bss.update != self._updates.get(bssid) and bss.age_s <= oldest_s:
                    level_dbm[bssid] = bss.level_dbm
                self._updates[bssid] = bss.update
        self.level_dbm, self.ended_s = level_dbm, now_s
        self.number = 1 + secrets.randbits(62)  # a count would repeat after a restart
