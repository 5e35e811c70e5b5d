"""A user's own map, model, driver and traffic, under ROS."""

import json
from dataclasses import replace

import drawn_maps as drawn
import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CompressedImage

from iort.installation import gazebo_version
from iort_ros import topics

needs_gazebo = pytest.mark.skipif(not gazebo_version(), reason="Gazebo is not installed")
BRICK = """<sdf version="1.9"><model name="brick"><pose>0 0 0.2 0 0 0</pose><link name="hull">
<gravity>false</gravity><collision name="hull"><geometry><sphere><radius>0.15</radius></sphere>
</geometry></collision></link></model></sdf>"""


def assignments(keys):
    return [part for key, value in keys.items() for part in ("--set", f"{key}={json.dumps(value)}")]


def positions_m(run):
    """[slot, robot, 3]."""
    rows = run.rows()
    places_m = [[float(row[axis]) for axis in ("x_m", "y_m", "z_m")] for row in rows]
    robots = len({row["robot"] for row in rows})
    return np.array(places_m[: len(rows) // robots * robots]).reshape(-1, robots, 3)


@needs_gazebo
@pytest.mark.parametrize(
    ("setting", "allocator"), [("disaster", "nearest"), ("warehouse", "shortest")]
)
def test_in_gazebo_two_robots_pass_one_door_and_touch_no_wall(
    start, tmp_path, until, setting, allocator
):
    keys = drawn.crossing_pair(setting, drawn.save(tmp_path)) | {"gazebo.real_time_factor": 2}
    run = start(setting, "--allocator", allocator, "--duration", 400, *assignments(keys))
    run.wait_for_rows(2)

    def both_are_through():
        east_m, west_m = positions_m(run)[-1, :, 0] - drawn.DOOR_M[0]
        return (east_m > 1 and west_m < -1) or run.process.poll() is not None

    until(both_are_through, limit_s=400)
    assert run.process.poll() is None, run.output()
    position_m = positions_m(run)
    # Their bodies, less what a late command on a busy machine may press them against a wall.
    assert drawn.least_gap_m(position_m) > (0.14 if setting == "disaster" else 0.29)
    assert np.linalg.norm(position_m[:, 0] - position_m[:, 1], axis=-1).min() > 0.4


@pytest.mark.parametrize("sim", ["kinematic", pytest.param("gazebo", marks=needs_gazebo)])
def test_an_own_node_drives_an_own_model_until_it_falls_silent(start, terminal, tmp_path, sim):
    (tmp_path / "brick.sdf").write_text(BRICK)
    own = {"driver": "own_node", "model": str(tmp_path / "brick.sdf")}
    robots = [{"name": "mine", "start_m": [1.5, 1.5], "sim": own}]
    keys = {"fleet.robots": robots, "fleet.size": 1, "site.rack_pattern": None}
    run = start("warehouse", "--sim", sim, "--allocator", "shortest", *assignments(keys))
    places, forward = [], TwistStamped()
    forward.twist.linear.x = 1.0
    terminal.create_subscription(
        Odometry, "/sim/mine/odom", lambda m: places.append(m.pose.pose.position), 10
    )
    commands = terminal.create_publisher(TwistStamped, "/sim/mine/cmd_vel", 1)
    run.wait_for_rows(5)
    assert positions_m(run)[-1, 0] == pytest.approx([1.5, 1.5, 0.2 * (sim == "gazebo")])
    timer = terminal.create_timer(0.05, lambda: commands.publish(forward))
    terminal.spin_until(lambda: places and places[-1].x > 2.5)
    timer.cancel()
    last_m = positions_m(run.wait_for_rows(15))[-3:, 0]
    assert (last_m == last_m[0]).all() and last_m[0, 1] == pytest.approx(1.5)


def test_a_camera_stream_gets_the_links_throughput_stops_in_an_outage_and_recovers(start, terminal):
    keys = {
        "fleet.size": 1,
        "cells": [{"name": "mast", "x_m": 100, "y_m": 0, "backhaul_bps_hz": 100}],
        "radio.bandwidth_hz": 180e3,
        "relay": [
            {
                "robot": "ugv_1",
                "topic": "camera",
                "type": "sensor_msgs/msg/CompressedImage",
                "queue_bytes": 100_000,
            }
        ],
        "events": [
            {"time_s": 8, "cell": "mast", "action": "fail"},
            {"time_s": 10, "cell": "mast", "action": "restore"},
        ],
    }
    run = start(
        "disaster",
        "--sim",
        "kinematic",
        "--allocator",
        "nearest",
        "--duration",
        15,
        *assignments(keys),
    )
    frame, arrived, counts = CompressedImage(format="jpeg", data=bytes(2000)), [], []
    camera = terminal.create_publisher(CompressedImage, "/sim/ugv_1/camera", 10)
    terminal.create_timer(0.01, lambda: camera.publish(frame))
    terminal.create_subscription(CompressedImage, "/sim/remote/ugv_1/camera", arrived.append, 100)
    replace(topics.RELAYED, name="/sim/iort/relayed").subscribe(
        terminal, lambda m: counts.append(json.loads(m.data)["ugv_1/camera"])
    )
    terminal.spin_until(lambda: run.process.poll() is not None)
    total = run.finish()["relayed"]["ugv_1/camera"]

    # The counts of a slot's start, and the bytes that the link could carry in that slot.
    could_bytes = np.array([float(row["throughput_bps"]) for row in run.rows()]) * 0.1 / 8
    did_bytes = np.array([each["delivered_bytes"] for each in counts])
    backlog_bytes = np.array([each["queued_bytes"] for each in counts])
    for start_slot, last in ((0, 78), (100, 145)):
        # A link is only as busy as the camera keeps it, and the camera may be discovered late.
        idle = np.flatnonzero(backlog_bytes[start_slot:last] < could_bytes[start_slot:last])
        first = start_slot + idle.max(initial=0) + 1
        assert last - first >= 15
        did, could = did_bytes[last] - did_bytes[first], could_bytes[first:last].sum()
        assert did == pytest.approx(could, rel=0.05)
    assert did_bytes[98] == did_bytes[83]
    assert total["dropped_in_outage"] > 0 and total["dropped_queue_full"] > 0
    assert max(each["queued_bytes"] for each in counts) <= 100_000
    assert arrived[-1] == frame and len(arrived) == pytest.approx(total["delivered"], rel=0.05)


@pytest.mark.parametrize(
    ("written", "message"),
    [("antigravity/msg/Fly", "no message package 'antigravity'"), ("std_msgs/Strin", "'String'")],
)
def test_a_type_that_is_no_installed_message_is_refused(iort, tmp_path, written, message):
    keys = {"relay": [{"robot": "ugv_1", "topic": "camera", "type": written}]}
    refusal = iort("run", "disaster", "--sim", "kinematic", *assignments(keys), code=2).stderr
    assert "relay.0.type" in refusal and message in refusal
    assert not (tmp_path / "runs").exists()
