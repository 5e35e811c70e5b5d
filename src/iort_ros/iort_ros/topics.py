"""Each topic's name, type and quality of service, for whoever publishes or reads it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped
from iort_msgs import msg
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

NEWEST = QoSProfile(depth=1)
RECENT = QoSProfile(depth=10)
MANY = QoSProfile(depth=200)  # for a topic that every robot publishes on
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# The recorder must see every slot, whichever end discovers the other first.
EVERY_SLOT = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True)
class Topic:
    """Publishers are reliable, so that any subscriber matches."""

    name: str
    type: Any
    qos: QoSProfile

    @property
    def type_name(self) -> str:
        return f"{self.type.__module__.partition('.')[0]}/msg/{self.type.__name__}"

    def of(self, robot: str) -> "Topic":
        return replace(self, name=f"{robot}/{self.name}")

    def recent(self) -> "Topic":
        """For a reader that would rather skip messages than fall behind."""
        return replace(self, qos=RECENT)

    def publisher(self, node: Node) -> Any:
        return node.create_publisher(self.type, self.name, self.qos)

    def subscribe(self, node: Node, callback: Callable[[Any], None]) -> Any:
        return node.create_subscription(self.type, self.name, callback, self.qos)

    def subscribe_best_effort(
        self, node: Node, callback: Callable[[Any], object], *, raw: bool = False
    ) -> Any:
        """Subscribes best-effort: loss stalls nothing, and a restored link replays nothing."""
        qos = QoSProfile(depth=self.qos.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        return node.create_subscription(self.type, self.name, callback, qos, raw=raw)

    def readers(self, node: Node) -> set[str]:
        found = node.get_subscriptions_info_by_topic(node.resolve_topic_name(self.name))
        return {reader.node_name for reader in found}

    def has_publisher(self, node: Node) -> bool:
        return node.count_publishers(node.resolve_topic_name(self.name)) > 0

    def namespaces(self, node: Node) -> list[str]:
        """Each in which this topic is published. The root's is empty."""
        names, ending = (name for name, _ in node.get_topic_names_and_types()), f"/{self.name}"
        published = (
            name for name in names if name.endswith(ending) and node.count_publishers(name)
        )
        return sorted(name.removesuffix(ending) for name in published)


SCENARIO = Topic("iort/scenario", String, LATCHED)
POSES = Topic("iort/poses", msg.Poses, MANY)
# Observations are latched: in lockstep, one that was sent before discovery would stall the run.
OBSERVATION = Topic("iort/observation", msg.Observation, LATCHED)
ALLOCATION = Topic("iort/allocation", msg.Allocation, RECENT)
SHARED_OBSERVATION = Topic("iort/shared_observation", msg.SharedObservation, LATCHED)
ASSOCIATION = Topic("iort/association", msg.Association, RECENT)
LINKS = Topic("iort/links", msg.Links, EVERY_SLOT)
FLOOR = Topic("iort/floor", msg.Floor, LATCHED)
MOVES = Topic("iort/moves", msg.Moves, RECENT)
MOTION = Topic("iort/motion", msg.Motion, EVERY_SLOT)
RELAYED = Topic("iort/relayed", String, EVERY_SLOT)  # the counts of each relayed topic, as JSON
GOALS = Topic("iort/goals", String, EVERY_SLOT)  # each accepted goal, as a sentence
MARKERS = Topic("iort/markers", MarkerArray, NEWEST)
COVERAGE = {
    name: Topic(f"iort/coverage/{name}", OccupancyGrid, LATCHED)
    for name in ("keepout_mask", "cost_mask", "level")
}
TF = Topic("tf", TFMessage, MANY)
DIAGNOSTICS = Topic("diagnostics", DiagnosticArray, MANY)
DIAGNOSTICS_PREFIX = "iort: "  # of each status that is ours
# Only an attached run has it. Each is JSON: the run's time, and what /clock did then.
CLOCK_EVENTS = Topic("iort/clock_events", String, EVERY_SLOT)

# Every robot has one of each.
ODOM = Topic("odom", Odometry, RECENT)
CMD_VEL = Topic("cmd_vel", TwistStamped, NEWEST)
LINK = Topic("link", msg.Link, RECENT)
GOAL_POSE = Topic("goal_pose", PoseStamped, RECENT)
GOAL_STATUS = Topic("goal_status", String, LATCHED)

# Only real robots have these.
ORDERS = Topic("iort/orders", msg.Order, MANY)
COMMANDS = Topic("iort/commands", msg.Commands, RECENT)
STATUS = Topic("iort/status", msg.RobotStatus, MANY)
MEASUREMENTS = Topic("iort/measurements", msg.Measurements, EVERY_SLOT)
REPORT = Topic("radio/report", msg.CellReport, RECENT)
CLIENT = Topic("radio/client", msg.ClientReport, RECENT)
ASSIGNMENT = Topic("radio/assignment", msg.Assignment, NEWEST)
APPLIED = Topic("radio/applied", msg.Applied, NEWEST)
