"""The `mobility` node, which alone publishes `iort/motion`."""

from typing import Any

from iort.slot import Links, Motion
from iort_ros import topics
from iort_ros.consultation import Consultation
from iort_ros.node import ScenarioNode, run_alone
from iort_ros.wire import from_message, to_message


class MobilityNode(ScenarioNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("mobility", **options)
        self._consultation = Consultation(self, self.setting.mobility(self.scenario), self._move)
        self._motion = topics.MOTION.publisher(self)
        topics.LINKS.subscribe(self, self._on_links)

    def _on_links(self, message: Any) -> None:
        self._consultation.open(from_message(message, Links))

    def _move(self, motion: Motion, decision_s: float) -> None:
        self._motion.publish(to_message(motion, topics.MOTION.type, decision_s=decision_s))


def main() -> None:
    run_alone(MobilityNode)
