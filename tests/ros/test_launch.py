import shutil
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    not shutil.which("ros2"), reason="`ros2 launch` comes only with a full ROS 2 install"
)


@pytest.mark.parametrize(("setting", "allocator"), [("disaster", "search"), ("warehouse", "dqn")])
def test_a_launch_file_runs_gazebo_with_its_arguments(setting, allocator, start):
    arguments = ["gui:=false", f"allocator:={allocator}", "robots:=4", "seed:=9", "duration:=5"]
    summary = start(*arguments, launch=f"{setting}.launch.py").finish()
    asked = {"allocator": allocator, "robots": 4, "seed": 9, "slots": 50}
    assert {key: summary[key] for key in asked} == asked
    assert summary["distance_m"] > 3.5  # the first commands may come late, which costs a step


def test_ctrl_c_ends_a_launch_and_keeps_its_results(start):
    run = start("sim:=kinematic", "scenario:=disaster_town", launch="disaster.launch.py")
    children = run.wait_for_rows(100).process.children(recursive=True)
    run.process.send_signal(signal.SIGINT)
    summary = run.finish()
    assert (summary["robots"], summary["complete"]) == (25, False)
    assert [each for each in children if each.is_running()] == []


def test_a_launch_refuses_a_bad_argument_before_anything_starts(start):
    run = start("allocator:=serch", launch="disaster.launch.py")
    assert run.process.wait(60) == 1
    assert "Did you mean 'search'?" in run.output()
    assert not run.folder.exists()


def test_a_launched_robot_joins_a_launched_station(start, repository, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    examples = repository / "examples" / "deployment"
    scenario = f"scenario:={examples / 'yard.yaml'}"
    station = start(scenario, launch="station.launch.py")
    start(scenario, "name:=scout", launch="robot.launch.py")
    with subprocess.Popen([sys.executable, examples / "stand_in_robot.py", "scout"]) as base:
        try:
            station.wait_until(lambda: any(row["cell"] != "-1" for row in station.rows()))
        finally:
            base.terminate()
    station.process.send_signal(signal.SIGINT)
    assert station.finish()["allocator"] == "mpdqn"
    assert {row["robot"] for row in station.rows()} == {"scout"}
