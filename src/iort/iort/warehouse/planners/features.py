"""What the DQN sees of each move: measurements made by hand, which it learns to weigh.

None depends on the size of the fleet or the floor, so one network serves them all.
"""

from itertools import pairwise

import numpy as np

from iort.core.arrays import Floats, Floats32, Ints, sum_by_index
from iort.warehouse.contract import Floor
from iort.warehouse.grid import MOVES, WAIT, grid_of
from iort.warehouse.planners.conflicts import CONFLICT_FEATURES, Conflicts, tiles_ahead
from iort.warehouse.planners.routes import INNER, Routes
from iort.warehouse.scenario import WarehouseScenario
from iort.warehouse.uplink import Uplink

FEATURE_VERSION = 1
_SPAN_EDGES = (0, 1, 2, 4, 8, 16, 32)  # the forecast is averaged over these spans of steps
_HORIZON = _SPAN_EDGES[-1]
_SPANS = np.array(
    [[(a <= t < b) / (b - a) for t in range(_HORIZON)] for a, b in pairwise(_SPAN_EDGES)],
    dtype=np.float32,
)
_RING_STEPS = np.array([0, 3, 9])  # when the rings beside the robot's are looked at
_NEAR_RINGS = np.array([-1, 0, 1])
_OWN_FEATURES = 22
FEATURES = _OWN_FEATURES + 4 * len(_SPANS) + len(_NEAR_RINGS) * len(_RING_STEPS) + CONFLICT_FEATURES


class FeatureTables:
    """The parts of the features that last from step to step. Floors are [world, robot]."""

    def __init__(self, scenario: WarehouseScenario, worlds: int = 1) -> None:
        self.grid, self.uplink = grid_of(scenario.site), Uplink(scenario)
        robots = len(scenario.fleet.members())
        self.routes = Routes(self.grid, self.uplink, worlds * robots)
        distance_m = self.uplink.distance_m(self.grid.centre_m)
        self.ring = self.uplink.ring(distance_m)  # [tile]
        self.radius_rings = distance_m / self.uplink.ring_width_m  # [tile]
        self.step_packets = scenario.packets_per_step

    def forecast(self, floor: Floor) -> "Forecast":
        return Forecast(self, floor)

    def backlog(self, tile: Ints, queue_packets: Ints) -> Floats:
        """[world, ring]: the packets waiting there, in steps of one robot's traffic."""
        return sum_by_index(queue_packets / self.step_packets, self.ring[tile], self.uplink.rings)


class Forecast:
    """One step's features, which change as robots say what they intend.

    Every robot is expected to follow its inner route, after the move that it intends, if known.
    """

    def __init__(self, tables: FeatureTables, floor: Floor) -> None:
        self._tables, grid, rings = tables, tables.grid, tables.uplink.rings
        self._world = np.arange(len(floor.tile))[:, None]
        tables.routes.aim(floor)
        self._robots, ahead = np.arange(floor.tile.shape[1]), tiles_ahead(grid, floor)
        path = tables.routes.follow(ahead, _HORIZON)  # [step, route, *ahead.shape]
        self._on_task = np.ones(path.shape, dtype=np.float32)
        self._on_task[1:] = path[1:] != path[:-1]
        # `_load` counts robots at each step, world and ring; `_place` is a path as indices into it.
        # A spare ring on either side stands for the rings that do not exist.
        rows = np.arange(_HORIZON * len(self._world)).reshape(_HORIZON, 1, -1, 1, 1)
        self._place = rows * (rings + 2) + 1 + tables.ring[path]
        self._load = np.zeros(rows.size * (rings + 2), dtype=np.float32)
        self._intended_place = self._place[:, INNER, ..., WAIT].copy()
        self._step_places = len(self._load) // _HORIZON
        self._intended_place[:-1] = self._intended_place[1:] - self._step_places  # sets off at once
        self._load += np.bincount(self._intended_place.ravel(), minlength=len(self._load))
        self._conflicts = Conflicts(grid, floor, path[1, INNER, ..., WAIT])
        self._own = _own_features(tables, floor, ahead, path)

    def features(self, robots: slice) -> Floats32:
        """[world, robot, move, feature] for some of the robots."""
        place, own = self._place[:, :, :, robots], self._intended_place[:, None, :, robots, None]
        route = self._crowding(place, own) * self._on_task[:, :, :, robots]
        by_span = (_SPANS @ route.reshape(2, _HORIZON, -1)).reshape(-1, *place.shape[2:])
        entered = place[0, INNER] + _NEAR_RINGS[:, None, None, None]
        later = _RING_STEPS * self._step_places
        near = self._crowding(entered + later[:, None, None, None, None], own[_RING_STEPS])[1]
        parts = [self._own[:, :, robots], by_span, near.reshape(-1, *place.shape[2:])]
        return np.moveaxis(np.concatenate([*parts, self._conflicts.features(robots)]), 0, -1).copy()

    def intend(self, robots: slice, move: Ints) -> None:
        """`move` is [world, robot], for those robots."""
        place = self._place[:, INNER][:, self._world, self._robots[robots], move]
        self._load -= np.bincount(self._intended_place[..., robots].ravel(), None, len(self._load))
        self._load += np.bincount(place.ravel(), None, len(self._load))
        self._intended_place[..., robots] = place
        self._conflicts.intend(robots, move)

    def _crowding(self, place: Ints, own_place: Ints) -> Floats32:
        """[2, ...]: whether the robot would overfill the ring there, and by how much or little."""
        capacity = float(self._tables.uplink.capacity_robots)
        excess = self._load[place] + (place != own_place) - np.float32(capacity)
        return np.stack([np.clip(excess, 0, 1), 1 + np.tanh(excess * np.float32(capacity**-0.5))])


def _own_features(tables: FeatureTables, floor: Floor, ahead: Ints, path: Ints) -> Floats32:
    """[feature, world, robot, move]: all that does not depend on what others intend."""
    uplink, routes, radius = tables.uplink, tables.routes, tables.radius_rings
    here, goal = floor.tile[..., None], floor.goal[..., None]
    circuit_w, ring = uplink.radio.circuit_power_w, tables.ring[ahead]
    backlog = np.pad(tables.backlog(floor.tile, floor.queue_packets), ((0, 0), (1, 1)))
    world = np.arange(len(backlog))[:, None, None]
    ring_tiles = uplink.ring_width_m / tables.grid.tile_m
    to_goal = np.abs(tables.grid.centre_m[ahead] - tables.grid.centre_m[goal]) / tables.grid.tile_m
    extra_w = routes.extra_power_w(here, ahead)
    route_w = routes.power_w[path[::4]].mean(axis=0)
    columns = [
        floor.steps_lost,
        np.arange(len(MOVES)) == WAIT,
        np.arcsinh(extra_w / circuit_w),
        np.log1p(routes.power_w[ahead] / circuit_w),
        *np.log1p(route_w / circuit_w),
        np.exp(-np.maximum(floor.steps_to_go, 0) / 4),
        np.tanh(floor.steps_to_go / 50),
        np.tanh(to_goal.min(axis=-1) / 10),  # room to choose among shortest paths
        2 * radius[ahead] / uplink.rings - 1,
        2 * (radius[ahead] - ring) - 1,
        (radius[ahead] - radius[here]) * ring_tiles,
        ring - tables.ring[here],
        np.tanh((radius[goal] - radius[ahead]) / 2),
        *np.tanh(radius[path[7]] - radius[ahead]),
        *(np.log1p(backlog[world, ring + 1 + side]) for side in _NEAR_RINGS),
        np.log1p(floor.queue_packets / tables.step_packets)[..., None],
        uplink.capacity_robots**-0.5,
        np.tanh(floor.steps_stalled / 5)[..., None],
    ]
    features = np.empty((_OWN_FEATURES, *ahead.shape), dtype=np.float32)
    for feature, column in zip(features, columns, strict=True):
        feature[...] = column
    return features
