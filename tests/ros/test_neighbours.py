"""A simulation beside other ROS nodes: one clock, standard frames, any names, one machine."""

import time
from dataclasses import replace

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock

from iort.core.slot import Poses
from iort.disaster.allocators.nearest import Nearest
from iort.errors import RunError
from iort.roaming.station import MeasuredRadio
from iort_bringup.isolation import local_environment
from iort_ros import topics
from iort_ros.allocator import AllocatorNode
from iort_ros.allocator_client import AllocatorClient
from iort_ros.kinematic_fleet import KinematicFleetNode
from iort_ros.link_diagnostics import LinkDiagnostics
from iort_ros.mobility import MobilityNode
from iort_ros.process import start_ros
from iort_ros.radio import RadioNode
from iort_ros.recorder import RecorderNode
from iort_ros.wire import to_message


@pytest.fixture
def make(tmp_path):
    """Makes nodes in this process, each under another name than its own."""
    executor, nodes = start_ros([]), []

    def made(node_class, **parameters):
        values = [Parameter(name, value=value) for name, value in parameters.items()]
        renaming = ["--ros-args", "-r", f"__node:=renamed_{len(nodes)}"]
        nodes.append(node_class(namespace="/sim", cli_args=renaming, parameter_overrides=values))
        executor.add_node(nodes[-1])
        return nodes[-1]

    def spin_until(condition):
        deadline_s = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline_s
            executor.spin_once(timeout_sec=0.01)

    made.spin_until, made.executor = spin_until, executor
    yield made
    executor.shutdown()
    for node in nodes:
        node.destroy_node()
    rclpy.shutdown()


def test_renamed_nodes_run_and_wait_for_a_recorder_that_stalls(make, tmp_path):
    radio, recorder = make(RadioNode), make(RecorderNode, out=str(tmp_path))
    make(MobilityNode), make(AllocatorNode, allocator="nearest")
    make(KinematicFleetNode, lockstep=True)
    make.spin_until(lambda: recorder.started)
    make.executor.remove_node(recorder)
    resume_s = time.monotonic() + 2
    make.spin_until(lambda: radio.opened_slots > 40 and time.monotonic() > resume_s)
    assert radio.opened_slots < topics.EVERY_SLOT.depth
    make.executor.add_node(recorder)
    make.spin_until(lambda: radio.opened_slots > topics.EVERY_SLOT.depth)


def test_a_deadline_that_was_queued_before_a_slot_opened_does_not_make_it_late(make):
    radio, closed = make(RadioNode, deadline_s=3600.0), []
    radio._client._deliver = lambda links, **_: closed.append(links.fault)
    radio.open_slot(radio.setting.roster(radio.scenario).start)
    radio._client._on_deadline()
    assert closed == []
    radio._client._sent_s -= 3600
    radio._client._on_deadline()
    assert closed == ["late"]


def test_a_gap_in_the_poses_is_a_fault(make, tmp_path):
    radio, recorder = make(RadioNode), make(RecorderNode, out=str(tmp_path))
    mobility, _ = make(MobilityNode), make(AllocatorNode, allocator="nearest")
    problems, publisher = [], topics.POSES.publisher(mobility)
    topics.DIAGNOSTICS.subscribe(mobility, lambda m: problems.extend(s.message for s in m.status))
    poses = to_message(radio.setting.roster(radio.scenario).start, topics.POSES.type)
    make.spin_until(lambda: publisher.publish(poses) or recorder.started)
    poses.time_s = 0.5
    publisher.publish(poses)
    make.spin_until(lambda: "none came for 4 slots" in problems)


def test_a_real_client_has_a_link_on_diagnostics_even_without_a_pose(make, repository):
    node = make(MobilityNode, scenario=str(repository / "examples/deployment/wifi.yaml"))
    radio, start = MeasuredRadio(node.scenario), node.setting.roster(node.scenario).start
    radio.open(replace(start, pose_age_s=np.full(len(start.robot), np.inf)))
    links, statuses, diagnostics = radio.close(None), [], LinkDiagnostics(node)
    links.cell[0] = 0
    for _ in range(2):  # the first is taken for the recorder
        topics.DIAGNOSTICS.subscribe(node, lambda message: statuses.extend(message.status))
    make.spin_until(lambda: diagnostics.add(links) or statuses)
    assert {each.hardware_id for each in statuses} == {start.robot[0]}


def test_a_swapped_allocator_and_a_fallback_are_warmed_up(make, monkeypatch):
    warmed = []
    monkeypatch.setattr(Nearest, "warm_up", lambda self: warmed.append(self))
    node = make(AllocatorNode, allocator="search")
    assert node.set_parameters([Parameter("allocator", value="nearest")])[0].successful
    AllocatorClient(make(KinematicFleetNode), None, print, None, Nearest(node.scenario, None))
    assert len(warmed) == 2


def test_a_clock_reading_from_an_earlier_stall_is_not_taken_for_a_reset(make):
    from iort_ros.stepping import WorldStepper

    stepper, reading = WorldStepper(make(MobilityNode), 0.1, 0, bool, str), Clock()

    def stall(clock_ns=None):
        reading.clock.nanosec = clock_ns or 0
        for _ in range(30):
            stepper._check()
            if clock_ns:
                stepper._on_clock(reading)

    for time_s, clock_ns in ((0.1, 100_000_000), (0.2, None)):
        stepper.on_poses(time_s)
        stepper.on_commands_sent()
        stall(clock_ns)
    with pytest.raises(RunError, match="reset"):
        stall(1)


def test_a_kinematic_run_has_one_clock_and_obeys_either_twist(start, terminal):
    robots = "[{name: mine, start_m: [9, 0], pose: {start_yaw_deg: 90}, sim: {driver: own_node}}]"
    start("disaster", "--sim", "kinematic", "--duration", 600, "--set", f"fleet.robots={robots}")
    clocks, odometry, diagnostics, forward = [], [], [], Twist()
    forward.linear.x = 2.0
    terminal.create_subscription(Clock, "/clock", lambda m: clocks.append(m.clock), 100)
    terminal.create_subscription(Odometry, "/sim/mine/odom", odometry.append, 100)
    terminal.create_subscription(DiagnosticArray, "/sim/diagnostics", diagnostics.append, 10)
    commands = terminal.create_publisher(Twist, "/sim/mine/cmd_vel", 1)
    timer = terminal.create_timer(0.05, lambda: commands.publish(forward))
    terminal.spin_until(lambda: odometry and odometry[-1].pose.pose.position.y > 1 and diagnostics)
    last = odometry[-1]
    terminal.spin_until(lambda: last.header.stamp in clocks)
    assert (last.header.frame_id, last.child_frame_id) == ("mine/odom", "mine/base_link")
    assert diagnostics[-1].header.stamp.sec < 600

    timer.cancel()
    terminal.destroy_publisher(commands)
    stamped = terminal.create_publisher(TwistStamped, "/sim/mine/cmd_vel", 1)
    terminal.spin_until(stamped.get_subscription_count)


def test_transforms_lead_from_the_map_through_odom_to_each_robot():
    from iort_ros.frames import transforms

    place_m, yaw_rad = np.array([[1.0, 2, 3]]), np.array([np.pi / 2])
    poses = Poses(time_s=7, robot=("a",), position_m=place_m, velocity_mps=place_m, yaw_rad=yaw_rad)
    odom, base = transforms(poses)
    assert (odom.header.frame_id, odom.child_frame_id) == ("map", "a/odom")
    assert (base.header.frame_id, base.child_frame_id) == ("a/odom", "a/base_link")
    place, turn = base.transform.translation, base.transform.rotation
    assert (base.header.stamp.sec, place.x, place.y, place.z) == (7, 1, 2, 3)
    assert (turn.x, turn.y, turn.z, turn.w) == pytest.approx((0, 0, 0.5**0.5, 0.5**0.5))


def test_a_simulation_is_refused_under_zenoh(iort, monkeypatch, tmp_path):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    assert "rmw_fastrtps_cpp" in iort("run", "disaster", "--sim", "kinematic", code=2).stderr
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(("text", "kept"), [("<initialPeersList/>", False), ("<profiles/>", True)])
def test_a_simulation_drops_dds_settings_that_name_peers(text, kept, monkeypatch, tmp_path):
    (tmp_path / "own.xml").write_text(text)
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(tmp_path / "own.xml"))
    environment = local_environment(0)
    assert environment.get("FASTRTPS_DEFAULT_PROFILES_FILE") == (None if kept else "")
    assert environment["CYCLONEDDS_URI"] == ""
