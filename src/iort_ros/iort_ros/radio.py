"""The `radio` node: merges poses by name, numbers the slots, and reports the links."""

from dataclasses import replace
from typing import Any

from iort.scenario.loading import to_json
from iort.slot import Links, Poses
from iort_ros import topics
from iort_ros.consultation import Consultation
from iort_ros.exchange import EXCHANGES
from iort_ros.health import Health
from iort_ros.node import ScenarioNode, run_alone
from iort_ros.pose_board import PoseBoard
from iort_ros.robot_links import RobotLinks
from iort_ros.wire import from_message, to_message


class RadioNode(ScenarioNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("radio", **options)
        robots = self.setting.roster(self.scenario).start.robot
        self._board = PoseBoard(robots, self.scenario.slot_s)
        stage = self.setting.radio(self.scenario)
        self._consultation = Consultation(self, stage, self._report, Health(self))
        self._opened_slots = 0
        self._start_s = 0.0
        self._links = topics.LINKS.publisher(self)
        self._robot_links = RobotLinks(self, robots)
        self._scenario = topics.SCENARIO.publisher(self)
        self._scenario.publish(topics.SCENARIO.type(data=to_json(self.scenario)))
        topics.POSES.subscribe(self, self._on_poses)

    def _on_poses(self, message: Any) -> None:
        try:
            self._board.merge(from_message(message, Poses))
        except ValueError as error:
            self.get_logger().warning(f"Poses ignored: {error}", throttle_duration_sec=5)
        if not (self._opened_slots or self._everyone_is_here()):
            return
        poses = self._board.take()
        if poses is None:
            return
        if self._opened_slots == self.scenario.slots:
            self._consultation.stop_waiting()
            return
        if not self._opened_slots:
            self._start_s = poses.time_s
        self._opened_slots += 1
        self._consultation.open(replace(poses, time_s=poses.time_s - self._start_s))

    def _everyone_is_here(self) -> bool:
        exchange = EXCHANGES[self.scenario.setting]
        return (
            {"mobility", "recorder"} <= topics.LINKS.readers(self)
            and exchange.answers.has_publisher(self)
            and bool(exchange.questions.readers(self))
        )

    def _report(self, links: Links, **about_answer: Any) -> None:
        self._links.publish(to_message(links, topics.LINKS.type, **about_answer))
        self._robot_links.publish(links)


def main() -> None:
    run_alone(RadioNode)
