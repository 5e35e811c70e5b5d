"""What a user should know before a run starts, other than what its allocator says."""

import pkgutil

from iort.runtime.setting import access_of, setting_named
from iort.scenario.keys import Scenario


def site_notices(scenario: Scenario) -> list[str]:
    """What does not suit the map, and what the network cannot carry whoever allocates."""
    about_site = pkgutil.resolve_name(setting_named(scenario.setting).notices)
    notices = [*about_site(scenario), *network_notices(scenario)]
    if scenario.radio.map and (channel := scenario.radio.channel).lower() == "log_distance":
        notices.append(f"radio.map is not used, since radio.channel is {channel}, not radio_map.")
    return notices


def network_notices(scenario: Scenario) -> list[str]:
    return pkgutil.resolve_name(access_of(scenario).notices)(scenario)


def offline_notices(scenario: Scenario) -> list[str]:
    """Without ROS there is no node to drive a robot or to publish on a topic."""
    own = [robot.name for robot in scenario.fleet.members() if robot.sim.driver == "own_node"]
    notices = [f"{name} stands still: only `iort run` hears its own node." for name in own]
    return notices + ["No topic is relayed: that needs `iort run`."] * bool(scenario.relay)
