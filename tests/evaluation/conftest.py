import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from iort.cli.main import main

MINE = """
from iort.disaster.allocators.nearest import Nearest
from {module} import SHARE


class Mine(Nearest):
    observes = "=1+1 [red]$\\\\oops$"

    def allocate(self, observation):
        answer = super().allocate(observation)
        answer.power_w[:] *= SHARE * self.scenario.allocator.settings.get("share", 1.0)
        return answer
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def mine(tmp_path):
    """my.py:Mine, which imports a file beside it. Returns the two files."""
    beside = tmp_path / f"beside_{abs(hash(tmp_path))}.py"
    beside.write_text("SHARE = 0.5\n")
    (tmp_path / "my.py").write_text(MINE.format(module=beside.stem))
    return tmp_path / "my.py", beside


@pytest.fixture
def attempt():
    """`iort evaluate` in this process. Later options replace the short run that it asks for."""

    def run(line):
        source, *options = line.split()
        command = ["evaluate", source, "--seeds", "3", "--duration", "1", *options]
        return CliRunner().invoke(main, command, catch_exceptions=False)

    return run


@pytest.fixture
def evaluate(attempt, monkeypatch):
    """What it prints with --json. It draws nothing, which is most of a short evaluation's time."""

    def run(line):
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "matplotlib", None)
            result = attempt(f"{line} --json")
        assert result.exit_code == 0, result.output
        return json.loads(result.output[result.output.index("{") :])

    return run


@pytest.fixture
def start():
    """Starts `iort` as a process of its own, and ends it with the test."""
    started = []

    def run(line):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-m", "iort", *line.split()]
        started.append(
            subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
        )
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()
