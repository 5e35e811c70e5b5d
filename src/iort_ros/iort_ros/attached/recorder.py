"""The `recorder` node of `iort attach`, whose slots have links and no motion."""

import json
import math
from typing import Any

import numpy as np

from iort.core.slot import Motion
from iort.results.events import CLOCK_PART
from iort_ros import topics
from iort_ros.real.station_node import StationNode
from iort_ros.recorder import RecorderNode
from iort_ros.wire import to_message

# These judge iort's own routes, on its own tiles.
_OF_MOTION = ("tasks_done", "travel_time_s", "collisions", "least_separation_m", "average_reward")


class AttachedRecorderNode(RecorderNode, StationNode):
    slot_topics = (topics.LINKS,)
    more_columns = ("pose_age_s",)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        standstill = Motion.standstill(tuple(each.name for each in self.scenario.fleet.members()))
        self._no_motion = to_message(standstill, topics.MOTION.type, decision_s=math.nan)
        self._clock_jumped = False
        topics.CLOCK_EVENTS.subscribe(self, self._on_clock_event)

    def _on_clock_event(self, message: Any) -> None:
        time_s, words = json.loads(message.data)
        self._clock_jumped |= time_s > 0
        with self.writing():
            self._recorder.events().add(time_s, CLOCK_PART, "event", words)

    def _record(self, messages: list[Any]) -> None:
        super()._record([*messages, self._no_motion])

    def column_values(self, *messages: Any) -> list[Any]:
        return [np.array(messages[0].pose_age_s)]

    def more_summary(self) -> dict[str, Any]:
        known = self._recorder.summary.result()
        unknown = _OF_MOTION + ("distance_m",) * self._clock_jumped  # the robots jumped with it
        return super().more_summary() | {name: None for name in unknown if name in known}
