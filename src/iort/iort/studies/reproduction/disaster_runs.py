"""Every training and run behind the disaster paper's Table 4 and Figures 5b to 12."""

import functools
import itertools
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from iort.access.ofdma_keys import Macro
from iort.channel.log_distance import PathLoss
from iort.core.arrays import Floats
from iort.disaster.paper.settings import PRINTED
from iort.disaster.paper.traces import mean_throughput, trace
from iort.disaster.scenario import DisasterScenario
from iort.scenario.keys import Scenario
from iort.scenario.loading import load_scenario
from iort.studies.evaluation.jobs import Job, job_of
from iort.studies.evaluation.work import chosen, training_jobs
from iort.studies.evaluation.workers import Workers

LEARNERS = {"mpdqn_paper": "MP-DQN", "pdqn_paper": "P-DQN", "dqn_paper": "DQN"}
LOSSES = ("printed", "physical")
REWARDS = ("rfo", "rft")
WALKING_KMH = 10
SPEED_CLAIMS = {  # each one's allocator, and whether it has Doppler fading
    "Speed does not change MP-DQN's throughput": ("mpdqn_paper", False),
    "Nor with Doppler fading (ours)": ("mpdqn_paper", True),
    "Nor for mpdqn, with Doppler fading (ours)": ("mpdqn", True),
}
FIRST_SEED = 1000  # of the runs; training draws from a stream that no run does
_STILL_S = 5.0  # the paper's 50 slots


@dataclass(frozen=True, kw_only=True)
class Budget:
    train_seeds: int
    seeds: int
    speed_claim_seeds: int  # a claim that two speeds are alike needs a narrow interval
    optimum_every: int = 10  # slots; it is by far the slowest
    speeds_kmh: tuple[int, ...] = (10, 20, 30, 40, 50, 60)
    moving_s: float = 10.0  # long enough to reach 60 km/h
    losses: tuple[str, ...] = LOSSES
    settings: dict[str, dict[str, Any]]  # where each learner's differ from its defaults


_TOKEN = {"episodes": 2, "updates": 1, "steps": 4, "routes": 1, "hidden": [8]}
BUDGETS = {
    "quick": Budget(
        train_seeds=1,
        seeds=2,
        speed_claim_seeds=2,
        optimum_every=50,
        moving_s=0.5,
        speeds_kmh=(10, 60),
        losses=LOSSES[:1],
        settings=dict.fromkeys(LEARNERS, _TOKEN),
    ),
    "standard": Budget(
        train_seeds=10,
        seeds=30,
        speed_claim_seeds=400,
        settings={name: {"episodes": 192} for name in LEARNERS},
    ),
    "paper": Budget(train_seeds=3, seeds=100, speed_claim_seeds=400, settings=PRINTED),
}


class Case(NamedTuple):
    """What a learner is trained on."""

    loss: str
    speed_kmh: int
    reward: str


class Trial(NamedTuple):
    """Where an allocator is tried. For Figure 12, `speed_kmh` is not the case's own."""

    case: Case
    allocator: str
    speed_kmh: int | None = None
    doppler: bool = False  # and with it, a channel that is one slot old
    judged: bool = False  # a claim about speed rests on it


@dataclass(frozen=True)
class Results:
    budget: Budget
    curves: dict[tuple[Case, str], Floats]  # of reward, [training seed, episode]
    traces: dict[Trial, dict[str, Floats]]  # each metric, [training seed, seed, slot]


def cases(budget: Budget) -> list[Case]:
    kinds = [(0, "rfo"), *((WALKING_KMH, reward) for reward in REWARDS)]
    return [Case(loss, *kind) for loss in budget.losses for kind in kinds]


def speed_trials(budget: Budget, loss: str, allocator: str, doppler: bool) -> list[Trial]:
    """The fastest and the slowest, for a claim that speed does not matter."""
    case, speeds_kmh = Case(loss, WALKING_KMH, "rft"), budget.speeds_kmh
    return [Trial(case, allocator, pick(speeds_kmh), doppler, judged=True) for pick in (max, min)]


def workload(budget: Budget) -> list[tuple[Scenario, int]]:
    every = cases(budget)
    count = len(every) * budget.train_seeds
    return [(_training(budget, every[0], name), count) for name in LEARNERS]


def carry_out(budget: Budget, workers: Workers, device: str) -> Results:
    seeds = range(budget.train_seeds)
    trainings = {
        (case, name): training_jobs(_training(budget, case, name), seeds, workers.cache, device)
        for case, name in itertools.product(cases(budget), LEARNERS)
    }
    trained = workers.grouped(trainings, "Training")
    jobs = {}
    for trial in _trials(budget):
        versions = trained.get((trial.case, trial.allocator), [{"file": None}])
        jobs[trial] = [_trace_job(budget, trial, version["file"]) for version in versions]
    return Results(
        budget,
        {key: np.array([v["curves"]["mean_reward"] for v in own]) for key, own in trained.items()},
        {
            trial: {name: np.array([version[name] for version in own]) for name in own[0]}
            for trial, own in workers.grouped(jobs, "Running").items()
        },
    )


@functools.cache
def _world(loss: str, speed_kmh: int, moving_s: float, doppler: bool = False) -> Any:
    changes = {"mobility.speed_kmh": speed_kmh, "duration_s": moving_s if speed_kmh else _STILL_S}
    scenario = cast(DisasterScenario, load_scenario("disaster_paper", changes))
    radio = replace(scenario.radio, coherence="doppler") if doppler else scenario.radio
    if loss == "physical":
        radio = replace(radio, path_loss=PathLoss(), macro=Macro())
    return replace(scenario, radio=radio)


def _training(budget: Budget, case: Case, name: str) -> Scenario:
    world = _world(case.loss, case.speed_kmh, budget.moving_s)
    return chosen(world, name, reward=case.reward, **budget.settings[name])


def _trials(budget: Budget) -> list[Trial]:
    trials = []
    for case in cases(budget):
        others = ["nearest", "mpdqn"] if case.speed_kmh else ["nearest", "mpdqn", "optimum"]
        trials += [Trial(case, name) for name in (*LEARNERS, *others)]
        if case.speed_kmh:
            points = itertools.product((*LEARNERS, *others), budget.speeds_kmh, (False, True))
            trials += [Trial(case, *point) for point in points]
    for loss, tried in itertools.product(budget.losses, SPEED_CLAIMS.values()):
        trials += speed_trials(budget, loss, *tried)
    return trials


def _trace_job(budget: Budget, trial: Trial, weights: str | None) -> Job:
    speed_kmh = trial.speed_kmh or trial.case.speed_kmh
    world = _world(trial.case.loss, speed_kmh, budget.moving_s, trial.doppler)
    scenario = replace(chosen(world, trial.allocator, weights), seed=FIRST_SEED)
    if trial.speed_kmh:
        seeds = budget.speed_claim_seeds if trial.judged else budget.seeds
        return job_of(mean_throughput, scenario, seeds=seeds, stale=trial.doppler)
    every = budget.optimum_every if trial.allocator == "optimum" else 1
    return job_of(trace, scenario, seeds=budget.seeds, every=every)
