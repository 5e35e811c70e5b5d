"""The warehouse paper's Figures 5 to 9, and its claims."""

from dataclasses import replace

import numpy as np

from iort.core.arrays import Floats
from iort.results.charts import band
from iort.results.comparison import LEAST_TASKS_SHARE
from iort.results.intervals import estimate
from iort.studies.evaluation.comparison import metric_table
from iort.studies.reproduction import verdicts
from iort.studies.reproduction.report import Report, spread
from iort.studies.reproduction.verdicts import Contender, Finding, alike, all_of, exceeds
from iort.studies.reproduction.warehouse_runs import BUDGETS, DQN, PLANNERS, Results
from iort.warehouse.paper.trials import PIECE_STEPS

_, TABLE, SHORTEST = PLANNERS
_EFFICIENCY, _REWARD = "achievable_bits_per_joule", "mean_reward"
_PER_GIGA = 1e-9
_COLUMNS = {
    "waiting_time_s": ("waiting (ms)", 1e3),
    _EFFICIENCY: ("efficiency (Gbit/J)", _PER_GIGA),
    "tx_power_w": ("power (mW)", 1e3),
    "tasks_done": ("tasks", 1),
}
_OVERTAKES_S = {DQN: 100, TABLE: 220}  # when the paper sees each pass the shortest paths
_BEGINNING_S = 50
_RISEN_SHARE = 0.9


def report_on(results: Results, report: Report) -> None:
    rows = []
    for robots, name in results.runs:
        row = {"robots": str(robots), "planner": PLANNERS[name]}
        for metric, (title, factor) in _COLUMNS.items():
            row[title] = estimate(_trained(results, robots, name, metric).values).text(factor)
        rows.append(row)
    report.table("planners", "Trained planners, in whole runs", rows)
    _draw_training(results, report)
    _draw_runs(results, report)
    _judge_training(results, report)
    _judge_waiting(results, report)
    _judge_efficiency(results, report)


def _trained(results: Results, robots: int, name: str, metric: str) -> Contender:
    """Averages a small fleet's runs in batches, so that every fleet has as many values."""
    settled = name != DQN or verdicts.flattened(results.training[robots][_REWARD])
    values = metric_table(results.runs[robots, name], metric)
    batches = values.reshape(len(values), results.budget.seeds, -1)
    return Contender(PLANNERS[name], batches.mean(axis=2), settled)


def _count(curves: Floats) -> Floats:
    return np.arange(1, curves.shape[1] + 1, dtype=np.float64)


def _draw_training(results: Results, report: Report) -> None:
    shown = {"5": (_REWARD, "Reward of an epoch"), "6": ("travel_time_s", "Travel time (s)")}
    for number, (metric, title) in shown.items():
        title += ": mean and range of the seeds"
        with report.figure(number, title, len(results.training), 2) as panels:
            for axes, (robots, curves) in zip(panels, results.training.items(), strict=True):
                spread(axes, 0, PLANNERS[DQN], _count(curves[metric]), curves[metric])
                axes.set(title=f"{robots} robots", xlabel="epoch")
    with report.figure("7", "Reward of an epoch, with tables", 1, 1) as (axes,):
        spread(axes, 1, PLANNERS[TABLE], _count(results.table[_REWARD]), results.table[_REWARD])
        axes.set(title=f"{max(results.training)} robots", xlabel="epoch")


def _draw_runs(results: Results, report: Report) -> None:
    fleets = results.budget.fleets
    with report.figure("8", "Waiting time (ms), with 95 % intervals", 1, 1) as (axes,):
        for index, (name, label) in enumerate(PLANNERS.items()):
            waits = [estimate(_trained(results, n, name, "waiting_time_s").values) for n in fleets]
            mean, width = np.array([(wait.mean, wait.half_width or 0) for wait in waits]).T * 1e3
            band(axes, index, label, fleets, mean, mean - width, mean + width)
        axes.set(xlabel="robots", xticks=fleets, ylim=(0, None))
    with report.figure("9", "Energy efficiency (Gbit/J), learning in the run", 1, 1) as (axes,):
        for index, (name, label) in enumerate(PLANNERS.items()):
            lines = results.in_run[name][_EFFICIENCY] * _PER_GIGA
            spread(axes, index, label, _count(lines) * PIECE_STEPS, lines)
        axes.set(title=f"{max(fleets)} robots: mean and range of the seeds", xlabel="s")


def _epochs_to_rise(results: Results, robots: int) -> Contender:
    curves = results.training[robots][_REWARD]
    start, end = verdicts.start_and_end(curves)
    epochs = (curves >= start + _RISEN_SHARE * (end - start)).argmax(axis=1) + 1.0
    return Contender(f"{robots} robots", epochs[:, None], verdicts.flattened(curves))


def _judge_training(results: Results, report: Report) -> None:
    fleets = results.budget.fleets
    for robots, curves in results.training.items():
        case, settled = f"{robots} robots", verdicts.flattened(curves[_REWARD])
        report.claim("Fig. 5", "Reward converges", case, verdicts.converges("DQN", curves[_REWARD]))
        start, end = verdicts.start_and_end(curves["travel_time_s"])
        falls = exceeds(Contender("first", start, settled), Contender("last epochs", end))
        report.claim("Fig. 6", "Travel time falls (s)", case, falls)
    slower = exceeds(_epochs_to_rise(results, max(fleets)), _epochs_to_rise(results, min(fleets)))
    report.claim("Fig. 5", "A larger fleet needs more epochs", "90 % of the rise", slower)
    as_long = results.budget.table_epochs >= BUDGETS["paper"].table_epochs
    never = verdicts.never_converges("Q-learning", results.table[_REWARD], True, as_long)
    report.claim("Fig. 7", "Q-learning does not converge", f"{max(fleets)} robots", never)


def _with_its_tasks(finding: Finding, tasks: Contender, shortest: Contender) -> Finding:
    """No radio metric is a win for a planner that leaves work undone."""
    needed = Contender("97 % of shortest's", LEAST_TASKS_SHARE * shortest.values)
    return all_of([finding, exceeds(replace(tasks, name="tasks"), needed)])


def _judge_waiting(results: Results, report: Report) -> None:
    fleets = results.budget.fleets
    waits = {key: _trained(results, *key, "waiting_time_s") for key in results.runs}
    for robots in fleets:
        least = all_of(
            exceeds(waits[robots, n], waits[robots, DQN], 1e3) for n in (TABLE, SHORTEST)
        )
        tasks = (_trained(results, robots, name, "tasks_done") for name in (DQN, SHORTEST))
        case = f"{robots} robots"
        report.claim("Fig. 8", "DQN waits least (ms)", case, _with_its_tasks(least, *tasks))
    ends = {name: (waits[min(fleets), name], waits[max(fleets), name]) for name in PLANNERS}
    growth = {
        name: Contender(few.name, many.values - few.values, few.settled and many.settled)
        for name, (few, many) in ends.items()
    }
    slowest = all_of(exceeds(growth[name], growth[DQN], 1e3) for name in (TABLE, SHORTEST))
    case = f"{min(fleets)} to {max(fleets)} robots"
    report.claim("Fig. 8", "DQN's waiting grows least (ms)", case, slowest)
    similar = alike(ends[TABLE][1], ends[SHORTEST][1])
    report.claim("Fig. 8", "Q-learning waits like shortest", f"{max(fleets)} robots", similar)


def _judge_efficiency(results: Results, report: Report) -> None:
    robots = max(results.budget.fleets)

    def during(name: str, from_s: float, to_s: float = np.inf, of: str = _EFFICIENCY) -> Contender:
        lines = results.in_run[name][of]
        end_s = _count(lines) * PIECE_STEPS
        within = (end_s > min(from_s, end_s[-1] - 1)) & (end_s <= to_s)
        settled = name != DQN or verdicts.flattened(results.in_run[name][_REWARD])
        return Contender(PLANNERS[name], lines[:, within].mean(axis=1)[None], settled)

    def claim(words: str, finding: Finding, case: str = "learning in the run") -> None:
        report.claim("Fig. 9", f"{words} (Gbit/J)", case, finding)

    first = {name: during(name, 0, _BEGINNING_S) for name in PLANNERS}
    worse = all_of(exceeds(first[SHORTEST], first[name], _PER_GIGA) for name in _OVERTAKES_S)
    claim(f"Both learners are below shortest in the first {_BEGINNING_S} s", worse)
    for name, from_s in _OVERTAKES_S.items():
        ahead = exceeds(during(name, from_s), during(SHORTEST, from_s), _PER_GIGA)
        tasks = (during(one, from_s, of="tasks_done") for one in (name, SHORTEST))
        claim(f"{PLANNERS[name]} beats shortest from {from_s} s", _with_its_tasks(ahead, *tasks))
    trained = {name: _trained(results, robots, name, _EFFICIENCY) for name in PLANNERS}
    best = all_of(exceeds(trained[DQN], trained[name], _PER_GIGA) for name in (TABLE, SHORTEST))
    done = (_trained(results, robots, name, "tasks_done") for name in (DQN, SHORTEST))
    claim("DQN is the most efficient", _with_its_tasks(best, *done), f"trained, {robots} robots")
