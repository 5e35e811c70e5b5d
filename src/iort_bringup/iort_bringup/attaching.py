"""The radio alone, beside a simulator that iort did not start."""

import math
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Any

from iort.deployment.checks import refuse_unlocated
from iort.results.folder import claim_folder
from iort.runtime.allocators import EXTERNAL
from iort.scenario.keys import AllocatorChoice, Scenario
from iort_bringup.isolation import claim_namespace
from iort_bringup.namespaces import checked_namespace
from iort_bringup.rviz import write_rviz
from iort_bringup.stack import (
    NodeSpec,
    Stack,
    allocator_nodes,
    policy_notices,
    scenario_parameters,
)
from iort_ros import sim_topics
from iort_ros.exchange import exchanges
from iort_ros.relay_checks import relayed_types


def attached(
    scenario: Scenario, *, namespace: str, sim_time: bool, out: Path | None, record: bool = False
) -> Stack:
    """Leaves ROS's domain and discovery as the user has them, since the simulator is there."""
    namespace = checked_namespace(namespace) or "/"
    refuse_unlocated(scenario)
    of_radio = {role: each.client == "radio" for role, each in exchanges(scenario).items()}
    notices = policy_notices(scenario, filter(of_radio.get, of_radio), record=record)
    # The user's own nodes route the robots, and the results say so.
    external: Any = AllocatorChoice(name=EXTERNAL)
    scenario = replace(scenario, **{role: external for role in of_radio if not of_radio[role]})
    relayed_types(scenario, namespace)
    claim_namespace(namespace)
    folder = claim_folder(scenario, out)
    given = scenario_parameters(scenario, folder)
    given |= {"run": f"run{uuid.uuid4().hex}", "use_sim_time": sim_time}
    nodes = [
        NodeSpec("iort_ros", "attached_radio", given),
        *allocator_nodes(scenario, "station_allocator", given, respawn=True),
        NodeSpec("iort_ros", "attached_recorder", given | {"out": str(folder), "record": record}),
        NodeSpec("iort_ros", "markers", given),
        *[NodeSpec("iort_ros", "relay", given | {"attached": True})] * bool(scenario.relay),
    ]
    # The radio passes /clock on once a slot. At its own rate it would load every node.
    nodes = [replace(node, remappings={"/clock": sim_topics.SLOT_CLOCK.name}) for node in nodes]
    write_rviz(scenario, namespace, folder)
    clock = sim_topics.CLOCK.name if sim_time else "the wall clock"
    notices.insert(0, f"Following {clock}, with links on {namespace.rstrip('/')}/iort/links.")
    return Stack(folder, namespace, {}, notices, nodes, start_limit_s=math.inf)
