"""The held-out error of `iort calibrate` on real surveys, beside that of plain kriging.

    python benchmarks/radio_maps.py FOLDER [--seeds N]

FOLDER holds the surveys that docs/mapping.md credits, as x_m, y_m, cell and rx_dbm. Levels are
averaged in watts over squares, whole blocks of ground go into five folds, and cells with under 60
squares are not scored. `iort calibrate` gets the rows of four folds and nothing else, and
`iort coverage --at` predicts the fifth.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from iort.core.arrays import Floats, Plane
from iort.core.units import from_db, to_db

SURVEYS = {  # the sides of a block and of a square, in metres
    "tokyo_robot/survey_b14.csv": (8, 1),
    "tokyo_robot/survey_b24.csv": (8, 1),
    "feup_wifi/survey.csv": (20, 2),
    "tongji_5g/survey.csv": (50, 5),
}
FOLDS = 5
LEAST_SQUARES = 60
FIRST_SEED = 10  # the defaults of the fit were chosen on lower ones
HEIGHT_SQUARES = 6  # of plain kriging's antennas; with 1 or 3 it does worse on every survey


def plain_kriging(
    place: Plane, rx_dbm: Floats, asked: Plane, source: complex | None, height_m: float
) -> Floats:
    """A log-distance law, and an exponential kernel of the likeliest range and nugget."""
    if source is None:  # the best on a grid a little larger than the survey
        x_m, y_m = (
            a.min() + np.ptp(a) * np.linspace(-0.2, 1.2, 20) for a in (place.real, place.imag)
        )
        tried = (x_m[:, None] + 1j * y_m).ravel()
        decades = np.log10(np.hypot(abs(place - tried[:, None]), height_m))
        decades -= decades.mean(axis=1, keepdims=True)
        source = tried[(decades @ rx_dbm / np.linalg.norm(decades, axis=1)).argmin()]
    here, there = (np.log10(np.hypot(abs(at - source), height_m)) for at in (place, asked))
    law = np.polynomial.Polynomial.fit(here, rx_dbm, 1)
    residual_db, apart_m = rx_dbm - law(here), abs(place[:, None] - place)
    some = slice(None, None, max(1, len(place) // 250))

    def misfit(choice: tuple[float, float]) -> float:
        covariance = np.exp(-apart_m[some, some] / choice[0])
        root = cho_factor(covariance + choice[1] * np.eye(len(covariance)))
        squares = residual_db[some] @ cho_solve(root, residual_db[some])
        return len(covariance) * np.log(squares) + 2 * np.log(np.diag(root[0])).sum()

    ranges_m = apart_m.max() * np.geomspace(0.01, 0.5, 6)
    range_m, nugget = min(((r, n) for r in ranges_m for n in (0.05, 0.2, 0.6)), key=misfit)
    weights = np.linalg.solve(np.exp(-apart_m / range_m) + nugget * np.eye(len(place)), residual_db)
    return law(there) + np.exp(-abs(asked[:, None] - place) / range_m) @ weights


def iort(*arguments: object) -> str:
    command = [sys.executable, "-m", "iort", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def by_iort(rows: list[dict[str, str]], asked: Plane, labels: list[str]) -> Floats:
    """[2, place]: the level and its sigma."""
    with tempfile.TemporaryDirectory() as folder:
        survey, points, out = (Path(folder, n) for n in ("survey.csv", "points.csv", "fitted"))
        with survey.open("w") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        with points.open("w") as file:
            places = zip(asked.real, asked.imag, labels, strict=True)
            csv.writer(file).writerows([("x_m", "y_m", "cell"), *places])
        iort("calibrate", survey, "--out", out)
        printed = iort("coverage", out / "scenario.yaml", "--at", points).splitlines()
    return np.array([(row["rx_dbm"], row["sigma_db"]) for row in csv.DictReader(printed)], float).T


def scores(path: Path, block_m: float, square_m: float, seed: int) -> tuple[float, float, float]:
    """The RMS errors of iort and of plain kriging, and the share within iort's 90 % intervals."""
    rows = list(csv.DictReader(path.read_text().splitlines()))
    listed = path.with_name("cells.csv")
    cells = csv.DictReader(listed.read_text().splitlines()) if listed.exists() else ()
    sources = {cell["cell"]: complex(float(cell["x_m"]), float(cell["y_m"])) for cell in cells}
    row_m = np.array([(float(row["x_m"]), float(row["y_m"])) for row in rows])
    row_dbm = np.array([float(row["rx_dbm"] or "nan") for row in rows])
    names, row_cell = np.unique([row["cell"] for row in rows], return_inverse=True)
    block = np.unique(row_m // block_m @ (1, 1j), return_inverse=True)[1]
    row_fold = np.random.default_rng(seed).permutation(block.max() + 1)[block] % FOLDS

    heard = ~np.isnan(row_dbm)
    keys = np.column_stack([row_cell, row_fold, row_m // square_m])[heard]
    keys, square, count = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    x_m, y_m, power_mw = (
        np.bincount(square.ravel(), each[heard]) / count for each in (*row_m.T, from_db(row_dbm))
    )
    place, rx_dbm, (cell, fold) = x_m + 1j * y_m, to_db(power_mw), keys[:, :2].T.astype(int)
    scored = np.bincount(cell)[cell] >= LEAST_SQUARES
    ours_dbm, sigma_db, plain_dbm = np.full((3, len(cell)), np.nan)
    for number in range(FOLDS):
        held = scored & (fold == number)
        kept = [row for row, own in zip(rows, row_fold, strict=True) if own != number]
        ours_dbm[held], sigma_db[held] = by_iort(kept, place[held], names[cell[held]].tolist())
        for index in np.unique(cell[held]):
            own, asked = (cell == index) & (fold != number), held & (cell == index)
            antenna = sources.get(names[index]), HEIGHT_SQUARES * square_m
            plain_dbm[asked] = plain_kriging(place[own], rx_dbm[own], place[asked], *antenna)
    ours_db, plain_db = ((each - rx_dbm)[scored] for each in (ours_dbm, plain_dbm))
    within = np.mean(abs(ours_db) <= 1.645 * sigma_db[scored])
    return np.sqrt(np.mean(ours_db**2)), np.sqrt(np.mean(plain_db**2)), within


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("surveys"))
    parser.add_argument("--seeds", type=int, default=3, help="how many draws of the folds")
    given, ratios = parser.parse_args(), []
    for name, sides_m in SURVEYS.items():
        if not (path := given.folder / name).exists():
            print(f"{name}: skipped, as it is not in {given.folder}")
            continue
        for seed in range(FIRST_SEED, FIRST_SEED + given.seeds):
            ours_db, plain_db, within = scores(path, *sides_m, seed)
            ratios.append(ours_db / plain_db)
            print(
                f"{name}, seed {seed}: {ours_db:.2f} dB, plain kriging {plain_db:.2f} dB; "
                f"{within:.1%} within the 90 % intervals",
                flush=True,
            )
    if ratios:
        print(f"On average the error is {1 - np.mean(ratios):.1%} less than plain kriging's.")


if __name__ == "__main__":
    main()
