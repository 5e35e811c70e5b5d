"""The warehouse stack in simulation. `--show-args` lists the arguments."""

from launch.actions import OpaqueFunction

from iort_bringup.launching import simulation_actions, simulation_arguments
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [*simulation_arguments(preset="warehouse"), OpaqueFunction(function=simulation_actions)]
    )
