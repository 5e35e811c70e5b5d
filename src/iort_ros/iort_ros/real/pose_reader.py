"""Reads one robot's pose, whatever its source, into `map`: on board, or beside a simulator."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import NavSatFix, NavSatStatus
from tf2_msgs.msg import TFMessage

from iort.core.slot import GONE_S, Poses
from iort.core.state_file import StateFile
from iort.deployment.localisation import Odometer, Pose, east_north_up, tf_frames
from iort.deployment.pilot import PERIOD_S
from iort.deployment.transform_tree import NEW_CLOCK_S, Transform, yaw_rad
from iort.scenario.deployment_keys import Datum
from iort.scenario.keys import Scenario, limits_of
from iort.scenario.sections import Robot
from iort_ros import cdr
from iort_ros.node import ScenarioNode
from iort_ros.process import every
from iort_ros.real.tf_listener import Subscribe, TfListener
from iort_ros.topics import Topic

_SOURCES = {
    "odometry": ("odom", Odometry),
    "localiser": ("amcl_pose", PoseWithCovarianceStamped),
    "navsat": ("fix", NavSatFix),
    "tf": ("tf", TFMessage),
}
_BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
_VELOCITY_SMOOTHING_S = 0.5
_FARTHEST_M = 20_000.0  # beyond the site's edge, or above or below it
_REFUSAL_LIFE_S = 2.0
_TWO_SOURCES = "a recording, or a second robot with this name, also publishes there"


class PoseReader:
    """A topic's messages are read as they come. With `tf`, call `look_up` for each new pose."""

    after_a_jump = "Put it on its start pose, and restart this node with --at-start"

    def __init__(
        self,
        scenario: Scenario,
        robot: Robot,
        clock: Callable[[], float],
        subscribe: Subscribe,
        listener: TfListener,
        odometer: Odometer | None = None,
    ) -> None:
        name, kind = _SOURCES[robot.pose.source]
        self.topic = Topic(robot.pose.topic or f"/{robot.name}/{name}", kind, _BEST_EFFORT)
        self.odometer = odometer
        self.pose, self.time_s = Pose(0.0, 0.0, 0.0, 0.0), -math.inf
        self.velocity_mps: tuple[float, ...] = (0.0, 0.0, 0.0)
        self._robot, self._deployment, self._clock = robot, scenario.deployment, clock
        self._map_frame = robot.pose.map_frame or "map"
        outline_m = scenario.site.outline_m
        self._centre_m = outline_m.mean(axis=0).tolist()
        self._farthest_m = _FARTHEST_M + float(np.ptp(outline_m, axis=0).max())
        self._refusal, self._stamp_ns = "", 0
        self._refused_s = self._stamped_s = self._went_back_s = self._outdated_s = -math.inf
        self._corrected_s, self._corrected_m = -math.inf, 0j
        frames = tf_frames(robot, scenario) if kind is TFMessage else []
        self._frames = [(topic, listener.tree(topic), frame) for topic, frame in frames]
        self._sought = ", or ".join(f"{frame} on {topic}" for topic, frame in frames)
        if not frames:
            subscribe(self.topic, self.hear)

    @property
    def newest(self) -> Poses:
        pose = self.pose
        return Poses(
            time_s=self.time_s,
            robot=(self._robot.name,),
            position_m=np.array([[pose.x_m, pose.y_m, pose.z_m]]),
            velocity_mps=np.array([self.velocity_mps]),
            yaw_rad=np.array([pose.yaw_rad]),
        )

    @property
    def void(self) -> bool:
        return self.odometer is not None and self.odometer.void

    def stamps_went_back(self, now_s: float) -> bool:
        """Whether they did lately: the source's clock was reset, or a recording replaced it."""
        return now_s - self._went_back_s < _REFUSAL_LIFE_S

    def refusal(self, now_s: float) -> str:
        """Why a recent reading was ignored."""
        return self._refusal if now_s - self._refused_s < _REFUSAL_LIFE_S else ""

    def problem(self, now_s: float) -> str:
        """Returns why `newest` is unfit to drive by, or an empty string."""
        if self.odometer and self.odometer.void:
            if self.odometer.alternates(now_s) or now_s - self._outdated_s < _REFUSAL_LIFE_S:
                two = f"{self.topic.name} has two sources: {_TWO_SOURCES}"
                return f"{two}. End that. {self.after_a_jump}"
            return f"its odometry jumped. {self.after_a_jump}"
        if self.stamps_went_back(now_s):
            return f"the stamps on {self.topic.name} went back in time"
        if now_s - self.time_s < self._deployment.pose_timeout_s:
            return ""
        silent = f"transform of {self._sought}" if self._frames else f"pose on {self.topic.name}"
        return self.refusal(now_s) or f"no fresh {silent}"

    def hear(self, content: bytes) -> None:
        """Takes a serialised message of `topic`."""
        try:
            self._accept(*self._read(content), self._clock())
        except ValueError as error:
            self._refuse(error)

    def look_up(self) -> None:
        """Takes the pose from the first tree that has the robot's frame, if there is a new one."""
        for topic, tree, frame in self._frames:
            if frame not in tree:
                continue
            if topic != self.topic.name:
                self.topic = Topic(topic, TFMessage, self.topic.qos)
            try:
                found = tree.look_up(frame, self._map_frame)
                if (received_s := min(found.received_s, self._clock())) >= self.time_s:
                    pose = self._pose_of(found.transform)
                    self._check_correction(found.corrected_s, pose, received_s)
                    self._accept(pose, found.stamp_ns, received_s)
            except ValueError as error:
                self._refuse(error)
            return

    def _refuse(self, error: ValueError) -> None:
        self._refusal = f"the pose on {self.topic.name} is ignored: {error}"
        self._refused_s = self._clock()

    def _accept(self, pose: Pose, stamp_ns: int, now_s: float) -> None:
        if not all(map(math.isfinite, vars(pose).values())):
            raise ValueError("it is not finite")
        if not self.odometer:
            self._check_distance(pose)
        self._check_stamp(stamp_ns, now_s)
        if in_map := self.odometer.in_map(pose, now_s) if self.odometer else pose:
            self._check_distance(in_map)
            self._keep(in_map, now_s)

    def _check_distance(self, pose: Pose) -> None:
        from_centre_m = math.dist((pose.x_m, pose.y_m), self._centre_m)
        if from_centre_m > self._farthest_m or abs(pose.z_m) > _FARTHEST_M:
            raise ValueError(f"it is over {_FARTHEST_M / 1000:g} km from the site")

    def _check_correction(self, corrected_s: float, pose: Pose, now_s: float) -> None:
        """A localiser may be silent while the robot is parked, but not while it drives on."""
        if corrected_s != self._corrected_s:
            self._corrected_s, self._corrected_m = corrected_s, pose.level_m
        moved = abs(pose.level_m - self._corrected_m) > self._robot.pose.jump_m
        if moved and now_s - corrected_s > GONE_S:
            raise ValueError(f"it drives on, and its localiser has been silent for {GONE_S:g} s")

    def _check_stamp(self, stamp_ns: int, now_s: float) -> None:
        """Stamps are compared only with each other, so the source's clock may be anything."""
        if stamp_ns < self._stamp_ns:
            if now_s - self._stamped_s < NEW_CLOCK_S:
                self._outdated_s = now_s
                raise ValueError(f"its stamp is older than the last. Perhaps {_TWO_SOURCES}")
            self._went_back_s = now_s
        self._stamp_ns, self._stamped_s = stamp_ns, now_s

    def _read(self, content: bytes) -> tuple[Pose, int]:
        if self.topic.type is NavSatFix:
            fix = deserialize_message(content, NavSatFix)
            return self._read_fix(fix), fix.header.stamp.sec * 10**9 + fix.header.stamp.nanosec
        stamp_ns, frame, pose = cdr.stamped_pose(content, has_child=self.topic.type is Odometry)
        if not self.odometer and frame != self._map_frame:
            raise ValueError(f"its frame is '{frame}', not {self._map_frame}")
        return self._pose_of(pose), stamp_ns

    def _pose_of(self, transform: Transform) -> Pose:
        if self._robot.motion != "self" and not any(transform[3:]):
            raise ValueError("its orientation is all zeros")
        return Pose(transform[0], transform[1], transform[2], yaw_rad(transform))

    def _read_fix(self, message: Any) -> Pose:
        if message.status.status < NavSatStatus.STATUS_FIX:
            raise ValueError("it has no fix")
        if not (abs(message.latitude) <= 90 and abs(message.longitude) <= 360):
            raise ValueError("its latitude or longitude is impossible")
        if message.latitude == message.longitude == 0:
            raise ValueError("it is 0, 0, which a receiver sends when it has no fix")
        origin = self._deployment.datum
        assert origin is not None
        altitude_m = origin.altitude_m if math.isnan(message.altitude) else message.altitude
        fix = Datum(
            latitude_deg=message.latitude, longitude_deg=message.longitude, altitude_m=altitude_m
        )
        return east_north_up(fix, origin)

    def _keep(self, pose: Pose, now_s: float) -> None:
        last, span_s = self.pose, _VELOCITY_SMOOTHING_S + now_s - self.time_s
        steps_m = pose.x_m - last.x_m, pose.y_m - last.y_m, pose.z_m - last.z_m
        # A low-pass filter of the difference, which stays finite when poses come in a burst.
        self.velocity_mps = tuple(
            (speed_mps * _VELOCITY_SMOOTHING_S + step_m) / span_s
            for speed_mps, step_m in zip(self.velocity_mps, steps_m, strict=True)
        )
        self.pose, self.time_s = pose, now_s


def on_board_reader(
    node: ScenarioNode, robot: Robot, file: StateFile, clock: Callable[[], float], *, at_start: bool
) -> PoseReader:
    def subscribe(topic: Topic, callback: Callable[[bytes], None]) -> None:
        node.create_subscription(topic.type, topic.name, callback, topic.qos, raw=True)

    odometer = None
    if robot.pose.counts_from_start:
        odometer = Odometer(robot, limits_of(robot, node.scenario), file, at_start=at_start)
    listener = TfListener(subscribe, clock)
    reader = PoseReader(node.scenario, robot, clock, subscribe, listener, odometer)
    if robot.pose.source == "tf":
        every(node, PERIOD_S / 2, reader.look_up)
    return reader
