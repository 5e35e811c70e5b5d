"""Shared access in a run: it observes, applies an action, and reports the links."""

from typing import Any, cast

import numpy as np

from iort.access.events import CellTimeline
from iort.access.shared import Service
from iort.access.shared_keys import SharedScenario
from iort.access.traffic import UP, Delivery, Traffic
from iort.channel.fading import FlatFading
from iort.channel.fleet_gains import FleetGains
from iort.channel.kinds import make_channel
from iort.core.arrays import Bools, Floats
from iort.core.records import assembled
from iort.core.seeds import Stream, generator
from iort.core.slot import LATE, Links, Poses, SharedLinks
from iort.core.units import watts_from_dbm
from iort.core.validation import InvalidActionError
from iort.roaming.clients import Clients
from iort.roaming.contract import Association, Observation, ValidAssociation, validated
from iort.roaming.placement import CellPlacement

_BACKHAUL_REFRESH_M = 2.0  # a carried cell's backhaul is worked out anew when it has moved this far


class RoamingRadio:
    def __init__(self, scenario: SharedScenario) -> None:
        robots, seed = len(scenario.fleet.members()), scenario.seed
        self.timeline = CellTimeline(scenario)
        self._channel = FleetGains(make_channel(scenario), robots)
        model = scenario.link_model()
        self._clients = Clients(scenario, model, generator(seed, Stream.MEASUREMENT))
        self._traffic = Traffic(scenario.robot_traffic(), generator(seed, Stream.TRAFFIC))
        self._scheduler = scenario.scheduler(generator(seed, Stream.SCHEDULER))
        self._fading = None
        if scenario.radio.rician_k_db is not None:
            rng = generator(seed, Stream.FADING)
            self._fading = FlatFading(
                scenario.radio, scenario.slot_s, (robots, len(scenario.cells)), rng
            )
        self._slot_s, self._max_power_w = scenario.slot_s, scenario.max_power_w
        self._rated_power_w = watts_from_dbm(scenario.cell_power_dbm())
        self._cell_power_w = self._rated_power_w * self.timeline.up
        self._power_w, self._no_scan = np.full(robots, self._max_power_w), np.zeros(robots, bool)
        self._unknown, self._nobody = np.full(robots, np.nan), np.full(robots, -1)
        self._no_velocity_mps = np.full((robots, 3), np.nan)
        self.relayed_bps = np.zeros((robots, 2))  # offered beside the scenario's own traffic
        self._backhaul_at, self._cell_m = scenario.backhaul_bps, self.timeline.position_m
        self._backhaul_bps = self._backhaul_at(self._cell_m)
        self._placement = CellPlacement(cast(Any, scenario)) if scenario.cell_carriers else None
        self._no_noise_rise_db = np.zeros(len(scenario.cells))
        self._slot = -1
        none = np.zeros((robots, 2))
        self._qos_met = np.ones(robots, dtype=bool)
        idle = Delivery(none, none, none, none, none, self._qos_met)
        self._service = Service(none, none, none, np.zeros(len(scenario.cells)), idle)

    def open(self, poses: Poses) -> Observation:
        self._slot += 1
        self._poses, self._events = poses, self.timeline.advance(poses.time_s)
        if self.timeline.follow(poses):
            self._renew_backhaul()
        if self._events:
            self._cell_power_w = self._rated_power_w * self.timeline.up
        self._gain = self._channel.mean_gain(poses.position_m, self.timeline.position_m)
        clients, last = self._clients, self._service
        rise = last.noise_rise
        offered_bps = self._traffic.step(self._slot_s) + self.relayed_bps
        if poses.pose_age_s is not None:  # a robot that is not there hears and sends nothing
            clients.switch_off(~poses.present)
            offered_bps = offered_bps * poses.present[:, None]
        clients.listen(self._gain, self._cell_power_w)
        fields = {
            "slot": self._slot,
            "time_s": poses.time_s,
            "robot": poses.robot,
            "position_m": poses.known_position_m,
            "velocity_mps": poses.velocity_mps,
            "cell": clients.cell,
            "power_w": self._power_w,
            "max_power_w": self._max_power_w,
            "rssi_dbm": clients.rssi_dbm,
            "scan_age_s": clients.scan_age_s,
            "busy": clients.busy,
            "offered_bps": offered_bps,
            "goodput_bps": last.delivery.goodput_bps,
            "delay_s": last.delivery.delay_s,
            "backlog_bits": last.delivery.backlog_bits,
            "airtime": last.airtime,
            "qos_met": self._qos_met,
            "cell_m": self.timeline.position_m,
            "cell_load": last.cell_load,
            "cell_up": self.timeline.up,
            "backhaul_bps": self._backhaul_bps,
            "noise_rise_db": self._no_noise_rise_db if rise is None else 10 * np.log10(rise),
        }
        self._observation = assembled(Observation, fields)
        return self._observation

    def close(self, action: Any | None) -> Links:
        association, fault = self._accepted(action)
        self._power_w = cast(Floats, association.power_w)
        away = self._clients.act(association.cell, cast(Bools, association.scan))
        fade = self._fading.step(self._channel, self._poses.velocity_mps) if self._fading else None
        self._service = self._scheduler.step(
            self._poses.position_m,
            self._gain if fade is None else self._gain * fade,
            self._clients.cell,
            self._power_w,
            self._cell_power_w,
            away,
            self._observation.offered_bps,
            self._backhaul_bps,
        )
        return self._links(away, fade, association.velocity_mps, fault)

    def _renew_backhaul(self) -> None:
        if np.abs(self.timeline.position_m - self._cell_m).max() >= _BACKHAUL_REFRESH_M:
            self._cell_m = self.timeline.position_m
            self._backhaul_bps = self._backhaul_at(self._cell_m)

    def _accepted(self, action: Any | None) -> tuple[Association | ValidAssociation, str]:
        """Without a usable action, each robot keeps its cell and its power."""
        if isinstance(action, ValidAssociation):
            return action, ""
        fault = LATE
        if action is not None:
            try:
                return validated(action, self._observation), ""
            except InvalidActionError as error:
                fault = str(error)
        return Association(self._clients.cell, self._power_w, self._no_scan), fault

    def _links(
        self, away: Floats, fade: Floats | None, desired_mps: Floats | None, fault: str
    ) -> Links:
        if self._placement:
            desired_mps = self._placement.steer(self._observation, desired_mps)
        service, delivery, unknown = self._service, self._service.delivery, self._unknown
        offered_bps = self._observation.offered_bps
        link, reported = self._clients.report(service, self._power_w, offered_bps)
        self._qos_met = reported["qos_met"]
        if fade is not None:
            reported["fading"] *= fade.take(link)
        for name, loss_db in self._channel.losses_db.items():
            reported[name] = loss_db.take(link)
        fields = {
            "slot": self._slot,
            "sinr": service.sinr[:, UP],
            "wanted_velocity_mps": self._no_velocity_mps if desired_mps is None else desired_mps,
            "fault": fault,
            "interference_w": unknown if service.interference_w is None else service.interference_w,
            "interferer": self._nobody,
            "interferer_w": unknown,
            "airtime": 1 - away,
            "goodput_bps": delivery.goodput_bps,
            "delay_s": delivery.delay_s,
            "loss": delivery.loss,
            "lost_bps": delivery.lost_bps,
            "cell_load": service.cell_load,
            "offered_bps": offered_bps,
            "backlog_bits": delivery.backlog_bits,
            "phy_bps": service.phy_bps,
            "events": self._events,
        }
        return assembled(
            SharedLinks, vars(self._poses), reported, fields, self.timeline.link_fields()
        )
