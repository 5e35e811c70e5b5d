import json
import textwrap

import pytest

HEAD = """\
import os, sys, time
import numpy as np
from iort.allocator import Allocator
from iort.disaster.contract import Allocation, Observation
from iort.errors import InputError
from iort.warehouse.contract import Floor, Moves
"""
NOBODY = "return Allocation.nobody(len(seen.robot))"


@pytest.fixture
def check(iort, tmp_path):
    """Checks an allocator with that body. Gives what is not ok, by case."""

    def run(body, *arguments, code=1, types="Observation, Allocation", making="pass"):
        (tmp_path / "my.py").write_text(
            f"{HEAD}class Mine(Allocator[{types}]):\n"
            "    def __init__(self, scenario, rng):\n"
            f"        {making}\n"
            "    def allocate(self, seen):\n" + textwrap.indent(textwrap.dedent(body), " " * 8)
        )
        result = json.loads(iort("check", "my.py:Mine", "--json", *arguments, code=code).stdout)
        return {
            finding["case"]: f"{finding['verdict']}: {finding['detail']}"
            for finding in result["findings"]
            if finding["verdict"] != "ok"
            and (finding["case"], finding["verdict"]) != ("time", "note")
        }

    return run


@pytest.mark.parametrize(("name", "preset"), [("nearest", "disaster"), ("shortest", "warehouse")])
def test_a_sound_allocator_passes_and_is_timed(iort, name, preset):
    said = iort("check", name).stdout
    assert f"{name} has no faults on {preset}." in said
    assert "A slot is 100 ms" in said


def test_each_edge_that_a_naive_allocator_misses_is_named(check):
    found = check("""
        robot = np.arange(len(seen.robot))
        return Allocation(robot % 3, robot // 3, np.full(len(robot), 0.01))
    """)
    assert set(found) == {
        "more robots than subchannels",
        "one cell with one subchannel",
        "a dead cell",
        "every cell dead",
        "a robot that hears one cell",
        "a robot out of range",
    }
    assert "In slot 2" in found["a dead cell"]
    assert "ugv_1 has a cell that is down" in found["a dead cell"]


def test_an_agent_of_fixed_size_is_told_to_decline_other_sizes(check):
    body = f"np.ones(45) @ seen.gain.ravel()\n{NOBODY}"
    found = check(body)
    assert len(found) == 3
    assert all("decline other sizes" in said and "cell -1" not in said for said in found.values())
    size = "(len(scenario.fleet.members()), len(scenario.cells))"
    check(body, code=0, making=f"if {size} != (5, 3): raise InputError('it has another size.')")


def test_an_exception_is_traced_to_the_users_line(check):
    found = check(f"seen.robot[1]\n{NOBODY}")
    assert list(found) == ["one robot"]
    assert "IndexError" in found["one robot"]
    assert "my.py, line 11" in found["one robot"]


def test_a_hang_and_a_crash_are_reported_and_the_other_cases_still_run(check):
    body = f"""
        while len(seen.robot) == 1: time.sleep(1)
        if len(seen.robot) > 9: os._exit(7)
        if not seen.power_budget_w.any(): sys.exit()
        {NOBODY}
    """
    found = check(body, "--timeout", 2)
    assert "In slot 0 it hung" in found["one robot"]
    assert "died, with code 7" in found["more robots than subchannels"]
    assert "SystemExit" in found["every cell dead"]


def test_a_slow_allocator_is_a_fault(check):
    found = check(
        f"time.sleep(0.003)\n{NOBODY}", "--set", "slot_s=0.002", "--set", "gazebo.step_s=0.002"
    )
    assert "too late" in found["time"]


@pytest.mark.parametrize(
    ("body", "making", "words"),
    [
        ("return None", "pass", "not an Allocation"),
        (NOBODY, "1 / 0", "Making it raised ZeroDivisionError"),
    ],
)
def test_a_fault_in_the_plain_scenario_is_said_once(check, body, making, words):
    (said,) = check(body, making=making).values()
    assert words in said


def test_notes_do_not_fail_the_check(check):
    body = """
        print("chatter")
        1 / seen.power_budget_w
        velocity_mps = np.random.default_rng().random((len(seen.robot), 3))
        nobody = Allocation.nobody(len(seen.robot))
        return Allocation(nobody.cell, nobody.subchannel, nobody.power_w, velocity_mps)
    """
    found = check(body, code=0, making="if len(scenario.cells) == 1: raise InputError('too few')")
    assert "divide by zero" in found["a dead cell"]
    assert "declines the scenario: too few" in found["one cell with one subchannel"]
    assert "self.rng" in found["the same seed twice"]


def test_a_planner_is_known_by_its_class_and_tried_in_the_warehouse(check):
    found = check(
        "assert seen.has_task.any()\nreturn Moves.by_cost(seen.steps_lost)", types="Floor, Moves"
    )
    assert list(found) == ["robots without tasks"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.py:Mine"], "absent.py cannot be loaded"),
        (["neerest"], "Did you mean 'nearest'?"),
        (["external"], "needs a run under ROS"),
        (["nearest", "--scenario", "warehouse"], "nearest does not work on radio.access: noma"),
        (["nearest", "--timeout", "0"], "--timeout"),
    ],
)
def test_bad_input_exits_with_2(iort, arguments, words):
    said = iort("check", *arguments, code=2).stderr
    assert words in said
    assert "Traceback" not in said
