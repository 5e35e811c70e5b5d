"""The base station's half of a real deployment. `--show-args` lists the arguments."""

from launch.actions import OpaqueFunction

from iort_bringup.launching import station_actions, station_arguments
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*station_arguments(), OpaqueFunction(function=station_actions)])
