"""Carries relayed messages over the links that a radio reports, with a queue for each way.

On shared access the bits that leave a queue become the robot's traffic, and the radio queues them
again. The two queues are in series, so no wait is counted twice. The relay paces itself so that
the radio's stays short, as Linux does with a Wi-Fi driver's (Høiland-Jørgensen et al., "Ending the
anomaly", USENIX ATC 2017). Otherwise neither a priority nor a greatest age could have any effect.
"""

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar, cast

import numpy as np

from iort.access.link_queue import Counts, LinkQueue, LinkState
from iort.access.shared_keys import SharedScenario
from iort.access.traffic import DOWN, UP
from iort.core.arrays import Floats
from iort.core.seeds import Stream, generator
from iort.core.slot import WAYS, Links, SharedLinks
from iort.scenario.keys import Scenario
from iort.scenario.relay_keys import RelayedTopic

_WAY = {"from_robot": UP, "to_robot": DOWN}
# A link is saturated once its backlog passes both of these. The relay then aims for twice that.
_SATURATED_S, _SATURATED_PACKETS = 0.02, 4
_DRAIN_SLOTS = 4  # the radio sees a change two slots later, so a quicker correction would oscillate
_LEAST_SHARE = 0.25  # of the goodput, where the scenario's own traffic would take it all
_FRAME_S = 0.004  # about the longest that one sender holds the air

T = TypeVar("T")


class _SharedLink:
    """Estimates, from each slot's links, what one way of one robot's link has for the relay."""

    def __init__(self, scenario: SharedScenario, way: int) -> None:
        self._way, self._slot_s, self._queue = way, scenario.slot_s, scenario.radio.queue
        self._priority_wait_s = scenario.priority_wait_s
        self._delay_s, self._interrupted = 0.0, False

    def state(self, links: SharedLinks, robot: int, relayed_bps: float) -> LinkState:
        """`relayed_bps` is the relay's part of what was offered in that slot."""
        arrays = links.phy_bps, links.offered_bps, links.goodput_bps, links.backlog_bits
        phy_bps, offered_bps, goodput_bps, backlog_bits = (
            float(cast(Floats, each)[robot, self._way]) for each in arrays
        )
        airtime = 1.0 if links.airtime is None else float(links.airtime[robot])
        # What piled up in an interruption says nothing of a message that is sent after it.
        was_interrupted, self._interrupted = self._interrupted, not (phy_bps and airtime > 0.999)
        steady = not (was_interrupted or self._interrupted)
        if steady and (goodput_bps or backlog_bits):
            self._delay_s = float(links.delay_s[robot, self._way])
        if not phy_bps:
            return LinkState(up=False, rate_bps=0)
        goodput_bps /= airtime or 1
        spare_bps = max(0, goodput_bps - max(0, offered_bps - relayed_bps))
        priority_delay_s, cell = self._delay_s, links.cell[robot]
        load = float(links.cell_load[cell])
        if self._priority_wait_s:
            priority_delay_s = min(priority_delay_s, load * self._priority_wait_s)
        if backlog_bits > (saturated_bits := self._saturated_bits(goodput_bps)):
            excess_bps = (backlog_bits - 2 * saturated_bits) / (_DRAIN_SLOTS * self._slot_s)
            rate_bps = max(spare_bps - excess_bps, _LEAST_SHARE * goodput_bps)
            if goodput_bps:  # it skips the backlog, and waits for the link's next turn on the air
                priority_delay_s = min(priority_delay_s, _FRAME_S * phy_bps / goodput_bps)
        else:
            fair_share = 1 / np.count_nonzero(links.cell == cell)
            rate_bps = spare_bps + phy_bps * float(max(1 - load, fair_share))
        return LinkState(
            up=True,
            rate_bps=min(rate_bps, phy_bps),
            away_s=(1 - airtime) * self._slot_s,
            delay_s=self._delay_s,
            priority_delay_s=priority_delay_s,
            loss=float(links.loss[robot, self._way]) * steady,
            packet_bytes=self._queue.packet_bytes,
        )

    def _saturated_bits(self, goodput_bps: float) -> float:
        packet_bits = 8 * self._queue.packet_bytes
        packets = max(_SATURATED_PACKETS, _SATURATED_S * goodput_bps / packet_bits)
        return packet_bits * min(packets, self._queue.limit_packets / 4)


class RelayedLinks(Generic[T]):
    """`robot` names the robots that have topics. `queue_of` and `counts` are by a topic's name."""

    def __init__(self, scenario: Scenario, topics: Sequence[RelayedTopic]) -> None:
        fleet = {robot.name: index for index, robot in enumerate(scenario.fleet.members())}
        self.robot = tuple(dict.fromkeys(topic.robot for topic in topics))
        self.counts: dict[str, Counts] = {}
        self._slot_s, self._in_fleet = scenario.slot_s, [fleet[name] for name in self.robot]
        grouped: dict[tuple[int, int], list[RelayedTopic]] = {}
        for topic in topics:
            link = self.robot.index(topic.robot), _WAY[cast(str, topic.direction)]
            grouped.setdefault(link, []).append(topic)
        rng = generator(scenario.seed, Stream.RELAY)
        self._queues = {link: LinkQueue[T](own, rng) for link, own in grouped.items()}
        self.queue_of = {name: queue for queue in self._queues.values() for name in queue.counts}
        for queue in self._queues.values():
            self.counts |= queue.counts
        self._shared = {
            link: _SharedLink(scenario, link[1])
            for link in grouped
            if isinstance(scenario, SharedScenario)
        }
        self._reported_bits, self._last_bits = np.zeros((2, len(self.robot), len(WAYS)))

    def advance(self, now_s: float) -> Iterator[T]:
        for queue in self._queues.values():
            yield from queue.advance(now_s)

    def open_slot(self, links: Links) -> Floats:
        """Takes a slot's links, once advanced to its start.

        Returns the bits [robot, way] that were sent in the slot before, for the radio's next.
        """
        bits = self._reported_bits.copy()
        for link, queue in self._queues.items():
            robot, bits[link] = self._in_fleet[link[0]], queue.offered_bits
            if isinstance(links, SharedLinks):
                relayed_bps = float(self._last_bits[link]) / self._slot_s
                queue.set_link(self._shared[link].state(links, robot, relayed_bps))
            else:
                rate_bps = float(links.throughput_bps[robot])
                queue.set_link(LinkState(up=rate_bps > 0, rate_bps=rate_bps))
        self._last_bits, self._reported_bits = bits - self._reported_bits, bits
        return self._last_bits
