"""The two halves of a real deployment: the station's nodes, and one robot's."""

import uuid
from pathlib import Path

from iort.deployment.checks import refuse_unfit_station, robot_named, wifi_interface_of
from iort.errors import InputError, likely_fix
from iort.results.folder import claim_folder
from iort.runtime.coverage.live_map import LEARNED_MAP_FILE
from iort.scenario.keys import Scenario
from iort.scenario.loading import load_scenario, presets
from iort_bringup.isolation import REAL_PROFILE, claim_namespace, dds_profile
from iort_bringup.rviz import write_rviz
from iort_bringup.stack import (
    NodeSpec,
    Stack,
    allocator_nodes,
    checked_notices,
    scenario_parameters,
)

RADIO_SOURCES = ("model", "measured")


def station(scenario: Scenario, *, radio: str, out: Path | None, record: bool = False) -> Stack:
    if radio not in RADIO_SOURCES:
        raise InputError(f"radio: '{radio}' is not a source. {likely_fix(radio, RADIO_SOURCES)}")
    refuse_unfit_station(scenario, measured=radio == "measured")
    notices = ["Robots obey it only once armed: `iort arm radio`, `iort arm motion`."]
    notices += checked_notices(scenario, record=record)
    claim_namespace("/")
    folder = claim_folder(scenario, out)
    given = scenario_parameters(scenario, folder) | {"run": f"run{uuid.uuid4().hex}"}
    given["learned_map"] = str((folder / LEARNED_MAP_FILE).absolute())
    recording = {"out": str(folder), "record": record, "radio": radio}
    nodes = [
        NodeSpec("iort_ros", "station_radio", given | {"radio": radio}),
        *allocator_nodes(scenario, "station_allocator", given, respawn=True),
        NodeSpec("iort_ros", "station_mobility", given),
        NodeSpec("iort_ros", "station_recorder", given | recording),
        NodeSpec("iort_ros", "markers", given),
    ]
    write_rviz(scenario, "/", folder)
    return Stack(folder, "/", dds_profile(REAL_PROFILE), notices, nodes)


def on_board(source: str, name: str, *, at_start: bool, wifi: str = "") -> Stack:
    """Returns one robot's stack. It has no folder, and its node reads the robot's own scenario."""
    scenario = load_scenario(source)
    interface = wifi_interface_of(robot_named(scenario, name), scenario, wifi)
    file = source if source.lower() in presets() else str(Path(source).expanduser().absolute())
    parameters = {"scenario": file, "robot": name, "at_start": at_start}
    notices = [f"{name} starts unarmed."]
    if interface:
        parameters["wifi"] = interface
        notices.append(f"Its Wi-Fi driver watches {interface}, and roams once the radio is armed.")
    node = NodeSpec("iort_ros", "on_board_fleet", parameters, name=f"fleet_{name}")
    return Stack(Path(), "/", dds_profile(REAL_PROFILE), notices, [node])
