"""The `fleet` node of one real robot, on board. It commands nothing until it is armed."""

import math
import time
from typing import Any

import numpy as np

from iort.deployment.arming import Arming
from iort.deployment.checks import robot_named
from iort.deployment.pilot import PERIOD_S, Pilot
from iort.deployment.state_file import StateFile
from iort_ros import topics
from iort_ros.health import Health
from iort_ros.node import ScenarioNode
from iort_ros.process import every, run_alone
from iort_ros.real.base import Base
from iort_ros.real.drivers import radio_ids
from iort_ros.real.mismatches import publisher_mismatch, subscriber_mismatch
from iort_ros.real.pose_reader import PoseReader
from iort_ros.wire import to_message

_REPORT_EVERY_S = 0.2
_DISCOVERY_S = 2.0  # until then, what has not been found is no fault


class OnBoardFleetNode(ScenarioNode):
    """Its parameters: `robot`, the name, and `at_start`, that it stands on its start pose now."""

    on_board = True

    def __init__(self, **options: Any) -> None:
        # Nothing here may be changed from afar, and its faults travel on diagnostics.
        super().__init__("fleet", start_parameter_services=False, enable_rosout=False, **options)
        self._name = name = self.declare_parameter("robot", "").value
        at_start = self.declare_parameter("at_start", False).value
        robot = robot_named(self.scenario, name)
        self._file = StateFile(f"robot-{name}")
        self._arming, self._health = Arming(self._file), Health(self)
        self._pose = PoseReader(self, robot, self._file, at_start=at_start)
        self._base = None if robot.motion == "self" else Base(self, robot)
        self._pilot = Pilot(robot, self.scenario, self._pose.newest)
        self._radio_ids = {-1: -1, **dict(enumerate(radio_ids(self.scenario)))}
        self._velocity_mps = self._target_m = np.full(3, np.nan)
        self._motion_s = self._sent_pose_s = -math.inf
        self._made_s = time.monotonic()
        self._base_problem = "its base has not been found yet"

        self._poses, self._status = topics.POSES.publisher(self), topics.STATUS.publisher(self)
        self._assignments = topics.ASSIGNMENT.of(name).publisher(self)
        topics.ORDERS.overhear(self, self._on_order)
        topics.LINKS.overhear(self, self._on_links)
        topics.MOTION.overhear(self, self._on_motion)
        every(self, PERIOD_S, self._on_timer)
        every(self, _REPORT_EVERY_S, self._report)

    def _on_order(self, order: Any) -> None:
        if order.robot == self._name or (not order.robot and order.action == "stop"):
            self._arming.obey(order.action, order.token, can_move=not self._why_not_motion())
            if not self._arming.motion_armed:
                self._drive(time.monotonic())
            self._arming.save()
            self._publish_status()

    def _on_links(self, links: Any) -> None:
        if self._arming.radio_armed and self._name in links.robot:
            row = links.robot.index(self._name)
            if links.cell[row] not in self._radio_ids:
                self._health.report(f"{self._name} cell", "the station has other cells", for_s=2)
                return
            assignment = topics.ASSIGNMENT.type(
                slot=links.slot,
                cell_id=self._radio_ids[links.cell[row]],
                subchannel=links.subchannel[row],
                power_w=links.power_w[row],
            )
            self._assignments.publish(assignment)

    def _on_motion(self, motion: Any) -> None:
        whole = len(motion.velocity_mps) == len(motion.target_m) == 3 * len(motion.robot)
        if whole and self._name in motion.robot:
            row = motion.robot.index(self._name)
            self._velocity_mps = np.reshape(motion.velocity_mps, (-1, 3))[row]
            self._target_m = np.reshape(motion.target_m, (-1, 3))[row]
            self._motion_s = time.monotonic()

    def _on_timer(self) -> None:
        if self._pose.void and self._arming.motion_armed:
            self._arming.disarm_motion()
        self._drive(time.monotonic())
        if self._pose.newest.time_s > self._sent_pose_s:  # never again, or it would seem fresh
            self._sent_pose_s = self._pose.newest.time_s
            self._poses.publish(to_message(self._pose.newest, topics.POSES.type))

    def _drive(self, now_s: float) -> None:
        if self._base is None:
            return
        if not self._arming.motion_armed:
            self._pilot.halt()
            self._base.release(now_s)
        elif self._pose.problem(now_s) or self._station_silent(now_s):
            self._base.command(self._pilot.halt(), now_s)
        else:
            velocity = self._pilot.command(self._pose.newest, self._velocity_mps, self._target_m)
            self._base.command(velocity, now_s)

    def _station_silent(self, now_s: float) -> bool:
        return now_s - self._motion_s > self.scenario.deployment.command_timeout_s

    def _why_not_motion(self) -> str:
        if self._base is None:
            return "it drives itself. For iort to drive it, set motion: iort in its own file."
        return self._pose.problem(time.monotonic()) or self._base_problem

    def _report(self) -> None:
        now_s, armed = time.monotonic(), self._arming.motion_armed
        if self._pose.odometer:
            self._pose.odometer.save(now_s)
        self._arming.save()
        self._base_problem = subscriber_mismatch(self, self._base.topic) if self._base else ""
        self._publish_status()
        if now_s < self._made_s + _DISCOVERY_S:
            return
        pose_problem = self._pose.problem(now_s)
        problems = {
            "pose": pose_problem and (publisher_mismatch(self, self._pose.topic) or pose_problem),
            "base": self._base_problem,
            "link": "no motion from the station" if self._station_silent(now_s) else "",
            "geofence": "held at the fence" if armed and self._pilot.fenced else "",
            "stop": "stopped until `iort clear`" if self._arming.stopped else "",
            "state file": self._file.problem,
        }
        for part, problem in problems.items():
            self._health.report(f"{self._name} {part}", problem)

    def _publish_status(self) -> None:
        arming = self._arming
        status = topics.STATUS.type(
            robot=self._name,
            token=arming.token,
            radio_armed=arming.radio_armed,
            motion_armed=arming.motion_armed,
            stopped=arming.stopped,
            why_not_motion=self._why_not_motion(),
        )
        self._status.publish(status)

    def destroy_node(self) -> None:
        self._arming.disarm_motion()
        for _ in range(3):  # a publisher that goes at once may take its last message with it
            self._drive(time.monotonic())
            time.sleep(PERIOD_S / 2)
        if self._pose.odometer:
            self._pose.odometer.save(math.inf)
        super().destroy_node()


def main() -> None:
    run_alone(OnBoardFleetNode)
