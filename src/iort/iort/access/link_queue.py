"""The queue of one way of a robot's link: strict priority, and first in, first out within one.

A message is sent as packets, so one of higher priority interrupts it. Time is simulated time.
"""

import heapq
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from iort.scenario.relay_keys import RelayedTopic

MOST_MESSAGES = 1000  # of a topic in the queue: each takes memory, however small it is

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class LinkState:
    """What the link gives to relayed messages, until the next slot."""

    up: bool
    rate_bps: float
    away_s: float = 0.0  # it first sends nothing for this long, as in a scan or a roam
    delay_s: float = 0.0  # from a message's last bit leaving the queue to its arrival
    priority_delay_s: float = 0.0  # the same, for a priority above 0
    loss: float = 0.0  # of a packet
    packet_bytes: int = 1400


@dataclass
class Counts:
    """Each offered message is delivered, lost, dropped for one of three reasons, or queued."""

    offered: int = 0
    delivered: int = 0
    lost: int = 0
    dropped_queue_full: int = 0
    dropped_in_outage: int = 0
    dropped_too_old: int = 0
    queued: int = 0  # with those on their way
    queued_bytes: int = 0
    delivered_bytes: int = 0
    mean_delay_s: float = 0.0
    max_delay_s: float = 0.0


@dataclass(eq=False)
class _Topic(Generic[T]):
    keys: RelayedTopic
    counts: Counts
    waiting: "deque[_Message[T]]"
    waiting_bytes: int = 0


@dataclass(eq=False)
class _Message(Generic[T]):
    topic: _Topic[T]
    content: T
    size_bytes: int
    number: int
    offered_s: float
    expiry_s: float
    unsent_bits: float
    age_s: Callable[[], float]

    @property
    def started(self) -> bool:
        return self.unsent_bits < 8 * self.size_bytes


class LinkQueue(Generic[T]):
    """Call `advance` before any other method. `counts` is by each topic's name."""

    def __init__(self, topics: Sequence[RelayedTopic], rng: np.random.Generator) -> None:
        self.counts = {topic.name: Counts() for topic in topics}
        self.offered_bits = 0.0  # so far, that the link was given
        self._topics = {t.name: _Topic[T](t, self.counts[t.name], deque()) for t in topics}
        self._rng, self._link = rng, LinkState(up=False, rate_bps=0)
        self._in_flight: list[tuple[float, int, _Message[T]]] = []  # a heap, by arrival
        self._last_arrival_s: dict[int, float] = {}  # by priority
        self._now_s = self._back_s = 0.0
        self._down_since_s = -math.inf
        self._offered = self._held = 0

    def set_link(self, link: LinkState) -> None:
        if self._link.up:
            self._down_since_s = self._now_s
        self._link, self._back_s = link, self._now_s + link.away_s

    def offer(
        self, name: str, content: T, size_bytes: int, age_s: Callable[[], float] = lambda: 0.0
    ) -> None:
        """Queues a message. Overflow drops the oldest, but not the newest or the one being sent.

        `age_s` reads its age on the sender's clock, which the queue's own time may lag behind.
        """
        topic = self._topics[name]
        topic.counts.offered += 1
        topic.counts.queued += 1
        topic.counts.queued_bytes += size_bytes
        self._offered, self._held = self._offered + 1, self._held + 1
        now_s, max_age_s, bits = self._now_s, topic.keys.max_age_s, 8 * size_bytes
        expiry_s = now_s + max_age_s - age_s() if max_age_s else math.inf
        topic.waiting.append(
            _Message(topic, content, size_bytes, self._offered, now_s, expiry_s, bits, age_s)
        )
        topic.waiting_bytes += size_bytes
        self._drop_stale(topic)
        while topic.waiting_bytes > topic.keys.queue_bytes or len(topic.waiting) > MOST_MESSAGES:
            oldest = int(topic.waiting[0].started)
            if oldest >= len(topic.waiting) - 1:
                return
            self._forget(self._take(topic, oldest)).dropped_queue_full += 1

    def advance(self, now_s: float) -> Iterator[T]:
        """Moves on to `now_s`, and yields the content of each message that has arrived by then."""
        if self._held:
            self._send_until(now_s)
        self._now_s = max(self._now_s, now_s)
        if not self._held:
            return
        for topic in self._topics.values():
            self._drop_stale(topic)
        while self._in_flight and self._in_flight[0][0] <= now_s:
            arrival_s, _, message = heapq.heappop(self._in_flight)
            counts, max_age_s = self._forget(message), message.topic.keys.max_age_s
            # Not its arrival: the caller may come late.
            if now_s > message.expiry_s or (max_age_s and message.age_s() > max_age_s):
                counts.dropped_too_old += 1
                continue
            counts.delivered += 1
            counts.delivered_bytes += message.size_bytes
            delay_s = arrival_s - message.offered_s
            counts.mean_delay_s += (delay_s - counts.mean_delay_s) / counts.delivered
            counts.max_delay_s = max(counts.max_delay_s, delay_s)
            yield message.content

    def _send_until(self, end_s: float) -> None:
        link, now_s = self._link, max(self._now_s, self._back_s)
        while link.rate_bps > 0 and now_s < end_s and (message := self._next()):
            keys = message.topic.keys
            # A reliable message has its lost packets sent again.
            rate_bps = link.rate_bps * (1 - link.loss * keys.reliable)
            sent_s = now_s + message.unsent_bits / rate_bps if rate_bps else math.inf
            arrival_s = sent_s + (link.priority_delay_s if keys.priority else link.delay_s)
            if arrival_s > message.expiry_s and not message.started:  # it would waste the air
                self._forget(self._take(message.topic)).dropped_too_old += 1
                continue
            sending_s = min(sent_s, end_s) - now_s
            self.offered_bits += sending_s * link.rate_bps
            message.unsent_bits -= sending_s * rate_bps
            now_s += sending_s
            if sent_s <= end_s:
                self._launch(self._take(message.topic), arrival_s)
            else:
                return

    def _next(self) -> _Message[T] | None:
        heads = (topic.waiting[0] for topic in self._topics.values() if topic.waiting)
        return min(heads, key=lambda m: (-m.topic.keys.priority, m.number), default=None)

    def _launch(self, message: _Message[T], arrival_s: float) -> None:
        keys, link = message.topic.keys, self._link
        packets = max(1, math.ceil(message.size_bytes / link.packet_bytes))
        if link.loss and not keys.reliable and self._rng.random() >= (1 - link.loss) ** packets:
            self._forget(message).lost += 1
            return
        # A delay that falls must not let a message overtake an earlier one.
        arrival_s = max(arrival_s, self._last_arrival_s.get(keys.priority, 0))
        self._last_arrival_s[keys.priority] = arrival_s
        heapq.heappush(self._in_flight, (arrival_s, message.number, message))

    def _drop_stale(self, topic: _Topic[T]) -> None:
        while topic.waiting and topic.waiting[0].expiry_s < self._now_s:
            self._forget(self._take(topic)).dropped_too_old += 1
        if self._link.up or topic.keys.reliable:
            return
        while topic.waiting and self._now_s - self._down_since_s >= topic.keys.outage_s:
            message = self._take(topic)
            self.offered_bits += message.unsent_bits  # so that the link reports them as lost
            self._forget(message).dropped_in_outage += 1

    def _take(self, topic: _Topic[T], place: int = 0) -> _Message[T]:
        message = topic.waiting[place]
        del topic.waiting[place]
        topic.waiting_bytes -= message.size_bytes
        return message

    def _forget(self, message: _Message[T]) -> Counts:
        counts = message.topic.counts
        counts.queued -= 1
        counts.queued_bytes -= message.size_bytes
        self._held -= 1
        return counts
