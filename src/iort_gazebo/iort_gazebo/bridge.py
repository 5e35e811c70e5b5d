"""A small bridge for machines without `ros_gz_bridge`. It reads the same file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from iort.scenario.reading import read_yaml
from iort_gazebo.bindings import message_type, transport
from iort_gazebo.bridge_file import CLOCK, ODOMETRY, VELOCITY
from iort_ros.process import run_alone
from iort_ros.topics import NEWEST, RECENT, Topic


def _copy_vector(source: Any, target: Any) -> None:
    target.x, target.y, target.z = source.x, source.y, source.z


def _fill_clock(source: Any, target: Clock) -> None:
    target.clock.sec, target.clock.nanosec = source.sim.sec, source.sim.nsec


def _fill_odometry(source: Any, target: Odometry) -> None:
    header, pose, twist = target.header, target.pose.pose, target.twist.twist
    header.stamp.sec, header.stamp.nanosec = source.header.stamp.sec, source.header.stamp.nsec
    if not header.frame_id:  # the message is reused, and its frames never change
        frames = {entry.key: entry.value[0] for entry in source.header.data}
        header.frame_id, target.child_frame_id = frames["frame_id"], frames["child_frame_id"]
    _copy_vector(source.pose.position, pose.position)
    _copy_vector(source.pose.orientation, pose.orientation)
    pose.orientation.w = source.pose.orientation.w
    _copy_vector(source.twist.linear, twist.linear)
    _copy_vector(source.twist.angular, twist.angular)


class BridgeNode(Node):
    finished = False

    def __init__(self) -> None:
        super().__init__("bridge")
        self._gazebo = transport.Node()
        self._open = True
        for entry in read_yaml(Path(self.declare_parameter("config_file", "").value)):
            kind = (entry["ros_type_name"], entry["gz_type_name"], entry["direction"])
            names = (entry["ros_topic_name"], entry["gz_topic_name"])
            if kind == CLOCK:
                self._to_ros(*names, Clock, message_type("clock", "Clock"), _fill_clock)
            elif kind == ODOMETRY:
                self._to_ros(*names, Odometry, message_type("odometry", "Odometry"), _fill_odometry)
            elif kind == VELOCITY:
                self._velocity_to_gazebo(*names)
            else:
                raise ValueError(f"This bridge cannot carry {kind}. Install ros_gz_bridge.")

    def _to_ros(
        self,
        ros_topic: str,
        gz_topic: str,
        ros_type: Any,
        gz_type: Any,
        fill: Callable[[Any, Any], None],
    ) -> None:
        publisher = Topic(ros_topic, ros_type, RECENT).publisher(self)
        message = ros_type()  # reused, since making one costs more than filling it

        def relay(content: bytes, _: Any) -> None:
            if self._open and publisher.get_subscription_count():
                fill(gz_type.FromString(content), message)
                publisher.publish(message)

        name = gz_type.DESCRIPTOR.full_name
        self._gazebo.subscribe_raw(gz_topic, relay, name, transport.SubscribeOptions())

    def _velocity_to_gazebo(self, ros_topic: str, gz_topic: str) -> None:
        twist = message_type("twist", "Twist")()
        publisher = self._gazebo.advertise(gz_topic, type(twist))

        def relay(message: TwistStamped) -> None:
            _copy_vector(message.twist.linear, twist.linear)
            _copy_vector(message.twist.angular, twist.angular)
            publisher.publish(twist)

        Topic(ros_topic, TwistStamped, NEWEST).overhear(self, relay)

    def destroy_node(self) -> None:
        self._open = False
        super().destroy_node()


def main() -> None:
    run_alone(BridgeNode)
