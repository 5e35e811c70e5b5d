"""Prints what a station's loop says in each slot, as a stand-in robot prints its trace."""

import json
import time

import rclpy
from iort_msgs.msg import Links, Motion


def note(**values):
    print(json.dumps({"time_s": time.monotonic(), **values}), flush=True)


rclpy.init()
node = rclpy.create_node("listener")
node.create_subscription(Links, "/iort/links", lambda links: note(fault=[links.fault]), 100)
node.create_subscription(Motion, "/iort/motion", lambda m: note(tasks_done=list(m.tasks_done)), 100)
rclpy.spin(node)
