"""The disaster paper's Table 4, its Figures 5b to 12, and its claims."""

import itertools

import numpy as np

from iort.disaster.paper.settings import PRINTED
from iort.results.charts import band
from iort.results.intervals import estimate, gap
from iort.studies.reproduction import verdicts
from iort.studies.reproduction.disaster_runs import (
    LEARNERS,
    REWARDS,
    SPEED_CLAIMS,
    WALKING_KMH,
    Case,
    Results,
    Trial,
    cases,
    speed_trials,
)
from iort.studies.reproduction.report import Report, spread
from iort.studies.reproduction.verdicts import Contender, alike, all_of, exceeds, in_order

MP, P, DQN = LEARNERS
NEAREST = "nearest"
_COMPARED = (MP, P, DQN, NEAREST)
_TITLES = {
    "reward": "reward",
    "efficiency": "energy efficiency (bit/s/Hz/W)",
    "throughput": "robot throughput (bit/s/Hz)",
    "cell_throughput": "active cell's throughput (bit/s/Hz)",
}
_STILL_FIGURES = {"6a": "reward", "6b": "efficiency", "7": "throughput"}
_MOVING_FIGURES = {"8": "reward", "9": "efficiency", "10": "throughput", "11": "cell_throughput"}
# The paper's margins of MP-DQN, in percent.
_MARGINS = {
    "efficiency": {P: 9.89, DQN: 94.7, NEAREST: 160.44},
    "throughput": {P: 12.36, DQN: 44.74, NEAREST: 19.607},
}
# Where the paper prints an order: the speed, the reward and the metric, then the highest first.
_ORDERS = {
    "Table 4, Fig. 6a": (0, "rfo", "reward", (MP, P, DQN, NEAREST)),
    "Table 4, Fig. 6b": (0, "rfo", "efficiency", (MP, P, DQN, NEAREST)),
    "Table 4, Fig. 7": (0, "rfo", "throughput", (MP, P, NEAREST, DQN)),
    "Fig. 8a": (WALKING_KMH, "rfo", "reward", (MP, P, DQN, NEAREST)),
    "Fig. 8b": (WALKING_KMH, "rft", "reward", (MP, P, DQN)),
    "Fig. 9a": (WALKING_KMH, "rfo", "efficiency", (MP, P, DQN, NEAREST)),
    "Fig. 10a": (WALKING_KMH, "rfo", "throughput", (NEAREST, DQN, MP, P)),
    "Fig. 10b": (WALKING_KMH, "rft", "throughput", (MP, P, DQN, NEAREST)),
}


def report_on(results: Results, report: Report) -> None:
    _tabulate(results, report)
    _draw_training(results, report)
    every = cases(results.budget)
    for number, metric in (_STILL_FIGURES | _MOVING_FIGURES).items():
        shown = [case for case in every if bool(case.speed_kmh) == (number in _MOVING_FIGURES)]
        _draw_slots(results, report, number, metric, shown)
    _draw_speeds(results, report)
    for loss in results.budget.losses:
        _judge_orders(results, report, loss)
        _judge_the_rest(results, report, loss)
        _judge_speeds(results, report, loss)


def _name(allocator: str) -> str:
    return LEARNERS.get(allocator, allocator)


def _case_title(case: Case) -> str:
    return f"{case.loss} loss, {'moving' if case.speed_kmh else 'still'}, {case.reward.upper()}"


def _contender(results: Results, trial: Trial, metric: str, name: str = "") -> Contender:
    values = results.traces[trial][trial.case.reward if metric == "reward" else metric]
    curves = results.curves.get((trial.case, trial.allocator))
    settled = curves is None or verdicts.flattened(curves)
    return Contender(name or _name(trial.allocator), values.mean(axis=-1), settled)


def _tabulate(results: Results, report: Report) -> None:
    still: list[dict[str, str]] = []
    moving: list[dict[str, str]] = []
    margins = []
    for trial in (trial for trial in results.traces if trial.speed_kmh is None):
        row = {"case": _case_title(trial.case), "allocator": _name(trial.allocator)}
        for metric, title in _TITLES.items():
            row[title] = estimate(_contender(results, trial, metric).values).text()
        row["at QoS (%)"] = estimate(_contender(results, trial, "qos").values).text(100)
        curves = results.curves.get((trial.case, trial.allocator))
        row["flat curves"] = "" if curves is None else str(verdicts.flat_seeds(curves))
        (moving if trial.case.speed_kmh else still).append(row)
    for metric, printed in _MARGINS.items():
        for other, percent in printed.items():
            row = {"figure": metric, "MP-DQN over": _name(other), "paper (%)": f"{percent:+.1f}"}
            for loss in results.budget.losses:
                pair = (Trial(Case(loss, 0, "rfo"), name) for name in (MP, other))
                ours = gap(*(_contender(results, trial, metric).values for trial in pair))
                row[f"{loss} loss (%)"] = ours.text(100, "+") if ours else ""
            margins.append(row)
    report.table("table_4", "Table 4. Still robots, in raw units", still)
    report.table("margins", "Margins: the paper's between Z-scores, ours raw", margins)
    report.table("moving", "The means of Figures 8 to 11", moving)


def _draw_training(results: Results, report: Report) -> None:
    every, title = cases(results.budget), "Reward in training: mean and range of the seeds"
    with report.figure("5b", title, len(every), 3) as panels:
        for axes, case in zip(panels, every, strict=True):
            for index, name in enumerate(LEARNERS):
                curves = results.curves[case, name]
                spread(axes, index, _name(name), np.arange(curves.shape[1]) + 1, curves)
            axes.set(title=_case_title(case), xlabel="episode")


def _draw_slots(
    results: Results, report: Report, number: str, metric: str, shown: list[Case]
) -> None:
    with report.figure(number, f"Mean {_TITLES[metric]}", len(shown), 2) as panels:
        for axes, case in zip(panels, shown, strict=True):
            for index, name in enumerate(_COMPARED):
                trace = results.traces[Trial(case, name)]
                lines = trace[case.reward if metric == "reward" else metric].mean(axis=1)
                spread(axes, index, _name(name), np.arange(lines.shape[1]), lines)
            axes.set(title=_case_title(case), xlabel="slot")


def _draw_speeds(results: Results, report: Report) -> None:
    speeds_kmh = results.budget.speeds_kmh
    moving = [case for case in cases(results.budget) if case.speed_kmh]
    shown = list(itertools.product((False, True), moving))
    with report.figure("12", f"Mean {_TITLES['throughput']}", len(shown), len(moving)) as panels:
        for axes, (doppler, case) in zip(panels, shown, strict=True):
            for index, name in enumerate((*_COMPARED, "mpdqn")):
                traces = (results.traces[Trial(case, name, v, doppler)] for v in speeds_kmh)
                means = [trace["throughput"].mean() for trace in traces]
                band(axes, index, _name(name), speeds_kmh, means)
            fading = "Doppler fading, channel a slot old" if doppler else "slow fading"
            axes.set(title=f"{_case_title(case)}\n{fading}", xlabel="km/h")
            axes.set_ylim(0, axes.dataLim.ymax * 1.1)


def _judge_orders(results: Results, report: Report, loss: str) -> None:
    for source, (speed_kmh, reward, metric, order) in _ORDERS.items():
        case = Case(loss, speed_kmh, reward)
        finding = in_order(*(_contender(results, Trial(case, name), metric) for name in order))
        claim = f"{reward.upper()}, {metric}: {' > '.join(map(_name, order))}"
        report.claim(source, claim, loss, finding)


def _judge_the_rest(results: Results, report: Report, loss: str) -> None:
    still, budget = Case(loss, 0, "rfo"), results.budget
    rfo, rft = (Case(loss, WALKING_KMH, reward) for reward in REWARDS)

    def of(case: Case, name: str, metric: str, title: str = "") -> Contender:
        return _contender(results, Trial(case, name), metric, title)

    as_printed = budget.settings[DQN] == PRINTED[DQN]
    efficiency = {name: of(rft, name, "efficiency") for name in _COMPARED}
    claims = {
        ("Fig. 5b", "MP-DQN and P-DQN converge"): all_of(
            verdicts.converges(_name(name), results.curves[still, name]) for name in (MP, P)
        ),
        ("Fig. 5b", "DQN, with 5 power levels, does not"): verdicts.never_converges(
            "DQN", results.curves[still, DQN], as_printed, as_printed
        ),
        ("Fig. 9b", "RFT, efficiency: MP-DQN is like P-DQN"): alike(efficiency[MP], efficiency[P]),
        ("Fig. 9b", "RFT, efficiency: both beat DQN and nearest"): all_of(
            exceeds(efficiency[a], efficiency[b]) for a in (MP, P) for b in (DQN, NEAREST)
        ),
        ("Fig. 10", "RFT gives each learner more throughput than RFO"): all_of(
            exceeds(of(rft, n, "throughput", f"{title}: RFT"), of(rfo, n, "throughput", "RFO"))
            for n, title in LEARNERS.items()
        ),
        ("Fig. 11b", "RFT, cell throughput: MP-DQN is highest"): all_of(
            exceeds(of(rft, MP, "cell_throughput"), of(rft, name, "cell_throughput"))
            for name in _COMPARED[1:]
        ),
    }
    for (source, claim), finding in claims.items():
        report.claim(source, claim, loss, finding)


def _judge_speeds(results: Results, report: Report, loss: str) -> None:
    for claim, tried in SPEED_CLAIMS.items():
        fast, slow = (
            _contender(results, trial, "throughput", f"{trial.speed_kmh} km/h")
            for trial in speed_trials(results.budget, loss, *tried)
        )
        report.claim("Fig. 12", claim, loss, alike(fast, slow))
