"""Rebuilds the summary and the replay from `links.csv`, after a kill or a full disk."""

import csv
import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from iort.core.archive import Arrays, read_archive
from iort.core.arrays import Floats
from iort.core.files import is_being_written, write_json
from iort.core.slot import Links, Motion, Poses
from iort.core.units import from_db
from iort.errors import InputError
from iort.results.folder import LINKS_FILE, RESERVE_FILE, SCENARIO_FILE, SUMMARY_FILE
from iort.results.replay import REPLAY_FILE, REPLAY_FORMAT, Replay
from iort.results.summary import Summary
from iort.results.traffic_columns import with_traffic
from iort.runtime.loop import Outcome
from iort.runtime.setting import access_of, setting_named
from iort.scenario.keys import Scenario
from iort.scenario.loading import load_scenario

_MOST_REPLAY_BYTES = 64_000_000
_NOT_IN_LINKS = ("tasks_done", "travel_time_s", "refused_slots", "weights_sha256")
# For a real robot that has no row in a slot, since it had left or had not joined.
_ABSENT = {"cell": -1, "subchannel": -1, "interferer": -1, "pose_age_s": np.inf}
_ABSENT |= dict.fromkeys(("power_w", "rate_bps_hz", "throughput_bps"), 0)


def recover(folder: Path) -> None:
    """Writes whichever of the two is missing. Metrics that the rows cannot give are None."""
    lacking = {name for name in (SUMMARY_FILE, REPLAY_FILE) if not (folder / name).exists()}
    if not lacking:
        return
    if is_being_written(folder / LINKS_FILE):
        raise InputError(f"{folder}: its run is going on, and makes the report when it ends.")
    scenario = load_scenario(folder / SCENARIO_FILE, on_board=True)
    summary, replay = Summary(scenario), Replay(scenario)
    for outcome in _recorded_slots(folder, scenario):
        summary.add(outcome)
        replay.add(outcome.links, outcome.motion)
    (folder / RESERVE_FILE).unlink(missing_ok=True)
    if REPLAY_FILE in lacking:
        replay.save(folder)
    if SUMMARY_FILE in lacking:
        result = summary.result()
        result |= {name: None for name in _NOT_IN_LINKS if name in result}
        write_json(folder / SUMMARY_FILE, result | {"recovered": True})


def read_replay(folder: Path, scenario: Scenario) -> tuple[Arrays, dict[str, Any]]:
    """The content of `replay.npz`. Format 1 had no causes or loads: the rows give those."""
    frames, about = read_archive(folder / REPLAY_FILE, "replay", _MOST_REPLAY_BYTES)
    if about.get("format") == REPLAY_FORMAT:
        return frames, about
    if about.get("format") != 1:
        raise InputError(f"{folder / REPLAY_FILE}: is from another version of iort.")
    replay = Replay(scenario)
    for outcome in _recorded_slots(folder, scenario):
        replay.add(outcome.links, outcome.motion)
    rebuilt, more = replay.content()
    if rebuilt and len(rebuilt["time_s"]) == len(frames["time_s"]):
        rebuilt = {**rebuilt, **frames}  # or else a station had slots with no robot, and so no row
    return rebuilt, more | about | {"stride": more["stride"]}


def _recorded_slots(folder: Path, scenario: Scenario) -> Iterator[Outcome]:
    start = setting_named(scenario.setting).roster(scenario).start
    motion = Motion.standstill(start.robot)
    for links in _with_cells(_read_links(folder / LINKS_FILE, start, scenario), scenario):
        yield Outcome(links, motion, None)


def _read_links(path: Path, start: Poses, scenario: Scenario) -> Iterator[Links]:
    """Leaves out a last row or slot that a power cut tore."""
    index = {name: robot for robot, name in enumerate(start.robot)}
    position_m = start.position_m
    with path.open(encoding="utf-8") as file:
        rows = csv.reader(line for line in file if line.endswith("\n"))
        names = next(rows, [])[2:]
        for time_s, group in itertools.groupby(rows, key=lambda row: row[0]):
            slot = list(group)
            if len(slot) < len(index) and "pose_age_s" not in names:
                continue
            robots = [index[row[1]] for row in slot]
            values = np.full((len(index), len(names)), [_ABSENT.get(n, np.nan) for n in names])
            values[:, :3] = position_m
            values[robots] = [[float(text or "nan") for text in row[2:]] for row in slot]
            position_m = values[:, :3]
            poses = replace(start, time_s=float(time_s), position_m=position_m)
            column = dict(zip(names, values.T, strict=True))
            yield with_traffic(_links(poses, scenario.slot_s, column), column, len(scenario.cells))


def _links(poses: Poses, slot_s: float, column: dict[str, Floats]) -> Links:
    def plain(name: str) -> Floats:
        return np.nan_to_num(column[name])

    def ratio(level_db: Floats) -> Floats:
        return np.nan_to_num(from_db(level_db))  # an empty level stands for a ratio of 0

    return Links(
        **vars(replace(poses, pose_age_s=column.get("pose_age_s"))),
        slot=round(poses.time_s / slot_s),
        cell=plain("cell").astype(int),
        subchannel=plain("subchannel").astype(int),
        power_w=column["power_w"],
        sinr=ratio(column["sinr_db"]),
        rate_bps_hz=column["rate_bps_hz"],
        throughput_bps=column["throughput_bps"],
        qos_met=plain("qos_met") > 0,
        queue_packets=plain("queue_packets").astype(int),
        wanted_velocity_mps=np.full_like(poses.position_m, np.nan),
        path_gain=ratio(-column["path_loss_db"]),
        fading=ratio(column["fading_db"]),
        interference_w=ratio(column["interference_dbm"] - 30),
        interferer=plain("interferer").astype(int),
        interferer_w=np.full(len(poses.robot), np.nan),
    )


def _with_cells(slots: Iterator[Links], scenario: Scenario) -> Iterator[Links]:
    """The rows say nothing of the cells, so those follow the scenario's events."""
    if not (timeline_of := access_of(scenario).timeline):
        yield from slots
        return
    timeline = timeline_of(scenario)
    for links in slots:
        events = timeline.advance(links.time_s)
        yield replace(links, events=events, **timeline.link_fields())
