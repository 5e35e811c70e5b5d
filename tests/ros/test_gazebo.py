import json
import re
import signal
import xml.etree.ElementTree as ElementTree

import numpy as np
import psutil
import pytest
from nav_msgs.msg import Odometry

from iort.scenario.loading import load_scenario
from iort_gazebo.bridge_file import bridge_entries
from iort_gazebo.world import world_sdf


@pytest.mark.parametrize(
    "drives", ["{ugv: diff_drive, drone: velocity}", "{ugv: velocity, drone: multicopter}"]
)
def test_robots_move_in_gazebo_and_the_radio_uses_their_poses(drives, start, terminal):
    gazebo = f"gazebo={{real_time_factor: 2, drive: {drives}}}"
    run, reported_m = start("disaster", "--duration", 600, "--set", gazebo), set()
    terminal.create_subscription(
        Odometry, "/sim/ugv_1/odom", lambda m: reported_m.add(f"{m.pose.pose.position.x:.3f}"), 100
    )
    terminal.spin_until(lambda: len(reported_m & {row["x_m"] for row in run.rows()}) > 50)
    run.wait_until(lambda: len(run.rows()) >= 5 * 100).end()
    assert "mpdqn" in run.summary()["answers_by_allocator"]

    position_m, time_s = run.position_m()[:100], run.table("time_s")[:100, 0, 0]
    distance_m = np.linalg.norm(np.diff(position_m[30:], axis=0), axis=-1).sum(axis=0)
    assert distance_m / (time_s[-1] - time_s[30]) * 3.6 == pytest.approx([10] * 5, rel=0.5)
    assert np.abs(position_m[:, :3, 2]).max() < 0.05
    assert position_m[:, 3:, 2].min() > 19
    # Gazebo runs on past a plug-in that it cannot set up.
    assert not re.search(r"\[err", (run.folder / "logs/gazebo.log").read_text(), re.IGNORECASE)


@pytest.mark.parametrize(
    ("victim", "how", "code"),
    [("iort", signal.SIGINT, 130), ("gazebo", signal.SIGKILL, 1)],
)
def test_an_end_leaves_no_process_and_keeps_the_results(victim, how, code, start):
    run = start("disaster", "--duration", 600).wait_for_rows(25)
    children = run.process.children(recursive=True)
    (gazebo,) = (each for each in children if any("world.sdf" in word for word in each.cmdline()))
    (gazebo if victim == "gazebo" else run.process).send_signal(how)
    summary = run.finish(code)
    assert [each for each in children if each.is_running()] == []
    assert (summary["complete"], len(run.rows())) == (False, 5 * summary["slots"])
    assert ("gazebo ended (SIGKILL)" in run.output()) == (victim == "gazebo")


def test_no_child_outlives_a_run_that_is_killed(start, until):
    run = start("disaster", "--duration", 600).wait_for_rows(5)
    children = run.process.children(recursive=True)
    run.process.kill()
    until(lambda: all(not c.is_running() or c.status() == psutil.STATUS_ZOMBIE for c in children))
    assert len(children) >= 3


def test_two_runs_at_once_do_not_hear_each_other(start):
    still = start("disaster", "--duration", 600, "--set", "mobility.speed_kmh=0").wait_for_rows(5)
    moving = start("disaster", "--duration", 3, "--seed", 1)
    assert moving.finish()["distance_m"] > 3
    assert "ROS_DOMAIN_ID=1" in moving.output()
    still.process.terminate()
    assert still.finish(code=143)["distance_m"] < 0.05
    assert still.summary()["refused_slots"] == 0


def test_doctor_sees_a_robot_move(iort):
    states = {each["part"]: each["state"] for each in json.loads(iort("doctor", "--json").stdout)}
    assert (states["ROS run"], states["Gazebo run"]) == ("ok", "ok")


@pytest.mark.parametrize(
    ("changes", "step_s"),
    [
        ({}, 0.02),
        ({"slot_s": 0.03}, 0.015),
        ({"fleet.size": 100}, 0.05),
        ({"fleet.size": 100, "gazebo.drive.drone": "multicopter"}, 0.005),
        ({"gazebo.step_s": 0.001}, 0.001),
    ],
)
def test_the_physics_step_suits_the_fleet_and_divides_the_slot(changes, step_s):
    world = ElementTree.fromstring(world_sdf(load_scenario("disaster", changes)))
    assert float(world.findtext(".//max_step_size")) == pytest.approx(step_s)


@pytest.mark.parametrize("preset", ["disaster_town", "warehouse"])
def test_a_world_holds_every_robot_and_fetches_nothing(preset):
    scenario = load_scenario(preset, {"name": '</world><b>&"'})
    world = ElementTree.fromstring(world_sdf(scenario))
    names = [model.get("name") for model in world.iter("model")]
    assert len(set(names)) == len(names)
    assert {thing.name for thing in (*scenario.fleet.members(), *scenario.cells)} <= set(names)
    assert [*world.iter("include"), *world.iter("uri"), *world.iter("b")] == []


def test_the_bridge_file_is_one_that_ros_gz_bridge_accepts():
    """The keys and pairs are those of its Jazzy branch, which ignores others without a word."""
    keys = {"ros_topic_name", "gz_topic_name", "ros_type_name", "gz_type_name", "direction"}
    pairs = {
        ("rosgraph_msgs/msg/Clock", "gz.msgs.Clock"): "GZ_TO_ROS",
        ("nav_msgs/msg/Odometry", "gz.msgs.Odometry"): "GZ_TO_ROS",
        ("geometry_msgs/msg/TwistStamped", "gz.msgs.Twist"): "ROS_TO_GZ",
    }
    entries = bridge_entries(["ugv_1", "drone_1"], "/sim")
    for entry in entries:
        assert entry.keys() == keys
        assert entry["direction"] == pairs[entry["ros_type_name"], entry["gz_type_name"]]
    own = [
        f"/sim/{robot}/{topic}" for robot in ("ugv_1", "drone_1") for topic in ("odom", "cmd_vel")
    ]
    assert [entry["ros_topic_name"] for entry in entries] == ["/clock", *own]
