"""The `fleet` node of one real robot, on board. It drives nothing until it is armed."""

import math
import secrets
import time
import uuid
from typing import Any

import numpy as np

from iort.core.state_file import StateFile
from iort.deployment.agreement import terms_of
from iort.deployment.arming import TWO_STATIONS, Arming
from iort.deployment.checks import robot_named, wifi_interface_of
from iort.deployment.pilot import PERIOD_S, Pilot
from iort.deployment.pose_watchdog import PoseWatchdog
from iort_ros import topics
from iort_ros.health import Health
from iort_ros.node import ScenarioNode
from iort_ros.process import every
from iort_ros.real.base import STANDSTILL, Base
from iort_ros.real.mismatches import publisher_mismatch, subscriber_mismatch
from iort_ros.real.pose_reader import on_board_reader
from iort_ros.real.wifi import WifiThread
from iort_ros.wire import to_message

_STATUS_EVERY_S = 0.1  # so that the station has a fresh clock to quote in spite of loss
_REPORT_EVERY_S = 0.2
_DISCOVERY_S = 2.0  # until then, what has not been found is no fault
_SENDER_LIFE_S = 2.0
_FROZEN = (
    "its pose did not follow its commands, so the pose is frozen or the robot is held. "
    "Check where it is, then run `iort clear`"
)


class OnBoardFleetNode(ScenarioNode):
    """Its parameters: `robot`, the name, and `at_start`, that it stands on its start pose now.

    `wifi` names the interface of the Wi-Fi driver, in place of the scenario's.
    """

    on_board = True

    def __init__(self, **options: Any) -> None:
        # Nothing here may be changed remotely, and its faults travel on diagnostics.
        super().__init__("fleet", start_parameter_services=False, enable_rosout=False, **options)
        self._name = name = self.declare_parameter("robot", "").value
        at_start = self.declare_parameter("at_start", False).value
        robot = robot_named(self.scenario, name)
        interface = wifi_interface_of(
            robot, self.scenario, self.declare_parameter("wifi", "").value
        )
        self._node_id, self._terms = uuid.uuid4().hex, terms_of(robot, self.scenario)
        self._epoch_s = secrets.randbelow(2**32)  # so no recording quotes this start's clock
        self._file = StateFile(f"robot-{name}")
        self._arming = Arming(name, self._file, self.scenario.deployment.command_timeout_s)
        self._health = Health(self, hardware_id=name)
        self._pose = on_board_reader(self, robot, self._file, self._now_s, at_start=at_start)
        self._watchdog = PoseWatchdog(robot.pose.error_m, stepwise=not self._pose.odometer)
        self._pilot = Pilot(robot, self.scenario, self._pose.newest)
        self._base = None if robot.motion == "self" else Base(self, robot)
        if self._base and self._arming.was_driving:
            self._base.stop()
        self._velocity_mps = self._target_m = np.full(3, np.nan)
        self._sent_pose_s, self._made_s = -math.inf, self._now_s()
        self._base_problem = "its base has not been found yet"
        self._senders_s: dict[str, float] = {}

        self._poses, self._status = topics.POSES.publisher(self), topics.STATUS.publisher(self)
        self._assignments = topics.ASSIGNMENT.of(name).publisher(self)
        self._wifi = None
        if interface:
            self._wifi = WifiThread(self, self.scenario, name, interface, self._now_s)
        topics.ORDERS.subscribe_best_effort(self, self._on_order)
        topics.COMMANDS.subscribe_best_effort(self, self._on_commands)
        every(self, PERIOD_S, self._on_timer)
        every(self, _STATUS_EVERY_S, self._publish_status)
        every(self, _REPORT_EVERY_S, self._report)

    def _now_s(self) -> float:
        return time.clock_gettime(time.CLOCK_BOOTTIME) + self._epoch_s  # counts a suspend too

    def _on_order(self, order: Any) -> None:
        was_armed = self._arming.motion_armed
        self._senders_s[order.sender] = self._now_s()
        if not self._arming.obey(order, self._now_s(), can_move=not self._why_undrivable()):
            return
        disarmed = was_armed and not self._arming.motion_armed
        if self._base and (disarmed or order.action == "stop"):
            self._base.stop()
        self._release_radio()
        self._save()
        self._publish_status()

    def _on_commands(self, commands: Any) -> None:
        follows = self._arming.hear(commands, self._now_s())
        self._release_radio()
        if not follows:
            return
        row = commands.robot.index(self._name)
        self._velocity_mps = np.array(commands.velocity_mps[3 * row : 3 * row + 3])
        self._target_m = np.array(commands.target_m[3 * row : 3 * row + 3])
        if self._arming.radio_armed:
            fields = ("cell_id", "subchannel", "power_w", "scan")
            own = {field: getattr(commands, field)[row] for field in fields}
            assignment = topics.ASSIGNMENT.type(slot=commands.slot, **own)
            self._assignments.publish(assignment)
            if self._wifi:
                self._wifi.assign(assignment)

    def _release_radio(self) -> None:
        if self._wifi and not self._arming.radio_armed:
            self._wifi.disarm()

    def _on_timer(self) -> None:
        now_s, pose = self._now_s(), self._pose.newest
        if pose.time_s > self._sent_pose_s:  # never again, or it would seem fresh
            self._sent_pose_s = pose.time_s
            self._poses.publish(to_message(pose, topics.POSES.type))
            self._watchdog.observe(complex(*pose.position_m[0, :2]), pose.yaw_rad[0], now_s)
        if self._arming.motion_armed:
            if self._pose.void or self._pose.stamps_went_back(now_s):
                self._arming.disarm_motion(f"disarmed: {self._pose.problem(now_s)}")
            elif self._watchdog.frozen():
                self._arming.stop(_FROZEN)
        self._watchdog.command(self._drive(now_s), now_s)

    def _drive(self, now_s: float) -> tuple[float, ...]:
        """Returns the velocity that the base now has from this node."""
        if self._base is None:
            return STANDSTILL
        velocity: tuple[float, ...]
        if self._arming.may_drive(now_s, located=not self._pose.problem(now_s)):
            velocity = self._pilot.command(self._pose.newest, self._velocity_mps, self._target_m)
        else:
            velocity = self._pilot.halt()
        if self._arming.motion_armed:
            self._base.command(velocity)
        else:
            self._base.release()
        return velocity

    def _save(self) -> None:
        self._arming.save(driving=bool(self._base and self._base.zeros_due))
        if self._file.problem and self._arming.motion_armed:  # a restart might not stop the base
            self._arming.disarm_motion(f"disarmed: its state file {self._file.problem}")

    def _why_undrivable(self) -> str:
        if self._base is None:
            return "it drives itself. For iort to drive it, set motion: iort in its own file."
        unsaved = self._file.problem and f"its state file {self._file.problem}"
        return self._pose.problem(self._now_s()) or self._base_problem or unsaved

    def _why_not_stopped(self, now_s: float) -> str:
        if self._base is None:
            return "it drives itself, and iort cannot stop it"
        if self._base_problem:
            return f"no zero command can reach its base: {self._base_problem}"
        if not self._pose.void and self._pose.problem(now_s):
            return "no fresh pose shows that it stands"
        moving = self._arming.stopped and self._watchdog.moving(now_s)
        return "its pose is still changing" if moving else ""

    def _report(self) -> None:
        now_s, arming = self._now_s(), self._arming
        if self._pose.odometer:
            self._pose.odometer.save(now_s)
        self._save()
        self._base_problem = subscriber_mismatch(self, self._base.topic) if self._base else ""
        if now_s < self._made_s + _DISCOVERY_S:
            return
        pose_problem = self._pose.problem(now_s)
        errors = {
            "pose": pose_problem and (publisher_mismatch(self, self._pose.topic) or pose_problem),
            "base": self._base_problem,
            "motion": arming.fault,
            "stations": TWO_STATIONS if len(arming.link.live(now_s)) > 1 else "",
            "state file": self._file.problem,
        }
        warnings = {
            "pose reading": self._pose.refusal(now_s),
            "link": "" if arming.commanded(now_s) else "no motion from the station",
            "geofence": "held at the fence" if arming.motion_armed and self._pilot.fenced else "",
            "stop": "stopped until `iort clear`" if arming.stopped else "",
        }
        if self._wifi:
            errors, warnings = errors | self._wifi.errors(), warnings | self._wifi.warnings()
        for part, problem in (errors | warnings).items():
            self._health.report(f"{self._name} {part}", problem, error=part in errors)

    def _publish_status(self) -> None:
        now_s, arming = self._now_s(), self._arming
        senders_s = self._senders_s.items()
        self._senders_s = {name: s for name, s in senders_s if now_s - s < _SENDER_LIFE_S}
        heard = dict.fromkeys(self._senders_s, 0.0) | arming.link.heard(now_s)
        refusal = arming.why_not_motion(now_s) if self._base else ""
        status = topics.STATUS.type(
            robot=self._name,
            token=arming.token,
            radio_armed=arming.radio_armed,
            motion_armed=arming.motion_armed,
            armed_under=arming.armed_under,
            stopped=arming.stopped,
            drives_itself=self._base is None,
            why_not_radio=arming.why_not_radio(now_s) or (self._wifi.problem if self._wifi else ""),
            why_not_motion=refusal or self._why_undrivable(),
            why_not_stopped=self._why_not_stopped(now_s),
            node=self._node_id,
            clock_s=now_s,
            heard=list(heard),
            heard_clock_s=list(heard.values()),
            heard_age_s=[arming.link.age_s(sender, now_s) for sender in heard],
            terms=self._terms,
        )
        self._status.publish(status)

    def destroy_node(self) -> None:
        self._arming.disarm_motion(self._arming.fault)
        for _ in range(3):  # a publisher that goes at once may take its last message with it
            self._drive(self._now_s())
            time.sleep(PERIOD_S / 2)
        if self._wifi:
            self._wifi.close()
        if self._pose.odometer:
            self._pose.odometer.save(math.inf)
        self._save()
        self._file.close()
        super().destroy_node()
