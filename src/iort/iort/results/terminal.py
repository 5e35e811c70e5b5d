"""The live table of links, and the metrics that end a run."""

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

from iort.core.slot import Links, SharedLinks
from iort.core.units import to_db
from iort.results.metrics import metrics_in
from iort.runtime.allocators import allocator_name
from iort.scenario.keys import LONGEST_RUN_S, Scenario

_REDRAW_S = 0.5
_PLAIN_REPORT_S = 5.0  # where there is no terminal, as in a log
_MOST_ROWS = 15


class LiveTable:
    """Drawn on standard error. A large fleet shows the robots that are worst off."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._cell_names = [*(cell.name for cell in scenario.cells), "none"]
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
        pause_s = _REDRAW_S if self._console.is_terminal else _PLAIN_REPORT_S
        self._due_s = time.monotonic() + pause_s

    def _progress(self, links: Links) -> str:
        scenario = self._scenario
        total = f" of {scenario.duration_s:g}" * (scenario.duration_s < LONGEST_RUN_S)
        return (
            f"{scenario.name} with {allocator_name(scenario)}: "
            f"{(links.slot + 1) * scenario.slot_s:.1f}{total} s, "
            f"{links.qos_met[links.present].sum()} of {links.present.sum()} robots at QoS"
        )

    def _table(self, links: Links) -> Table:
        rows = max(1, min(_MOST_ROWS, self._console.height - 7))
        shown = np.sort(np.lexsort((links.rate_bps_hz, links.qos_met, -links.queue_packets))[:rows])
        hidden = len(links.robot) - len(shown)
        table = Table(
            "robot",
            "cell",
            title=Text(self._progress(links)),
            caption=f"and {hidden} better off" if hidden else None,
            box=box.SIMPLE_HEAD,
            padding=0,
        )
        strength, strength_db = "SINR dB", to_db(links.sinr)
        if isinstance(links, SharedLinks) and np.isnan(links.sinr).all():  # as real clients report
            strength, strength_db = "dBm", links.rssi_dbm
        for heading in (
            "channel" if isinstance(links, SharedLinks) else "subch.",
            "mW",
            strength,
            "kbit/s",
            "QoS",
            "x, y, z m",
        ):
            table.add_column(heading, justify="right", min_width=6, no_wrap=True)
        for robot in shown:
            if not links.present[robot]:
                table.add_row(links.robot[robot], "absent")
                continue
            waiting = links.queue_packets[robot]
            shortfall = f"{waiting} wait" if waiting > 0 else "no"
            table.add_row(
                links.robot[robot],
                self._cell_names[links.cell[robot]],
                str(links.subchannel[robot]) if links.cell[robot] >= 0 else "",
                _number(links.power_w[robot] * 1e3, 2),
                _number(strength_db[robot], 1),
                _number(links.throughput_bps[robot] / 1e3, 1),
                "yes" if links.qos_met[robot] else Text(shortfall, "bold red"),
                "{:4} {:5} {:3}".format(*map(round, links.position_m[robot])),
            )
        return table


def _number(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}" if np.isfinite(value) else ""


def print_result(summary: dict[str, Any], folder: Path | None, *, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(summary, indent=2))
        return
    table = Table.grid(padding=(0, 1))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify)
    for metric in metrics_in(summary):
        value = Text(metric.text(summary[metric.key]), "bold")
        table.add_row(f"  {metric.label} ", value, metric.unit)
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(table)
    if summary.get("refused_slots"):
        refusal = "{refused_slots} actions were refused, from {first_refusal}".format(**summary)
        console.print(refusal, style="bold red")
    if unseen := summary.get("robots_never_present"):
        more = ", ..." * (len(unseen) > _MOST_ROWS)
        console.print(f"No pose ever came for {', '.join(unseen[:_MOST_ROWS])}{more}", style="bold")
    if folder:
        ending = "Results" if summary["complete"] else f"The {summary['slots']} slots so far"
        console.print(f"{ending} are in {folder}", soft_wrap=True)
