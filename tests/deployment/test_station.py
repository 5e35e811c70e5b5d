import cmath
from dataclasses import replace

import numpy as np
import pytest

from iort.channel.measured import MeasuredChannel
from iort.core.slot import Poses
from iort.core.state_file import StateFile
from iort.core.units import to_db
from iort.deployment.pilot import PERIOD_S, Pilot
from iort.deployment.pose_watchdog import PoseWatchdog
from iort.disaster import station as disaster_stages
from iort.errors import InputError
from iort.runtime.allocators import make_allocator
from iort.runtime.setting import setting_named
from iort.warehouse import station as warehouse_stages
from iort.warehouse.contacts import touches_rack_or_wall
from iort.warehouse.contract import Moves
from iort.warehouse.grid import grid_of


def test_reports_may_be_wideband_partial_wrong_or_late(example):
    channel = MeasuredChannel(yard := example("yard"), yard.radio.subchannels)
    assert channel.report(0, [466, 301], [-108, -95], 10.0) == ""
    assert channel.report(1, [17], [-100, np.nan, -np.inf], 10.5) == ""
    assert "radio_id 5" in channel.report(2, [5, 17], [-90, -90], 10.5)
    assert "one level" in channel.report(3, [17], [-90, -90], 10.5)
    assert "dBm" in channel.report(3, [17], [1e9], 10.5)
    assert channel.report(3, [301, 466], [0, -200], 10.5) == ""
    gain_db = to_db(channel.gain(10.6))
    assert gain_db[0].tolist() == [[-90] * 3, [-np.inf] * 3, [-100] * 3]
    assert gain_db[1, 1] == pytest.approx([-95, -np.inf, -np.inf])
    assert (channel.gain(10.6) > 0).any(axis=(1, 2)).tolist() == [True, True, True, False]
    assert (channel.gain(11.2) > 0).any(axis=(1, 2)).tolist() == [False, True, True, False]


def test_only_a_present_robot_is_served_and_only_a_named_fresh_one_wanders(example):
    scenario = example("yard", fleet__robots__1__motion="iort")
    radio = disaster_stages.StationRadio(scenario, None)
    mobility = disaster_stages.StationMobility(scenario, StateFile("station"))
    start = setting_named("disaster").roster(scenario).start
    observation = radio.open(replace(start, pose_age_s=np.array([np.inf, 0, 0, 1])))
    links = radio.close(make_allocator(scenario).allocate(observation))
    mobility.open(links)
    assert (links.cell >= 0).tolist() == [False, True, True, True]
    assert mobility.close(None).velocity_mps.any(axis=1).tolist() == [False, False, True, False]


def work_the_lab(scenario, seed, duration_s, *, at_random=False, silent_after_s=np.inf):
    """Noisy differential robots under the real pilot. The first may fall silent and freeze."""
    rng, setting = np.random.default_rng(seed), setting_named("warehouse")
    file = StateFile("station")
    robots, start = scenario.fleet.members(), setting.roster(scenario).start
    radio, mobility = setting.radio(scenario), warehouse_stages.StationMobility(scenario, file)
    planner = make_allocator(scenario)
    place_m, yaw_rad = np.array([complex(*r.start_m) for r in robots]), rng.uniform(-3, 3, 4)
    seen_m, age_s, track_m = np.zeros((4, 3)), np.zeros(4), []

    def alone(row):
        own = {"position_m": seen_m[[row]], "velocity_mps": np.zeros((1, 3))}
        return Poses(time_s=0, robot=("a",), yaw_rad=yaw_rad[[row]], **own)

    pilots = [Pilot(robot, scenario, alone(0)) for robot in robots]
    watchdogs = [PoseWatchdog(robot.pose.error_m, stepwise=False) for robot in robots]
    for tick in range(round(duration_s / PERIOD_S)):
        age_s[0] = max(0, tick * PERIOD_S - silent_after_s)
        true_m = np.column_stack([place_m.real, place_m.imag, np.zeros(4)])
        seen_m[age_s == 0] = (true_m + rng.normal(0, 0.1, (4, 3)) * (1, 1, 0))[age_s == 0]
        if tick % 2 == 0:
            now = {"time_s": tick * PERIOD_S, "position_m": seen_m.copy(), "pose_age_s": age_s}
            radio.open(replace(start, **now))
            answer = floor = mobility.open(radio.close(None))
            if floor:
                answer = Moves.by_cost(rng.random((4, 5))) if at_random else planner.allocate(floor)
            motion = mobility.close(answer)
        for row in np.flatnonzero((age_s == 0) & [robot.motion == "iort" for robot in robots]):
            desired = (motion.velocity_mps[row], motion.target_m[row])
            forward, _, turn = pilots[row].command(alone(row), *desired)
            watchdogs[row].observe(complex(*seen_m[row, :2]), yaw_rad[row], tick * PERIOD_S)
            watchdogs[row].command((forward, 0, turn), tick * PERIOD_S)
            assert tick % 10 or not watchdogs[row].frozen()
            place_m[row] += cmath.rect(forward * PERIOD_S, yaw_rad[row])
            yaw_rad[row] += turn * PERIOD_S
        track_m.append(true_m)
    file.close()
    track_m = np.array(track_m)
    apart_m = np.linalg.norm(track_m[:, :, None] - track_m[:, None], axis=-1) + 9 * np.eye(4)
    assert apart_m.min() > 2 * 0.22
    assert not touches_rack_or_wall(grid_of(scenario.site), track_m, 0.22).any()
    return motion.tasks_done, track_m


def test_slow_noisy_robots_all_finish_tasks_without_contact(example):
    tasks_done, _ = work_the_lab(example("lab", seed=1), 1, 200)
    assert tasks_done.min() >= 2


def test_a_robot_that_is_not_heard_after_a_restart_is_an_obstacle_where_it_was(example):
    scenario = example("lab")
    start = setting_named("warehouse").roster(scenario).start
    radio, tile = setting_named("warehouse").radio(scenario), grid_of(scenario.site).tile_at

    def first_floor(position_m, age_s):
        mobility = warehouse_stages.StationMobility(scenario, file := StateFile("station"))
        radio.open(replace(start, position_m=position_m, pose_age_s=np.array(age_s)))
        floor = mobility.open(radio.close(None))
        file.close()
        return floor

    moved_m = np.array([[0.6, 3.0, 0], *start.position_m[1:]])
    first_floor(moved_m, [0, 0, 0, 0])
    floor = first_floor(start.position_m, [np.inf, 0, 0, 0])
    assert floor.tile[0] == floor.leaving[0] == tile(moved_m[0])


def test_a_random_planner_brings_about_no_contact(example):
    _, track_m = work_the_lab(example("lab"), 3, 100, at_random=True)
    assert np.ptp(track_m, axis=0).max(axis=1).min() > 1


def test_the_others_work_round_a_robot_that_falls_silent_between_tiles(example):
    scenario = example("lab", site__columns=7, site__rows=7)
    tasks_done, _ = work_the_lab(scenario, 4, 200, silent_after_s=9)
    assert tasks_done[1:].sum() >= 5


def test_the_others_work_round_a_robot_that_drives_itself(example):
    tasks_done, _ = work_the_lab(example("lab", fleet__robots__3__motion="self"), 5, 150)
    assert tasks_done[:3].sum() >= 3


def test_a_goal_needs_an_armed_robot_and_ends_with_its_arming(example):
    scenario = example("lab", fleet__robots__3__motion="self", mobility__tasks="given")
    mobility = warehouse_stages.StationMobility(scenario, StateFile("station"))
    radio, start = setting_named("warehouse").radio(scenario), setting_named("warehouse").roster
    radio.open(replace(start(scenario).start, pose_age_s=np.zeros(4)))
    mobility.open(radio.close(None))
    for robot, words in (("tb_4", "drives itself"), ("tb_1", "not armed")):
        with pytest.raises(InputError, match=words):
            mobility.set_goal(robot, 0.6, 4.2)
    mobility.note_armed({"tb_1"})
    mobility.set_goal("tb_1", 0.6, 4.2)
    assert mobility.close(None).goal_m[0] == pytest.approx([0.6, 4.2, 0])
    mobility.note_armed(set())
    assert np.isnan(mobility.close(None).goal_m).all()
