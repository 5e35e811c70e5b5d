"""How soon urgent messages arrive beside a camera that fills a Wi-Fi uplink, and the relay's cost.

Run it under scripts/offline. It has three parts, of which an argument may choose one:

model  the camera in simulated time, without ROS
ros    the same from node to node, on the wall clock
fleet  the relay's processor time, with 5, 100 and 1000 robots
"""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from fleets import SIZES

from iort.access.relayed_links import RelayedLinks
from iort.runtime.allocators import make_allocator
from iort.runtime.setting import setting_named
from iort.scenario.loading import load_scenario, to_file_text
from iort.scenario.relay_keys import MAX_RELAYED_TOPICS

SEEDS, DURATION_S, WALL_DURATION_S, FLEET_DURATION_S = 5, 60, 15, 4
TARGET_S, MAX_AGE_S = 0.05, 0.1
FRAME_BYTES, FRAME_EVERY_S = 150_000, 0.025  # 48 Mbit/s, on a link that carries 33 alone
URGENT_BYTES, URGENT_EVERY_S = 76, 0.02
URGENT = {"command": "to_robot", "alarm": "from_robot"}
TICK_S = 0.005


def scenario_with(neighbours: int, seed: int = 0) -> Any:
    """Robots that stand 150 m from an access point. Each neighbour sends 2 Mbit/s."""
    robots = [{"name": f"r{n}", "start_m": [250, 7 * n]} for n in range(1 + neighbours)]
    urgent = {"robot": "r0", "type": "geometry_msgs/TwistStamped", "priority": 1}
    relay = [{"robot": "r0", "topic": "camera", "type": "sensor_msgs/CompressedImage"}]
    relay += [
        urgent | {"topic": t, "direction": d, "max_age_s": MAX_AGE_S} for t, d in URGENT.items()
    ]
    keys = {
        "radio": {"access": "wifi", "standard": "n"},
        "site.ruins": [],
        "cells": [{"name": "ap", "x_m": 100, "y_m": 0}],
        "fleet": {"size": len(robots), "drone_share": 0, "robots": robots},
        "mobility.speed_kmh": 0,
        "allocator.name": "stock",
        "allocator.settings.threshold_dbm": -90,  # it has nowhere to roam to
    }
    return load_scenario("disaster", keys | {"relay": relay, "seed": seed})


def in_the_model(scenario: Any) -> tuple[dict[str, list[float]], int]:
    """The ages of what arrived, by topic, and how many urgent messages each topic sent."""
    setting, relay = setting_named("disaster"), RelayedLinks[Any](scenario, scenario.relay)
    radio: Any = setting.radio(scenario)
    allocator, poses = make_allocator(scenario), setting.roster(scenario).start
    offers = [("camera", FRAME_BYTES, FRAME_EVERY_S)]
    offers += [(topic, URGENT_BYTES, URGENT_EVERY_S) for topic in URGENT]
    ages_s = defaultdict(list)
    for tick in range(round(DURATION_S / TICK_S)):
        now_s = tick * TICK_S
        for topic, sent_s in relay.advance(now_s):
            ages_s[topic].append(now_s - sent_s)
        if tick % round(scenario.slot_s / TICK_S) == 0:
            links = radio.close(allocator.allocate(radio.open(replace(poses, time_s=now_s))))
            radio.relayed_bps[0] = relay.open_slot(links)[0] / scenario.slot_s
        for topic, size_bytes, every_s in offers:
            if tick % round(every_s / TICK_S) == 0:
                relay.queue_of[f"r0/{topic}"].offer(f"r0/{topic}", (topic, now_s), size_bytes)
    return ages_s, relay.counts["r0/command"].offered


def under_ros(scenario: Any) -> tuple[dict[str, list[float]], int]:
    """As `in_the_model`, with `iort attach --wall-clock`."""
    import rclpy
    from geometry_msgs.msg import TwistStamped
    from nav_msgs.msg import Odometry
    from sensor_msgs.msg import CompressedImage

    rclpy.init()
    node, executor = rclpy.create_node("operator"), rclpy.get_global_executor()
    executor.add_node(node)
    ages_s, publishers, sent, relayed_ages_s = defaultdict(list), {}, 0, []

    def stamped(message: Any) -> Any:
        message.header.stamp = node.get_clock().now().to_msg()
        return message

    def note(topic: str, message: Any, info: dict[str, int]) -> None:
        stamp_ns = rclpy.time.Time.from_msg(message.header.stamp).nanoseconds
        ages_s[topic].append((time.time_ns() - stamp_ns) / 1e9)
        if topic in URGENT:
            relayed_ages_s.append((info["source_timestamp"] - stamp_ns) / 1e9)

    def send_urgent() -> None:
        nonlocal sent
        sent += 1
        for topic in URGENT:
            publishers[topic].publish(stamped(TwistStamped()))

    def spin(duration_s: float) -> None:
        end_s = time.monotonic() + duration_s
        while time.monotonic() < end_s:
            executor.spin_once(timeout_sec=0.05)

    for relayed in scenario.relay:
        (source, sink), topic = relayed.ends, relayed.topic
        kind = TwistStamped if topic in URGENT else CompressedImage
        publishers[topic] = node.create_publisher(kind, source, 10)
        node.create_subscription(kind, sink, partial(note, topic), 10)
    frame, odometry = CompressedImage(data=bytes(FRAME_BYTES)), Odometry()
    poses = node.create_publisher(Odometry, "r0/odom", 1)
    node.create_timer(scenario.slot_s, lambda: poses.publish(stamped(odometry)))
    node.create_timer(FRAME_EVERY_S, lambda: publishers["camera"].publish(stamped(frame)))
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "scenario.yaml")).write_text(to_file_text(scenario))
        command = ["iort", "attach", file, "--wall-clock", "--out", Path(folder, "run")]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while len(ages_s["camera"]) < 50 and run.poll() is None:
                spin(0.1)
            ages_s.clear()
            timer = node.create_timer(URGENT_EVERY_S, send_urgent)
            spin(WALL_DURATION_S)
            timer.cancel()
            spin(2 * MAX_AGE_S)
            run.terminate()
    rclpy.shutdown()
    print(f"As the relay published them, the oldest was {1000 * max(relayed_ages_s):.0f} ms old.")
    return ages_s, sent


def show(case: str, ages_s: dict[str, list[float]], sent: int, duration_s: float) -> None:
    camera_mbps = len(ages_s["camera"]) * 8 * FRAME_BYTES / duration_s / 1e6
    print(
        f"{case}: the camera gets {camera_mbps:.1f} Mbit/s, {np.median(ages_s['camera']):.2f} s old"
    )
    for topic in URGENT:
        age_ms = 1000 * np.array(ages_s[topic])
        print(
            f"  {topic}: {np.sum(age_ms <= 1000 * TARGET_S) / sent:.2%} of {sent} within 50 ms; "
            f"median {np.median(age_ms):.0f} ms, the oldest {age_ms.max():.0f} ms"
        )


def model() -> None:
    for neighbours in (0, 1, 4):
        runs = [in_the_model(scenario_with(neighbours, seed)) for seed in range(SEEDS)]
        ages_s = {topic: [age for ages, _ in runs for age in ages[topic]] for topic in runs[0][0]}
        show(f"{neighbours} neighbours", ages_s, sum(n for _, n in runs), SEEDS * DURATION_S)


def ros() -> None:
    show("node to node", *under_ros(scenario_with(0)), WALL_DURATION_S)


def fleet(sizes: Sequence[int] = SIZES) -> None:
    """Up to 100 robots each get commands at 20 Hz, and send 2 kB at 10 Hz."""
    import rclpy
    from geometry_msgs.msg import TwistStamped
    from sensor_msgs.msg import CompressedImage
    from stand_in import StandIn

    command = {"topic": "command", "type": "geometry_msgs/TwistStamped", "direction": "to_robot"}
    both = [command | {"priority": 1, "max_age_s": MAX_AGE_S}]
    both += [{"topic": "camera", "type": "sensor_msgs/CompressedImage"}]
    rclpy.init()
    for robots in sizes:
        names = [f"robot_{n}" for n in range(min(robots, MAX_RELAYED_TOPICS // len(both)))]
        relay = [each | {"robot": name} for name in names for each in both]
        simulator = StandIn(robots, "odometry", relay=relay)
        for robot, name in enumerate(names):
            simulator.publish(f"/remote/{name}/command", TwistStamped(), 50, robot)
            simulator.publish(f"/{name}/camera", CompressedImage(data=bytes(2000)), 100, robot)
        cpu_s, pace, _ = simulator.measure(FLEET_DURATION_S)
        print(
            f"relay, {robots} robots, {30 * len(names)} messages a second: {cpu_s['relay']:.2f} of "
            f"a core, and all of iort {sum(cpu_s.values()):.2f}, at {pace:.2f} times real time",
            flush=True,
        )
    rclpy.shutdown()


if __name__ == "__main__":
    parts = {"model": model, "ros": ros, "fleet": fleet}
    for part in sys.argv[1:] or parts:
        parts[part]()
