# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""First-in, first-out packet queues, limited in length and age, for any kind of shared access.

A flow is one robot's traffic one way, and has the number 2 * robot + way. A buffer is a device's
memory: the flows in one buffer share its limit. In each slot a scheduler calls `open`, then
`admit` and `serve` as its time advances, then `close`.
"""

import numpy as np

from iort.access.lehmer import Lehmer
from iort.access.traffic import Delivery, QueueKeys
from iort.core.arrays import Floats, Ints

INFINITY = float("inf")


class Queues:
    """Cuts each flow's offered bit/s into packets, and holds them until they are served.

    Packet k = 1, 2, ... arrives when the integral of the offered rate reaches k + u packets, with
    u uniform in (0, 1). So no more arrives than was offered, and equal flows do not keep in step.
    A packet is lost if it finds its buffer full (drop-tail), or waits longer than `max_age_s`.
    """

    def __init__(
        self, keys: QueueKeys, deadline_s: Floats, buffers: int, rng: np.random.Generator
    ) -> None:
        """`deadline_s` is [robot], and infinite for a robot that has none."""
        flows = 2 * len(deadline_s)
        self.packet_bits = 8.0 * keys.packet_bytes
        self.start_s = self.end_s = 0.0
        self.last_arrival_s = 0.0  # of the packets that the last call of `admit` saw
        self.length = np.zeros(flows, np.intp)  # packets that wait
        self.first_flow = np.full(buffers, -1, np.intp)  # each buffer's flows, as a linked list
        self.next_flow = np.full(flows, -1, np.intp)
        self._limit, self._max_age_s = keys.limit_packets, keys.max_age_s
        self._deadline_s = np.repeat(np.asarray(deadline_s, float), 2)
        self._random = Lehmer(flows, rng)
        self._arrived_s = np.zeros((flows, keys.limit_packets))  # a ring for each flow
        self._head = np.zeros(flows, np.intp)
        self._jitter = rng.random(flows)
        self._due = np.add(self._jitter, 1.0)  # packets from the slot's start to the next arrival
        self._gap_s = np.zeros(flows)
        self._next_s = np.zeros(flows)
        self._served, self._lost, self._late = np.zeros(flows), np.zeros(flows), np.zeros(flows)
        self._delays_s = np.zeros(flows)

    def open(self, offered_bps: Floats, buffer: Ints, slot_s: float) -> None:
        """Starts the next slot. `offered_bps` and `buffer` are [flow]."""
        self.start_s, self.end_s = self.end_s, self.end_s + slot_s
        self.first_flow[:] = -1
        for flow in range(self.length.shape[0]):
            self.next_flow[flow] = self.first_flow[buffer[flow]]
            self.first_flow[buffer[flow]] = flow
            self._gap_s[flow] = self._next_s[flow] = INFINITY
            if offered_bps[flow] > 0:
                self._gap_s[flow] = self.packet_bits / offered_bps[flow]
                self._next_s[flow] = self.start_s + self._due[flow] * self._gap_s[flow]
            self._served[flow] = self._lost[flow] = self._late[flow] = self._delays_s[flow] = 0.0

    def oldest_s(self, flow: int) -> float:
        """When the flow's first packet arrived or, if it has none, when the next will."""
        if self.length[flow] == 0:
            return self._next_s[flow]
        return self._arrived_s[flow, self._head[flow]]

    def expiry_s(self, flow: int, place: int) -> float:
        """When the packet at `place` in the flow's queue, counted from 0, will be too old."""
        return self._arrived_s[flow, (self._head[flow] + place) % self._limit] + self._max_age_s

    def admit(self, buffer: int, now_s: float) -> None:
        """Takes in the buffer's arrivals up to `now_s`, in order, and drops what is too old."""
        held, self.last_arrival_s = 0, 0.0
        flow = self.first_flow[buffer]
        while flow >= 0:
            while self.length[flow] > 0 and now_s - self.oldest_s(flow) > self._max_age_s:
                self.discard(flow)
            held += self.length[flow]
            flow = self.next_flow[flow]
        room, flow = self._limit - held, self.first_flow[buffer]
        if flow >= 0 and self.next_flow[flow] >= 0 and self._most_arrivals(flow, now_s) > room:
            # Only in a shared buffer that may fill up does the order among flows matter.
            flow = self._next_to_arrive(buffer, now_s)
            while flow >= 0 and room > 0:
                room -= self._arrive(flow, self._next_s[flow], now_s, room)
                flow = self._next_to_arrive(buffer, now_s)
            flow = self.first_flow[buffer]
        while flow >= 0:
            if self._next_s[flow] <= now_s:
                room -= self._arrive(flow, now_s, now_s, room)
            flow = self.next_flow[flow]

    def serve(self, flow: int, packets: int, first_s: float, spacing_s: float) -> None:
        """Delivers up to `packets` of the flow: one at `first_s`, then one every `spacing_s`."""
        for packet in range(min(packets, self.length[flow])):
            delay_s = max(0.0, first_s + packet * spacing_s - self.oldest_s(flow))
            self._remove(flow)
            self._served[flow] += 1
            self._delays_s[flow] += delay_s
            if delay_s > self._deadline_s[flow]:
                self._late[flow] += 1

    def discard(self, flow: int) -> None:
        """Drops the flow's first packet, if it has one."""
        if self.length[flow] > 0:
            self._remove(flow)
            self._lost[flow] += 1

    def close(self) -> Delivery:
        """Ends the slot, and says what became of each robot's traffic in it."""
        for buffer in range(self.first_flow.shape[0]):
            self.admit(buffer, self.end_s)
        slot_s = self.end_s - self.start_s
        robots = self.length.shape[0] // 2
        values = table = np.empty((5, robots, 2))
        on_time = in_time = np.empty(robots, dtype=bool)
        on_time[:] = True
        for flow in range(self.length.shape[0]):
            robot, way = flow // 2, flow % 2
            self._due[flow] = max(0.0, self._due[flow] - slot_s / self._gap_s[flow])
            served, lost = self._served[flow], self._lost[flow]
            waited_s = self.end_s - self.oldest_s(flow) if self.length[flow] > 0 else 0.0
            values[0, robot, way] = served * self.packet_bits / slot_s
            values[1, robot, way] = self._delays_s[flow] / served if served > 0 else waited_s
            values[2, robot, way] = lost / (lost + served) if lost > 0 else 0.0
            values[3, robot, way] = lost * self.packet_bits / slot_s
            values[4, robot, way] = self.length[flow] * self.packet_bits
            if lost > 0 or self._late[flow] > 0 or waited_s > self._deadline_s[flow]:
                on_time[robot] = False
        return Delivery(table[0], table[1], table[2], table[3], table[4], in_time)

    def _most_arrivals(self, flow: int, by_s: float) -> float:
        """An upper bound on the packets that come by `by_s`, in this flow and those after it."""
        packets = 0.0
        while flow >= 0:
            if self._next_s[flow] <= by_s:
                packets += (by_s - self._next_s[flow]) / self._gap_s[flow] + 2
            flow = self.next_flow[flow]
        return packets

    def _arrive(self, flow: int, by_s: float, now_s: float, room: int) -> int:
        """Takes in the flow's arrivals up to `by_s`, and returns how many found `room`."""
        next_s, due, jitter = self._next_s[flow], self._due[flow], self._jitter[flow]
        kept, lost, arrived_s, gap_s = 0, 0, 0.0, self._gap_s[flow]
        place = self._head[flow] + self.length[flow]
        while next_s <= by_s:
            if kept < room and now_s - next_s <= self._max_age_s:
                place = place if place < self._limit else place - self._limit
                self._arrived_s[flow, place] = next_s
                place, kept = place + 1, kept + 1
            else:
                lost += 1
            last_jitter, jitter = jitter, self._random.uniform(flow)
            due += 1 + jitter - last_jitter
            arrived_s, next_s = next_s, self.start_s + due * gap_s
        self._next_s[flow], self._due[flow], self._jitter[flow] = next_s, due, jitter
        self.length[flow] += kept
        self._lost[flow] += lost
        self.last_arrival_s = max(self.last_arrival_s, arrived_s)
        return kept

    def _next_to_arrive(self, buffer: int, by_s: float) -> int:
        """The buffer's flow whose next packet comes first, or -1 if none comes by `by_s`."""
        first = -1
        flow = self.first_flow[buffer]
        while flow >= 0:
            if self._next_s[flow] <= by_s:
                first, by_s = flow, self._next_s[flow]
            flow = self.next_flow[flow]
        return first

    def _remove(self, flow: int) -> None:
        self._head[flow] = self._head[flow] + 1 if self._head[flow] + 1 < self._limit else 0
        self.length[flow] -= 1
