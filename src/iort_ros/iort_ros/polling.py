"""Subscriptions that are read on demand.

rclpy takes long to call back for each message, and its events executor passes on no timestamps.
"""

import time
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from iort_ros import cdr, sim_topics
from iort_ros.topics import Topic

# Yields each waiting message, serialised, with ROS's information about it.
Take = Callable[[], Iterator[tuple[bytes, dict[str, int]]]]

_MOST_TAKEN = 20_000  # from one topic in one poll, or a flood would never let it end
_CLOCK = replace(
    sim_topics.CLOCK, qos=QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
)


class Poller:
    """A node that no executor spins. Messages that nobody will read never reach Python."""

    def __init__(self, owner: Node) -> None:
        self._node = Node(
            f"{owner.get_name()}_inputs",
            context=owner.context,
            namespace=owner.get_namespace(),
            use_global_arguments=False,  # which remap the owner's /clock
            start_parameter_services=False,
            enable_rosout=False,
        )

    def subscribe(self, topic: Topic, *, newest_only: bool = False) -> Take:
        qos = copy(topic.qos)
        if newest_only:
            qos.depth = 1
        subscription = self._node.create_subscription(
            topic.type, topic.name, lambda _: None, qos, raw=True
        )
        take_one: Callable[[Any, bool], Any] = subscription.handle.take_message

        def take() -> Iterator[tuple[bytes, dict[str, int]]]:
            for _ in range(1 if newest_only else _MOST_TAKEN):
                if (taken := take_one(topic.type, True)) is None:
                    return
                yield taken

        return take

    def close(self) -> None:
        self._node.destroy_node()


class PolledClock:
    """The clock that an attached run follows: the user's /clock, or the wall clock."""

    def __init__(self, poller: Poller, *, simulated: bool) -> None:
        self._take = poller.subscribe(_CLOCK, newest_only=True) if simulated else None
        self._time_ns: int | None = None

    def read_ns(self) -> int | None:
        """Returns None until something has come on /clock."""
        if not self._take:
            return time.monotonic_ns()
        for content, _ in self._take():
            self._time_ns = cdr.clock_ns(content)
        return self._time_ns
