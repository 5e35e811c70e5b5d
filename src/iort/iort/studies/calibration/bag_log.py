"""Reads a log from a bag of ROS 1 or 2, with one topic of poses and one of levels.

Messages are timed by when the bag received them, since many radio drivers write no stamp.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from iort.core import extras
from iort.core.arrays import Floats
from iort.deployment.localisation import tangent_plane_m
from iort.errors import InputError
from iort.scenario.deployment_keys import Datum
from iort.scenario.keys import Scenario
from iort.studies.calibration import columns
from iort.studies.calibration.columns import Named
from iort.studies.calibration.csv_log import only_label
from iort.studies.calibration.log import Log
from iort.studies.calibration.table import listed

BAG_SUFFIXES = (".mcap", ".db3", ".bag")

_FIX = "sensor_msgs/msg/NavSatFix"
_POSES = (
    *(_FIX, "nav_msgs/msg/Odometry"),
    *("geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped"),
)
# A level is placed between two poses that are this near in time or, as a robot at rest may
# publish none, in space.
_LONGEST_GAP_S = 5.0
_LONGEST_GAP_M = 1.0


def read_bag_log(
    path: Path, scenario: Scenario | None, named: Named, pose_topic: str, signal_topic: str
) -> Log:
    extras.require("rosbags", "Reading a bag")
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as reader:
            bag = _Bag(reader, named)
            signals = bag.signal_topic(signal_topic)
            return bag.log(bag.pose_topic(pose_topic, scenario), signals, scenario)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # a damaged bag fails in the library in many ways
        raise InputError(f"{path}: cannot be read as a bag: {error}") from None


class _Bag:
    def __init__(self, reader: Any, named: Named) -> None:
        self._reader, self._named = reader, named
        self._types = {c.topic: c.msgtype for c in reader.connections if c.msgcount}

    def pose_topic(self, chosen: str, scenario: Scenario | None) -> str:
        """Of several, the one in the frame `map`."""
        topics = [topic for topic, kind in self._types.items() if kind in _POSES]
        frames = {t: next(self._messages(t))[1].header.frame_id.strip("/") for t in topics}
        in_map = [topic for topic in topics if frames[topic] == "map"]
        kinds = "Odometry, PoseStamped, PoseWithCovarianceStamped or NavSatFix"
        topic = self._one(topics if chosen else in_map or topics, chosen, "pose", kinds)
        if scenario and not (chosen or in_map or self._types[topic] == _FIX):
            raise InputError(
                f"the poses on {topic} are in the frame '{frames[topic]}', and the scenario is in "
                f"map. If the two are the same, give --pose-topic {topic}."
            )
        return topic

    def signal_topic(self, chosen: str) -> str:
        readable = (t for t, kind in self._types.items() if self._has_levels(t, kind))
        kinds = "a field such as rssi or rsrp_dbm, or one named by --column level=FIELD"
        return self._one(list(readable), chosen, "signal", kinds)

    def log(self, pose_topic: str, signal_topic: str, scenario: Scenario | None) -> Log:
        poses = np.array([(t, *_place(pose)) for t, pose in self._messages(pose_topic)])
        poses = poses[np.isfinite(poses).all(axis=1)]
        if not len(poses):
            raise InputError(f"{pose_topic} never has a fix.")
        log = Log(in_degrees=self._types[pose_topic] == _FIX, is_rsrp=False, row_word="message")
        track, last_scan = _Track(poses, log.in_degrees), 0
        for number, (time_s, message) in enumerate(self._messages(signal_topic), start=1):
            levels = list(self._levels(message, signal_topic))
            for field, label, rx_dbm, frequency in levels or [("", "", math.nan, "")]:
                log.is_rsrp |= "rsrp" in field.lower()
                label = only_label(scenario) if label is None else label
                log.add(track.at(time_s), label, rx_dbm, number)
                log.details["frequency"][label] = frequency
            # iort's ClientReport repeats its last scan until there is another.
            if hasattr(message, "scan_rssi_dbm") and message.scan != last_scan:
                last_scan, place = message.scan, track.at(time_s - message.scan_age_s)
                for cell, rx_dbm in zip(message.scan_cell_id, message.scan_rssi_dbm, strict=True):
                    log.add(place, str(cell), rx_dbm, number)
        return log

    def _one(self, topics: list[str], chosen: str, role: str, kinds: str) -> str:
        matching = [
            topic for topic in topics if not chosen or topic.strip("/") == chosen.strip("/")
        ]
        if not matching:
            raise InputError(
                f"has no {role} topic {chosen + ' ' if chosen else ''}with {kinds}. "
                f"Its topics are {listed(list(self._types), 20) or 'none'}."
            )
        if len(matching) > 1:
            raise InputError(f"has several: {listed(matching)}. Choose one with --{role}-topic.")
        return matching[0]

    def _messages(self, topic: str) -> Iterator[tuple[float, Any]]:
        connections = [each for each in self._reader.connections if each.topic == topic]
        for connection, time_ns, raw in self._reader.messages(connections):
            yield time_ns / 1e9, self._reader.deserialize(raw, connection.msgtype)

    def _has_levels(self, topic: str, kind: str, depth: int = 0) -> bool:
        """By the type's definition, as a first message may hold an empty list."""
        fields = self._reader.typestore.fielddefs.get(kind, ((), ()))[1]
        names = [_heading(name, topic, kind) for name, _ in fields]
        inner = (form[1] if isinstance(form[1], str) else form[1][0][1] for _, form in fields)
        return bool(columns.candidates(names, self._named)["level"]) or (
            depth < 2 and any(self._has_levels(topic, each, depth + 1) for each in inner)
        )

    def _levels(self, message: Any, topic: str) -> Iterator[tuple[str, str | None, float, str]]:
        """The field, cell, level and frequency of each level that a message or its parts hold."""
        names = [name for name in vars(message) if not name.startswith("__")]
        values = [getattr(message, name) for name in names]
        names = [_heading(name, topic, message.__msgtype__) for name in names]
        found = columns.candidates(names, self._named)
        if not found["level"]:
            for value in values:
                for part in value if isinstance(value, list) else [value]:
                    yield from self._levels(part, topic) if hasattr(part, "__msgtype__") else ()
            return
        level = columns.only("level", found["level"], names)
        rx_dbm, labels = np.atleast_1d(values[level]).astype(float), list[str | None]([None])
        if found["cell"]:
            labels = list(map(str, np.ravel(values[columns.only("cell", found["cell"], names)])))
        elif "cell" not in self._named and not message.__msgtype__.startswith("std_msgs/"):
            raise InputError(
                f"{topic} has no field for the cell among {listed(names)}. Name one with "
                "--column cell=FIELD, or give --column cell= if all the levels are from one cell."
            )
        if len(rx_dbm) > len(labels) and message.__msgtype__ == "iort_msgs/msg/CellReport":
            rx_dbm = _mean_dbm(rx_dbm.reshape(len(labels), -1))  # over the subchannels
        if len(rx_dbm) not in (0, len(labels)):
            raise InputError(f"{topic} has {len(rx_dbm)} levels for {len(labels)} cells.")
        frequencies = [str(f) for field in found["frequency"][:1] for f in np.ravel(values[field])]
        if len(frequencies) != len(labels):
            frequencies = [""] * len(labels)
        for each in zip(labels, rx_dbm.tolist(), frequencies, strict=False):
            yield names[level], *each


def _heading(field: str, topic: str, kind: str) -> str:
    """A bare number, such as a Float32 on /wifi/rssi, is named by its topic."""
    return topic.rpartition("/")[2] if field == "data" and kind.startswith("std_msgs/") else field


def _mean_dbm(rx_dbm: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return 10 * np.log10(np.nansum(10 ** (rx_dbm / 10), 1) / (~np.isnan(rx_dbm)).sum(1))


def _place(message: Any) -> tuple[float, float, float]:
    if message.__msgtype__ == _FIX:
        fixed = message.status.status >= 0 and (message.latitude or message.longitude)
        return (message.latitude, message.longitude, 0.0) if fixed else (math.nan,) * 3
    position = getattr(message.pose, "pose", message.pose).position
    return position.x, position.y, position.z


class _Track:
    def __init__(self, poses: Floats, in_degrees: bool) -> None:
        """`poses` is [pose, 4]: the time and the place."""
        self._time_s, self._place = poses[:, 0].copy(), poses[:, 1:]
        place_m = self._place
        if in_degrees:
            origin = Datum(latitude_deg=poses[0, 1], longitude_deg=poses[0, 2])
            place_m = tangent_plane_m(self._place, origin)
        near = np.linalg.norm(np.diff(place_m, axis=0), axis=1) <= _LONGEST_GAP_M
        self._bridged = near | (np.diff(self._time_s) <= _LONGEST_GAP_S)

    def at(self, time_s: float) -> list[float]:
        """NaN before the first pose, after the last, and in a long gap."""
        after = int(np.searchsorted(self._time_s, time_s))
        if after < len(self._time_s) and self._time_s[after] == time_s:
            return self._place[after].tolist()
        if not (0 < after < len(self._time_s) and self._bridged[after - 1]):
            return [math.nan] * 3
        (start_s, end_s), (start, end) = (
            a[after - 1 : after + 1] for a in (self._time_s, self._place)
        )
        return (start + (end - start) * (time_s - start_s) / (end_s - start_s)).tolist()
