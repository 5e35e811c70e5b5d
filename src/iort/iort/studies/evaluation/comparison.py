"""Carries out a plan, and turns its runs into the table of `evaluation.json`."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from iort.core.arrays import Floats
from iort.core.version import __version__
from iort.results import intervals
from iort.results.metrics import BETTER, METRICS, own_in
from iort.runtime.allocators import choice_of
from iort.runtime.setting import access_of
from iort.scenario.keys import Scenario
from iort.studies.evaluation import work
from iort.studies.evaluation.jobs import job_of
from iort.studies.evaluation.plan import Entry, Plan
from iort.studies.evaluation.workers import Workers

EVALUATION_FORMAT = 1
TIMINGS = ("decision_ms_p50", "decision_ms_p99")  # the only metrics that a seed does not decide
_IDENTITY = ("format", "seed", "slots", "robots")

Runs = list[list[dict[str, Any]]]  # [training seed, seed] of summaries


def compare(plan: Plan, workers: Workers, device: str) -> tuple[dict[str, Any], list[Runs]]:
    """The content of `evaluation.json`, and each of its rows' runs."""
    seeds = list(range(plan.scenario.seed, plan.scenario.seed + plan.request.seeds))
    versions = _trained_versions(plan, workers, device)
    scenarios = [replace(v, seed=s) for own in versions for v in own for s in seeds]
    jobs = [job_of(work.run, each, metrics=plan.request.metrics) for each in scenarios]
    summaries = iter(workers.results(jobs, "Running"))
    runs = [[[next(summaries) for _ in seeds] for _ in own] for own in versions]
    paired = list(zip(plan.entries, runs, strict=True))
    references = {repr(e.point): own for e, own in paired if e.label == plan.reference}
    rows = [_row(entry, own, references[repr(entry.point)]) for entry, own in paired]
    for point in references:
        _add_leads(
            [each for each in zip(rows, runs, strict=True) if repr(each[0]["point"]) == point]
        )
    own_metrics = own_in(runs[0][0][0])
    metrics = METRICS + own_metrics
    labels = {m.key: {"label": m.label, "factor": m.factor, "unit": m.unit} for m in metrics}
    evaluation = {
        "format": EVALUATION_FORMAT,
        "iort_version": __version__,
        "scenario": plan.scenario.name,
        "setting": plan.scenario.setting,
        "seeds": seeds,
        "train_seeds": _train_seeds(plan),
        "confidence": intervals.CONFIDENCE,
        "role": plan.request.role,
        "reference": plan.reference,
        "swept": list(plan.entries[0].point),
        "headlines": [
            *access_of(plan.scenario).headlines,
            *(metric.key for metric in own_metrics),
            TIMINGS[0] if plan.request.role == "allocator" else "tasks_done",
        ],
        "labels": {key: label for key, label in labels.items() if key in runs[0][0][0]},
        "rows": rows,
    }
    return evaluation, runs


def metric_table(runs: Runs, name: str) -> Floats:
    """[training seed, seed]; NaN where a run lacks the metric."""
    return np.array([[run.get(name) for run in row] for row in runs], dtype=np.float64)


def _train_seeds(plan: Plan) -> list[int]:
    return list(range(plan.scenario.seed, plan.scenario.seed + plan.request.train_seeds))


def _trained_versions(plan: Plan, workers: Workers, device: str) -> list[list[Scenario]]:
    """For each entry its scenario, or one for each training with that training's weights."""
    jobs = {
        index: work.training_jobs(entry.training, _train_seeds(plan), workers.cache, device)
        for index, entry in enumerate(plan.entries)
        if entry.training
    }
    versions = [[entry.scenario] for entry in plan.entries]
    for index, trainings in workers.grouped(jobs, "Training").items() if jobs else ():
        scenario, role = plan.entries[index].scenario, plan.request.role
        choices = (replace(choice_of(scenario, role), weights=each["file"]) for each in trainings)
        versions[index] = [work.with_choice(scenario, role, choice) for choice in choices]
    return versions


def _row(entry: Entry, runs: Runs, reference: Runs) -> dict[str, Any]:
    names = [n for n, v in runs[0][0].items() if type(v) in (int, float) and n not in _IDENTITY]
    metrics = {}
    for name in names:
        own, other = metric_table(runs, name), metric_table(reference, name)
        if not np.isfinite(own).all():  # such as travel time, in a run that finished no task
            continue
        comparable = runs is not reference and np.isfinite(other).all()
        gap = intervals.gap(own, other) if comparable else None
        metrics[name] = asdict(intervals.estimate(own)) | {
            "difference": asdict(intervals.difference(own, other)) if comparable else None,
            "gap": asdict(gap) if gap else None,
        }
    refusals = [run["first_refusal"] for row in runs for run in row if run["first_refusal"]]
    return {
        "allocator": entry.label,
        "point": entry.point,
        "observes": entry.observes,
        "retrained": entry.training is not None,
        "first_refusal": refusals[0] if refusals else None,
        "figures": metrics,
    }


def _add_leads(rivals: list[tuple[dict[str, Any], Runs]]) -> None:
    """In each metric, gives the best row of one point its difference from the second best."""
    for name, better in BETTER.items():
        ranked = [(row, runs) for row, runs in rivals if name in row["figures"]]
        ranked.sort(key=lambda each: -better * each[0]["figures"][name]["mean"])
        if len(ranked) > 1:
            (best, best_runs), (second, second_runs) = ranked[:2]
            lead = intervals.difference(*(metric_table(r, name) for r in (best_runs, second_runs)))
            best["figures"][name]["lead"] = {"over": second["allocator"], **asdict(lead)}
