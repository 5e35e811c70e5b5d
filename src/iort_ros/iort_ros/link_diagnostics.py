"""Each robot's link on `diagnostics`, once a second: its level, goodput and delay, and its QoS."""

from collections.abc import Sequence

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from iort.core.arrays import Floats
from iort.core.slot import WAYS, Links, SharedLinks
from iort.core.units import to_db
from iort_ros import topics
from iort_ros.node import ScenarioNode
from iort_ros.process import every

# Not the faults' prefix, so that `events.csv` does not repeat what `links.csv` has.
LINK_PREFIX = "iort link: "
_PERIOD_S = 1.0


class LinkDiagnostics:
    """Each value is the mean over the slots since the last message. NaN is left out."""

    def __init__(self, node: ScenarioNode) -> None:
        self._clock, self._publisher = node.get_clock(), topics.DIAGNOSTICS.publisher(node)
        self._cells = [*(cell.name for cell in node.scenario.cells), "none"]
        self._slots: list[tuple[Links, Sequence[float]]] = []
        every(node, _PERIOD_S, self._publish)

    def add(self, links: Links, round_trip_s: Sequence[float] = ()) -> None:
        self._slots.append((links, round_trip_s))

    def _publish(self) -> None:
        slots, self._slots = self._slots, []
        # One subscriber is the recorder, which ignores these. A large fleet's are slow to make.
        if not slots or self._publisher.get_subscription_count() < 2:
            return
        newest = slots[-1][0]
        below = np.sum([~links.qos_met for links, _ in slots], axis=0).tolist()
        each_slot = [_values(*slot) for slot in slots]
        means = {name: _mean([values[name] for values in each_slot]) for name in each_slot[-1]}
        message = topics.DIAGNOSTICS.type()
        message.header.stamp = self._clock.now().to_msg()
        # A real client reports its cell even while its robot has no pose.
        associated = isinstance(newest, SharedLinks) & (newest.cell >= 0)
        for robot in np.flatnonzero(newest.present | associated):
            values = {"cell": self._cells[newest.cell[robot]]}
            values |= {k: f"{v[robot]:.4g}" for k, v in means.items() if np.isfinite(v[robot])}
            problem = below[robot] and f"below QoS in {below[robot]} of {len(slots)} slots"
            status = DiagnosticStatus(
                level=DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
                name=f"{LINK_PREFIX}{newest.robot[robot]}",
                message=problem or "ok",
                hardware_id=newest.robot[robot],
                values=[KeyValue(key=key, value=value) for key, value in values.items()],
            )
            message.status.append(status)
        self._publisher.publish(message)


def _values(links: Links, round_trip_s: Sequence[float]) -> dict[str, Floats]:
    if not isinstance(links, SharedLinks):
        assert links.path_gain is not None and links.fading is not None
        return {
            "level_dbm": to_db(links.power_w * links.path_gain * links.fading) + 30,
            "sinr_db": to_db(links.sinr),
            "goodput_bps": links.throughput_bps,
        }
    values = {"level_dbm": links.rssi_dbm}
    for name in ("goodput_bps", "delay_s"):
        values |= {f"{way}_{name}": getattr(links, name)[:, i] for i, way in enumerate(WAYS)}
    return values | ({"round_trip_s": np.array(round_trip_s)} if len(round_trip_s) else {})


def _mean(slots: list[Floats]) -> Floats:
    return np.ma.masked_invalid(slots).mean(axis=0).filled(np.nan)
