"""Each topic's name, type and quality of service, for whoever publishes or reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import TwistStamped
from iort_msgs import msg
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

NEWEST = QoSProfile(depth=1)
RECENT = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# The recorder must see every slot, whichever end discovers the other first.
EVERY_SLOT = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True)
class Topic:
    """Publishers are reliable, so that any subscriber matches."""

    name: str
    type: Any
    qos: QoSProfile

    def of(self, robot: str) -> "Topic":
        return Topic(f"{robot}/{self.name}", self.type, self.qos)

    def publisher(self, node: Node, **options: Any) -> Any:
        return node.create_publisher(self.type, self.name, self.qos, **options)

    def subscribe(self, node: Node, callback: Callable[[Any], None]) -> Any:
        return node.create_subscription(self.type, self.name, callback, self.qos)

    def readers(self, node: Node) -> set[str]:
        found = node.get_subscriptions_info_by_topic(node.resolve_topic_name(self.name))
        return {reader.node_name for reader in found}

    def has_publisher(self, node: Node) -> bool:
        return node.count_publishers(node.resolve_topic_name(self.name)) > 0


SCENARIO = Topic("iort/scenario", String, LATCHED)
POSES = Topic("iort/poses", msg.Poses, RECENT)
OBSERVATION = Topic("iort/observation", msg.Observation, NEWEST)
ALLOCATION = Topic("iort/allocation", msg.Allocation, RECENT)
LINKS = Topic("iort/links", msg.Links, EVERY_SLOT)
MOTION = Topic("iort/motion", msg.Motion, EVERY_SLOT)

# One of each for every robot.
ODOM = Topic("odom", Odometry, RECENT)
CMD_VEL = Topic("cmd_vel", TwistStamped, NEWEST)
LINK = Topic("link", msg.Link, RECENT)
