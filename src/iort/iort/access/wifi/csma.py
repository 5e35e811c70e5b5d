# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Carrier-sense multiple access with collision avoidance, one frame exchange at a time.

This is the best-effort class of IEEE 802.11-2020, with aggregation and block acknowledgements
(10.25). `backoff` says when a node sends and `medium` what arrives. This module chooses what it
sends and at what rate, and what follows when that is acknowledged or not.

Nodes are the robots and then the access points. A node's buffer in the queues has its number.
"""

import numpy as np

from iort.access.packet_queues import Queues
from iort.access.wifi.backoff import Backoff
from iort.access.wifi.medium import Medium
from iort.access.wifi.phy import LONGEST_FRAME_S, Phy
from iort.core.arrays import Floats, Ints

NEVER = float("inf")
SIFS_S = 16e-6  # the short interframe space, before an acknowledgement
RETRY_LIMIT = 7
HEADER_BITS = 8.0 * 72  # UDP, IP, LLC, MAC, checksum, delimiter and padding
MAX_FRAME_S, MAX_FRAME_BITS, WINDOW_PACKETS = LONGEST_FRAME_S, 8.0 * 65535, 64


class Csma:
    """Serves `queues` over the air. Backoffs and unfinished frames carry over to the next slot."""

    def __init__(
        self, phy: Phy, robots: int, cell_gain: Floats, queues: Queues, rng: np.random.Generator
    ) -> None:
        nodes, flows = robots + len(phy.group), 2 * robots
        self._robots, self._nodes, self._queues = robots, nodes, queues
        self._medium = Medium(phy, robots, cell_gain)
        self._backoff = Backoff(self._medium, rng)
        self._cell, self._groups = self._medium.cell, phy.group.max() + 1
        self._rate_bps, self._noise_w, self._preamble_s = phy.rate_bps, phy.noise_w, phy.preamble_s
        self._min_sinr, self._lost_sinr = phy.min_sinr, phy.lost_sinr
        self._control_sinr = phy.control_sinr
        self._request_frame_s, self._ack_frame_s, self._block_ack_frame_s = phy.control_s
        # [node]
        self._back_s = np.zeros(nodes)  # when it is back on its channel
        self._failures = np.zeros(nodes, np.intp)
        self._flow = np.full(nodes, -1, np.intp)  # of its last frame
        self._packets = np.zeros(nodes, np.intp)  # in that frame; none in a request
        self._packet_s, self._ack_s = np.zeros(nodes), np.zeros(nodes)
        self._ack_sinr = np.zeros(nodes)
        # When the packets of its last aggregate expire, and so how long it asks after them.
        self._first_expiry_s, self._last_expiry_s = np.zeros(nodes), np.zeros(nodes)
        self._retry_until_s = np.zeros(nodes)
        self._request_s = np.full(nodes, NEVER)  # when a block acknowledgement request is due
        # [flow]
        self._buffer = np.zeros(flows, np.intp)
        self._window = np.full(flows, WINDOW_PACKETS, np.intp)  # room for its next aggregate
        self._signal_w, self._airtime_s = np.zeros(flows), np.zeros(flows)
        self._reported_w = np.zeros(flows)  # interference at the end of its last good frame
        self._given_up = np.zeros(flows, np.intp)  # whether retries ran out since that frame

    def step(
        self,
        gain: Floats,
        robot_gain: Floats,
        cell: Ints,
        power_w: Floats,
        cell_power_w: Floats,
        away: Floats,
        offered_bps: Floats,
        slot_s: float,
    ) -> tuple[Floats, Floats]:
        """Opens the queues' next slot and serves it, as `Wifi.step` describes.

        Returns each flow's SINR, MCS, rate and airtime, [4, flow], and each cell's busy share.
        """
        self._medium.open(gain, robot_gain)
        start_s = self._queues.end_s
        for ap in range(cell_power_w.shape[0]):
            self._medium.power_w[self._robots + ap] = cell_power_w[ap]
        for robot in range(self._robots):
            ap = cell[robot]
            self._medium.power_w[robot] = power_w[robot]
            self._back_s[robot] = start_s + away[robot] * slot_s if away[robot] > 0 else 0.0
            self._associate(robot, ap, gain[robot, ap] if ap >= 0 else 0.0)
        self._queues.open(offered_bps, self._buffer, slot_s)
        for group in range(self._groups):
            self._contend(group)
        links, busy = np.zeros((4, 2 * self._robots)), np.zeros(cell_power_w.shape[0])
        column, share = links, busy
        for flow in range(2 * self._robots):
            ap = cell[flow // 2]
            column[1, flow] = -1
            if ap >= 0:
                column[0, flow] = self._sinr(flow, ap)
            if self._cell[flow // 2] >= 0:
                mcs = self._mcs(flow)
                column[1, flow], column[2, flow] = mcs, self._rate_bps[ap, mcs]
            column[3, flow] = self._airtime_s[flow] / slot_s
        for ap in range(cell_power_w.shape[0]):
            share[ap] = self._backoff.busy_s[self._robots + ap] / slot_s
        return links, busy

    def _associate(self, robot: int, cell: int, gain: float) -> None:
        """A robot has a link if it and its access point can each decode the other."""
        up, down = 2 * robot, 2 * robot + 1
        if cell >= 0:
            self._signal_w[up] = self._medium.power_w[robot] * gain
            self._signal_w[down] = self._medium.power_w[self._robots + cell] * gain
            if not self._medium.is_link(min(self._signal_w[up], self._signal_w[down]), cell):
                cell = -1
        if self._cell[robot] >= 0 and (cell != self._cell[robot] or self._back_s[robot] > 0):
            self._abandon(robot, up)
            self._abandon(self._robots + self._cell[robot], down)
        if cell != self._cell[robot]:
            self._reported_w[up] = self._reported_w[down] = 0.0
            self._given_up[up] = self._given_up[down] = False
        self._cell[robot] = cell
        self._airtime_s[up] = self._airtime_s[down] = 0.0
        self._buffer[up] = robot
        self._buffer[down] = self._robots + cell if cell >= 0 else self._nodes + robot

    def _abandon(self, node: int, flow: int) -> None:
        if self._flow[node] == flow:
            self._medium.receiver[node], self._request_s[node] = -1, NEVER

    def _contend(self, group: int) -> None:
        """Takes the group's events in order of time. Each is the start or the end of a frame."""
        start_s, end_s = self._queues.start_s, self._queues.end_s
        self._medium.gather(group, start_s)
        self._backoff.gather(start_s, end_s)
        for i in range(self._medium.member_count):
            node = self._medium.members[i]
            if self._medium.receiver[node] >= 0:
                self._count_airtime(node, start_s)
            else:
                self._schedule(node, start_s)
        node = self._backoff.next_node()
        while node >= 0:
            if self._medium.receiver[node] >= 0:
                self._finish(node, self._backoff.event_s[node])
            else:
                self._send(node, self._backoff.event_s[node])
            node = self._backoff.next_node()
        self._medium.pause(end_s)

    def _count_airtime(self, node: int, from_s: float) -> None:
        until_s = min(self._backoff.event_s[node] + self._ack_s[node], self._queues.end_s)
        self._airtime_s[self._flow[node]] += until_s - from_s

    def _schedule(self, node: int, now_s: float) -> None:
        """Finds when the node next has something to send."""
        ready_s = self._request_s[node]
        flow = self._queues.first_flow[node]
        while flow >= 0:
            ready_s = min(ready_s, max(self._queues.oldest_s(flow), self._back_s[flow // 2]))
            flow = self._queues.next_flow[flow]
        self._backoff.request(node, max(ready_s, now_s))

    def _sinr(self, flow: int, cell: int) -> float:
        return self._signal_w[flow] / (self._noise_w[cell] + self._reported_w[flow])

    def _mcs(self, flow: int) -> int:
        """Ideal rate control: the fastest MCS that the last reported SINR allows, if any."""
        if self._given_up[flow]:
            return 0
        cell = self._cell[flow // 2]
        sinr = self._sinr(flow, cell)
        mcs = self._min_sinr.shape[0] - 1
        while mcs > 0 and (sinr < self._min_sinr[mcs] or self._rate_bps[cell, mcs] == 0):
            mcs -= 1
        return mcs

    def _oldest_flow(self, node: int, now_s: float) -> int:
        """The flow with the node's oldest packet, of those whose robot is on its channel."""
        oldest, oldest_s = -1, NEVER
        flow = self._queues.first_flow[node]
        while flow >= 0:
            waits = self._queues.length[flow] > 0 and self._back_s[flow // 2] <= now_s
            if waits and self._queues.oldest_s(flow) < oldest_s:
                oldest, oldest_s = flow, self._queues.oldest_s(flow)
            flow = self._queues.next_flow[flow]
        return oldest

    def _send(self, node: int, now_s: float) -> None:
        """Starts an aggregate, or a request for a block acknowledgement if one is due."""
        request = self._request_s[node] <= now_s
        flow = self._flow[node]
        if not request:
            self._queues.admit(node, now_s)
            flow = self._oldest_flow(node, now_s)
            if flow < 0:
                self._schedule(node, now_s)
                return
        cell, mcs = self._cell[node], self._mcs(flow)
        if request:
            packets, frame_s, lost_sinr = 0, self._request_frame_s[mcs], self._control_sinr[mcs]
            self._medium.fill(node, 1, now_s, frame_s)
        else:
            bits = self._queues.packet_bits + HEADER_BITS
            packet_s = self._packet_s[node] = bits / self._rate_bps[cell, mcs]
            packets = int(min((MAX_FRAME_S - self._preamble_s) / packet_s, MAX_FRAME_BITS / bits))
            packets = min(packets, self._window[flow], self._queues.length[flow])
            frame_s, lost_sinr = self._preamble_s + packets * packet_s, self._lost_sinr[mcs]
            self._first_expiry_s[node] = self._queues.expiry_s(flow, 0)
            self._last_expiry_s[node] = self._queues.expiry_s(flow, packets - 1)
            self._retry_until_s[node] = self._last_expiry_s[node]
            self._medium.fill(node, packets, now_s + self._preamble_s, packet_s)
        self._flow[node], self._packets[node] = flow, packets
        ack_s = self._ack_frame_s[mcs] if packets == 1 else self._block_ack_frame_s[mcs]
        self._ack_s[node], self._ack_sinr[node] = SIFS_S + ack_s, self._control_sinr[mcs]
        end_s = self._backoff.event_s[node] = now_s + frame_s
        receiver = self._robots + cell if node < self._robots else flow // 2
        tolerated_w = self._signal_w[flow] / lost_sinr - self._noise_w[cell]
        self._medium.begin(node, receiver, tolerated_w, now_s, end_s)
        self._backoff.reserve(node, now_s, end_s, end_s + self._ack_s[node])
        self._count_airtime(node, now_s)

    def _finish(self, node: int, now_s: float) -> None:
        """Delivers the packets that arrived, and acknowledges them. The rest stay in the queue."""
        flow, receiver = self._flow[node], self._medium.receiver[node]
        received, acknowledged = self._medium.end(node, now_s), False
        if received > 0:
            end_s = now_s + self._ack_s[node]
            acknowledged = self._medium.acknowledge(
                receiver, node, self._ack_sinr[node], now_s, end_s
            )
            self._backoff.occupy(receiver, now_s + SIFS_S, end_s)
        if received > 0 and self._packets[node] > 0:
            # A packet that expires on the air still arrives.
            self._queues.admit(node, min(now_s, self._first_expiry_s[node] - SIFS_S))
            packet_s = self._packet_s[node]
            self._queues.serve(flow, received, now_s - (received - 1) * packet_s, packet_s)
            # The window of sequence numbers cannot move past the first packet that was lost.
            self._window[flow] = WINDOW_PACKETS - (received - self._medium.first_lost[node])
        if acknowledged:
            self._succeed(node, now_s)
        else:
            self._fail(node, received > 0, now_s)
        self._schedule(node, now_s)

    def _succeed(self, node: int, now_s: float) -> None:
        """Learns the SINR. If a packet that was sent expires, a request must move the window on."""
        flow, packets = self._flow[node], self._packets[node]
        self._reported_w[flow] = max(0.0, self._medium.interference_w[node])
        self._given_up[flow], self._retry_until_s[node], self._request_s[node] = False, 0.0, NEVER
        if packets == 1:
            self._failures[node] = 0
        if self._first_expiry_s[node] < now_s:
            self._queues.admit(node, now_s)
            # As in ns-3, a sender notices that a packet has expired when the next one arrives.
            if packets > 0 and self._first_expiry_s[node] < self._queues.last_arrival_s:
                self._request_s[node] = now_s
        if self._queues.length[flow] > 0:
            expiry_s = self._queues.expiry_s(flow, 0)
            if expiry_s <= self._last_expiry_s[node]:
                self._request_s[node] = min(self._request_s[node], expiry_s)
        self._backoff.restart(node, False)

    def _fail(self, node: int, arrived: bool, now_s: float) -> None:
        """Tries again: up to a limit for a single packet, and until an aggregate has expired."""
        flow = self._flow[node]
        self._failures[node] += 1
        self._request_s[node] = now_s
        retries = now_s < self._retry_until_s[node]
        if self._packets[node] == 1:
            retries, self._retry_until_s[node] = self._failures[node] < RETRY_LIMIT, 0.0
            if retries and not arrived:
                self._request_s[node] = self._first_expiry_s[node]
            elif not arrived and self._queues.expiry_s(flow, 0) == self._first_expiry_s[node]:
                self._queues.discard(flow)
        if not retries:
            self._failures[node], self._given_up[flow] = 0, True
            if self._queues.length[flow] == 0:
                self._request_s[node] = NEVER
        self._backoff.restart(node, retries)
