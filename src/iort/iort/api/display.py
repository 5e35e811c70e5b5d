"""What `iort simulate` prints: the live table during a run, and the metrics after it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from iort.core.slot import Links
from iort.results.terminal import LiveTable, print_result
from iort.studies.offline_run import OfflineRun


@contextmanager
def displayed(
    run: OfflineRun, folder: Path | None, *, as_json: bool
) -> Iterator[Callable[[Links], None]]:
    """Gives the function that shows a slot. The metrics follow however the run ends."""
    try:
        with LiveTable(run.scenario) as table:
            yield table.show
    finally:
        if run.summary:
            print_result(run.summary, folder, as_json=as_json)
