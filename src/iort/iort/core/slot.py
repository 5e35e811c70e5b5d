"""What travels round the loop in one slot: poses, then links, then motion.

Values are in the `map` frame and in SI units. Indices start at 0, and -1 is none.
"""

from dataclasses import dataclass

import numpy as np

from iort.core.arrays import Bools, Floats, Ints

LATE = "late"  # the fault of a slot whose action did not arrive in time
WAYS = ("uplink", "downlink")  # the last axis of an array [robot, way]
GONE_S = 5.0  # a robot that is silent for this long has left


@dataclass(frozen=True, kw_only=True)
class Poses:
    """Where the robots are."""

    time_s: float
    robot: tuple[str, ...]
    position_m: Floats  # [robot, 3]
    velocity_mps: Floats  # [robot, 3]
    yaw_rad: Floats  # [robot]
    pose_age_s: Floats | None = None  # [robot] since each came, inf if never; None in a simulation

    @property
    def present(self) -> Bools:
        """[robot]: false for a real robot that has left, or has not joined yet."""
        if self.pose_age_s is None:
            return np.ones(self.yaw_rad.shape, dtype=bool)
        return self.pose_age_s < GONE_S

    @property
    def known_position_m(self) -> Floats:
        """[robot, 3]: NaN for a robot that is not present."""
        if self.pose_age_s is None:
            return self.position_m
        return np.where(self.present[:, None], self.position_m, np.nan)


@dataclass(frozen=True, kw_only=True)
class Links(Poses):
    """What the network gave each robot, where it stood. Arrays are [robot] unless marked."""

    slot: int
    cell: Ints
    subchannel: Ints  # on noma, the ring's number less 1
    power_w: Floats
    sinr: Floats  # a ratio; 0 where nothing was sent
    rate_bps_hz: Floats
    throughput_bps: Floats
    qos_met: Bools  # on noma: no packet is left waiting
    queue_packets: Ints  # still waiting after this slot; 0 on ofdma
    wanted_velocity_mps: Floats  # [robot, 3] of the allocator; NaN for none
    fault: str = ""  # why the allocator's action was not used: LATE, or what was wrong with it
    # The terms of each link's SINR. Every radio fills these in.
    path_gain: Floats | None = None  # a ratio, without fading; to its best cell if it has none
    fading: Floats | None = None  # a ratio, on top of that; 0 for a robot with no cell
    interference_w: Floats | None = None  # at the receiver
    interferer: Ints | None = None  # the robot whose link interferes most
    interferer_w: Floats | None = None  # that link's part of the interference
    # The disaster's radio adds those that its scenario turns on.
    wall_loss_db: Floats | None = None  # the part of the path's loss from walls and ruins
    shadowing_db: Floats | None = None  # and the part from shadowing
    airtime: Floats | None = None  # the share of the slot that was not lost to a handover
    # The cells' state. The arrays are None while every cell is up and as the scenario lists it.
    events: tuple[str, ...] = ()  # what happened to them at the start of this slot
    cell_position_m: Floats | None = None  # [cell, 3]
    cell_up: Bools | None = None  # [cell]
    backhaul_bps_hz: Floats | None = None  # [cell]


@dataclass(frozen=True, kw_only=True)
class SharedLinks(Links):
    """The links of shared access, with what became of each robot's traffic.

    `subchannel` is the number of its cell's channel. `power_w`, `sinr` and `rate_bps_hz` are the
    uplink's, `throughput_bps` adds both ways, and `airtime` leaves out scans as well as roams.
    """

    goodput_bps: Floats  # [robot, way]
    delay_s: Floats  # [robot, way] mean of those delivered; if none, the oldest one's wait, or 0
    loss: Floats  # [robot, way] share dropped, of the packets that were delivered or dropped
    lost_bps: Floats  # [robot, way]
    rssi_dbm: Floats  # from its cell; -inf if it has none, or does not hear it
    cell_load: Floats  # [cell] the share of the slot in which its air was in use
    # A simulated radio fills these in. A run's files do not keep them.
    offered_bps: Floats | None = None  # [robot, way]
    backlog_bits: Floats | None = None  # [robot, way] still queued
    phy_bps: Floats | None = None  # [robot, way] the physical rate; 0 with no link


@dataclass(frozen=True, kw_only=True)
class Motion:
    """What each robot should do until the next slot."""

    slot: int
    robot: tuple[str, ...]
    velocity_mps: Floats  # [robot, 3] used where there is no target
    target_m: Floats  # [robot, 3] where to be at the next slot; NaN for none
    tasks_done: Ints  # [robot] so far; 0 in the disaster
    task_time_s: Floats  # [robot] the time that those tasks took
    fault: str = ""  # as in Links, for the planner's action
    goal_m: Floats | None = None  # [robot, 3] its task; NaN for none; None in the disaster

    @classmethod
    def standstill(cls, robot: tuple[str, ...]) -> "Motion":
        return cls(
            slot=-1,
            robot=robot,
            velocity_mps=np.zeros((len(robot), 3)),
            target_m=np.full((len(robot), 3), np.nan),
            tasks_done=np.zeros(len(robot), dtype=np.int64),
            task_time_s=np.zeros(len(robot)),
        )
