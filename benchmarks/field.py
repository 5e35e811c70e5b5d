"""How soon robots are served after a cell fails, and how often calibration's intervals hold."""

import numpy as np

from iort.access.network import network_of
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario
from iort.studies.calibration.path_loss import fit_law
from iort.studies.calibration.survey import Survey

FAILURE_SEEDS = 20
SURVEYS = 100
PLACES = 100
TRUTH = {"intercept_db": 40, "slope_db": 32, "shadowing_db": 6, "shadowing_distance_m": 80}
SCATTER_DB = 2


def waits_slots(preset: str, allocator: str, seed: int, failures: int) -> list[int]:
    """The busiest cells fail. For each robot, the longest that it then receives nothing."""
    changes = {"allocator.name": allocator, "seed": seed, "duration_s": 0.3}
    *_, before = run_slots(scenario := load_scenario(preset, changes))
    load = np.bincount(before.links.cell + 1, minlength=len(scenario.cells) + 1)[1:]
    busiest = np.argsort(-load)[:failures]
    events = [{"time_s": 0.3, "cell": scenario.cells[c].name, "action": "fail"} for c in busiest]
    after = run_slots(load_scenario(preset, changes | {"duration_s": 1.3, "events": events}))
    waited = longest = np.zeros(len(before.links.cell), dtype=np.int64)
    for outcome in list(after)[3:]:
        waited = (waited + 1) * (outcome.links.throughput_bps == 0)
        longest = np.maximum(longest, waited)
    return longest.tolist()


def interval_holds(seed: int) -> list[bool]:
    rng, scenario = np.random.default_rng(seed), load_scenario("disaster")
    place = 450 * np.sqrt(rng.random(PLACES)) * np.exp(2j * np.pi * rng.random(PLACES))
    position_m = np.column_stack([place.real, place.imag, np.zeros(PLACES)])
    distance_m = np.linalg.norm(position_m[:, None] - network_of(scenario).position_m, axis=-1)
    correlation = np.exp(-np.abs(place[:, None] - place) / TRUTH["shadowing_distance_m"])
    shadowing = np.linalg.cholesky(correlation) @ rng.standard_normal(distance_m.shape)
    loss_db = TRUTH["intercept_db"] + TRUTH["slope_db"] * np.log10(distance_m.clip(10))
    loss_db += TRUTH["shadowing_db"] * shadowing + rng.normal(0, SCATTER_DB, distance_m.shape)
    row, cell = np.indices(distance_m.shape).reshape(2, -1)
    rx_dbm = scenario.radio.cell_power_dbm - loss_db.ravel()
    survey = Survey(
        position_m=position_m[row], cell=cell, rx_dbm=rx_dbm, unheard_rows=0, placeholders_dbm=[]
    )
    intervals = fit_law(scenario, survey).metrics["intervals"]
    return [intervals[name][0] <= truth <= intervals[name][1] for name, truth in TRUTH.items()]


def main() -> None:
    cases = [("disaster", 1), ("disaster", 2), ("disaster_field", 1), ("disaster_field", 4)]
    for preset, failures in cases:
        for allocator in ("mpdqn", "search", "nearest"):
            waits = [waits_slots(preset, allocator, s, failures) for s in range(FAILURE_SEEDS)]
            counts = np.bincount(np.ravel(waits)).tolist()
            print(f"{preset}, {failures} down, {allocator}: robots by longest wait {counts}")
    held = np.sum([interval_holds(seed) for seed in range(SURVEYS)], axis=0)
    for name, count in zip(TRUTH, held, strict=True):
        print(f"{name}: within its interval in {count} of {SURVEYS} surveys")


if __name__ == "__main__":
    main()
