"""Gazebo waits for the nodes, and a world that cannot go on ends the run."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

INPUTS = Path(__file__).with_name("inputs")
FLAT_OUT = ("--set", "gazebo.real_time_factor=0")


def gz_service(run, name, kind, request):
    """As from a second terminal, with the partition that the run has printed."""
    partition = re.search(r"GZ_PARTITION=([\w-]+)", run.output())[1]
    command = ["gz", "service", "-s", f"/world/iort/{name}", "--reqtype", f"gz.msgs.{kind}"]
    command += ["--reptype", "gz.msgs.Boolean", "--timeout", "5000", "--req", request]
    subprocess.run(command, env=os.environ | {"GZ_PARTITION": partition, "GZ_IP": "127.0.0.1"})


def test_25_carriers_flat_out_and_paused_for_5_s_lose_no_row_and_touch_nothing(start):
    run = start("warehouse", *FLAT_OUT, "--duration", 20).wait_for_rows(25 * 20)
    run.process.send_signal(signal.SIGSTOP)
    time.sleep(5)
    assert len(run.rows()) < 25 * 200
    run.process.send_signal(signal.SIGCONT)
    summary = run.finish()
    assert run.table("time_s")[:, 0, 0] == pytest.approx(np.arange(200) / 10)
    assert (summary["collisions"], "poses" in summary["faults"]) == (0, False)
    assert summary["distance_m"] > 10 and summary["least_separation_m"] > 0.6


def test_a_reset_ends_the_run_with_its_cause(start, tmp_path):
    robots = "fleet.robots=[{name: world, pose: {start_yaw_deg: 90}}]"  # a name that SDF reserves
    run = start("disaster", "--duration", 600, "--set", robots, out="12:30").wait_for_rows(25)
    for _ in range(10):  # Gazebo forgets a reset that shares an iteration with a request to step
        if run.process.poll() is None and not (run.folder / "summary.json").exists():
            gz_service(run, "control", "WorldControl", "reset: {all: true}")
            time.sleep(1)
    assert not run.finish(code=1)["complete"]
    assert "world was reset" in run.output() and "FATAL" not in run.output()
    assert np.abs(np.diff(run.position_m(), axis=0)).max() < 1


def test_a_world_that_does_not_load_ends_the_run_with_gazebos_error(start):
    run = start(INPUTS / "world/old_sdf.yaml")
    assert run.process.wait(60) == 1
    assert "name collision" in run.output()


def test_differential_carriers_do_their_tasks(start):
    """Their model names its drive as Ignition did."""
    cart = {"model": str(INPUTS / "wheels/cart.sdf")}
    robots = [{"name": f"cart_{number}", "sim": cart} for number in range(6)]
    floor = ("--set", "site={columns: 12, rows: 12}", "--set", f"fleet.robots={robots}")
    summary = start("warehouse", *floor, *FLAT_OUT, "--robots", 6, "--duration", 30).finish()
    assert summary["collisions"] == 0
    assert summary["tasks_done"] >= 3


def test_a_hung_allocator_makes_slots_late_and_does_not_hold_gazebo(start, tmp_path):
    (tmp_path / "hung.py").write_text(
        "import time\nfrom iort.disaster.allocators.nearest import Nearest\n"
        "class Hung(Nearest):\n    def allocate(self, asked): time.sleep(600)"
    )
    run = start("disaster", "--duration", 1, "--allocator", f"{tmp_path}/hung.py:Hung")
    assert run.finish()["late_slots"] == 10
