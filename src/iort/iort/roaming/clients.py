# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Each robot's client: its cell, what it last scanned, and what it reports of its link."""

import math
from typing import Any

import numpy as np

from iort.access.shared import LinkModel, Service
from iort.access.shared_keys import SharedScenario
from iort.core.arrays import Bools, Floats, Ints
from iort.core.units import watts_from_dbm

TOLERANCE_S = 1e-9
UNHEARD_DBM = -float("inf")


class Clients:
    """Arrays are [robot] unless marked. One that has been handed out is never changed.

    Robots were switched on before the run, so the first scan and association take no time.
    """

    def __init__(
        self, scenario: SharedScenario, model: LinkModel, rng: np.random.Generator
    ) -> None:
        robots, keys = len(scenario.fleet.members()), scenario.radio
        self._robots, self._cells, self._rng = robots, len(scenario.cells), rng
        self.cell: Ints = np.full(robots, -1)
        self.rssi_dbm = np.full((robots, self._cells), UNHEARD_DBM)  # [robot, cell]
        self.scan_age_s = np.zeros(robots)
        self.busy: Bools = np.zeros(robots, dtype=bool)
        self._slot_s, self._scan_s, self._roam_s = scenario.slot_s, scenario.scan_s, keys.roam_s
        self._timeout_s, self._noise_db = keys.link_timeout_s, keys.measurement_noise_db
        self._packet_bits = 8 * keys.queue.packet_bytes
        self._started, self._measures_always = False, scenario.measures_always
        self._away_s, self._unheard_s = np.zeros(robots), np.zeros(robots)
        self._scanning, self._joining = np.ones(robots, np.intp), np.zeros(robots, np.intp)
        self._off = np.zeros(robots, np.intp)
        self._gain, self._cell_power_w = np.zeros((robots, self._cells)), np.zeros(self._cells)
        self._min_level_w = watts_from_dbm(model.min_level_dbm)
        self._channel, self._bandwidth_hz = model.channel.astype(np.int64), model.bandwidth_hz

    def switch_off(self, off: Bools) -> None:
        """They have no cell, and a scan's results in the slot in which they are switched on."""
        self.cell = np.where(off, -1, self.cell)
        for robot in range(self._robots):
            self._off[robot] = bool(off[robot])
            if self._off[robot]:
                self._away_s[robot], self._scanning[robot] = 0.0, True

    def listen(self, gain: Floats, cell_power_w: Floats) -> None:
        """Opens a slot, which has these mean gains [robot, cell] and transmit powers [cell]."""
        self._gain, self._cell_power_w = gain, cell_power_w
        self.cell, self.rssi_dbm = self.cell.copy(), self.rssi_dbm.copy()
        self.scan_age_s, self.busy = self.scan_age_s.copy(), np.empty(self._robots, dtype=bool)
        cell, rssi_dbm, age_s, busy = self.cell, self.rssi_dbm, self.scan_age_s, self.busy
        scans = 0
        for robot in range(self._robots):
            busy[robot] = self._away_s[robot] > TOLERANCE_S
            if self._scanning[robot] and not busy[robot]:
                scans += 1
        if scans:
            error = self._rng.standard_normal((scans, self._cells))
        scan = 0
        for robot in range(self._robots):
            age_s[robot] += self._slot_s
            if self._scanning[robot] and not busy[robot]:
                for each in range(self._cells):
                    level_dbm = UNHEARD_DBM if self._off[robot] else self._level_dbm(robot, each)
                    rssi_dbm[robot, each] = level_dbm + self._noise_db * error[scan, each]
                age_s[robot], self._scanning[robot] = 0.0, self._measures_always
                scan += 1
            # A client averages its own cell's beacons, so that level is current and has no error.
            level_dbm = self._level_dbm(robot, cell[robot])
            if cell[robot] >= 0:
                rssi_dbm[robot, cell[robot]] = level_dbm
            if self._gives_up(robot, level_dbm > UNHEARD_DBM) and not busy[robot]:
                cell[robot] = -1
            if not busy[robot]:
                self._joining[robot] = False

    def act(self, wanted: Ints, scan: Bools) -> Floats:
        """Starts the roams and scans, and returns the share of the slot that each robot is away."""
        self.cell, shares = self.cell.copy(), np.empty(self._robots)
        cell, away = self.cell, shares
        for robot in range(self._robots):
            if self._away_s[robot] <= TOLERANCE_S:
                roams = wanted[robot] != cell[robot]
                if roams:
                    cell[robot], self._unheard_s[robot] = wanted[robot], 0.0
                if roams and cell[robot] >= 0:
                    self._joining[robot] = True
                    self._away_s[robot] = self._roam_s if self._started else 0.0
                elif scan[robot]:
                    self._scanning[robot], self._away_s[robot] = True, self._scan_s
            away_s = min(self._away_s[robot], self._slot_s)
            self._away_s[robot] -= away_s
            away[robot] = away_s / self._slot_s
        self._started = True
        return shares

    def report(
        self, service: Service, sent_w: Floats, offered_bps: Floats
    ) -> tuple[Ints, dict[str, Any]]:
        """The fields of `SharedLinks` that follow from the slot's service and the chosen powers.

        Before them comes each link's place in a flattened array [robot, cell]. A robot that has
        no cell takes that of its strongest.
        """
        delivery, cell, phy_bps = service.delivery, self.cell, service.phy_bps
        goodput_bps, backlog_bits = delivery.goodput_bps, delivery.backlog_bits
        floats, ints = np.zeros((6, self._robots)), np.empty((3, self._robots), np.int64)
        qos_met = delivery.in_time.copy()
        real, whole, met = floats, ints, qos_met
        for robot in range(self._robots):
            own = cell[robot]
            link = own if own >= 0 else self._strongest(robot)
            whole[0, robot], whole[1, robot] = robot * self._cells + link, -1
            waiting_bits = backlog_bits[robot, 0] + backlog_bits[robot, 1]
            whole[2, robot] = int(waiting_bits / self._packet_bits)
            real[0, robot] = goodput_bps[robot, 0] + goodput_bps[robot, 1]
            real[1, robot], real[2, robot] = self._gain[robot, link], self._level_dbm(robot, own)
            if own >= 0:
                whole[1, robot] = self._channel[own]
                real[3, robot] = phy_bps[robot, 0] / self._bandwidth_hz[own]
                real[4, robot], real[5, robot] = sent_w[robot], 1.0
            # Traffic with no link is not arriving in time, even between its packets.
            # A cell's rate is that of the slot's last frame, so one that delivered had a link.
            for way in range(2):
                wanted = offered_bps[robot, way] > 0 or backlog_bits[robot, way] > 0
                if wanted and phy_bps[robot, way] == goodput_bps[robot, way] == 0:
                    met[robot] = False
        return ints[0], {
            "cell": self.cell,
            "subchannel": ints[1],
            "queue_packets": ints[2],
            "throughput_bps": floats[0],
            "path_gain": floats[1],
            "rssi_dbm": floats[2],
            "rate_bps_hz": floats[3],
            "power_w": floats[4] if service.power_w is None else service.power_w,
            "fading": floats[5],
            "qos_met": qos_met,
        }

    def _level_dbm(self, robot: int, cell: int) -> float:
        if cell < 0:
            return UNHEARD_DBM
        level_w = self._gain[robot, cell] * self._cell_power_w[cell]
        return 10 * math.log10(level_w) + 30 if level_w >= self._min_level_w[cell] else UNHEARD_DBM

    def _gives_up(self, robot: int, heard: bool) -> bool:
        """Whether the robot has missed its cell for too long, or the one that it joins."""
        if heard:
            self._unheard_s[robot] = 0.0
            return False
        self._unheard_s[robot] += self._slot_s
        return self._joining[robot] or self._unheard_s[robot] > self._timeout_s + TOLERANCE_S

    def _strongest(self, robot: int) -> int:
        best = 0
        for cell in range(self._cells):
            best = cell if self._gain[robot, cell] > self._gain[robot, best] else best
        return best
