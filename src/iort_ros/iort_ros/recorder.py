"""The `recorder` node: writes the run's folder, and is finished after the last slot."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from iort.loop import Outcome
from iort.results.folder import claim_folder
from iort.results.recorder import Recorder
from iort.results.terminal import LiveTable, print_result
from iort.slot import Links, Motion
from iort_ros import topics
from iort_ros.node import ScenarioNode, run_alone
from iort_ros.wire import from_message


class RecorderNode(ScenarioNode):
    """Writes into the `out` parameter: a folder that holds the scenario. Empty makes a new one."""

    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", **options)
        out = self.declare_parameter("out", "").value
        self.folder = Path(out) if out else claim_folder(self.scenario, None)
        self.show: Callable[[Links], None] = LiveTable(self.scenario).show
        self._recorder = Recorder(self.scenario, self.folder)
        self._links: dict[int, Any] = {}
        self._motion: dict[int, Any] = {}
        self._first_wall_s = 0.0
        self._real_time_factor: float | None = None
        topics.LINKS.subscribe(self, lambda message: self._on_half(self._links, message))
        topics.MOTION.subscribe(self, lambda message: self._on_half(self._motion, message))

    @property
    def started(self) -> bool:
        return self._recorder.summary.slots > 0

    def _on_half(self, waiting: dict[int, Any], message: Any) -> None:
        """A slot's links and motion come from two nodes, in either order."""
        slot = message.slot
        waiting[slot] = message
        if slot in self._links and slot in self._motion and not self.finished:
            self._record(self._links.pop(slot), self._motion.pop(slot))

    def _record(self, links_message: Any, motion_message: Any) -> None:
        links, motion = from_message(links_message, Links), from_message(motion_message, Motion)
        if self.started:
            self._real_time_factor = links.time_s / (time.monotonic() - self._first_wall_s)
        else:
            self._first_wall_s = time.monotonic()
        times_s = (links_message.decision_s, motion_message.decision_s)
        decision_s = next((each for each in times_s if not math.isnan(each)), None)
        self._recorder.add(Outcome(links, motion, decision_s))
        self.show(links)
        self.finished = links.slot + 1 >= self.scenario.slots

    def destroy_node(self) -> None:
        self.result = self._recorder.close(
            late_slots=self._recorder.summary.late_slots, real_time_factor=self._real_time_factor
        )
        super().destroy_node()


def main() -> None:
    node = run_alone(RecorderNode)
    print_result(node.result, node.folder)
