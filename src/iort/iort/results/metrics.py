"""How the metrics of `summary.json` are shown, in the terminal, reports and evaluations."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

OWN_PREFIX = "own_"  # starts the key of a user's metric, so that it can replace no other
HIGHER, LOWER = 1, -1
_ALIKE_SHARE = 0.03  # one seed's values that are this near say nothing about their allocators


class Metric(NamedTuple):
    key: str
    label: str
    factor: float  # from the summary's unit to the one shown
    unit: str
    better: int = 0  # HIGHER or LOWER, where one of them is

    @property
    def direction(self) -> str:
        return {HIGHER: "higher is better", LOWER: "lower is better", 0: ""}[self.better]

    def verdict(self, value: float, other: float) -> int:
        """1 if `value` is the better, and -1 if the worse. It is 0 if they are about the same."""
        # 99 % against 97 % of robots at QoS is a third of the outages, so shares are exempt.
        near = self.unit != "%" and math.isclose(value, other, rel_tol=_ALIKE_SHARE)
        alike = near or self.text(value) == self.text(other)
        return 0 if alike else self.better if value > other else -self.better

    def with_unit(self, value: float) -> str:
        return f"{self.text(value)} {self.unit}".strip()

    def text(self, value: float) -> str:
        if self.key.startswith(OWN_PREFIX):  # of any size
            return f"{value:,.6g}"
        return f"{value * self.factor:,.{0 if isinstance(value, int) else 2}f}"


METRICS = [
    Metric("below_qos_share", "time below QoS", 100, "%", LOWER),
    Metric("uplink_goodput_bps", "uplink goodput", 1e-6, "Mbit/s per robot", HIGHER),
    Metric("uplink_delay_p99_s", "uplink delay, 99th percentile", 1e3, "ms", LOWER),
    Metric("roams", "roams", 1, "", LOWER),
    Metric("uplink_delay_s", "uplink delay, mean", 1e3, "ms", LOWER),
    Metric("uplink_loss", "uplink loss", 100, "%", LOWER),
    Metric("downlink_goodput_bps", "downlink goodput", 1e-6, "Mbit/s per robot", HIGHER),
    Metric("downlink_delay_p99_s", "downlink delay, 99th percentile", 1e3, "ms", LOWER),
    Metric("downlink_delay_s", "downlink delay, mean", 1e3, "ms", LOWER),
    Metric("downlink_loss", "downlink loss", 100, "%", LOWER),
    Metric("energy_efficiency", "energy efficiency", 1, "bit/s/Hz/W", HIGHER),
    Metric("qos_share", "robots at QoS", 100, "%", HIGHER),
    Metric("worst_tenth_rate_bps_hz", "rate of the worst tenth", 1, "bit/s/Hz", HIGHER),
    Metric("handovers_per_robot_min", "handovers", 1, "per robot and minute", LOWER),
    Metric("waiting_time_s", "waiting time", 1, "s", LOWER),
    Metric("tx_power_w", "transmit power", 1e3, "mW per robot", LOWER),
    Metric("bits_per_joule", "data per joule", 1e-3, "kbit/J", HIGHER),
    Metric("tasks_done", "tasks done", 1, "", HIGHER),
    Metric("travel_time_s", "travel time", 1, "s per task", LOWER),
    Metric("collisions", "collisions", 1, "", LOWER),
    Metric("mean_rate_qos_share", "robots whose mean rate meets QoS", 100, "%", HIGHER),
    Metric("jain_index", "Jain's fairness index", 1, "", HIGHER),
    Metric("longest_outage_s", "longest outage", 1, "s", LOWER),
    Metric("throughput_bps", "throughput", 1e-3, "kbit/s per robot", HIGHER),
    Metric("distance_m", "distance", 1, "m per robot"),
    Metric("decision_ms_p50", "decision time, median", 1, "ms", LOWER),
    Metric("decision_ms_p99", "decision time, 99th percentile", 1, "ms", LOWER),
    Metric("late_slots", "late slots", 1, "", LOWER),
    Metric("real_time_factor", "real-time factor", 1, ""),
]
BETTER = {metric.key: metric.better for metric in METRICS if metric.better}


def metrics_in(summary: Mapping[str, Any]) -> list[Metric]:
    return [metric for metric in METRICS if summary.get(metric.key) is not None] + own_in(summary)


def own_in(summary: Mapping[str, Any]) -> list[Metric]:
    keys = [key for key in summary if key.startswith(OWN_PREFIX)]
    return [Metric(key, key.removeprefix(OWN_PREFIX), 1, "") for key in keys]
