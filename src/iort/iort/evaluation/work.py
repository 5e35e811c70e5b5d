"""The two kinds of job in a comparison: a run, and a training."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from iort.evaluation.jobs import Job, job_of
from iort.learning.curves import read_curves
from iort.loop import run_slots
from iort.results.summary import Summary
from iort.scenario.keys import AllocatorChoice, Scenario


def chosen(scenario: Scenario, name: str, weights: str | None = None, **settings: Any) -> Scenario:
    """The same world, under another allocator."""
    choice = AllocatorChoice(name=name, weights=weights, settings=settings)
    return replace(scenario, allocator=choice)


def run(scenario: Scenario) -> dict[str, Any]:
    """What `iort simulate` would write to `summary.json`."""
    summary = Summary(scenario)
    for outcome in run_slots(scenario):
        summary.add(outcome)
    return summary.result()


def training_job(scenario: Scenario, cache: Path, device: str) -> Job:
    """Its folder is named by its key, so an interrupted one resumes and a changed one does not."""
    name = job_of(train, scenario, device=device).key
    return job_of(train, scenario, device=device, folder=str(cache / name))


def train(scenario: Scenario, device: str, folder: str) -> dict[str, Any]:
    from iort.learning import training

    weights = Path(folder, training.WEIGHTS_NAME)
    if not weights.exists():
        training.train(training.make_learner(scenario), Path(folder), device, quiet=True)
    return {"file": str(weights), "curves": read_curves(Path(folder))}
