"""Evenly spaced slots of a run, kept for its report. A longer run keeps no more of them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iort.core.archive import Arrays, write_archive
from iort.core.arrays import Ints, sum_by_index
from iort.core.handovers import Handovers
from iort.core.slot import LATE, Links, Motion, SharedLinks
from iort.results.outages import Outages
from iort.runtime.diagnosis import Slots
from iort.runtime.setting import diagnosis_of
from iort.scenario.keys import Scenario

REPLAY_FILE = "replay.npz"
REPLAY_FORMAT = 2
MOST_SAMPLES = 80_000  # frames times robots: this bounds the size of the report
MOST_FRAMES = 2400
_MOST_CELL_CHANGES = 20_000
_BLOCK_ROWS = 5000  # slots times robots that are worked out together: faster, in bounded memory
_FLOATS = (
    *("position_m", "goal_m", "power_w", "sinr", "rate_bps_hz", "throughput_bps", "queue_packets"),
    *("path_gain", "fading", "interference_w", "interferer_w", "wall_loss_db", "shadowing_db"),
    *("airtime", "goodput_bps", "delay_s", "loss", "rssi_dbm", "cell_load"),
)
_INDICES = ("cell", "subchannel", "interferer", "qos_met", "cause")
_SAMPLED = {"time_s": "f8"} | dict.fromkeys(_FLOATS, "f4") | dict.fromkeys(_INDICES, "i2")
_SAMPLED["subchannel"] = "i4"  # a cellular carrier's number has up to seven digits


class Replay:
    """Each frame holds one sampled slot, and totals over the slots from it to the next frame."""

    def __init__(self, scenario: Scenario) -> None:
        self._robots = robots = len(scenario.fleet.members())
        self._room = min(MOST_FRAMES, MOST_SAMPLES // robots) // 2 * 2
        self._slots, self._stride = 0, 1
        self._real_robots = False
        self._block: list[tuple[Links, Motion]] = []
        self._diagnosis = diagnosis_of(scenario)
        self._outages = Outages(robots, len(self._diagnosis.causes))
        self._handovers = Handovers(robots)
        self._cells = np.empty(0)
        self._cell_changes: list[list[float]] = []  # time, cell, x, y, whether up, and backhaul
        self._samples: dict[str, NDArray[Any]] = {}
        self._totals: dict[str, NDArray[Any]] = {}

    def add(self, links: Links, motion: Motion) -> None:
        if links.cell_position_m is not None and (links.events or not len(self._cells)):
            self._note_cells(links)
        self._block.append((links, motion))
        if len(self._block) * self._robots >= _BLOCK_ROWS:
            self._add_block()

    def content(self) -> tuple[Arrays, dict[str, Any]]:
        """The arrays [frame, ...] and the metadata of `replay.npz`."""
        if self._block:
            self._add_block()
        frames = -(-self._slots // self._stride)
        return {name: a[:frames] for name, a in (self._samples | self._totals).items()}, {
            "format": REPLAY_FORMAT,
            "stride": self._stride,
            "real_robots": self._real_robots,
            "cell_changes": self._cell_changes,
            "outages": self._outages.longest(),
        }

    def save(self, folder: Path) -> None:
        write_archive(folder / REPLAY_FILE, *self.content())

    def _note_cells(self, links: Any) -> None:
        backhaul = [] if links.backhaul_bps_hz is None else [links.backhaul_bps_hz]
        cells = np.column_stack([links.cell_position_m[:, :2], links.cell_up, *backhaul])
        changed = (cells != self._cells).any(axis=1) if len(self._cells) else [True] * len(cells)
        self._cells = cells
        for cell in np.flatnonzero(changed)[: _MOST_CELL_CHANGES - len(self._cell_changes)]:
            self._cell_changes.append([round(links.time_s, 3), int(cell), *cells[cell].tolist()])

    def _add_block(self) -> None:
        (links, motions), self._block = zip(*self._block, strict=True), []
        slots, number = Slots(links), self._slots + np.arange(len(links))
        self._real_robots = links[0].pose_age_s is not None
        self._slots += len(links)
        while self._slots > self._room * self._stride:
            self._thin()
        frame, cause = number // self._stride, self._diagnosis.largest(slots)
        self._outages.add(slots["time_s"], cause)
        for slot in np.flatnonzero(number % self._stride == 0).tolist():
            self._sample(frame[slot], links[slot], motions[slot], cause[slot])
        frames, starts = np.unique(frame, return_index=True)
        for name, values in self._summands(slots, motions, cause).items():
            if name not in self._totals:
                self._totals[name] = np.zeros((self._room, *values.shape[1:]), "f4")
            self._totals[name][frames] += np.add.reduceat(values, starts, dtype=float)

    def _sample(self, frame: int, links: Links, motion: Motion, cause: Ints) -> None:
        goal_m = None if motion.goal_m is None else motion.goal_m[:, :2]
        values: dict[str, Any] = {name: getattr(links, name, None) for name in _SAMPLED}
        values |= {"position_m": links.known_position_m, "goal_m": goal_m, "cause": cause}
        self._samples = self._samples or {
            name: np.zeros((self._room, *np.shape(values[name])), kind)
            for name, kind in _SAMPLED.items()
            if values[name] is not None
        }
        for name, samples in self._samples.items():
            samples[frame] = values[name]

    def _summands(self, slots: Slots, motions: tuple[Motion, ...], cause: Ints) -> Arrays:
        """[slot, ...] each. A total is NaN if a real radio did not measure a part of it."""
        faults = np.array([a.fault or b.fault for a, b in zip(slots.links, motions, strict=True)])
        summands = {
            "slots": np.ones(len(cause)),
            "robots_present": slots["present"].sum(axis=1),
            "late": faults == LATE,
            "refused": (faults != LATE) & (faults != ""),
            "handovers": np.array([self._handovers.left(cell) for cell in slots["cell"]]) >= 0,
            "slots_below_qos": cause >= 0,
            "slots_by_cause": sum_by_index(
                np.ones(cause.shape), cause, len(self._diagnosis.causes)
            ),
            "load": self._diagnosis.load(slots),
        }
        if isinstance(slots.links[0], SharedLinks):
            traffic = {
                "fleet_goodput_bps": slots["goodput_bps"],
                "fleet_lost_bps": slots["lost_bps"],
                "fleet_delayed_bits": slots["goodput_bps"] * slots["delay_s"],
            }
            present = slots["present"][..., None]
            summands |= {name: each.sum(axis=1, where=present) for name, each in traffic.items()}
        return summands

    def _thin(self) -> None:
        half = self._room // 2
        self._stride *= 2
        for samples in self._samples.values():
            samples[:half] = samples[::2]
        for totals in self._totals.values():
            totals[:half] = totals[::2] + totals[1::2]
            totals[half:] = 0
