"""A user's own map, model, driver and traffic, under ROS."""

import json
from dataclasses import replace

import drawn_maps as drawn
import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CompressedImage

from iort.studies.installation import gazebo_version
from iort_ros import topics

needs_gazebo = pytest.mark.skipif(not gazebo_version(), reason="Gazebo is not installed")
BRICK = """<sdf version="1.9"><model name="brick"><pose>0 0 0.2 0 0 0</pose><link name="hull">
<gravity>false</gravity><collision name="hull"><geometry><sphere><radius>0.15</radius></sphere>
</geometry></collision></link></model></sdf>"""


def assignments(keys):
    return [part for key, value in keys.items() for part in ("--set", f"{key}={json.dumps(value)}")]


@needs_gazebo
@pytest.mark.parametrize(
    ("setting", "allocator"), [("disaster", "nearest"), ("warehouse", "shortest")]
)
def test_in_gazebo_two_robots_pass_one_door_and_touch_no_wall(start, tmp_path, setting, allocator):
    keys = drawn.crossing_pair(setting, drawn.save(tmp_path)) | {"gazebo.real_time_factor": 0}
    run = start(setting, "--allocator", allocator, "--duration", 400, *assignments(keys))
    run.wait_for_rows(2)

    def both_are_through():
        east_m, west_m = run.position_m()[-1, :, 0] - drawn.DOOR_M[0]
        return east_m > 1 and west_m < -1

    run.wait_until(both_are_through, limit_s=400)
    position_m = run.position_m()
    # Their bodies, less what a late command on a busy machine may press them against a wall.
    assert drawn.least_gap_m(position_m) > (0.14 if setting == "disaster" else 0.29)
    assert np.linalg.norm(position_m[:, 0] - position_m[:, 1], axis=-1).min() > 0.4


@pytest.mark.parametrize(
    ("sim", "kind"),
    [("kinematic", TwistStamped), pytest.param("gazebo", Twist, marks=needs_gazebo)],
)
def test_an_own_node_drives_an_own_model_until_it_falls_silent(
    start, terminal, tmp_path, sim, kind
):
    (tmp_path / "brick.sdf").write_text(BRICK)
    own = {"driver": "own_node", "model": str(tmp_path / "brick.sdf")}
    robots = [{"name": "mine", "start_m": [1.5, 1.5], "sim": own}]
    keys = {"fleet.robots": robots, "fleet.size": 1, "site.rack_pattern": None}
    run = start("warehouse", "--sim", sim, "--allocator", "shortest", *assignments(keys))
    places, forward = [], kind()
    getattr(forward, "twist", forward).linear.x = 1.0
    terminal.create_subscription(
        Odometry, "/sim/mine/odom", lambda m: places.append(m.pose.pose.position), 10
    )
    commands = terminal.create_publisher(kind, "/sim/mine/cmd_vel", 1)
    run.wait_for_rows(5)
    assert run.position_m()[-1, 0] == pytest.approx([1.5, 1.5, 0.2 * (sim == "gazebo")])
    timer = terminal.create_timer(0.05, lambda: commands.publish(forward))
    terminal.spin_until(lambda: places and places[-1].x > 2.5)
    timer.cancel()
    run.wait_for_rows(5).wait_until(lambda: not np.ptp(run.position_m()[-4:], axis=0).any())
    x_m, y_m, _ = run.position_m()[-1, 0]
    assert 2.5 < x_m < 10 and y_m == pytest.approx(1.5)


CAMERA = {"robot": "ugv_1", "topic": "camera", "type": "sensor_msgs/msg/CompressedImage"}
ONE_NARROW_LINK = {
    "fleet.size": 1,
    "cells": [{"name": "mast", "x_m": 100, "y_m": 0, "backhaul_bps_hz": 100}],
    "radio.bandwidth_hz": 180e3,
    "relay": [CAMERA | {"queue_bytes": 100_000}],
}


def test_a_camera_stream_gets_the_links_throughput_stops_in_an_outage_and_recovers(
    start, terminal, cell_service
):
    options = ("--sim", "kinematic", "--allocator", "nearest", "--duration", 600)
    run = start("disaster", *options, *assignments(ONE_NARROW_LINK))
    frame, arrived = CompressedImage(format="jpeg", data=bytes(2000)), []
    counts = []  # as each slot starts
    replace(topics.RELAYED, name="/sim/iort/relayed").subscribe(
        terminal, lambda m: counts.append(json.loads(m.data)["ugv_1/camera"])
    )
    camera = terminal.create_publisher(CompressedImage, "/sim/ugv_1/camera", 10)
    viewer = terminal.create_subscription(
        CompressedImage, "/sim/remote/ugv_1/camera", arrived.append, 1000
    )
    ask = cell_service("/sim/iort/cell_event")
    terminal.spin_until(lambda: counts and viewer.get_publisher_count())
    filming = terminal.create_timer(0.01, lambda: camera.publish(frame))

    def busy_for(slots):
        return len(counts) > slots and all(c["queued_bytes"] > 50_000 for c in counts[-slots:])

    def assert_it_gets_the_throughput():
        terminal.spin_until(lambda: busy_for(20))
        first, last = len(counts) - 20, len(counts) - 1
        run.wait_until(lambda: len(run.rows()) >= last)
        could_bytes = run.table("throughput_bps")[first:last].sum() * 0.1 / 8
        did_bytes = counts[last]["delivered_bytes"] - counts[first]["delivered_bytes"]
        assert did_bytes == pytest.approx(could_bytes, rel=0.05)

    assert_it_gets_the_throughput()
    failed = ask(cell="mast", action="fail").slot
    terminal.spin_until(lambda: len(counts) > failed + 10)
    assert counts[-1]["delivered"] == counts[failed]["delivered"]
    assert counts[-1]["dropped_in_outage"] > 0 == counts[-1]["queued"]
    ask(cell="mast", action="restore")
    assert_it_gets_the_throughput()

    filming.cancel()
    terminal.spin_until(lambda: counts[-1]["queued"] == 0)
    run.end()
    total = run.summary()["relayed"]["ugv_1/camera"]
    terminal.spin_until(lambda: len(arrived) >= 0.95 * total["delivered"])
    assert arrived[-1] == frame and total["dropped_queue_full"] > 0
    assert max(each["queued_bytes"] for each in counts) <= 100_000
