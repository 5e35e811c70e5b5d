"""What a run's folder holds for its report, beside the metrics."""

import itertools
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from iort.results.events import CELLS_PART, read_events
from iort.results.outages import Outage
from iort.results.picture import palette
from iort.results.recovery import read_replay
from iort.runtime.coverage.live_map import LEARNED_MAP_FILE
from iort.runtime.setting import diagnosis_of, site_view
from iort.scenario.keys import Scenario

_MOST_EVENTS = 1000
_MOST_DECIMALS = 6  # of the times in links.csv


class Event(NamedTuple):
    time_s: float
    state: str  # "event", "fault", or "ok" where a fault ends
    words: str
    failure: bool


class Recording:
    def __init__(self, scenario: Scenario, folder: Path) -> None:
        self.scenario = scenario
        learned = folder / LEARNED_MAP_FILE
        self.learned_map = learned if learned.exists() else None
        self.site, self.diagnosis = site_view(scenario), diagnosis_of(scenario)
        self.frames, about = read_replay(folder, scenario)
        self.stride: int = about["stride"]
        self.real_robots: bool = about["real_robots"]
        self.cell_changes: list[list[float]] = about.get("cell_changes", [])
        self.events = list(map(_event, itertools.islice(read_events(folder), _MOST_EVENTS)))
        self.decimals = len(f"{scenario.slot_s:.{_MOST_DECIMALS}f}".rstrip("0").partition(".")[2])
        # A station's slots are timed by its clock, and so are not exactly even.
        self.outages = [
            Outage(robot, round(start_s, self.decimals), slots)
            for robot, start_s, slots in about["outages"]
        ]

    @cached_property
    def times_s(self) -> list[float]:
        """Of each frame."""
        return self.frames["time_s"].astype(float).round(self.decimals).tolist()

    @cached_property
    def cause_shares(self) -> dict[int, float]:
        """Each cause that occurs, with its share of the time below QoS. The largest is first."""
        slots = self.frames["slots_by_cause"].sum(axis=0, dtype=float)
        order = np.argsort(-slots, kind="stable").tolist()
        return {cause: slots[cause] / slots.sum() for cause in order if slots[cause]}

    @property
    def cause_colours(self) -> dict[int, str]:
        return dict(zip(self.cause_shares, itertools.cycle(palette.CAUSES)))

    @property
    def below_qos_share(self) -> float:
        below, present = self.frames["slots_below_qos"], self.frames["robots_present"]
        return float(below.sum(dtype=float) / present.sum(dtype=float))

    def moment_s(self, outage: Outage) -> float:
        """The first frame that shows the outage's main cause, or else the frame that counts it."""
        times_s, slot_s = np.array(self.times_s), self.scenario.slot_s
        slot = np.round((times_s - outage.start_s) / slot_s)
        main = self.frames["cause"][:, outage.robot] == np.argmax(outage.slots_by_cause)
        shown = np.flatnonzero((slot >= 0) & (slot < outage.slots) & main)
        counting = max(0, int(np.count_nonzero(slot <= 0)) - 1)
        return self.times_s[shown[0] if len(shown) else counting]


def _event(row: dict[str, str]) -> Event:
    of_cell, message = row["part"] == CELLS_PART, row["message"]
    failure = row["state"] == "fault" or (of_cell and message.endswith(" fails"))
    words = message if of_cell else f"{row['part']}: {message}"
    return Event(float(row["time_s"]), row["state"], words, failure)
