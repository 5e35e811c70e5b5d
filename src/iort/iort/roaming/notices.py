"""What a shared network cannot give, and keys that look mistaken. Neither is a policy's fault."""

import pkgutil
from collections.abc import Iterator

import numpy as np

from iort.access.lone_link import CellState
from iort.access.shared_keys import SharedScenario
from iort.access.wifi.keys import FREE_SPACE_DB, WifiScenario
from iort.runtime.coverage import Coverage
from iort.runtime.setting import access_of, setting_named

_LEAST_SLOPE_DB = 10.0  # half of free space's, and more than any exponent


def notices(scenario: SharedScenario) -> list[str]:
    topics = _about_coverage, _about_capacity, _about_traffic, _about_path_loss, _about_unused_keys
    return [notice for about in topics for notice in about(scenario)]


def _about_coverage(scenario: SharedScenario) -> Iterator[str]:
    start_m = setting_named(scenario.setting).roster(scenario).start.position_m
    if unheard := np.count_nonzero(Coverage(scenario).at(start_m).goodput_bps == 0):
        yield (
            f"{unheard} of the {len(start_m)} robots start out of range of every working cell. If "
            "that is not meant, add cells or move them, or check radio.path_loss, "
            "radio.wall_loss_db and each cell's backhaul."
        )


def _about_capacity(scenario: SharedScenario) -> Iterator[str]:
    offered_bps = np.sum([(t.uplink_bps, t.downlink_bps) for t in scenario.robot_traffic()], axis=0)
    link = pkgutil.resolve_name(access_of(scenario).lone_link)(scenario, CellState.listed(scenario))
    carried_bps = link.carried_bps(np.zeros(len(scenario.cells))).sum(axis=0)
    load = offered_bps / np.where(carried_bps > 0, carried_bps, np.inf)  # that is about coverage
    if (most := load.sum() if link.ways_share_air else load.max()) > 1:
        yield (
            f"The robots offer {most:.3g} times what the cells carry at their highest rates, so "
            "any allocator loses packets. Lower the traffic, or add cells."
        )


def _about_traffic(scenario: SharedScenario) -> Iterator[str]:
    traffic, queue = scenario.robot_traffic(), scenario.radio.queue
    for name in ("uplink_bps", "downlink_bps"):
        rates_bps = [rate_bps for each in traffic if (rate_bps := getattr(each, name))]
        if rates_bps and (gap_s := 8 * queue.packet_bytes / min(rates_bps)) > 60:
            yield (
                f"{name} is in bit/s, so {min(rates_bps):g} is a packet every {gap_s:,.0f} s. "
                "Write 2 Mbit/s as 2e6."
            )
    if (deadline_s := max(each.deadline_s or 0 for each in traffic)) > queue.max_age_s:
        yield (
            f"A deadline_s of {deadline_s:g} s is never reached, since packets are dropped after "
            f"radio.queue.max_age_s, {queue.max_age_s:g} s."
        )


def _about_path_loss(scenario: SharedScenario) -> Iterator[str]:
    law = scenario.radio.path_loss
    if scenario.radio.channel.lower() != "log_distance":
        return
    if 0 < law.slope_db < _LEAST_SLOPE_DB:
        yield (
            f"radio.path_loss.slope_db is ten times the exponent, so {law.slope_db:g} loses far "
            "less than free space, which has 20."
        )
    at_2_4_ghz = isinstance(scenario, WifiScenario) and {c.band_ghz for c in scenario.cells} == {
        2.4
    }
    if at_2_4_ghz and law.intercept_db == FREE_SPACE_DB[5]:
        yield (
            "The 2.4 GHz access points have the path loss of 5 GHz, which is "
            f"{FREE_SPACE_DB[5] - FREE_SPACE_DB[2.4]:.1f} dB too much. See radio.path_loss."
        )


def _about_unused_keys(scenario: SharedScenario) -> Iterator[str]:
    radio, usual = scenario.radio, type(scenario.radio)()
    changed = {name for name, value in vars(usual).items() if getattr(radio, name) != value}
    on_wifi, channel = isinstance(scenario, WifiScenario), radio.channel.lower()
    if on_wifi and "carrier_hz" in changed and radio.coherence != "doppler":
        yield "radio.carrier_hz sets only the Doppler shift. Give each access point its band_ghz."
    if (
        not on_wifi
        and channel == "log_distance"
        and changed & {"carrier_hz", "path_loss"} == {"carrier_hz"}
    ):
        yield (
            "radio.carrier_hz does not change the log-distance law. Set radio.path_loss too, or "
            "choose a channel such as 3gpp_umi."
        )
    if channel == "log_distance" and "three_gpp" in changed:
        yield "The keys under radio.three_gpp have no effect, since radio.channel is log_distance."
    if not on_wifi and channel.startswith("3gpp_"):
        for name in sorted(changed & {"path_loss", "shadowing_db"}):
            yield f"radio.{name} has no effect, since radio.channel is {radio.channel}."
