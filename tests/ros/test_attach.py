"""`iort attach` beside a simulator that the test plays."""

import csv
import json
import re
import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import Odometry
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from iort.deployment.slot_counter import SlotCounter
from iort_ros import topics
from iort_ros.link_diagnostics import LINK_PREFIX

FLEET = """
setting: warehouse
site: {columns: 40, rows: 20}
radio: {access: wifi}
traffic: {uplink_bps: 1e5}
fleet:
  robots:
    - {name: rover, pose: {source: tf}}
    - {name: parked, pose: {source: localiser}}
    - {name: wheeled, start_m: [5.5, 15.5]}
    - {name: leaver, pose: {map_frame: world}}
    - {name: ghost, pose: {source: tf}, traffic: {uplink_bps: 1e9}}
"""


class Simulator:
    """The rover and the wheeled robot go east at 1 m/s from time 0."""

    def __init__(self, node):
        self.time_ms, self.odometry = 0, {"wheeled": "odom", "leaver": "world"}
        self._clock = node.create_publisher(Clock, "/clock", 10)
        self._tf = node.create_publisher(TFMessage, "/tf", 10)
        self._odom = {name: topics.ODOM.of(name).publisher(node) for name in self.odometry}
        parked = PoseWithCovarianceStamped()
        parked.header.frame_id, parked.pose.pose.position.y = "map", 7.0
        self._amcl = node.create_publisher(type(parked), "/parked/amcl_pose", topics.LATCHED)
        self._amcl.publish(parked)

    def wait_to_be_heard(self, run):
        """Poses come before the clock does, so that the first slot has them."""
        publishers = (self._tf, *self._odom.values())
        run.wait_until(lambda: all(each.get_subscription_count() for each in publishers))
        for _ in range(30):
            self.publish(clock=False)
            time.sleep(0.01)
        run.wait_until(lambda: self.publish() and run.rows())

    def publish(self, clock=True):
        stamp, x_m = Time(nanoseconds=self.time_ms * 10**6).to_msg(), self.time_ms / 1000
        transform = TransformStamped(child_frame_id="rover/base_link")
        transform.header.frame_id, transform.header.stamp = "map", stamp
        transform.transform.translation.x = x_m
        self._tf.publish(TFMessage(transforms=[transform]))
        for name, frame in self.odometry.items():
            odometry = Odometry()
            odometry.header.frame_id, odometry.header.stamp = frame, stamp
            odometry.pose.pose.position.x = x_m
            self._odom[name].publish(odometry)
        if clock:
            self._clock.publish(Clock(clock=stamp))
        return True

    def run(self, seconds, pace):
        for _ in range(round(seconds * 100)):
            self.time_ms += 10
            self.publish()
            time.sleep(0.01 / pace)


def events(run, part):
    with (run.folder / "events.csv").open() as file:
        return [row["message"] for row in csv.DictReader(file) if row["part"] == part]


def published(node):
    """The topics that each other node publishes."""
    return {
        (space, name): {
            topic for topic, _ in node.get_publisher_names_and_types_by_node(name, space)
        }
        for name, space in node.get_node_names_and_namespaces()
        if name != node.get_name()
    }


def test_slots_follow_the_users_clock_whoever_comes_and_goes(start, terminal, iort, tmp_path):
    (file := tmp_path / "fleet.yaml").write_text(FLEET)
    run, simulator = start(file, "--namespace", "radio", command="attach"), Simulator(terminal)

    def column(robot, name="x_m"):
        return [float(row[name]) for row in run.rows() if row["robot"] == robot]

    def slots_after(seconds, pace, wanted):
        simulator.run(seconds, pace)
        run.wait_until(lambda: simulator.publish() and len(column("rover")) >= wanted)
        for _ in range(30):  # paused, as Gazebo is: it goes on repeating its time
            simulator.publish()
            time.sleep(0.01)
        return len(column("rover"))

    statuses = []
    topics.DIAGNOSTICS.of("/radio").subscribe(terminal, lambda each: statuses.extend(each.status))
    simulator.wait_to_be_heard(run)
    assert slots_after(1, 2, 11) == 11
    second = start(file, "--namespace", "radio", command="attach")
    assert second.process.wait(60) == 2
    assert "already running" in second.output() and not second.folder.exists()
    del simulator.odometry["leaver"]
    assert slots_after(4, 2, 51) == 51
    assert slots_after(2, 4, 71) == 71
    simulator.time_ms = 0
    assert slots_after(0, 1, 71) == 71
    assert slots_after(1, 2, 81) == 81

    def linked():
        return {each.hardware_id for each in statuses if each.name.startswith(LINK_PREFIX)}

    terminal.spin_until(lambda: "rover" in linked())
    assert "ghost" not in linked()

    outputs = published(terminal)
    assert {space for space, _ in outputs} == {"/radio"}
    outputs = set().union(*outputs.values()) - {"/rosout", "/parameter_events"}
    assert {"/radio/iort/links", "/radio/iort/markers", "/radio/diagnostics"} <= outputs
    assert all(topic.startswith("/radio/") for topic in outputs)
    assert not [each for each in outputs if re.search("cmd_vel|commands|orders|motion", each)]

    run.process.send_signal(signal.SIGINT)
    summary = run.finish()
    assert column("rover", "time_s") == pytest.approx(np.arange(81) / 10)
    assert np.diff(column("rover")[:71]).min() >= 0
    assert column("rover")[70] > 5 > 1.01 > column("rover")[-1]
    assert 5.5 <= column("wheeled")[-1] < 6.51  # its odometry's reset was no jump
    assert column("parked", "y_m")[-1] == 7
    assert column("parked", "time_s")[-1] == 8
    assert 5.5 < column("leaver", "time_s")[-1] < 7
    assert column("ghost") == []
    assert np.mean(column("rover", "qos_met")) > 0.8  # the ghost's traffic is not on the air
    assert summary["collisions"] is summary["distance_m"] is None
    assert re.findall(r"of (\d+) robots at QoS", run.output())[-1] in ("3", "4")
    assert summary["robots_never_present"] == ["ghost"]
    assert "ghost/base_link on /tf" in events(run, "ghost pose")[0]
    assert events(run, "clock")[-1] == "the simulation was reset, and /clock reads 0.100 s"
    (run.folder / "report.html").unlink()
    iort("report", run.folder)
    assert "There is no baseline" in (run.folder / "report.html").read_text()


@pytest.mark.parametrize("preset", ["disaster", "warehouse"])
def test_it_follows_the_wall_clock_on_the_papers_access(preset, start, terminal):
    robots = [{"name": name, "pose": {"source": "tf"}} for name in ("rover", "ghost")]
    fleet = f"fleet={json.dumps({'size': 2, 'robots': robots})}"
    run = start(preset, "--wall-clock", "--duration", 1, "--set", fleet, command="attach")
    simulator = Simulator(terminal)
    terminal.spin_until(lambda: simulator.publish() and run.process.poll() is not None)
    summary = run.finish()
    assert (summary["slots"], {row["robot"] for row in run.rows()}) == (10, {"rover"})
    mean_bps = np.mean([float(row["throughput_bps"]) for row in run.rows()])
    assert summary["throughput_bps"] == pytest.approx(mean_bps)


def test_a_relay_that_was_held_up_delivers_nothing_past_its_greatest_age(start, terminal, tmp_path):
    relay = "relay: [{robot: parked, topic: at, type: rosgraph_msgs/Clock, max_age_s: 0.2}]"
    (file := tmp_path / "fleet.yaml").write_text(FLEET + relay)
    run, simulator, ages_s = start(file, "--wall-clock", command="attach"), Simulator(terminal), []

    def note(message, info):
        ages_s.append((info["source_timestamp"] - Time.from_msg(message.clock).nanoseconds) / 1e9)

    def send():
        publisher.publish(Clock(clock=terminal.get_clock().now().to_msg()))

    publisher = terminal.create_publisher(Clock, "/parked/at", 10)
    terminal.create_subscription(Clock, "/remote/parked/at", note, 100)
    terminal.create_timer(0.1, lambda: simulator.publish() and send())
    terminal.spin_until(lambda: len(ages_s) > 2 or run.process.poll() is not None)
    (process,) = (each for each in run.process.children() if "/relay " in " ".join(each.cmdline()))
    process.suspend()
    send()
    time.sleep(0.8)
    process.resume()
    before = len(ages_s)
    terminal.spin_until(lambda: len(ages_s) > before + 2)
    assert max(ages_s) < 0.7  # a busy machine may also hold it up between its check and the stamp


def test_odometry_with_no_start_is_refused_before_anything_starts(iort, tmp_path):
    assert "Give start_m" in iort("attach", "warehouse_wifi", code=2).stderr
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("topic", "words"), [(topics.SCENARIO, "another namespace"), (topics.STATUS, "real robot")]
)
def test_it_ends_beside_a_station_or_a_real_robot_that_it_could_command(
    topic, words, start, terminal, tmp_path
):
    relay = "relay: [{robot: rover, topic: go, type: std_msgs/Bool, direction: to_robot}]"
    (file := tmp_path / "fleet.yaml").write_text(FLEET + relay)
    if chosen := topic is topics.STATUS:
        (tmp_path / "run0").mkdir()
        (tmp_path / "run0/notes.txt").touch()
    run, publisher = start(file, command="attach"), topic.publisher(terminal)
    terminal.spin_until(lambda: publisher.publish(topic.type()) or run.process.poll() is not None)
    _following, error = filter(None, run.output().splitlines())
    assert run.process.returncode == 1
    assert error.startswith("Error: ") and words in error
    assert [each.name for each in tmp_path.glob("run0/*")] == ["notes.txt"] * chosen
    assert run.folder.exists() == chosen


@pytest.mark.parametrize("step_s", [0.001, 0.03, 0.1, 1.0])
def test_there_is_one_slot_for_each_tenth_of_a_second_however_the_clock_steps(step_s):
    counter, time_s, slots = SlotCounter(0.1), 0.0, 0
    for _ in range(round(30 / step_s) + 1):
        slots += counter.advance(int(time_s * 1e9)) + counter.advance(int(time_s * 1e9) - 10**6)
        time_s += step_s
    assert slots == 301
    assert (counter.advance(3600 * 10**9), counter.jump_s) == (0, 3570)
    assert (counter.advance(0), counter.jump_s) == (0, -3600)
