"""The network in a run: it measures the channel, applies an action, and reports the links."""

from dataclasses import replace

import numpy as np

from iort.access import ofdma
from iort.access.ofdma import Interruptions
from iort.channel.kinds import make_channel
from iort.channel.reports import Reports
from iort.core.arrays import Floats
from iort.core.seeds import Stream, generator
from iort.core.slot import LATE, Links, Poses
from iort.core.validation import InvalidActionError
from iort.disaster.causes import link_causes
from iort.disaster.contract import Allocation, Observation, validated, within_reach
from iort.disaster.events import Timeline
from iort.disaster.observation import fading_channel, needs_bps_hz, snapshot
from iort.disaster.scenario import DisasterScenario


class DisasterRadio:
    """The radio `Stage`. `open` makes the slot's observation, and `close` applies the action."""

    def __init__(self, scenario: DisasterScenario) -> None:
        robots = scenario.fleet.members()
        self.timeline = Timeline(scenario)
        self._radio, self._network = scenario.radio, self.timeline.network
        self._qos_bps_hz = needs_bps_hz(scenario)
        self._priority = np.array([robot.priority for robot in robots])
        slot_s, fleet = scenario.slot_s, (len(robots),)
        rng = generator(scenario.seed, Stream.FADING)
        self._fading = fading_channel(scenario, make_channel(scenario), fleet, rng)
        self._reports = Reports(self._radio, slot_s, generator(scenario.seed, Stream.MEASUREMENT))
        self._interruptions = Interruptions(self._radio, slot_s, fleet)
        self._slot = -1
        self._last = Allocation.nobody(len(robots))
        self._last_rate_bps_hz = np.zeros(len(robots))
        self._slots_waited = np.zeros(len(robots), dtype=np.int64)

    def measure(self, poses: Poses) -> tuple[Floats, Floats]:
        """This slot's gain [robot, cell, subchannel], and the gain [robot, cell] without fading."""
        gain, mean_gain = self._fading.measure(
            poses.position_m[None], poses.velocity_mps[None], self._network.position_m
        )
        return gain[0], mean_gain[0]

    def reported(self, gain: Floats, poses: Poses) -> Floats:
        """This slot's gain as the allocator is told it."""
        return self._reports.of(gain[None])[0]

    def open(self, poses: Poses) -> Observation:
        self._slot += 1
        self._poses = poses
        self._events = self.timeline.advance(poses.time_s)
        self._network = self.timeline.network
        self._gain, self._mean_gain = self.measure(poses)
        reported = self.reported(self._gain, poses)
        if self.timeline.eventful:  # nobody hears a cell that is down, however late its reports
            up = self._network.power_budget_w > 0
            reported, self._mean_gain = reported * up[:, None], self._mean_gain * up
        most_heard = self._radio.heard_cells
        self._observation = replace(
            snapshot(reported, self._network, self._qos_bps_hz, self._mean_gain, most_heard),
            slot=self._slot,
            time_s=poses.time_s,
            robot=poses.robot,
            position_m=poses.position_m,
            velocity_mps=poses.velocity_mps,
            priority=self._priority,
            slots_waited=self._slots_waited,
            last_cell=self._last.cell,
            last_subchannel=self._last.subchannel,
            last_power_w=self._last.power_w,
            last_rate_bps_hz=self._last_rate_bps_hz,
        )
        return self._observation

    def close(self, action: object) -> Links:
        allocation, fault = self._accepted(action)
        sinr, rate_bps_hz, qos_met, airtime = ofdma.deliver(
            self._gain, allocation, self._network, self._qos_bps_hz, self._interruptions
        )
        self._last, self._last_rate_bps_hz = allocation, rate_bps_hz
        self._slots_waited = np.where(allocation.cell >= 0, 0, self._slots_waited + 1)
        desired_mps = allocation.velocity_mps
        if desired_mps is None:
            desired_mps = np.full((len(sinr), 3), np.nan)
        losses_db = {name: loss_db[0] for name, loss_db in self._fading.channel.losses_db.items()}
        return Links(
            **vars(self._poses),
            slot=self._slot,
            cell=allocation.cell,
            subchannel=allocation.subchannel,
            power_w=allocation.power_w,
            sinr=sinr,
            rate_bps_hz=rate_bps_hz,
            throughput_bps=rate_bps_hz * self._radio.bandwidth_hz,
            qos_met=qos_met,
            queue_packets=np.zeros_like(allocation.cell),
            wanted_velocity_mps=desired_mps,
            fault=fault,
            airtime=airtime,
            **link_causes(self._gain, self._mean_gain, allocation, **losses_db),
            events=self._events,
            **self.timeline.link_fields(),
        )

    def _accepted(self, action: object) -> tuple[Allocation, str]:
        if action is None:
            return self._fallback(), LATE
        try:
            return validated(action, self._observation), ""
        except InvalidActionError as error:
            return self._fallback(), str(error)

    def _fallback(self) -> Allocation:
        """The last allocation where it is still valid. Robots that it steered now stop."""
        last = self._last
        stopped_mps = None if last.velocity_mps is None else last.velocity_mps * 0  # NaN stays NaN
        return replace(within_reach(last, self._observation), velocity_mps=stopped_mps)
