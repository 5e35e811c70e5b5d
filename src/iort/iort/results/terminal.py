"""The live table of links, and the figures that end a run."""

import json
import time
from pathlib import Path
from typing import Any, Self

import numpy as np
from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from iort.allocator import allocator_name
from iort.scenario.keys import LONGEST_RUN_S, Scenario
from iort.slot import Links
from iort.units import to_db

_REDRAW_S = 0.5
_PLAIN_REPORT_S = 5.0  # where there is no terminal, as in a log
_MOST_ROWS = 15

# Key, label, factor and unit. A figure that the run lacks is left out.
FIGURES = [
    ("energy_efficiency", "energy efficiency", 1, "bit/s/Hz/W"),
    ("qos_share", "robots at QoS", 100, "%"),
    ("worst_tenth_rate_bps_hz", "rate of the worst tenth", 1, "bit/s/Hz"),
    ("handovers_per_robot_min", "handovers", 1, "per robot and minute"),
    ("waiting_time_s", "waiting time", 1, "s"),
    ("tx_power_w", "transmit power", 1e3, "mW per robot"),
    ("bits_per_joule", "delivered", 1e-3, "kbit/J"),
    ("tasks_done", "tasks done", 1, ""),
    ("travel_time_s", "travel time", 1, "s per task"),
    ("collisions", "collisions", 1, ""),
    ("throughput_bps", "throughput", 1e-3, "kbit/s per robot"),
    ("distance_m", "distance", 1, "m per robot"),
    ("decision_ms_p50", "decision time, median", 1, "ms"),
    ("decision_ms_p99", "decision time, 99th percentile", 1, "ms"),
    ("late_slots", "late slots", 1, ""),
    ("real_time_factor", "real-time factor", 1, ""),
]


class LiveTable:
    """Drawn on standard error. A large fleet shows the robots that are worst off."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._cell_names = [*(cell.name for cell in scenario.cells), "none"]  # type: ignore[attr-defined]
        self._console = Console(stderr=True)
        self._live = Live(console=self._console, auto_refresh=False, redirect_stdout=False)
        self._newest: Links | None = None
        self._due_s = 0.0

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._newest is not None:
            self._live.update(self._table(self._newest))
        self._live.stop()
        if not self._console.is_terminal:
            self._console.line()

    def show(self, links: Links) -> None:
        self._newest = links
        if time.monotonic() < self._due_s:
            return
        if self._console.is_terminal:
            self._live.update(self._table(links), refresh=True)
        else:
            self._console.print(Text(self._progress(links)), soft_wrap=True)
        self._due_s = time.monotonic() + (
            _REDRAW_S if self._console.is_terminal else _PLAIN_REPORT_S
        )

    def _progress(self, links: Links) -> str:
        scenario = self._scenario
        total = f" of {scenario.duration_s:g}" * (scenario.duration_s < LONGEST_RUN_S)
        return (
            f"{scenario.name} with {allocator_name(scenario)}: "
            f"{(links.slot + 1) * scenario.slot_s:.1f}{total} s, "
            f"{links.qos_met.sum()} of {len(links.robot)} robots at QoS"
        )

    def _table(self, links: Links) -> Table:
        rows = max(1, min(_MOST_ROWS, self._console.height - 7))
        shown = np.sort(np.lexsort((links.rate_bps_hz, -links.queue_packets))[:rows])
        hidden = len(links.robot) - len(shown)
        table = Table(
            "robot",
            "cell",
            title=Text(self._progress(links)),
            caption=f"and {hidden} better off" if hidden else None,
            box=box.SIMPLE_HEAD,
            padding=0,
        )
        for heading in ("subch.", "mW", "SINR dB", "kbit/s", "QoS", "x, y, z m"):
            table.add_column(heading, justify="right", min_width=6, no_wrap=True)
        for robot in shown:
            shortfall = f"{links.queue_packets[robot]} wait" if links.queue_packets[robot] else "no"
            table.add_row(
                links.robot[robot],
                self._cell_names[links.cell[robot]],
                str(links.subchannel[robot]) if links.cell[robot] >= 0 else "",
                f"{links.power_w[robot] * 1e3:.2f}",
                f"{to_db(links.sinr[robot]):.1f}" if links.sinr[robot] > 0 else "",
                f"{links.throughput_bps[robot] / 1e3:.1f}",
                "yes" if links.qos_met[robot] else Text(shortfall, "bold red"),
                "{:4} {:5} {:3}".format(*map(round, links.position_m[robot])),
            )
        return table


def figure_text(value: float, factor: float) -> str:
    return f"{value * factor:,.{0 if isinstance(value, int) else 2}f}"


def print_result(summary: dict[str, Any], folder: Path, *, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(summary, indent=2))
        return
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify)
    for key, label, factor, unit in FIGURES:
        if (value := summary.get(key)) is not None:
            table.add_row(f"  {label} ", Text(figure_text(value, factor), "bold"), unit)
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(table)
    if summary.get("refused_slots"):
        refusal = (
            f"{summary['refused_slots']} answers were refused, from {summary['first_refusal']}"
        )
        console.print(refusal, style="bold red")
    ending = "Results" if summary["complete"] else f"The {summary['slots']} slots so far"
    console.print(f"{ending} are in {folder}", soft_wrap=True)
