# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True
"""Carrier sense and random backoff, which decide when each node sends (IEEE 802.11-2020, 10.23.2).

A node waits until it has heard nothing for the arbitration interframe space (AIFS), counts down a
backoff drawn from 0..CW while the medium stays idle, and sends. The contention window CW doubles
with each failure.
"""

import numpy as np

from iort.access.lehmer import Lehmer
from iort.access.wifi.medium import Medium

NEVER = float("inf")
BACKOFF_SLOT_S = 9e-6
AIFS_S = 43e-6  # of the best-effort class
CW_MIN, CW_MAX = 15, 1023
BLOCK = 16  # nodes, in the search for the next event


class Backoff:
    """Keeps the time of each node's next event: the start of its frame or, once begun, the end."""

    def __init__(self, medium: Medium, rng: np.random.Generator) -> None:
        self._medium, self._end_s = medium, 0.0
        nodes = self._medium.cell.shape[0]
        self._random = Lehmer(nodes, rng)
        self._block_s = np.zeros(nodes // BLOCK + 1)
        # [node]
        self.event_s, self._ready_s = np.zeros(nodes), np.zeros(nodes)
        self.busy_s, self._busy_until_s = np.zeros(nodes), np.zeros(nodes)
        self._slots, self._window = np.zeros(nodes, np.intp), np.full(nodes, CW_MIN, np.intp)
        # The sender of the last preamble that it locked on to, and when it was sure of that.
        self._locked, self._noticed_s = np.zeros(nodes, np.intp), np.zeros(nodes)

    def gather(self, start_s: float, end_s: float) -> None:
        """Starts a slot for the group that the medium has gathered."""
        self._end_s = end_s
        for i in range(self._medium.member_count):
            node = self._medium.members[i]
            self._block_s[i // BLOCK] = start_s
            self._noticed_s[node] = 0.0  # the sender that it locked on to may have left
            self.busy_s[node] = max(0.0, min(self._busy_until_s[node], end_s) - start_s)

    def next_node(self) -> int:
        """The member whose event comes first, or -1 if the slot ends before it.

        Only `_release` brings an event forward. So the earliest time last seen in a block of
        members is a lower bound, and most blocks need no search.
        """
        members = self._medium.member_count
        blocks = (members + BLOCK - 1) // BLOCK
        while True:
            block, first_s, second_s = -1, self._end_s, self._end_s
            for i in range(blocks):
                time_s = self._block_s[i]
                block = i if time_s < first_s else block
                first_s, second_s = min(first_s, time_s), min(second_s, max(first_s, time_s))
            if block < 0:
                return -1
            node, first_s = -1, NEVER
            for i in range(block * BLOCK, min((block + 1) * BLOCK, members)):
                member = self._medium.members[i]
                time_s = self.event_s[member]
                node = member if time_s < first_s else node
                first_s = min(first_s, time_s)
            self._block_s[block] = first_s
            if first_s <= second_s and first_s < self._end_s:
                return node

    def request(self, node: int, ready_s: float) -> None:
        """The node will have something to send at `ready_s`."""
        self._ready_s[node] = ready_s
        self._count_down(node)

    def restart(self, node: int, failed: bool) -> None:
        """Draws the backoff that follows each of the node's frames."""
        self._window[node] = min(2 * self._window[node] + 1, CW_MAX) if failed else CW_MIN
        self._draw(node)

    def reserve(self, sender: int, from_s: float, end_s: float, reserved_s: float) -> None:
        """The sender starts a frame, and reserves the medium for its acknowledgement as well.

        Only a node that locks on to the frame honours that (10.3.2.4 and 10.3.2.3.7). So after a
        collision the others start to count down while the senders still wait.
        """
        self._mark_busy(sender, from_s, reserved_s)
        noticed_s, row = from_s + self._medium.detection_s, self._medium.row[sender]
        for i in range(self._medium.listener_count[sender]):
            node = self._medium.listeners[row, i]
            together = from_s < self._noticed_s[node]
            free = together or self._busy_until_s[node] <= from_s
            if free and self._medium.stands_out(node, sender):
                self._locked[node], self._noticed_s[node] = sender, noticed_s
                self._defer(node, from_s, reserved_s)
                continue
            if together and not self._medium.stands_out(node, self._locked[node]):
                self._release(node, from_s)
            self._defer(node, from_s, end_s)

    def occupy(self, sender: int, from_s: float, until_s: float) -> None:
        """The sender holds the medium with an acknowledgement."""
        self._mark_busy(sender, from_s, until_s)
        row = self._medium.row[sender]
        for i in range(self._medium.listener_count[sender]):
            self._defer(self._medium.listeners[row, i], from_s, until_s)

    def _defer(self, node: int, from_s: float, until_s: float) -> None:
        """The node hears the medium in use, and freezes its backoff."""
        if self._busy_until_s[node] >= until_s:
            return
        noticed_s = from_s + self._medium.detection_s
        if self._medium.receiver[node] >= 0 or self.event_s[node] < noticed_s:
            self._mark_busy(node, from_s, until_s)  # it is too late to hold back: a collision
            return
        idle_s = noticed_s - self._busy_until_s[node] - AIFS_S
        # The processor would often mispredict these conditions, if each were a branch.
        counted = int(min(idle_s / BACKOFF_SLOT_S + 1, CW_MAX))
        self._slots[node] = max(0, self._slots[node] - counted * (idle_s > 0))
        ready_s = self._ready_s[node]
        if (self._slots[node] == 0) & (from_s < ready_s) & (ready_s < until_s):
            self._draw(node)  # its packet finds the medium busy
        self._mark_busy(node, from_s, until_s)
        self._count_down(node)

    def _release(self, node: int, now_s: float) -> None:
        """The node loses the preamble that it had locked on to, and with it the reservation."""
        self._noticed_s[node] = 0.0
        if (
            self._medium.receiver[node] >= 0
            or self.event_s[node] < now_s + self._medium.detection_s
        ):
            return
        end_s = self.event_s[self._locked[node]]
        self.busy_s[node] -= min(self._busy_until_s[node], self._end_s) - min(end_s, self._end_s)
        self._busy_until_s[node] = end_s
        self._count_down(node)
        self._block_s[self._medium.row[node] // BLOCK] = now_s

    def _mark_busy(self, node: int, from_s: float, until_s: float) -> None:
        new_s = min(until_s, self._end_s) - max(from_s, self._busy_until_s[node])
        self.busy_s[node] += max(0.0, new_s)
        self._busy_until_s[node] = max(self._busy_until_s[node], until_s)

    def _count_down(self, node: int) -> None:
        clear_s = self._busy_until_s[node] + AIFS_S + self._slots[node] * BACKOFF_SLOT_S
        self.event_s[node] = max(self._ready_s[node], clear_s)

    def _draw(self, node: int) -> None:
        self._slots[node] = int(self._random.uniform(node) * (self._window[node] + 1))
