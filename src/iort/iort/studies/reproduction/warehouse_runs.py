"""Every training and run behind the warehouse paper's Figures 5 to 9."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from iort.core.arrays import Floats
from iort.scenario.keys import Scenario
from iort.scenario.loading import load_scenario
from iort.studies.evaluation import work
from iort.studies.evaluation.comparison import Runs
from iort.studies.evaluation.jobs import job_of
from iort.studies.evaluation.workers import Workers
from iort.warehouse.paper.trials import run_curve, tabular_curve

PLANNERS = {"dqn_paper": "DQN", "qlearning": "Q-learning", "shortest": "shortest"}
DQN = next(iter(PLANNERS))
FIRST_SEED = 1000  # of the runs; training draws from a stream that no run does

Curves = dict[str, Floats]  # each metric, [seed, epoch or piece of the run]


@dataclass(frozen=True, kw_only=True)
class Budget:
    train_seeds: int
    seeds: int  # of the largest fleet
    in_run_seeds: int  # of Figure 9, where planners meet different tasks
    table_epochs: int
    fleets: tuple[int, ...] = (5, 25, 50, 100)
    duration_s: float = 400
    settings: dict[str, Any]  # where the learner's differ from its defaults

    def run_seeds(self, robots: int) -> range:
        """A small fleet's runs vary most, so each fleet gets as many robots in all."""
        return range(FIRST_SEED, FIRST_SEED + self.seeds * (max(self.fleets) // robots))


BUDGETS = {
    "quick": Budget(
        train_seeds=1,
        seeds=2,
        in_run_seeds=2,
        table_epochs=2,
        fleets=(5, 25),
        duration_s=20,
        settings={"episodes": 3, "updates": 2, "first_updates": 2, "first_samples": 100}
        | {"robots": 5, "most_steps": 10},
    ),
    "standard": Budget(
        train_seeds=10, seeds=10, in_run_seeds=20, table_epochs=400, settings={"episodes": 32}
    ),
    "paper": Budget(
        train_seeds=20,
        seeds=20,
        in_run_seeds=20,
        table_epochs=10_000,
        settings={"episodes": 1000, "robots": 1},
    ),
}


@dataclass(frozen=True)
class Results:
    budget: Budget
    training: dict[int, Curves]  # for each size of fleet
    table: Curves  # of the largest fleet, like `in_run`
    runs: dict[tuple[int, str], Runs]
    in_run: dict[str, Curves]  # for each planner


def workload(budget: Budget) -> list[tuple[Scenario, int]]:
    """A table's epoch is timed as a network's without gradient steps to speak of."""
    trainings = [_learning(budget, robots) for robots in budget.fleets]
    return [(scenario, budget.train_seeds) for scenario in (*trainings, _tabular(budget))]


def carry_out(budget: Budget, workers: Workers, device: str) -> Results:
    train_seeds = range(budget.train_seeds)
    trainings = {
        robots: work.training_jobs(_learning(budget, robots), train_seeds, workers.cache, device)
        for robots in budget.fleets
    }
    trained = workers.grouped(trainings, "Training")
    jobs = {}
    for robots in budget.fleets:
        world, seeds = _world(budget, robots), budget.run_seeds(robots)
        for name in PLANNERS:
            files = [version["file"] for version in trained[robots]] if name == DQN else [None]
            versions = [work.chosen(world, name, file) for file in files]
            jobs[robots, name] = [
                job_of(work.run, replace(version, seed=s)) for version in versions for s in seeds
            ]
    runs = workers.grouped(jobs, "Running")

    largest = max(budget.fleets)
    planners = {name: work.chosen(_world(budget, largest), name) for name in PLANNERS}
    planners[DQN] = _learning(budget, largest)
    in_run_seeds = range(FIRST_SEED, FIRST_SEED + budget.in_run_seeds)
    in_run = {
        name: [job_of(run_curve, replace(scenario, seed=seed)) for seed in in_run_seeds]
        for name, scenario in planners.items()
    }
    tables = [job_of(tabular_curve, replace(_tabular(budget), seed=seed)) for seed in train_seeds]
    return Results(
        budget,
        {n: _stacked([one["curves"] for one in own]) for n, own in trained.items()},
        _stacked(workers.results(tables, "Filling tables")),
        {
            (robots, name): _rows(own, len(budget.run_seeds(robots)))
            for (robots, name), own in runs.items()
        },
        {name: _stacked(own) for name, own in workers.grouped(in_run, "Learning in runs").items()},
    )


def _rows(runs: list[dict[str, Any]], length: int) -> Runs:
    return [runs[first : first + length] for first in range(0, len(runs), length)]


def _stacked(curves: list[dict[str, list[float]]]) -> Curves:
    return {name: np.array([one[name] for one in curves]) for name in curves[0]}


def _world(budget: Budget, robots: int) -> Scenario:
    return load_scenario("warehouse_paper", {"fleet.size": robots, "duration_s": budget.duration_s})


def _learning(budget: Budget, robots: int, **changes: Any) -> Scenario:
    return work.chosen(_world(budget, robots), DQN, **(budget.settings | changes))


def _tabular(budget: Budget) -> Scenario:
    return _learning(budget, max(budget.fleets), episodes=budget.table_epochs, updates=1)
