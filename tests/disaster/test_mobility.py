import numpy as np
import pytest

from iort.allocator import Allocator
from iort.disaster.contract import Allocation
from iort.mobility.gauss_markov import SteeredMobility, gauss_markov
from iort.mobility.starts import roster
from iort.runtime.loop import run_slots
from iort.scenario.loading import load_scenario


def track_m(scenario, allocator=None):
    return np.array([outcome.links.position_m for outcome in run_slots(scenario, allocator)])


def disaster(preset="disaster", **overrides):
    changes = {key.replace("__", "."): value for key, value in overrides.items()}
    return load_scenario(preset, {"allocator.name": "nearest", **changes})


def assert_keeps_clear(scenario, position_m):
    ground_m, obstacles = (
        position_m[:, position_m[0, :, 2] == 0, :2],
        np.array(scenario.obstacles()),
    )
    radius_m = scenario.fleet.limits.radius_m
    to_obstacle_m = np.linalg.norm(ground_m[:, :, None] - obstacles[:, :2], axis=-1)
    apart_m = np.linalg.norm(ground_m[:, :, None] - ground_m[:, None], axis=-1)
    assert np.linalg.norm(position_m[..., :2], axis=-1).max() < scenario.site.radius_m
    assert (to_obstacle_m - obstacles[:, 2]).min() > radius_m
    assert apart_m[:, ~np.eye(ground_m.shape[1], dtype=bool)].min() > 2 * radius_m


def test_gauss_markov_keeps_its_mean_spread_and_memory():
    rng = np.random.default_rng(1)
    before = rng.normal(3, 0.5, (200, 500))
    after = gauss_markov(before, 3, 0.5, 0.85, rng)
    assert (after.mean(), after.std()) == pytest.approx((3, 0.5), abs=0.01)
    assert np.corrcoef(before.ravel(), after.ravel())[0, 1] == pytest.approx(0.85, abs=0.01)


@pytest.mark.parametrize(("speed_kmh", "seed"), [(10, 1), (60, 2), (60, 3)])
def test_a_crowd_keeps_its_speed_and_touches_nothing(speed_kmh, seed):
    scenario = disaster(fleet__size=30, mobility__speed_kmh=speed_kmh, seed=seed, duration_s=150)
    position_m = track_m(scenario)
    assert_keeps_clear(scenario, position_m)
    speed_mps = np.linalg.norm(np.diff(position_m, axis=0), axis=-1) / scenario.slot_s
    assert speed_mps.mean() * 3.6 == pytest.approx(speed_kmh, rel=0.1)
    altitude_m = position_m[:, position_m[0, :, 2] > 0, 2]
    assert 20 <= altitude_m.min() < altitude_m.max() <= 60


def test_fast_ground_robots_do_not_dodge_into_each_other_or_a_ruin():
    crowd = {"fleet__size": 36, "fleet__drone_share": 0, "mobility__speed_kmh": 60}
    scenario = disaster(**crowd, seed=5, duration_s=150)
    assert_keeps_clear(scenario, track_m(scenario))


def test_robots_at_no_speed_stand_still():
    assert np.ptp(track_m(disaster(mobility__speed_kmh=0, duration_s=3)), axis=0).max() == 0


def test_a_robot_of_unknown_position_stands_while_the_others_move():
    poses = roster(disaster()).start
    poses.position_m[[0, 4]] = np.nan
    velocity_mps = SteeredMobility(disaster()).motion(1, poses).velocity_mps
    assert velocity_mps.any(axis=1).tolist() == [False, True, True, True, False]


def test_two_allocators_on_one_seed_meet_the_same_world():
    nearest, search = (disaster(allocator__name=n, duration_s=2) for n in ("nearest", "search"))
    assert (track_m(nearest) == track_m(search)).all()
    assert (track_m(nearest) != track_m(disaster(seed=1, duration_s=2))).any()


def test_an_allocator_steers_robots_but_never_into_anything():
    class IntoTheMacroStation(Allocator):
        def allocate(self, observation):
            nobody = Allocation.nobody(len(observation.robot))
            inward_mps = np.clip(-0.2 * observation.position_m, -6, 6)
            return Allocation(nobody.cell, nobody.subchannel, nobody.power_w, inward_mps)

    scenario = disaster(duration_s=120)
    position_m = track_m(scenario, IntoTheMacroStation(scenario, None))
    assert_keeps_clear(scenario, position_m)
    assert np.linalg.norm(position_m[-1, :, :2], axis=-1).max() < 40
    assert position_m[-1, 3:, 2] == pytest.approx(20, abs=0.01)
