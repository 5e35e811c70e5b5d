# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""The frames on the air: who hears each, and how much of it its receiver decodes.

    SINR = P G / (noise + sum of P G overlap over the other frames on the air)

A radio that is neither sending nor receiving locks on to a preamble whose SINR is high enough, and
stays with that frame even if a stronger one follows. Nodes are the robots and then the access
points. Groups of channels cannot affect each other, so they are taken one at a time.
"""

import numpy as np

from iort.access.wifi.phy import Phy
from iort.core.arrays import Floats

PREAMBLE_SINR = 2.51  # 4 dB


class Medium:
    """Its user keeps `cell` and `power_w` up to date, and calls `gather` for each group."""

    def __init__(self, phy: Phy, robots: int, cell_gain: Floats) -> None:
        cells = len(phy.group)
        nodes = robots + cells
        self._robots, self._cell_gain = robots, cell_gain
        self._gain = self._robot_gain = np.zeros((0, 0))  # copying an unset view would crash
        self._overlap, self._overlap_20mhz, self._group = phy.overlap, phy.overlap_20mhz, phy.group
        self._noise_w, self._sensitivity_w = phy.noise_w, phy.sensitivity_w
        self.detection_s = phy.detection_s
        # The group in hand: its nodes, who hears each, and who is sending.
        self.members, self._on_air = np.zeros(nodes, np.intp), np.zeros(nodes, np.intp)
        self.member_count = self._on_air_count = 0
        self.row = np.zeros(nodes, np.intp)  # a member's place in the tables, to keep them compact
        self.listeners = np.zeros((nodes, nodes), np.intc)
        self.listener_count = np.zeros(nodes, np.intp)
        self._levels_w = np.zeros((nodes, nodes))
        # [node]
        self.cell = np.concatenate([np.full(robots, -1), np.arange(cells)]).astype(np.intp)
        self.power_w = np.zeros(nodes)
        self._locked = np.full(nodes, -1, np.intp)  # the sender whose frame it is receiving
        self._locked_from_s, self._locked_until_s = np.zeros(nodes), np.zeros(nodes)
        # [node] its frame on the air
        self.receiver, self._sent_s = np.full(nodes, -1, np.intp), np.zeros(nodes)
        self.interference_w, self._tolerated_w = np.zeros(nodes), np.zeros(nodes)
        self._payload_s, self._packet_s = np.zeros(nodes), np.zeros(nodes)  # start, and spacing
        self._checked_s, self._packets = np.zeros(nodes), np.zeros(nodes, np.intp)
        self.first_lost, self._next_packet = np.zeros(nodes, np.intp), np.zeros(nodes, np.intp)
        self._lost = np.zeros(nodes, np.intp)

    def open(self, gain: Floats, robot_gain: Floats) -> None:
        self._gain, self._robot_gain = gain, robot_gain

    def is_link(self, level_w: float, cell: int) -> bool:
        """Whether a frame that arrives at this level is received, on a quiet channel."""
        if level_w * self._overlap_20mhz[cell, cell] < self._sensitivity_w:
            return False
        return level_w >= PREAMBLE_SINR * self._noise_w[cell]

    def gather(self, group: int, now_s: float) -> None:
        """Lists the group's nodes, and takes up the frames that the last slot left on the air."""
        self.member_count = self._on_air_count = 0
        for node in range(self.cell.shape[0]):
            if self.cell[node] >= 0 and self._group[self.cell[node]] == group:
                self.members[self.member_count], self.row[node] = node, self.member_count
                self.member_count += 1
                self.listener_count[node] = -1  # found when it first sends
        for i in range(self.member_count):
            if self.receiver[self.members[i]] >= 0:
                self._put_on_air(self.members[i], now_s)

    def pause(self, now_s: float) -> None:
        """Counts the losses so far, since the next slot has other gains."""
        for i in range(self._on_air_count):
            self._interfere(self._on_air[i], 0.0, now_s)

    def begin(
        self, node: int, receiver: int, tolerated_w: float, now_s: float, end_s: float
    ) -> None:
        """Starts a frame whose packets are lost under more interference than `tolerated_w`."""
        self.receiver[node], self._sent_s[node] = receiver, now_s
        self._tolerated_w[node] = tolerated_w
        self._lost[node] = self._next_packet[node] = 0
        self._block(node, end_s)
        self._put_on_air(node, now_s)
        if self._locked[receiver] == node:
            self._block(receiver, now_s)  # that lock was on the node's last frame
        # Robots seldom receive, so what one is locked on to is worked out only when it matters.
        if receiver < self._robots and not self._hears_another(receiver, now_s):
            self._offer(receiver, node, now_s, end_s)
        for i in range(self._on_air_count - 1):
            other = self.receiver[self._on_air[i]]
            if other < self._robots and self._locked[other] == self._on_air[i]:
                self._offer(other, node, now_s, end_s)
        for i in range(self.listener_count[node] - 1, -1, -1):
            other = self.listeners[self.row[node], i]
            if other < self._robots:
                break
            self._offer(other, node, now_s, end_s)

    def fill(self, node: int, packets: int, payload_s: float, packet_s: float) -> None:
        """Gives the node's frame its packets: the first starts at `payload_s`."""
        self._packets[node] = self.first_lost[node] = packets
        self._payload_s[node], self._packet_s[node] = payload_s, packet_s

    def end(self, node: int, now_s: float) -> int:
        """Takes the node's frame off the air, and returns how many packets were received."""
        self._interfere(node, 0.0, now_s)
        kept = 0
        for i in range(self._on_air_count):
            other = self._on_air[i]
            if other != node:
                self._interfere(other, -self._level_w(node, self.receiver[other]), now_s)
                self._on_air[kept] = other
                kept += 1
        self._on_air_count = kept
        receiver = self.receiver[node]
        self.receiver[node] = -1
        return self._packets[node] - self._lost[node] if self._locked[receiver] == node else 0

    def acknowledge(
        self, node: int, sender: int, min_sinr: float, now_s: float, end_s: float
    ) -> bool:
        """The node acknowledges the sender's frame. Returns whether the sender decodes that.

        An acknowledgement is so short that it is set only against the frames now on the air.
        """
        self._find_listeners(node)
        self._block(node, end_s)
        self._block(sender, end_s)
        noise_w = self._noise_w[self.cell[node]]
        for i in range(self._on_air_count):
            other = self._on_air[i]
            noise_w += self._level_w(other, sender)
            level_w = self._level_w(node, self.receiver[other])
            if self.interference_w[other] + level_w > self._tolerated_w[other]:
                self._interfere(other, 0.0, now_s)
                self._corrupt(other, now_s, end_s)
        return self._level_w(node, sender) >= max(min_sinr, PREAMBLE_SINR) * noise_w

    def stands_out(self, node: int, sender: int) -> bool:
        """Whether the node can tell the sender's preamble from the other frames on the air."""
        return self._on_air_count == 1 or self._detects(node, sender)

    def _find_listeners(self, node: int) -> None:
        if self.listener_count[node] >= 0:
            return
        count, row, cell, power_w = 0, self.row[node], self.cell[node], self.power_w[node]
        for i in range(self.member_count):
            other = self.members[i]
            level_w = power_w * self._path_gain(node, other) * self._overlap[cell, self.cell[other]]
            self._levels_w[row, i] = level_w
            if level_w >= self._sensitivity_w and other != node:
                self.listeners[row, count] = other
                count += 1
        self.listener_count[node] = count

    def _level_w(self, sender: int, node: int) -> float:
        """The sender's power at the node, within the node's channel."""
        return self._levels_w[self.row[sender], self.row[node]]

    def _path_gain(self, node: int, other: int) -> float:
        robots = self._robots
        if node < robots and other < robots:
            return self._robot_gain[node, other]
        if node < robots:
            return self._gain[node, other - robots]
        if other < robots:
            return self._gain[other, node - robots]
        return self._cell_gain[node - robots, other - robots]

    def _hears_another(self, node: int, now_s: float) -> bool:
        for i in range(self._on_air_count):
            other = self._on_air[i]
            earlier = self._sent_s[other] + self.detection_s < now_s
            if earlier and self._level_w(other, node) >= self._sensitivity_w:
                return True
        return False

    def _offer(self, node: int, sender: int, now_s: float, end_s: float) -> None:
        """A preamble reaches the node. Of those that start together, it needs one to stand out."""
        free = self._locked_until_s[node] <= now_s
        if free or now_s < self._locked_from_s[node] + self.detection_s:
            if self._detects(node, sender):
                self._locked[node] = sender
                self._locked_from_s[node], self._locked_until_s[node] = now_s, end_s
            elif not free and not self._detects(node, self._locked[node]):
                self._block(node, now_s)

    def _detects(self, node: int, sender: int) -> bool:
        noise_w = self._noise_w[self.cell[node]]
        for i in range(self._on_air_count):
            if self._on_air[i] != sender:
                noise_w += self._level_w(self._on_air[i], node)
        return self._level_w(sender, node) >= PREAMBLE_SINR * noise_w

    def _block(self, node: int, end_s: float) -> None:
        """The node gives up what it is receiving, and can lock on to nothing before `end_s`."""
        self._locked[node], self._locked_from_s[node], self._locked_until_s[node] = -1, -1.0, end_s

    def _put_on_air(self, node: int, now_s: float) -> None:
        self._find_listeners(node)
        interference_w, receiver = 0.0, self.receiver[node]
        for i in range(self._on_air_count):
            other = self._on_air[i]
            interference_w += self._level_w(other, receiver)
            self._interfere(other, self._level_w(node, self.receiver[other]), now_s)
        self.interference_w[node], self._checked_s[node] = interference_w, now_s
        self._on_air[self._on_air_count] = node
        self._on_air_count += 1

    def _interfere(self, node: int, change_w: float, now_s: float) -> None:
        """Changes the interference on the node's frame, after counting what it has cost so far."""
        if self.interference_w[node] > self._tolerated_w[node]:
            self._corrupt(node, self._checked_s[node], now_s)
        self._checked_s[node] = now_s
        self.interference_w[node] += change_w

    def _corrupt(self, node: int, from_s: float, to_s: float) -> None:
        """Loses the packets of the node's frame that are on the air between two times."""
        payload_s, packet_s = self._payload_s[node], self._packet_s[node]
        if to_s > payload_s:
            first = int(max(0.0, from_s - payload_s) / packet_s)
            last = int((to_s - payload_s) / packet_s)
            first, last = max(first, self._next_packet[node]), min(last, self._packets[node] - 1)
            if last >= first:
                self._lost[node] += last + 1 - first
                self.first_lost[node] = min(self.first_lost[node], first)
                self._next_packet[node] = last + 1
