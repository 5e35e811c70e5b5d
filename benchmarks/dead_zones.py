"""How well a map from one robot's 10-minute drive finds a simulated building's dead zones.

python benchmarks/dead_zones.py [--seeds N] [--confidence SHARE] [--out FOLDER] [BUILDING ...]

The robot drives a tour at 1 m/s and scans Wi-Fi once a second. `iort calibrate` gets that log and
the floor plan, and neither the access points' positions nor the channel's parameters.
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import yaml
from PIL import Image
from scipy import ndimage
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

import iort
from iort.access.shared_keys import SharedScenario
from iort.allocator import Allocator
from iort.roaming.contract import Association, Observation
from iort.runtime.coverage.grid import USUAL_CONFIDENCE
from iort.runtime.coverage.masks import masks_of
from iort.scenario.loading import load_scenario

PIXEL_M, WALL_M, DOOR_M, ROBOT_M = 0.1, 0.2, 1.6, 0.25
DRIVE_S, SPEED_MPS, SCAN_INTERVAL_S = 600, 1.0, 1.0
FIRST_SEED = 200  # the defaults were chosen on lower ones
CHANNEL = {
    "path_loss": {"intercept_db": 46.7, "slope_db": 30},
    "wall_loss_db": 8,
    "shadowing_db": 5,
    "shadowing_distance_m": 8,
}
PATH_STARTS, PATH_ENDS = 15, 20


@dataclass(frozen=True)
class Building:
    """A grid of rooms. Every wall between two rooms has a door in its middle."""

    x_m: tuple[float, ...]  # of the walls
    y_m: tuple[float, ...]
    access_points_m: tuple[tuple[float, float], ...]
    by_the_corners: bool = False  # whether the tour passes each room's corners, or its middle

    def pixels(self) -> np.ndarray:
        x_m, y_m = (np.arange(PIXEL_M / 2, at[-1] + WALL_M, PIXEL_M) for at in (self.x_m, self.y_m))
        (x_wall, x_door), (y_wall, y_door) = self._along(x_m, self.x_m), self._along(y_m, self.y_m)
        wall = (x_wall > y_door[:, None]) | (y_wall[:, None] > x_door)
        wall[:2] = wall[-2:] = wall[:, :2] = wall[:, -2:] = True
        return np.where(wall, 0, 254).astype(np.uint8)

    def tour_m(self) -> np.ndarray:
        """[corner, 2]: through each row of rooms in turn, and through each column after that."""
        walls_m = np.array(self.x_m), np.array(self.y_m)
        columns, rows = (range(len(each) - 1) for each in walls_m)
        rooms = [(i, j) for j in rows for i in columns[:: (-1) ** j]]
        if self.by_the_corners:
            return np.concatenate([self._corners_m(i, j) for i, j in rooms])
        for turn, i in enumerate(columns[:: (-1) ** len(rows)]):
            rooms += [(i, j) for j in rows[:: -((-1) ** turn)]]
        middles_m = [np.convolve(each, (0.5, 0.5), "valid") for each in walls_m]
        return np.array([(middles_m[0][i], middles_m[1][j]) for i, j in rooms])

    def _corners_m(self, column: int, row: int) -> np.ndarray:
        """[4, 2]: a fifth of the room in from its walls, in the direction of its row's drive."""
        low_m, high_m = np.array([self.x_m[column : column + 2], self.y_m[row : row + 2]]).T
        shares = np.array([(0.2, 0.2), (0.2, 0.8), (0.8, 0.8), (0.8, 0.2)])[:: (-1) ** row]
        return low_m + shares * (high_m - low_m)

    @staticmethod
    def _along(at_m: np.ndarray, walls_m: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
        offset_m, middles_m = at_m[:, None] - walls_m, np.convolve(walls_m, (0.5, 0.5), "valid")
        in_wall = ((offset_m > 0) & (offset_m < WALL_M)).any(axis=1)
        return in_wall, (np.abs(at_m[:, None] - middles_m) < DOOR_M / 2).any(axis=1)


BUILDINGS = {
    "offices": Building(
        (0, 7, 14, 21, 28, 35, 42, 49), (0, 7, 14, 21, 28), ((4, 10), (24, 25), (45, 10))
    ),
    "halls": Building((0, 17, 34, 51, 68), (0, 15, 30, 45), ((8, 7), (30, 41), (60, 8))),
    "clinic": Building(
        (0, 5, 14, 20, 31, 37, 46, 52), (0, 6, 9, 19, 22, 30), ((9, 20.5), (26, 3), (48, 24))
    ),
}
BUILDINGS["halls_by_the_corners"] = replace(BUILDINGS["halls"], by_the_corners=True)


def write_site(building: Building, folder: Path) -> dict:
    """Returns the keys that a user knows: the floor plan, the robot and its radio."""
    Image.fromarray(building.pixels()[::-1]).save(folder / "floor.pgm")
    thresholds = {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
    floor = {"image": "floor.pgm", "resolution": PIXEL_M, "origin": [0, 0, 0], **thresholds}
    (folder / "floor.yaml").write_text(yaml.safe_dump(floor))
    return {
        "site.map": str(folder / "floor.yaml"),
        "radio.access": "wifi",
        "slot_s": 0.25,
        "fleet": {"size": 1, "drone_share": 0, "limits": {"radius_m": ROBOT_M}},
    }


def true_scenario(building: Building, known: dict, seed: int) -> SharedScenario:
    cells = [
        {"name": f"ap_{index + 1}", "x_m": x_m, "y_m": y_m, "channel": 36 + 4 * index}
        for index, (x_m, y_m) in enumerate(building.access_points_m)
    ]
    radio = {f"radio.{name}": value for name, value in CHANNEL.items()}
    return load_scenario("disaster", known | radio | {"cells": cells, "seed": seed})


def write_log(building: Building, truth: SharedScenario, path: Path) -> None:
    """Runs the closed loop: the robot steers round the tour and back, and logs its own scans."""
    rows = []

    class Surveyor(Allocator[Observation, Association]):
        def allocate(self, seen: Observation) -> Association:
            if seen.scan_age_s[0] == 0:
                rows.append([*seen.position_m[0, :2], *seen.rssi_dbm[0].round()])
            due = seen.slot % round(SCAN_INTERVAL_S / truth.slot_s) == 0
            return Association(np.array([-1]), scan=np.array([due]))

    start_m, *on_m = tour_m = building.tour_m().tolist()
    robot = {"name": "surveyor", "start_m": start_m, "sim": {"waypoints_m": on_m + tour_m[-2::-1]}}
    keys = {"fleet.robots": [robot], "mobility.speed_kmh": 3.6 * SPEED_MPS}
    iort.simulate(truth, overrides=keys, allocator=Surveyor, duration=DRIVE_S)
    header = ",".join(["x_m", "y_m", *(cell.name for cell in truth.cells)])
    np.savetxt(path, rows, "%.2f", ",", header=header, comments="")


def dead_metres(
    cost_masks: list[np.ndarray], dead: np.ndarray, floor: np.ndarray, seed: int
) -> Iterator[float]:
    """For each mask, the mean way through true dead zones of the cheapest paths, by NavFn's costs.

    The paths join random places that are not dead, over squares of 0.2 m.
    """
    fits = (ndimage.distance_transform_edt(floor) * PIXEL_M > ROBOT_M)[::2, ::2]
    number = np.pad(
        np.where(fits, np.arange(fits.size).reshape(fits.shape), -1), 1, constant_values=-1
    )
    here, dead = np.argwhere(number >= 0), dead[::2, ::2].ravel()
    steps = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])
    start, end = np.broadcast_arrays(
        number[*here.T], number[*(here + steps[:, None]).transpose(2, 0, 1)]
    )
    length_m = np.broadcast_to(2 * PIXEL_M * np.hypot(*steps.T)[:, None], start.shape)[end >= 0]
    start, end = start[end >= 0], end[end >= 0]
    good = np.flatnonzero(fits.ravel() & ~dead)
    rng = np.random.default_rng(seed)
    sources, targets = rng.choice(good, PATH_STARTS), rng.choice(good, (PATH_STARTS, PATH_ENDS))
    for values in cost_masks:
        cost = 50 + 0.8 * np.round(2.54 * values[::2, ::2].ravel().clip(0))
        edges = (length_m * (cost[start] + cost[end]), (start, end))
        graph = coo_matrix(edges, (fits.size, fits.size))
        _, before = dijkstra(graph, directed=False, indices=sources, return_predecessors=True)
        at, total_m = targets, 0.0
        while ((back := np.take_along_axis(before, at, axis=1)) >= 0).any():
            back = np.where(back >= 0, back, at)
            apart = np.subtract(np.divmod(at, fits.shape[1]), np.divmod(back, fits.shape[1]))
            total_m, at = total_m + (2 * PIXEL_M * np.hypot(*apart) * dead[at]).sum(), back
        yield total_m / targets.size


def trial(building: Building, seed: int, folder: Path, confidence: float) -> dict[str, float]:
    folder.mkdir(parents=True)
    known = write_site(building, folder)
    truth = true_scenario(building, known, seed)
    write_log(building, truth, folder / "log.csv")
    fitted = iort.calibrate(folder / "log.csv", overrides=known, out=folder / "fitted")
    real = iort.coverage(truth).grid
    learned = iort.coverage(fitted.folder / "scenario.yaml", confidence=confidence).grid
    return scores(*(masks_of(truth.site, grid).layers for grid in (real, learned)), seed)


def scores(real: dict, learned: dict, seed: int) -> dict[str, float]:
    """From the layers of the true masks, and of the learned ones."""
    dead, good = real["keepout_mask"] == 100, real["keepout_mask"] == 0
    marked = learned["keepout_mask"] == 100
    cost_masks = [0 * real["cost_mask"], learned["cost_mask"], real["cost_mask"]]
    plain_m, learned_m, best_m = dead_metres(cost_masks, dead, dead | good, seed)
    return {
        "dead, %": 100 * dead.sum() / (dead | good).sum(),
        "found, %": 100 * marked[dead].mean(),
        "false, %": 100 * marked[good].mean(),
        "no mask, m": plain_m,
        "learned, m": learned_m,
        "true mask, m": best_m,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("buildings", nargs="*", default=list(BUILDINGS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--confidence", type=float, default=USUAL_CONFIDENCE)
    parser.add_argument("--out", type=Path, help="keeps each trial's log and calibration")
    given = parser.parse_args()
    seeds, trials = range(FIRST_SEED, FIRST_SEED + given.seeds), []
    with tempfile.TemporaryDirectory() as scratch:
        for name, seed in itertools.product(given.buildings, seeds):
            folder = Path(given.out or scratch, f"{name}_{seed}")
            trials.append(trial(BUILDINGS[name], seed, folder, given.confidence))
            if seed == seeds[-1]:
                show(name, trials[-len(seeds) :])


def show(title: str, trials: list[dict[str, float]]) -> None:
    print(title)
    for metric in trials[0]:
        values = [each[metric] for each in trials]
        print(f"  {metric:<14}{np.mean(values):6.2f}  ({min(values):.1f} to {max(values):.1f})")


if __name__ == "__main__":
    main()
