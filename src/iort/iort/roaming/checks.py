"""The situations that `iort check` puts an allocator of shared access in."""

from collections.abc import Callable
from dataclasses import replace

from iort.access.event_keys import CellEvent
from iort.access.shared_keys import SharedScenario
from iort.roaming.contract import Observation
from iort.runtime.cases import AS_GIVEN, ONE_ROBOT, Case

_TROUBLE_SLOT = 2  # trouble starts in mid-run, so that what an allocator remembers goes stale
_UNHEARD = "rssi_dbm is -inf for a cell that was not heard, and cell is -1 for a robot with none."


def _one_cell(scenario: SharedScenario) -> SharedScenario:
    return replace(scenario, cells=scenario.cells[:1], events=())


def _failing(cells: slice) -> Callable[[SharedScenario], SharedScenario]:
    def fail(scenario: SharedScenario) -> SharedScenario:
        time_s = _TROUBLE_SLOT * scenario.slot_s
        events = (CellEvent(time_s=time_s, cell=c.name, action="fail") for c in scenario.cells)
        radio = replace(scenario.radio, link_timeout_s=time_s)
        return replace(scenario, radio=radio, events=tuple(events)[cells])

    return fail


def _out_of_range(scenario: SharedScenario) -> SharedScenario:
    return replace(scenario, cells=tuple(replace(c, power_dbm=-30.0) for c in scenario.cells))


def _offering(rate_bps: float) -> Callable[[SharedScenario], SharedScenario]:
    return lambda scenario: replace(
        scenario,
        traffic=replace(scenario.traffic, uplink_bps=rate_bps, downlink_bps=rate_bps, duty_cycle=1),
    )


def _unplaced(seen: Observation) -> Observation:
    unknown = seen.position_m * float("nan")
    return replace(seen, position_m=unknown, velocity_mps=unknown)


def _unmeasured(seen: Observation) -> Observation:
    return replace(
        seen,
        airtime=0 * seen.airtime,
        delay_s=0 * seen.delay_s,
        backlog_bits=0 * seen.backlog_bits,
        cell_load=0 * seen.cell_load,
    )


CASES = (
    AS_GIVEN,
    ONE_ROBOT,
    Case("one cell", _one_cell, resizes=True),
    Case("a dead cell", _failing(slice(1)), hint=_UNHEARD),
    Case("every cell dead", _failing(slice(None)), hint=_UNHEARD),
    Case("robots out of range", _out_of_range, hint=_UNHEARD),
    Case("no traffic", _offering(0.0), hint="offered_bps and goodput_bps may be 0."),
    Case("more traffic than the air carries", _offering(1e8)),
    Case(
        "no positions",
        observation=_unplaced,
        hint="A real robot's position may be unknown, and is then NaN.",
        needed=False,
    ),
    Case(
        "no measured load",
        observation=_unmeasured,
        hint="On real robots, airtime, delay_s, backlog_bits and cell_load may be 0.",
        needed=False,
    ),
)
