"""One real robot's half of a deployment, on board. `--show-args` lists the arguments."""

from launch.actions import OpaqueFunction

from iort_bringup.launching import robot_actions, robot_arguments
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*robot_arguments(), OpaqueFunction(function=robot_actions)])
