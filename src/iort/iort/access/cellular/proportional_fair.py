# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, infer_types=True, cpow=True
"""Proportional-fair scheduling of every cell, both ways, one radio frame at a time.

In a frame, a cell's resource blocks are divided as a fluid. Flow i, with rate r in a block and the
mean rate R over the last `WINDOW_S`, gets the x blocks that maximise the sum of the logarithms of
the new means (Kelly et al., 1998). That is water-filling:

    x[i] = clip(level - (WINDOW_S / frame - 1) * R[i] / r[i], 0, the blocks that empty its queue)

Interference is that of the frame before, spread evenly over the carrier (Siomina and Yuan, 2012).
A flow has the number 2 * robot + way.
"""

import numpy as np

from iort.access.cellular.carrier import HEADER_BYTES, RADIO_FRAME_S, Carrier
from iort.access.packet_queues import Queues
from iort.core.arrays import Floats, Ints

FRAME_S = RADIO_FRAME_S
WINDOW_S = 0.1
HEADER_BITS = 8.0 * HEADER_BYTES
INFINITY = float("inf")
UP, DOWN = 0, 1
CQIS = 15
ITERATIONS, TOLERANCE_BLOCKS = 60, 1e-9  # of the search for the level


class ProportionalFair:
    def __init__(self, carrier: Carrier, channel: Ints, robots: int, queues: Queues) -> None:
        """`channel` is [cell]: those with the same number interfere. A flow has its own buffer."""
        cells, flows = len(channel), 2 * robots
        self._queues, self._robots, self._cells = queues, robots, cells
        self._blocks, self._p0_w, self._alpha = carrier.blocks, carrier.p0_w, carrier.alpha
        self._min_sinr, self._block_bps = carrier.min_sinr, carrier.block_bps
        self._noise_w, self._time_share = carrier.noise_w, carrier.time_share
        self._min_level_w = self._min_sinr[DOWN, 0] * self._noise_w[DOWN] * self._blocks
        self._packet_bits = queues.packet_bits + HEADER_BITS
        self._coupling = np.equal.outer(channel, channel) - np.eye(cells)
        self._cross_gain = np.zeros((robots, cells))  # to the other cells on its carrier
        self._first = np.full(cells, -1, np.intp)  # each cell's robots, as a linked list
        self._next = np.full(robots, -1, np.intp)
        self._own_gain = np.zeros(robots)  # 0 for a robot with no link
        # [flow] at the receiver: the power in one block, and the most in all blocks together.
        self._signal_w, self._limit_w = np.zeros(flows), np.zeros(flows)
        # What each robot and each cell sent in the last frame, divided by the carrier's blocks.
        self._sent_w, self._radiated_w = np.zeros(robots), np.zeros(cells)
        # Interference plus noise in a block.
        self._cell_noise_w = np.full(cells, self._noise_w[UP])
        self._robot_noise_w = np.full(robots, self._noise_w[DOWN])
        self._sounds, self._sounding_sinr = carrier.sounds, carrier.sounding_sinr
        self._sounding_noise_w, self._members = np.zeros(cells), np.zeros(cells)
        self._top_cqi = np.full(flows, CQIS - 1, np.intp)
        self._mean_bps, self._granted = np.zeros(flows), np.ones(flows)
        self._credit_bits = np.zeros(flows)  # the part of its first packet that has been sent
        # The flows that one cell has to serve one way, and what is worked out for each.
        self._active, self._count = np.zeros(robots, np.intp), 0
        self._offset, self._bps, self._used = np.zeros((3, robots))
        self._taken = 0.0  # the blocks behind the last result of `_rate_bps`
        self._gain, self._cell = np.zeros((robots, cells)), np.full(robots, -1, np.intp)
        self._links, self._load = np.zeros((5, flows)), np.zeros((2, cells))

    def step(
        self,
        gain: Floats,
        cell: Ints,
        power_w: Floats,
        cell_power_w: Floats,
        away: Floats,
        backhaul_bps: Floats,
        slot_s: float,
    ) -> tuple[Floats, Floats]:
        """Serves the queues, which the caller has opened. Returns two tables.

        [5, flow]: the SINR, the rate alone, the share of blocks, a robot's power, the interference
        [2, cell]: the share of blocks used, the busier way, and the uplink's noise rise
        """
        links, load = np.zeros((5, 2 * self._robots)), np.zeros((2, self._cells))
        self._gain, self._cell, self._links, self._load = gain, cell, links, load
        frames = int(slot_s / FRAME_S + 0.5)
        memory = 1 - FRAME_S / WINDOW_S
        self._attach(power_w, cell_power_w)
        if self._sounds:
            self._sound()
        for frame in range(frames):
            now_s = self._queues.start_s + frame * FRAME_S
            self._interfere()
            for flow in range(2 * self._robots):
                self._mean_bps[flow] *= memory
            for c in range(self._cells):
                for way in range(2):
                    if self._request(c, way, away, (frame + 0.5) / frames, now_s) > self._blocks:
                        self._share()
                    used = self._send(way, backhaul_bps[c], now_s) / self._blocks
                    self._load[way, c] += used
                    if way == DOWN:
                        self._radiated_w[c] = used * cell_power_w[c] / self._blocks
        self._report(frames)
        return links, load

    def _attach(self, power_w: Floats, cell_power_w: Floats) -> None:
        """Lists each cell's robots, and applies open-loop power control (TS 36.213, 5.1.1.1)."""
        for c in range(self._cells):
            self._first[c], self._members[c] = -1, 0
            if cell_power_w[c] == 0:
                self._radiated_w[c] = 0.0
        for robot in range(self._robots):
            c = self._cell[robot]
            self._own_gain[robot] = 0.0
            if c >= 0 and self._gain[robot, c] * cell_power_w[c] >= self._min_level_w:
                gain = self._own_gain[robot] = self._gain[robot, c]
                self._next[robot], self._first[c] = self._first[c], robot
                self._members[c] += 1
                block_w = min(self._p0_w * gain**-self._alpha, power_w[robot])
                self._signal_w[2 * robot] = block_w * gain
                self._limit_w[2 * robot] = power_w[robot] * gain
                self._signal_w[2 * robot + 1] = cell_power_w[c] * gain / self._blocks
                self._limit_w[2 * robot + 1] = INFINITY
                for other in range(self._cells):
                    coupling = self._coupling[c, other]
                    self._cross_gain[robot, other] = self._gain[robot, other] * coupling

    def _sound(self) -> None:
        """Each cell's robots take turns to sound the whole carrier, all cells at the same time."""
        self._sounding_noise_w[:] = self._noise_w[UP]
        for robot in range(self._robots):
            if self._own_gain[robot] > 0:
                own = self._cell[robot]
                sent_w = self._sounding_w(robot) / self._own_gain[robot] / self._members[own]
                for c in range(self._cells):
                    self._sounding_noise_w[c] += self._cross_gain[robot, c] * sent_w
        for robot in range(self._robots):
            if self._own_gain[robot] > 0:
                sinr = self._sounding_w(robot) / self._sounding_noise_w[self._cell[robot]]
                cqi = CQIS - 1
                while cqi >= 0 and sinr < self._sounding_sinr[cqi]:
                    cqi -= 1
                self._top_cqi[2 * robot] = cqi

    def _sounding_w(self, robot: int) -> float:
        return min(self._signal_w[2 * robot], self._limit_w[2 * robot] / self._blocks)

    def _interfere(self) -> None:
        """Sums what was sent in the last frame."""
        for c in range(self._cells):
            self._cell_noise_w[c] = self._noise_w[UP]
        for robot in range(self._robots):
            sent_w = self._sent_w[robot]
            self._sent_w[robot] = 0.0
            if sent_w > 0 and self._own_gain[robot] > 0:
                for c in range(self._cells):
                    self._cell_noise_w[c] += self._cross_gain[robot, c] * sent_w
            self._robot_noise_w[robot] = self._noise_w[DOWN]
        for c in range(self._cells):
            sent_w = self._radiated_w[c]
            if sent_w > 0:
                for robot in range(self._robots):
                    self._robot_noise_w[robot] += self._cross_gain[robot, c] * sent_w

    def _request(self, cell: int, way: int, away: Floats, elapsed: float, now_s: float) -> float:
        """Lists the flows that can send, with the blocks that each could use. Returns their sum."""
        self._count, total = 0, 0.0
        robot = self._first[cell]
        while robot >= 0:
            flow = 2 * robot + way
            self._queues.admit(flow, now_s)
            if self._queues.length[flow] > 0 and away[robot] <= elapsed:
                bits = self._queues.length[flow] * self._packet_bits - self._credit_bits[flow]
                bps = self._rate_bps(flow, self._blocks, bits / FRAME_S)
                if bps > 0:
                    i, self._count = self._count, self._count + 1
                    self._active[i], self._used[i], self._bps[i] = flow, self._taken, bps
                    total += self._taken
            robot = self._next[robot]
        return total

    def _share(self) -> None:
        """Cuts the flows' blocks, and so their rates, down to the carrier."""
        for i in range(self._count):
            flow = self._active[i]
            # A robot short of power has less in each block as it gets more: take an even share's.
            bps = self._rate_bps(flow, min(self._used[i], self._blocks / self._count), INFINITY)
            self._offset[i] = self._mean_bps[flow] * WINDOW_S / FRAME_S * self._taken / bps
        level = self._level()
        for i in range(self._count):
            blocks = min(max(level - self._offset[i], 0.0), self._used[i])
            if blocks < self._used[i]:
                self._bps[i] = self._rate_bps(self._active[i], blocks, INFINITY)
                self._used[i] = self._taken

    def _level(self) -> float:
        """That which fills the carrier, by Newton's method with bisection as its safeguard."""
        low, high = INFINITY, 0.0
        for i in range(self._count):
            low, high = min(low, self._offset[i]), max(high, self._offset[i] + self._used[i])
        level = (low + high) / 2
        for _ in range(ITERATIONS):
            excess, slope = -float(self._blocks), 0
            for i in range(self._count):
                blocks = level - self._offset[i]
                excess += min(max(blocks, 0.0), self._used[i])
                slope += 0 < blocks < self._used[i]
            if abs(excess) < TOLERANCE_BLOCKS:
                return level
            if excess > 0:
                high = level
            else:
                low = level
            level -= excess / max(slope, 1)
            if not (slope and low < level < high):
                level = (low + high) / 2
        return low

    def _send(self, way: int, backhaul_bps: float, now_s: float) -> float:
        """Returns the blocks used. A full backhaul slows all of the cell's flows alike."""
        total_bps = total = 0.0
        for i in range(self._count):
            total_bps += self._bps[i]
        scale = backhaul_bps / total_bps if total_bps > backhaul_bps else 1.0
        for i in range(self._count):
            flow, blocks = self._active[i], self._used[i]
            if blocks > 0:
                self._granted[flow] = max(blocks, 1.0)
                self._mean_bps[flow] += scale * self._bps[i] * FRAME_S / WINDOW_S
                self._deliver(flow, scale * self._bps[i] * FRAME_S, now_s)
                self._links[2, flow] += scale * blocks / self._blocks
                total += scale * blocks
                if way == UP:
                    received_w = min(self._signal_w[flow] * blocks, self._limit_w[flow])
                    sent_w = scale * received_w / self._own_gain[flow // 2]
                    self._sent_w[flow // 2] = sent_w / self._blocks
                    self._links[3, flow] += sent_w * self._time_share[UP]
        return total

    def _deliver(self, flow: int, bits: float, now_s: float) -> None:
        bits += self._credit_bits[flow]
        packets = min(int(bits / self._packet_bits + 1e-6), self._queues.length[flow])
        if packets > 0:
            spacing_s = FRAME_S / packets
            self._queues.serve(flow, packets, now_s + spacing_s, spacing_s)
        bits = max(bits - packets * self._packet_bits, 0.0)
        self._credit_bits[flow] = bits if self._queues.length[flow] > 0 else 0.0

    def _rate_bps(self, flow: int, blocks: float, wanted_bps: float) -> float:
        """The most that up to `blocks` carry, or `wanted_bps` in as few as will do.

        At its highest power a robot can take more blocks only at a lower CQI.
        """
        way, noise_w, best_bps = flow % 2, self._noise(flow), 0.0
        self._taken, reached = 0.0, 0
        for cqi in range(CQIS):  # counting has no branch to mispredict
            reached += self._signal_w[flow] >= self._min_sinr[way, cqi] * noise_w
        for cqi in range(min(reached - 1, self._top_cqi[flow]), -1, -1):
            most = self._limit_w[flow] / (self._min_sinr[way, cqi] * noise_w)
            block_bps = self._block_bps[way, cqi]
            taken = min(blocks, most, wanted_bps / block_bps)
            if taken * block_bps > best_bps:
                best_bps, self._taken = taken * block_bps, taken
            if taken < most:
                break
        return best_bps

    def _noise(self, flow: int) -> float:
        if flow % 2 == UP:
            return self._cell_noise_w[self._cell[flow // 2]]
        return self._robot_noise_w[flow // 2]

    def _report(self, frames: int) -> None:
        for flow in range(2 * self._robots):
            self._links[2, flow] /= frames
            self._links[3, flow] /= frames
            if self._own_gain[flow // 2] > 0:
                signal_w = min(self._signal_w[flow], self._limit_w[flow] / self._granted[flow])
                self._links[0, flow] = signal_w / self._noise(flow)
                self._links[1, flow] = self._rate_bps(flow, self._blocks, INFINITY)
                interference_w = max(self._noise(flow) - self._noise_w[flow % 2], 0.0)
                self._links[4, flow] = interference_w * self._blocks
        for c in range(self._cells):
            self._load[0, c] = max(self._load[UP, c], self._load[DOWN, c]) / frames
            self._load[1, c] = self._cell_noise_w[c] / self._noise_w[UP]
