"""One run without ROS: the closed loop, and the results that are gathered from it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from iort.core.interruption import Interruption
from iort.core.slot import Links
from iort.results.own_metrics import OwnMetrics
from iort.results.recorder import Recorder
from iort.results.summary import Summary
from iort.runtime.allocators import make_allocator, roles
from iort.runtime.loop import run_slots
from iort.scenario.keys import Scenario


class OfflineRun:
    """Making one raises `InputError` for whatever cannot run, before anything is written."""

    def __init__(
        self, scenario: Scenario, metrics: Sequence[str] = (), *, keep_links: bool = False
    ) -> None:
        """`metrics` are references to a user's functions, which need every slot's links."""
        self.scenario, self._own_metrics = scenario, OwnMetrics(metrics)
        policies = [make_allocator(scenario, role) for role in roles(scenario)]
        self._outcomes = run_slots(scenario, *policies)
        self._keeps_links = keep_links or bool(metrics)
        self.warnings = [warning for policy in policies for warning in policy.warnings()]
        self.links: list[Links] = []
        self.summary: dict[str, Any] = {}

    def run(
        self,
        folder: Path | None = None,
        interrupted: Interruption | None = None,
        on_slot: Callable[[Links], None] | None = None,
    ) -> dict[str, Any]:
        """Returns the summary. After a failure, `summary` and `folder` hold the slots so far."""
        results = Recorder(self.scenario, folder) if folder else Summary(self.scenario)
        own_values: dict[str, float] = {}
        try:
            for outcome in self._outcomes:
                results.add(outcome)
                if self._keeps_links:
                    self.links.append(outcome.links)
                if on_slot:
                    on_slot(outcome.links)
                if interrupted:
                    break
            own_values = self._own_metrics.of(self.links)
        finally:
            if isinstance(results, Recorder):
                self.summary = results.close(**own_values)
            else:
                self.summary = results.result() | own_values
        return self.summary
