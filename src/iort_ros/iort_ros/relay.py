"""The `relay` node: carries the scenario's topics, services and actions over each robot's link."""

import json
import time
from collections.abc import Iterable
from typing import Any

from iort.access.relayed_links import RelayedLinks
from iort_ros import sim_topics, topics
from iort_ros.health import Health
from iort_ros.node import ScenarioNode
from iort_ros.polling import PolledClock, Poller
from iort_ros.process import every
from iort_ros.relay_checks import relayed_types
from iort_ros.relay_clock import RelayClock
from iort_ros.relay_ends import Ends
from iort_ros.relay_services import Delivery
from iort_ros.wire import links_from

_TICK_S = 0.005
_LOOK_S, _SURVEY_S = 0.2, 1.0  # between looks for servers, and for faults
_STARTING_S = 10.0  # of wall-clock time from the first slot, for the user's nodes to appear
_DROP_SHOWN_S = 5.0


class RelayNode(ScenarioNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("relay", **options)
        self._poller = Poller(self)
        self._ends = Ends(self, self._poller, self._send)
        types = relayed_types(self.scenario, self.get_namespace())
        queues = [
            queue
            for relayed, kind in zip(self.scenario.relay, types, strict=True)
            for queue in self._ends.connect(relayed, kind)
        ]
        self._links = RelayedLinks[Delivery](self.scenario, queues)
        attached = self.declare_parameter("attached", False).value
        simulated = self.get_parameter("use_sim_time").value
        followed = PolledClock(self._poller, simulated=simulated) if attached else None
        self._time = RelayClock(self.scenario.slot_s, followed, real_time=not simulated)
        self._traffic = sim_topics.TRAFFIC.publisher(self) if self.access.shared else None
        self._counts = topics.RELAYED.publisher(self)
        topics.LINKS.subscribe(self, self._on_links)
        self._health = Health(self)
        self._first_slot_s: float | None = None
        self._surveyed: dict[str, int] = {}  # each topic's offered messages, at the last survey
        self._reported_drops: dict[str, int] = {}
        every(self, _TICK_S, self._on_tick)
        every(self, _LOOK_S, self._follow_servers)
        every(self, _SURVEY_S, self._survey)

    def _on_tick(self) -> None:
        self._ends.poll()
        _deliver(self._links.advance(self._time.link_time_s()))

    def _follow_servers(self) -> None:
        for name, service in self._ends.services.items():
            queued = self._links.counts[service.responses.name].queued
            service.follow_server(responses_queued=queued > 0)
            if service.dropped > self._reported_drops.get(name, 0):
                self._reported_drops[name] = service.dropped
                problem = f"the server of {service.client.service_name} had gone, so a call is lost"
                self._health.report(f"{name} calls", problem, for_s=_DROP_SHOWN_S)

    def _survey(self) -> None:
        first_s = self._first_slot_s
        starting = first_s is None or time.monotonic() < first_s + _STARTING_S
        for relayed in self.scenario.relay:
            name, flowing = relayed.name, False
            if relayed.kind == "msg":  # ROS is slow to list publishers, so only idle topics ask it
                flowing = self._links.counts[name].offered > self._surveyed.get(name, 0)
                self._surveyed[name] = self._links.counts[name].offered
            problem = "" if flowing else self._ends.problem(relayed, starting=starting)
            self._health.report_change(f"{name} relay", problem)

    def _send(self, name: str, delivery: Delivery, size_bytes: int, wall_age_s: float) -> None:
        queue, clock = self._links.queue_of[name], self._time
        age_s = wall_age_s * clock.pace
        published_s = clock.now_s() - age_s
        _deliver(queue.advance(clock.link_time_s() - age_s))
        queue.offer(name, delivery, size_bytes, lambda: clock.now_s() - published_s)

    def _on_links(self, message: Any) -> None:
        self._first_slot_s = self._first_slot_s or time.monotonic()
        self._ends.poll()
        _deliver(self._links.advance(message.time_s))
        self._time.open_slot(message.time_s)
        bits = self._links.open_slot(links_from(message)).ravel().tolist()
        if self._traffic:
            traffic = sim_topics.TRAFFIC.type(robot=self._links.robot, offered_bits=bits)
            self._traffic.publish(traffic)
        counts = {name: vars(each) for name, each in self._links.counts.items()}
        for name, service in self._ends.services.items():
            counts[name] = counts[name] | {"dropped_no_server": service.dropped}  # a copy
            counts[name]["delivered"] -= service.dropped
        self._counts.publish(topics.RELAYED.type(data=json.dumps(counts)))

    def destroy_node(self) -> None:
        self._poller.close()
        super().destroy_node()


def _deliver(arrived: Iterable[Delivery]) -> None:
    for delivery in arrived:
        delivery()
