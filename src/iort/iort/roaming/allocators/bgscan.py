"""When wpa_supplicant scans under `bgscan="simple:SHORT:THRESHOLD:LONG"` (bgscan_simple.c)."""

from dataclasses import dataclass

import numpy as np

from iort.core.arrays import Bools, Floats, Ints
from iort.roaming.contract import Observation
from iort.scenario.schema import key

_HYSTERESIS_DB = 4.0  # of the kernel's signal monitor, as bgscan asks for it
_RETRY_S = 5.0  # `scan_interval`, between scans that find no network


@dataclass(frozen=True, kw_only=True)
class BgscanSettings:
    short_interval_s: int = key("Between scans below the threshold.", 2, minimum=1)
    threshold_dbm: float = key("The level that counts as weak.", -65.0, minimum=-100, maximum=-1)
    long_interval_s: int = key("Between scans above it.", 30, minimum=1)


class Bgscan:
    """A timer for each robot, which the kernel's reports of the signal level shorten or reset."""

    def __init__(self, settings: BgscanSettings, robots: int, rng: np.random.Generator) -> None:
        self._keys = settings
        self._max_short_scans = settings.long_interval_s // settings.short_interval_s + 1
        self._cell: Ints = np.full(robots, -1)
        self._short = np.zeros(robots, dtype=bool)
        self._short_scans = np.zeros(robots, dtype=np.int64)
        self._due_s, self._last_s = np.full(robots, _RETRY_S), np.zeros(robots)
        # The monitor reports a level outside these bounds.
        self._low_dbm, self._high_dbm = np.full(robots, -np.inf), np.full(robots, np.inf)
        self._first_wait = rng.random(robots)  # robots were not switched on at the same moment

    def due(self, seen: Observation, level_dbm: Floats) -> Bools:
        """[robot]: who scans now. `level_dbm` is that of each robot's own beacons."""
        now_s = seen.time_s
        for robot in (seen.cell != self._cell).nonzero()[0].tolist():
            self._restart(robot, seen.cell[robot] >= 0, level_dbm[robot], now_s)
        self._cell = seen.cell
        for robot in (seen.scan_age_s == 0).nonzero()[0].tolist():
            wait_s = self._interval_s(robot) if seen.cell[robot] >= 0 else _RETRY_S
            self._due_s[robot] = now_s + wait_s
        crossed = (level_dbm < self._low_dbm) | (level_dbm > self._high_dbm)
        for robot in crossed.nonzero()[0].tolist():
            if level_dbm[robot] > -np.inf:  # it does nothing about lost beacons
                self._on_signal_change(robot, level_dbm[robot], now_s)
        scan = (self._due_s <= now_s + 1e-9) > seen.busy
        for robot in scan.nonzero()[0].tolist():
            self._on_scan(robot, now_s)
        return scan

    def _interval_s(self, robot: int) -> float:
        return self._keys.short_interval_s if self._short[robot] else self._keys.long_interval_s

    def _restart(self, robot: int, associated: bool, level_dbm: float, now_s: float) -> None:
        """Each association starts afresh, and a disconnection brings a scan at once."""
        threshold_dbm = self._keys.threshold_dbm
        self._short[robot], self._short_scans[robot] = level_dbm < threshold_dbm, 0
        self._low_dbm[robot] = self._high_dbm[robot] = threshold_dbm
        self._last_s[robot] = now_s
        self._due_s[robot] = now_s + associated * self._interval_s(robot) * self._first_wait[robot]
        self._first_wait[robot] = 1

    def _on_signal_change(self, robot: int, level_dbm: float, now_s: float) -> None:
        keys = self._keys
        self._low_dbm[robot] = min(keys.threshold_dbm, level_dbm - _HYSTERESIS_DB)
        self._high_dbm[robot] = max(keys.threshold_dbm, level_dbm + _HYSTERESIS_DB)
        if keys.short_interval_s == keys.long_interval_s:
            return
        since_s = int(now_s) - int(self._last_s[robot])  # it compares whole seconds
        if level_dbm > keys.threshold_dbm:
            if self._short[robot]:
                self._short[robot], self._due_s[robot] = False, now_s + keys.long_interval_s
        elif not self._short[robot]:
            self._short[robot] = True
            if since_s > 1 and self._short_scans[robot] <= self._max_short_scans:
                self._due_s[robot] = now_s
            elif keys.long_interval_s - since_s > keys.short_interval_s:
                self._due_s[robot] = now_s + keys.short_interval_s
        elif since_s > 10:
            self._due_s[robot] = now_s

    def _on_scan(self, robot: int, now_s: float) -> None:
        """After enough scans at the short interval, it backs off to the long one."""
        self._last_s[robot], self._due_s[robot] = now_s, now_s + self._interval_s(robot)
        if self._short[robot]:
            self._short_scans[robot] += 1
            self._short[robot] = self._short_scans[robot] < self._max_short_scans
        elif self._short_scans[robot] > 0:
            self._short_scans[robot] -= 1
