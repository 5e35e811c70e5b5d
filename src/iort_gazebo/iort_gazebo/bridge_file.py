"""The topics that cross between Gazebo and ROS, in the format of `ros_gz_bridge`."""

from collections.abc import Iterable

from iort_gazebo.world import WORLD_NAME

CLOCK = ("rosgraph_msgs/msg/Clock", "gz.msgs.Clock", "GZ_TO_ROS")
ODOMETRY = ("nav_msgs/msg/Odometry", "gz.msgs.Odometry", "GZ_TO_ROS")
VELOCITY = ("geometry_msgs/msg/TwistStamped", "gz.msgs.Twist", "ROS_TO_GZ")
_KEYS = ("ros_topic_name", "gz_topic_name", "ros_type_name", "gz_type_name", "direction")


def bridge_entries(robots: Iterable[str], namespace: str) -> list[dict[str, str]]:
    rows = [("/clock", f"/world/{WORLD_NAME}/clock", *CLOCK)]
    for robot in robots:
        rows.append((f"{namespace}/{robot}/odom", f"/model/{robot}/odom", *ODOMETRY))
        rows.append((f"{namespace}/{robot}/cmd_vel", f"/model/{robot}/cmd_vel", *VELOCITY))
    return [dict(zip(_KEYS, row, strict=True)) for row in rows]
