"""The two kinds of job in a comparison: a run, and a training."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from iort.core import inputs, user_code
from iort.core.files import write_json
from iort.runtime.setting import Role
from iort.scenario.keys import AllocatorChoice, Scenario
from iort.studies.evaluation.jobs import Job, job_of
from iort.studies.offline_run import OfflineRun
from iort.studies.training.curves import CURVES_NAME, read_curves

_INPUTS_FILE = "inputs.json"


def chosen(scenario: Scenario, name: str, weights: str | None = None, **settings: Any) -> Scenario:
    """Returns the same scenario with another allocator."""
    choice = AllocatorChoice(name=name, weights=weights, settings=settings)
    return replace(scenario, allocator=choice)


def with_choice(scenario: Scenario, role: Role, choice: AllocatorChoice) -> Scenario:
    section: dict[str, Any] = {role: choice}
    return replace(scenario, **section)


def run(scenario: Scenario, metrics: Sequence[str] = ()) -> dict[str, Any]:
    """What `iort simulate` would write to `summary.json`."""
    return OfflineRun(scenario, metrics).run()


def training_jobs(scenario: Scenario, seeds: Iterable[int], cache: Path, device: str) -> list[Job]:
    """Each job's folder is named by its key, so it resumes unless something has changed."""
    jobs = (partial(job_of, train, replace(scenario, seed=seed), device=device) for seed in seeds)
    return [job(folder=str(cache / job().key)) for job in jobs]


def train(scenario: Scenario, device: str, folder: str) -> dict[str, Any]:
    from iort.studies.training import loop as training

    place = Path(folder)
    inputs.ignore(place)
    weights, record = place / training.WEIGHTS_NAME, place / _INPUTS_FILE
    learner = training.make_learner(scenario)
    before = json.loads(record.read_bytes()) if record.exists() else {}
    begun = weights.exists() or (place / training.CHECKPOINT_NAME).exists()
    if inputs.changed(before) or not begun:
        for name in (training.WEIGHTS_NAME, training.CHECKPOINT_NAME, CURVES_NAME):
            (place / name).unlink(missing_ok=True)
        before = {}

    def note_inputs() -> None:
        """Records the files that a user's reward read, which the job's key does not cover."""
        if user_code.is_reference(str(scenario.allocator.settings.get("reward"))):
            write_json(record, before | inputs.seen())

    place.mkdir(parents=True, exist_ok=True)
    note_inputs()
    if not weights.exists():
        training.train(learner, place, device, quiet=True)
        note_inputs()
    return {"file": str(weights), "curves": read_curves(place)}
