"""The scenario keys of the topics, services and actions that a simulation relays."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from iort.errors import likely_fix
from iort.scenario.schema import ImpossibleValueError, key

MAX_RELAYED_TOPICS = 200
MAX_QUEUED_BYTES = 250_000_000  # over all the relayed topics
_PART = "[A-Za-z_][A-Za-z0-9_]*"
_NAME = {"pattern": f"^/?{_PART}(/{_PART})*$", "maxLength": 150}
_TYPE_PATTERN = "^[a-z][a-z0-9_]*/((msg|srv|action)/)?[A-Z][A-Za-z0-9]*$"


@dataclass(frozen=True, kw_only=True)
class RelayedTopic:
    robot: str = key("The robot whose link carries it.")
    topic: str = key(
        "The name of the topic, service or action on the robot. Unless it starts with a slash, it "
        "is under ROBOT in the run's namespace.",
        examples=["camera/image"],
        **_NAME,
    )
    remote: str | None = key(
        "Its name at the far end, in the run's namespace unless it starts with a slash. Null is "
        "remote/ROBOT/TOPIC.",
        None,
        examples=["operator/image"],
        **_NAME,
    )
    type: str = key(
        "An installed type: PACKAGE/msg/NAME, PACKAGE/srv/NAME or PACKAGE/action/NAME.",
        pattern=_TYPE_PATTERN,
        examples=["sensor_msgs/msg/Image"],
    )
    direction: Literal["from_robot", "to_robot"] | None = key(
        "The direction of its messages, requests or goals. Null is from_robot for a topic, and "
        "to_robot for a service or an action.",
        None,
    )
    priority: int = key("Messages of a higher priority are sent first.", 0, minimum=0, maximum=100)
    max_age_s: float | None = key(
        "A message, request or goal that would arrive older than this is dropped.",
        None,
        exclusiveMinimum=0,
    )
    latched: bool = key("The topic is transient local, as a map is, and so reliable.", False)
    reliable: bool = key(
        "Lost packets are sent again, and messages wait out an outage. Services and actions "
        "always are.",
        False,
    )
    queue_bytes: int = key("The queue's size. Overflow drops the oldest message.", 10**6, minimum=0)
    outage_s: float = key("An outage this long drops what is not reliable.", 0.5, minimum=0)

    def __post_init__(self) -> None:
        is_topic = self.kind == "msg"
        if self.latched and not is_topic:
            raise ImpossibleValueError("latched", "only a topic can be. Take it out.")
        usual = "from_robot" if is_topic else "to_robot"
        object.__setattr__(self, "direction", self.direction or usual)
        object.__setattr__(self, "reliable", self.reliable or self.latched or not is_topic)

    @property
    def kind(self) -> str:
        """msg, srv or action."""
        return self.type.split("/")[1] if self.type.count("/") == 2 else "msg"

    @property
    def name(self) -> str:
        return f"{self.robot}/{self.topic.removeprefix('/')}"

    @property
    def ends(self) -> tuple[str, str]:
        """The names that its messages go from and to, each absolute or in the run's namespace."""
        on_robot = self.topic if self.topic.startswith("/") else self.name
        remote = self.remote or f"remote/{self.name}"
        return (on_robot, remote) if self.direction == "from_robot" else (remote, on_robot)


def refuse_impossible_relay(relay: Sequence[RelayedTopic], robots: Collection[str]) -> None:
    for index, relayed in enumerate(relay):
        if relayed.robot not in robots:
            reason = f"no robot is called '{relayed.robot}'. {likely_fix(relayed.robot, robots)}"
            raise ImpossibleValueError(f"relay.{index}.robot", reason)
        if relayed.name in (earlier.name for earlier in relay[:index]):
            raise ImpossibleValueError(f"relay.{index}.topic", "is listed twice. Keep one.")
    if sum(relayed.queue_bytes for relayed in relay) > MAX_QUEUED_BYTES:
        reason = f"queue_bytes must add up to at most {MAX_QUEUED_BYTES:,}. Lower some."
        raise ImpossibleValueError("relay", reason)
