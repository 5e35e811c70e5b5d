"""`iort.simulate`."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

from iort.api.arguments import Out, changes, folder_of, listed
from iort.api.display import displayed
from iort.core import user_code
from iort.core.interruption import Interruption
from iort.core.user_code import Code
from iort.results.folder import claim_folder
from iort.results.recorder import link_table
from iort.results.report.ending import baseline_alongside, reported
from iort.runtime.notices import offline_notices, site_notices
from iort.scenario.keys import Scenario
from iort.scenario.loading import Source, load_scenario
from iort.studies.offline_run import OfflineRun


@dataclass(frozen=True)
class Run:
    scenario: Scenario
    summary: dict[str, Any]  # as summary.json
    links: dict[str, NDArray[Any]] = field(repr=False)  # the columns of links.csv
    folder: Path | None


def simulate(
    scenario: Source,
    *,
    overrides: Mapping[str, Any] | None = None,
    metrics: Sequence[Code] | Code = (),
    out: Out = None,
    show: Literal["table", "json"] | None = None,
    interrupted: Interruption | None = None,
    **shortcuts: Any,
) -> Run:
    """Runs the closed loop without ROS, as fast as it goes.

    `scenario` is a preset's name, a file or a loaded scenario, and `overrides` changes its keys, as
    in `{"fleet.size": 20}`. `shortcuts` are the command's options: `allocator`, `planner`,
    `channel` and `mobility` (each a name, `FILE.py:CLASS` or a class), `weights`, `map`, `robots`,
    `seed` and `duration`. Nothing is written unless `out` is a folder, or True for a new one in
    runs/. `metrics` are functions of `links`, or `FILE.py:FUNCTION`, whose values join the summary.

    `show` prints the run as the command does, and keeps `links` only for `metrics`.
    The run ends early, with whole results, once `interrupted` is true.
    """
    scenario = load_scenario(scenario, changes(overrides, shortcuts))
    run = OfflineRun(scenario, list(map(user_code.allow, listed(metrics))), keep_links=not show)
    for notice in [*site_notices(scenario), *offline_notices(scenario), *run.warnings]:
        logging.getLogger("iort").warning(notice)
    folder = claim_folder(scenario, folder_of(out)) if out else None
    interrupted, on_slot = Interruption() if interrupted is None else interrupted, None
    with ExitStack() as around:
        if folder:
            around.enter_context(reported(folder, interrupted))
        if folder and show:  # it forks, which a notebook's kernel should not
            around.enter_context(baseline_alongside(scenario, folder, interrupted))
        if show:
            on_slot = around.enter_context(displayed(run, folder, as_json=show == "json"))
        summary = run.run(folder, interrupted, on_slot)
    return Run(scenario, summary, link_table(run.links) if run.links else {}, folder)
