import cmath
import math
from collections import deque

import numpy as np
import pytest

from iort.core.slot import Poses
from iort.deployment.pilot import PERIOD_S, Pilot
from iort.deployment.pose_watchdog import PoseWatchdog

FAILURES = ("repeats", "dead encoders", "dead encoders and a live gyro")


def drive(scenario, seed, duration_s, noise_m, failure=None, sluggish=False):
    """The real pilot takes a robot from place to place. Returns when, if ever, it is found frozen.

    That is counted from `failure`, which comes while it moves. A sluggish base acts 0.25 s late,
    with a time constant of 0.3 s, and reaches 80 % of each command.
    """
    rng, robot = np.random.default_rng(seed), scenario.fleet.members()[0]
    place_m, yaw_rad, speeds = 3 + 2.4j, 0.0, np.zeros(2)
    late = deque([np.zeros(2)] * (5 if sluggish else 0))
    watchdog, pilot = PoseWatchdog(robot.pose.error_m, stepwise=False), None
    fails_after_s, failed_s, target_m = rng.uniform(3, 10) if failure else math.inf, 0, place_m
    for now_s in np.arange(0, duration_s, PERIOD_S):
        if not failed_s:
            read_m, read_rad = place_m, yaw_rad
            under_way = speeds[0] > 0.2 and abs(target_m - place_m) > 0.3
            failed_s = now_s if now_s > fails_after_s and under_way else 0
        if not failed_s or failure != "repeats":
            seen_m = read_m + complex(*rng.normal(0, noise_m, 2))
        read_rad = yaw_rad if failure == FAILURES[2] else read_rad
        watchdog.observe(seen_m, math.remainder(read_rad, math.tau), now_s)
        if watchdog.frozen():
            return now_s - failed_s
        while abs(target_m - read_m) < 0.15:
            target_m = complex(rng.uniform(1.2, 4.8), rng.uniform(1.2, 3.6))
        position_m = np.array([[seen_m.real, seen_m.imag, 0]])
        still = {"time_s": 0, "robot": ("a",), "velocity_mps": 0 * position_m}
        pose = Poses(**still, position_m=position_m, yaw_rad=np.array([read_rad]))
        pilot = pilot or Pilot(robot, scenario, pose)
        desired = np.array([0.3, 0, 0]), np.array([target_m.real, target_m.imag, 0])
        watchdog.command(command := pilot.command(pose, *desired), now_s)
        late.append(np.array(command[::2]))
        speeds = speeds + (late.popleft() * 0.8 - speeds) / 6 if sluggish else late.popleft()
        place_m += cmath.rect(speeds[0] * PERIOD_S, yaw_rad)
        yaw_rad += speeds[1] * PERIOD_S
    return None


@pytest.mark.parametrize("failure", FAILURES)
def test_frozen_odometry_is_found_within_two_seconds(example, failure):
    lab, noise_m = example("lab"), 0.1 * (failure == "repeats")
    assert all(0 < drive(lab, seed, 30, noise_m, failure) < 2 for seed in range(4))


def test_dead_encoders_are_found_under_ten_centimetres_of_noise(example):
    lab = example("lab")
    assert all(0 < drive(lab, seed, 30, 0.1, "dead encoders") < 6 for seed in range(4))


def test_a_slow_sluggish_noisy_robot_works_ten_minutes_with_no_alarm(example):
    assert drive(example("lab"), 0, 600, 0.1, sluggish=True) is None


@pytest.mark.parametrize(
    ("speed_mps", "noise_m", "moving"), [(0, 0.1, False), (0.8, 0.1, True), (0.05, 0, True)]
)
def test_motion_is_told_from_noise(speed_mps, noise_m, moving):
    rng, watchdog = np.random.default_rng(0), PoseWatchdog(0.05, stepwise=False)
    for now_s in np.arange(0, 4, PERIOD_S):
        watchdog.observe(speed_mps * now_s + complex(*rng.normal(0, noise_m, 2)), 0, now_s)
    assert watchdog.moving(4) == moving
