"""The two ends of each relayed topic, service and action.

An action is three services and two topics: https://design.ros2.org/articles/actions.html.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from iort.scenario.relay_keys import RelayedTopic
from iort_ros import topics
from iort_ros.polling import Poller, Take
from iort_ros.real.mismatches import publisher_mismatch
from iort_ros.relay_clock import PublicationAge
from iort_ros.relay_services import RelayedService, Send

_OPPOSITE: dict[Any, Any] = {"from_robot": "to_robot", "to_robot": "from_robot"}
# More than the newest, since several nodes may publish on one topic, as on tf_static.
_LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_RELIABLE = QoSProfile(depth=100)
_BEST_EFFORT = QoSProfile(depth=topics.RECENT.depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class Ends:
    def __init__(self, node: Node, poller: Poller, send: Send) -> None:
        self._node, self._poller, self._send = node, poller, send
        self._polled: list[tuple[Take, PublicationAge, Callable[[bytes, float], None]]] = []
        self.services: dict[str, RelayedService] = {}  # by the name of the requests' queue
        self._sources: dict[str, topics.Topic] = {}

    def connect(self, relayed: RelayedTopic, kind: Any) -> list[RelayedTopic]:
        """Makes both ends of one entry of `relay`. Returns the keys of each queue that it needs."""
        makers = {"msg": self._topic, "srv": self._service, "action": self._action}
        return makers[relayed.kind](relayed, kind)

    def poll(self) -> None:
        """Reads the topics that have a greatest age, and so need their messages' timestamps."""
        for take, publication, forward in self._polled:
            for content, info in take():
                stamps_ns = info["source_timestamp"], info["received_timestamp"]
                forward(content, publication.age_s(*stamps_ns))

    def problem(self, relayed: RelayedTopic, *, starting: bool) -> str:
        """Why an entry can carry nothing, if so. A start excuses only an end that is missing."""
        if relayed.kind != "msg":
            part = _under(relayed, "_action/send_goal") if relayed.kind == "action" else relayed
            if starting or self.services[part.name].client.service_is_ready():
                return ""
            name = self._node.resolve_service_name(relayed.ends[1])
            return f"nothing serves {name} as {relayed.type}"
        source = self._sources[relayed.name]
        if starting or source.has_publisher(self._node):
            return publisher_mismatch(self._node, source) or _qos_mismatch(self._node, source)
        return f"nothing publishes {source.name}"

    def _topic(self, relayed: RelayedTopic, kind: Any) -> list[RelayedTopic]:
        qos = _LATCHED if relayed.latched else _RELIABLE if relayed.reliable else topics.RECENT
        (source, sink), name = relayed.ends, relayed.name
        publisher = topics.Topic(sink, kind, qos).publisher(self._node)
        if not relayed.reliable:
            qos = _BEST_EFFORT

        def forward(content: bytes, age_s: float = 0.0) -> None:
            self._send(name, partial(publisher.publish, content), len(content), age_s)

        remapped = topics.Topic(self._node.resolve_topic_name(source), kind, qos)
        self._sources[name] = remapped
        if relayed.max_age_s:
            self._polled.append((self._poller.subscribe(remapped), PublicationAge(), forward))
        else:
            self._node.create_subscription(kind, source, forward, qos, raw=True)
        return [relayed]

    def _service(self, relayed: RelayedTopic, kind: Any) -> list[RelayedTopic]:
        responses = _way_back(relayed, "_responses")
        service = RelayedService(self._node, relayed, responses, kind, self._send)
        self.services[relayed.name] = service
        return [relayed, responses]

    def _action(self, relayed: RelayedTopic, kind: Any) -> list[RelayedTopic]:
        """Only a goal can be too old: a dropped cancel or result would leave the action running."""
        parts, ageless = kind.Impl, replace(relayed, max_age_s=None)
        feedback = replace(ageless, type="action/Feedback", reliable=False)
        status = replace(ageless, type="action_msgs/GoalStatusArray", latched=True)
        return [
            *self._service(_under(relayed, "_action/send_goal"), parts.SendGoalService),
            *self._service(_under(ageless, "_action/cancel_goal"), parts.CancelGoalService),
            *self._service(_under(ageless, "_action/get_result"), parts.GetResultService),
            *self._topic(_way_back(feedback, "_action/feedback"), parts.FeedbackMessage),
            *self._topic(_way_back(status, "_action/status"), parts.GoalStatusMessage),
        ]


def _qos_mismatch(node: Node, source: topics.Topic) -> str:
    """One publisher that matches is enough."""
    offered = [each.qos_profile for each in node.get_publishers_info_by_topic(source.name)]
    if not offered or source.qos is _BEST_EFFORT:
        return ""
    reliable = [each for each in offered if each.reliability == ReliabilityPolicy.RELIABLE]
    if source.qos is _LATCHED and _LATCHED.durability not in [each.durability for each in reliable]:
        return f"{source.name} has no reliable, transient local publisher. Take out latched: true"
    return "" if reliable else f"{source.name} is published best-effort. Take out reliable: true"


def _under(relayed: RelayedTopic, suffix: str) -> RelayedTopic:
    remote = relayed.remote and f"{relayed.remote}/{suffix}"
    return replace(relayed, topic=f"{relayed.topic}/{suffix}", remote=remote)


def _way_back(relayed: RelayedTopic, suffix: str) -> RelayedTopic:
    return replace(_under(relayed, suffix), direction=_OPPOSITE[relayed.direction], max_age_s=None)
