"""The station's `recorder` node, which also keeps what real radios measured."""

from dataclasses import replace
from typing import Any

import numpy as np

from iort.disaster.channel_log import CHANNELS_FILE, log_line
from iort.disaster.contract import Observation
from iort_ros import recorder, topics
from iort_ros.real.drivers import COLUMNS
from iort_ros.wire import from_message


class StationRecorderNode(recorder.RecorderNode):
    slot_topics = (*recorder.RecorderNode.slot_topics, topics.MEASUREMENTS)
    more_columns = ("pose_age_s", *COLUMNS)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._channels = None
        if self.scenario.setting == "disaster":
            self._channels = (self.folder / CHANNELS_FILE).open("w", buffering=1)
            replace(topics.OBSERVATION, qos=topics.MANY).subscribe(self, self._on_observation)

    def _on_observation(self, message: Any) -> None:
        print(log_line(from_message(message, Observation)), file=self._channels)

    def column_values(self, *messages: Any) -> list[Any]:
        links, _, measurements = messages
        return [np.array(links.pose_age_s), *(np.array(getattr(measurements, n)) for n in COLUMNS)]

    def destroy_node(self) -> None:
        if self._channels:
            self._channels.close()
        super().destroy_node()


def main() -> None:
    recorder.main(StationRecorderNode)
