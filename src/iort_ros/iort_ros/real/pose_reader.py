"""On board: reads the robot's own pose topic, whatever its kind, into `map`."""

import math
import time
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import NavSatFix, NavSatStatus
from transforms3d.euler import quat2euler

from iort.deployment.checks import limits_of
from iort.deployment.keys import Datum
from iort.deployment.localisation import Odometer, Pose, east_north_up
from iort.deployment.state_file import StateFile
from iort.slot import Poses
from iort_ros import topics
from iort_ros.node import ScenarioNode

_SOURCES = {
    "odometry": ("odom", Odometry),
    "localiser": ("amcl_pose", PoseWithCovarianceStamped),
    "navsat": ("fix", NavSatFix),
}
_VELOCITY_SMOOTHING_S = 0.5
_VOID = "its odometry jumped. Put it on its start pose, and restart this node with --at-start"


class PoseReader:
    def __init__(self, node: ScenarioNode, robot: Any, file: StateFile, *, at_start: bool) -> None:
        name, kind = _SOURCES[robot.pose.source]
        self.topic = topics.Topic(robot.pose.topic or f"/{robot.name}/{name}", kind, topics.RECENT)
        self._deployment = node.scenario.deployment
        self.odometer = None
        if kind is Odometry:
            self.odometer = Odometer(
                robot, limits_of(robot, node.scenario), file, at_start=at_start
            )
        self._refusal = ""
        self.newest = Poses(
            time_s=-math.inf,
            robot=(robot.name,),
            position_m=np.zeros((1, 3)),
            velocity_mps=np.zeros((1, 3)),
            yaw_rad=np.zeros(1),
        )
        self.topic.overhear(node, self._on_message)

    @property
    def void(self) -> bool:
        return self.odometer is not None and self.odometer.void

    def problem(self, now_s: float) -> str:
        """Empty while `newest` can be driven by."""
        if self.void:
            return _VOID
        if now_s - self.newest.time_s < self._deployment.pose_timeout_s:
            return ""
        return self._refusal or f"no fresh pose on {self.topic.name}"

    def _on_message(self, message: Any) -> None:
        now_s = time.monotonic()
        try:
            pose = self._read(message)
            if not all(map(math.isfinite, vars(pose).values())):
                raise ValueError("it is not finite")
        except ValueError as error:
            self._refusal = f"the pose on {self.topic.name} is ignored: {error}"
            return
        self._refusal = ""
        if in_map := self.odometer.in_map(pose, now_s) if self.odometer else pose:
            self._keep(in_map, now_s)

    def _read(self, message: Any) -> Pose:
        if isinstance(message, NavSatFix):
            if message.status.status < NavSatStatus.STATUS_FIX:
                raise ValueError("it has no fix")
            origin = self._deployment.datum
            assert origin is not None
            altitude_m = origin.altitude_m if math.isnan(message.altitude) else message.altitude
            fix = Datum(
                latitude_deg=message.latitude,
                longitude_deg=message.longitude,
                altitude_m=altitude_m,
            )
            return east_north_up(fix, origin)
        if not self.odometer and message.header.frame_id.lstrip("/") != "map":
            raise ValueError(f"its frame is '{message.header.frame_id}', not map")
        place, turn = message.pose.pose.position, message.pose.pose.orientation
        return Pose(place.x, place.y, place.z, quat2euler((turn.w, turn.x, turn.y, turn.z))[2])

    def _keep(self, pose: Pose, now_s: float) -> None:
        last, position_m = self.newest, np.array([[pose.x_m, pose.y_m, pose.z_m]])
        elapsed_s = now_s - last.time_s
        # A low-pass filter of the difference, which stays finite when poses come in a burst.
        remembered_m = last.velocity_mps * _VELOCITY_SMOOTHING_S + position_m - last.position_m
        self.newest = Poses(
            time_s=now_s,
            robot=last.robot,
            position_m=position_m,
            velocity_mps=remembered_m / (_VELOCITY_SMOOTHING_S + elapsed_s),
            yaw_rad=np.array([pose.yaw_rad]),
        )
