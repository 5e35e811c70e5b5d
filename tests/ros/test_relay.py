"""Latched topics, services and actions over Wi-Fi. tests/relay has the queues on their own."""

import ctypes
import json
import subprocess
import sys
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from iort_msgs.msg import Links
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient, ActionServer
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool

from iort_ros import topics

SITE = """
extends: disaster
duration_s: 600
radio: {access: wifi}
cells: [{name: sbs_1, x_m: 10, y_m: 20}]
traffic: {uplink_bps: 0, downlink_bps: 0}
fleet: {size: 1, robots: [{name: ant, start_m: [20, 20], sim: {driver: own_node}}]}
relay:
  - {robot: ant, topic: map, remote: /map, type: nav_msgs/OccupancyGrid, direction: to_robot,
     latched: true}
  - {robot: ant, topic: lamp, type: std_srvs/srv/SetBool}
  - {robot: ant, topic: fetch, remote: /desk/fetch, type: errands/action/Fetch, priority: 1}
"""
MISTAKES = """
  - {robot: ant, topic: scan, type: std_msgs/String, reliable: true}
  - {robot: ant, topic: plan, type: std_msgs/String, latched: true}
  - {robot: ant, topic: wrong, type: std_msgs/String, max_age_s: 1}
  - {robot: ant, topic: late, type: std_msgs/String}
  - {robot: ant, topic: idle, type: std_msgs/String, reliable: true}
  - {robot: ant, topic: horn, type: std_srvs/srv/SetBool}
  - {robot: ant, topic: door, type: std_srvs/srv/SetBool}
"""


@pytest.fixture
def fetch_action(tmp_path, monkeypatch):
    """ROS installs no action, so this builds one, as a user would."""
    source, build, prefix = Path(__file__).with_name("inputs") / "errands", "build", tmp_path / "ws"
    options = ["-GNinja", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
    for command in (
        ["cmake", source, "-B", build, f"-DCMAKE_INSTALL_PREFIX={prefix}", *options],
        ["cmake", "--build", build, "--target", "install"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)
    (packages,) = prefix.glob("lib/python*/*-packages")
    paths = {"AMENT_PREFIX_PATH": prefix, "LD_LIBRARY_PATH": prefix / "lib", "PYTHONPATH": packages}
    for name, path in paths.items():
        monkeypatch.setenv(name, str(path), prepend=":")
    monkeypatch.syspath_prepend(packages)
    # This process read LD_LIBRARY_PATH at its start. A generator's library needs no later one.
    for library in sorted(prefix.glob("lib/*.so"), key=lambda f: ("_py" in f.name, f.name)):
        ctypes.CDLL(library)
    from errands.action import Fetch

    return Fetch


def test_a_map_a_service_and_an_action_cross_outages(
    fetch_action, start, terminal, cell_service, tmp_path
):
    (tmp_path / "site.yaml").write_text(SITE)
    grid = OccupancyGrid(data=[7] * 50_000)
    maps = terminal.create_publisher(OccupancyGrid, "/map", topics.LATCHED)
    maps.publish(grid)  # before there is a relay
    run = start(tmp_path / "site.yaml", "--sim", "kinematic", "--allocator", "stock")
    links, mapped, feedback, running, found = [], [], [], [], Future()

    async def fetch(goal):
        running.append(goal)
        await found
        goal.succeed()
        return fetch_action.Result(fetched=goal.request.item)

    def switch(request, _):
        return SetBool.Response(success=request.data)

    ActionServer(terminal, fetch_action, "/sim/ant/fetch", fetch)
    terminal.create_service(SetBool, "/sim/ant/lamp", switch)
    terminal.create_subscription(Links, "/sim/iort/links", links.append, 100)
    errand = ActionClient(terminal, fetch_action, "/desk/fetch")
    lamp = terminal.create_client(SetBool, "/sim/remote/ant/lamp")
    ask = cell_service("/sim/iort/cell_event")
    terminal.spin_until(lambda: errand.server_is_ready() and lamp.service_is_ready())
    terminal.spin_until(lambda: any(sum(each.goodput_bps) for each in links))
    terminal.create_subscription(OccupancyGrid, "/sim/ant/map", mapped.append, topics.LATCHED)
    terminal.spin_until(lambda: mapped)
    assert mapped == [grid]

    def outage(begin):
        """Longer than `outage_s`. Nothing that `begin` starts is done before it ends."""
        failed = ask(cell="sbs_1", action="fail").slot
        terminal.spin_until(lambda: links[-1].slot > failed + 1)
        futures, begun = begin(), links[-1].slot
        terminal.spin_until(lambda: links[-1].slot > begun + 7)
        assert not any(future.done() for future in futures)
        ask(cell="sbs_1", action="restore")
        terminal.spin_until(lambda: all(future.done() for future in futures))
        return [future.result() for future in futures]

    def send_all():
        maps.publish(OccupancyGrid(data=[8] * 50_000))
        goal = errand.send_goal_async(fetch_action.Goal(item="tea"), feedback.append)
        return goal, *(lamp.call_async(SetBool.Request(data=on)) for on in (True, False))

    def finish():
        found.set_result(None)
        return [result]

    goal, *switched = outage(send_all)
    assert [each.success for each in switched] == [True, False]
    result = goal.get_result_async()
    terminal.spin_until(lambda: running and mapped[-1].data[0] == 8)
    terminal.create_timer(0.1, lambda: found.done() or running[0].publish_feedback(walked))
    walked = fetch_action.Feedback(distance_m=2.0)
    terminal.spin_until(lambda: feedback)
    assert outage(finish)[0].result.fetched == "tea"
    assert feedback[0].feedback == walked
    run.end()
    assert run.summary()["relayed"]["ant/map"]["delivered"] == 2


def test_what_carries_nothing_is_a_fault_and_no_call_outlives_its_server(
    start, terminal, cell_service, tmp_path
):
    (tmp_path / "site.yaml").write_text(SITE.partition("relay:")[0] + "relay:" + MISTAKES)
    run = start(tmp_path / "site.yaml", "--sim", "kinematic", "--allocator", "stock")
    faults, counts, obeyed = {}, [], []

    def note(diagnostics):
        for each in diagnostics.status:
            part = each.name.removeprefix(topics.DIAGNOSTICS_PREFIX + "ant/")
            if each.level == DiagnosticStatus.OK:
                faults.pop(part, None)
            elif part != each.name:
                faults[part] = each.message

    def serve():
        def switch(request, response):
            obeyed.append(request.data)
            return response

        return terminal.create_service(SetBool, "/sim/ant/door", switch)

    def wait_slots(slots):
        wanted = len(counts) + slots
        terminal.spin_until(lambda: len(counts) >= wanted)

    topics.DIAGNOSTICS.of("/sim").subscribe(terminal, note)
    topics.RELAYED.of("/sim").subscribe(terminal, lambda each: counts.append(json.loads(each.data)))
    terminal.create_publisher(String, "/sim/ant/scan", qos_profile_sensor_data)
    for kind, name in ((String, "plan"), (Bool, "wrong"), (String, "idle")):
        terminal.create_publisher(kind, f"/sim/ant/{name}", 1)
    server, door = serve(), terminal.create_client(SetBool, "/sim/remote/ant/door")
    terminal.spin_until(lambda: len(faults) >= 3)
    assert faults == {  # the other ends may still be starting
        "scan relay": "/sim/ant/scan is published best-effort. Take out reliable: true",
        "plan relay": "/sim/ant/plan has no reliable, transient local publisher. "
        "Take out latched: true",
        "wrong relay": "/sim/ant/wrong carries std_msgs/msg/Bool, not std_msgs/msg/String",
    }

    ask = cell_service("/sim/iort/cell_event")
    terminal.spin_until(door.service_is_ready)
    ask(cell="sbs_1", action="fail")
    wait_slots(3)
    door.call_async(SetBool.Request(data=False))
    terminal.spin_until(lambda: counts[-1]["ant/door"]["queued"])
    terminal.destroy_service(server)
    terminal.spin_until(lambda: not door.service_is_ready())
    server = serve()
    terminal.spin_until(door.service_is_ready)
    ask(cell="sbs_1", action="restore")
    terminal.spin_until(lambda: "door calls" in faults)
    assert "/sim/ant/door had gone" in faults["door calls"]
    terminal.reply(lambda: door.call_async(SetBool.Request(data=True)))
    assert set(obeyed) == {True}

    server.send_response = lambda *_: terminal.destroy_service(server)  # it ends in mid-call
    door.call_async(SetBool.Request(data=True))
    terminal.spin_until(lambda: counts[-1]["ant/door"]["dropped_no_server"] == 2)
    assert counts[-1]["ant/door"]["delivered"] == len(obeyed) - 1

    terminal.spin_until(lambda: {"late relay", "horn relay", "door relay"} <= faults.keys())
    assert faults["late relay"] == "nothing publishes /sim/ant/late"
    assert faults["horn relay"] == "nothing serves /sim/ant/horn as std_srvs/srv/SetBool"
    terminal.create_publisher(String, "/sim/ant/late", 1)
    terminal.spin_until(lambda: "late relay" not in faults)
    run.end()
    assert run.summary()["faults"]["ant/late relay"] == 1
    assert "ant/idle relay" not in run.summary()["faults"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"type": "antigravity/msg/Fly"}, "relay.0.type: no message package 'antigravity'"),
        ({"type": "std_msgs/Strin"}, "Did you mean 'String'?"),
        ({"type": "std_srvs/Trigger"}, "Write std_srvs/srv/Trigger."),
        ({"remote": "/sim/ugv_1/camera"}, "it loops"),
        ({"topic": "cmd_vel", "direction": "to_robot"}, "sim.driver: own_node"),
        ({"topic": "/cmd_vel", "direction": "to_robot"}, "a real robot could obey it"),
    ],
)
def test_what_cannot_be_relayed_is_refused(iort, tmp_path, keys, message):
    relay = json.dumps([{"robot": "ugv_1", "topic": "camera", "type": "std_msgs/String"} | keys])
    refusal = iort("run", "disaster", "--sim", "kinematic", "--set", f"relay={relay}", code=2)
    assert message in refusal.stderr
    assert not (tmp_path / "runs").exists()
