"""The example of `iort attach`, in Gazebo."""

import csv
import json
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from ament_index_python.packages import get_package_prefix

EXAMPLE = Path(__file__).parents[2] / "examples" / "attach"
GAZEBO = ("gz", "sim", "-s", "--headless-rendering")


@pytest.fixture
def start_all(tmp_path, monkeypatch):
    """Starts commands that share a log and a Gazebo partition."""
    pytest.importorskip("iort_gazebo")
    monkeypatch.setenv("GZ_PARTITION", uuid.uuid4().hex)
    monkeypatch.setenv("GZ_IP", "127.0.0.1")

    def started(*commands):
        for command in commands:
            process = psutil.Popen(command, cwd=tmp_path, stdout=log, stderr=subprocess.STDOUT)
            waits.callback(process.wait, 90)
            signals.callback(process.send_signal, signal.SIGINT)

    with (tmp_path / "log").open("w") as log, ExitStack() as waits, ExitStack() as signals:
        yield started


def bridge():
    program = f"{get_package_prefix('iort_gazebo')}/lib/iort_gazebo/bridge"
    return [program, "--ros-args", "-p", f"config_file:={EXAMPLE / 'bridge.yaml'}"]


def test_iort_takes_few_lines_of_the_example():
    assert (EXAMPLE / "yard.launch.py").read_text().count("  # iort\n") <= 5
    assert len((EXAMPLE / "scenario.yaml").read_text().splitlines()) <= 15


def test_the_examples_camera_degrades_stops_and_recovers(
    start_all, terminal, iort, tmp_path, until
):
    """Under `ros2 launch` where there is one, and else by the guide's commands."""
    if shutil.which("ros2"):
        start_all(["ros2", "launch", EXAMPLE / "yard.launch.py"])
    else:
        start_all(
            [sys.executable, "-m", "iort", "attach", EXAMPLE / "scenario.yaml"],
            bridge(),
            [sys.executable, EXAMPLE / "patrol.py"],
            [sys.executable, EXAMPLE / "viewer.py"],
            [*GAZEBO, "-r", EXAMPLE / "world.sdf"],
        )

    def stream():
        """A letter for each second: full, degraded, or none."""
        seconds = re.findall(
            r"m: (\d+) frames(?:, ([\d.]+) s old)?", (tmp_path / "log").read_text()
        )
        return "".join(
            "n" if frames == "0" else "F" if int(frames) >= 8 and float(age) < 0.35 else "d"
            for frames, age in seconds
        )

    until(stream, limit_s=240)
    status = json.loads(iort("status", "--json").stdout)
    assert status["attached"] and "cell" in status["robots"]["rover"]["link"]
    until(lambda: re.search("F.*ddnn.*F", stream()), limit_s=240)
    drivers = terminal.get_publishers_info_by_topic("/rover/cmd_vel")
    assert [each.node_name for each in drivers] == ["patrol"]
    (links,) = tmp_path.glob("runs/*/links.csv")
    rows = csv.DictReader(links.read_text().split("\n")[:-1])
    assert {row["qos_met"] for row in rows if float(row["x_m"]) > 17} == {"0"}


def test_slots_follow_gazebo_at_half_and_over_twice_real_time_and_across_pauses(
    start_all, start, tmp_path, until
):
    """With `-s`, it prints the speeds that Gazebo reached."""
    from iort_gazebo.bindings import message_type, transport

    blind = re.sub(
        r"<plugin [^>]*Sensors.*?</plugin>", "", (EXAMPLE / "world.sdf").read_text(), flags=re.S
    )
    (tmp_path / "world.sdf").write_text(blind)
    start_all([*GAZEBO, tmp_path / "world.sdf"], bridge())
    run, gazebo = (
        start(EXAMPLE / "scenario.yaml", "--set", "relay=[]", command="attach"),
        transport.Node(),
    )

    def ask(service, request):
        arguments = request, type(request), message_type("boolean", "Boolean"), 1000
        until(lambda: gazebo.request(f"/world/yard/{service}", *arguments)[0])

    def run_to(time_s, pace):
        ask(
            "set_physics",
            message_type("physics", "Physics")(real_time_factor=pace, max_step_size=0.05),
        )
        control = message_type("world_control", "WorldControl")(run_to_sim_time={"sec": time_s})
        ask("control", control)
        started_s, before = time.monotonic(), times_s()
        run.wait_until(lambda: times_s()[-1:] >= [time_s])
        reached = (time_s - max(before, default=0)) / (time.monotonic() - started_s)
        print(f"{reached:.2f} times real time, where {pace} was asked")
        time.sleep(0.5)  # paused
        return times_s()

    def times_s():
        return [float(row["time_s"]) for row in run.rows()]

    run.wait_until(lambda: "/clock reads 0.000 s" in run.output())
    first = round(10 * run_to(1, 0.5)[0])  # the first slot that had a pose
    assert first <= 5
    assert run_to(7, 2.5) == pytest.approx([slot / 10 for slot in range(first, 71)])
    run.end()
    assert run.summary()["slots"] == 71
