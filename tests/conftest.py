import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parent.parent


@pytest.fixture
def iort(tmp_path):
    """Runs the command in a scratch folder, and checks its exit code."""

    def run(*arguments, code=0, **options):
        command = [sys.executable, "-m", "iort", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=240, **options
        )
        assert done.returncode == code, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def until():
    """Waits for a condition and returns its value. The limit only keeps a failure from hanging."""

    def wait(condition, limit_s=90):
        deadline_s = time.monotonic() + limit_s
        while not (value := condition()):
            assert time.monotonic() < deadline_s, f"still false after {limit_s} s"
            time.sleep(0.05)
        return value

    return wait
