import csv
import json
import subprocess
import sys
import time

import psutil
import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor


class Run:
    """A command in the background that writes a run's folder."""

    def __init__(self, command, folder, until):
        self.folder, self._until = folder, until
        self._log = folder.with_suffix(".log")
        with self._log.open("w") as log:
            self.process = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT)

    def output(self):
        return self._log.read_text()

    def rows(self):
        path = self.folder / "links.csv"
        return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []

    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    def wait_for_rows(self, more):
        wanted = len(self.rows()) + more
        self._until(lambda: len(self.rows()) >= wanted or self.process.poll() is not None)
        assert self.process.poll() is None, self.output()
        return self

    def finish(self, code=0):
        assert self.process.wait(200) == code, self.output()
        return self.summary()

    def end(self):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)


@pytest.fixture
def start(tmp_path, until):
    """Starts `iort run`, or a launch file, and ends it after the test."""
    runs = []

    def started(*arguments, launch=None):
        folder = tmp_path / f"run{len(runs)}"
        command = [sys.executable, "-m", "iort", "run", *arguments, "--no-gui", "--out", folder]
        if launch:
            command = ["ros2", "launch", "iort_bringup", launch, *arguments, f"out:={folder}"]
        runs.append(Run(list(map(str, command)), folder, until))
        return runs[-1]

    yield started
    for run in runs:
        run.end()


@pytest.fixture
def terminal():
    """A node of someone else's, with no set-up, and a way to spin it until something holds."""
    context = rclpy.Context()
    rclpy.init(context=context)
    node = rclpy.create_node("second_terminal", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)

    def spin_until(condition):
        deadline_s = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline_s
            executor.spin_once(timeout_sec=0.05)

    node.spin_until = spin_until
    yield node
    node.destroy_node()
    rclpy.shutdown(context=context)
