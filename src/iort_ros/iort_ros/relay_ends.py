"""The two ends of each relayed topic, service and action.

An action is three services and two topics: https://design.ros2.org/articles/actions.html.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message

from iort.scenario.relay_keys import RelayedTopic
from iort_ros import topics
from iort_ros.polling import Poller, Take
from iort_ros.process import every
from iort_ros.relay_clock import PublicationAge

Delivery = Callable[[], object]  # hands a message to the far end
# Takes a queue's name, a size in bytes, and the seconds since the message was published.
Send = Callable[[str, Delivery, int, float], None]

_LOOK_EVERY_S = 0.2
_OPPOSITE: dict[Any, Any] = {"from_robot": "to_robot", "to_robot": "from_robot"}
# More than the newest, since several nodes may publish on one topic, as on tf_static.
_LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_RELIABLE = QoSProfile(depth=100)
_BEST_EFFORT = QoSProfile(depth=topics.RECENT.depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class Ends:
    def __init__(self, node: Node, poller: Poller, send: Send) -> None:
        self._node, self._poller, self._send = node, poller, send
        self._polled: list[tuple[Take, PublicationAge, Callable[[bytes, float], None]]] = []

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

    def _topic(self, relayed: RelayedTopic, kind: Any) -> list[RelayedTopic]:
        qos = _LATCHED if relayed.latched else _RELIABLE if relayed.reliable else topics.RECENT
        (source, sink), name = relayed.ends, relayed.name
        publisher = topics.Topic(sink, kind, qos).publisher(self._node)
        if not relayed.reliable:
            qos = _BEST_EFFORT

        def forward(content: bytes, age_s: float = 0.0) -> None:
            self._send(name, partial(publisher.publish, content), len(content), age_s)

        if relayed.max_age_s:
            remapped = topics.Topic(self._node.resolve_topic_name(source), kind, qos)
            self._polled.append((self._poller.subscribe(remapped), PublicationAge(), forward))
        else:
            self._node.create_subscription(kind, source, forward, qos, raw=True)
        return [relayed]

    def _service(self, relayed: RelayedTopic, kind: Any) -> list[RelayedTopic]:
        """It is offered once its real server is there, so that a caller can wait for that."""
        (source, sink), node, publication = relayed.ends, self._node, PublicationAge()
        client, responses = node.create_client(kind, sink), _way_back(relayed, "_responses")

        def offer_once_served() -> None:
            if waiting.is_canceled() or not client.service_is_ready():
                return
            waiting.cancel()
            # An executor passes its callback's result to `send_response` at once, with the header
            # that names the caller. Taking that call lets a response wait and block nothing.
            service = node.create_service(kind, source, lambda request, _: request)
            service.send_response = partial(on_request, service.send_response)

        def on_request(respond: Callable[[Any, Any], None], request: Any, header: Any) -> None:
            def on_response(future: Any) -> None:
                delivery = partial(respond, future.result(), header)
                self._send(responses.name, delivery, len(serialize_message(future.result())), 0.0)

            def call() -> None:
                client.call_async(request).add_done_callback(on_response)

            age_s = publication.age_s(header.source_timestamp, header.received_timestamp)
            self._send(relayed.name, call, len(serialize_message(request)), age_s)

        waiting = every(node, _LOOK_EVERY_S, offer_once_served)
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


def _under(relayed: RelayedTopic, suffix: str) -> RelayedTopic:
    remote = relayed.remote and f"{relayed.remote}/{suffix}"
    return replace(relayed, topic=f"{relayed.topic}/{suffix}", remote=remote)


def _way_back(relayed: RelayedTopic, suffix: str) -> RelayedTopic:
    return replace(_under(relayed, suffix), direction=_OPPOSITE[relayed.direction], max_age_s=None)
