"""The arming rules, against an observer who sees where and when each message was really sent."""

import math
import random
from collections import Counter
from types import SimpleNamespace

from air import COMMAND_TIMEOUT_S, ROBOT, TICK_S, Air, Robot, Station

EVENTS = {
    **{"arm_motion": 12, "clear": 8, "stop": 1, "disarm": 1, "direct": 1, "replay": 6},
    **{"restart_robot": 1, "crash": 2, "end": 1, "start": 8, "link": 4, "wait": 1},
}


class World:
    def __init__(self, scenario, seed):
        self.scenario, self.rng, self.seed = scenario, random.Random(seed), seed
        self.air, self.now_s, self.stations, self.seen = Air(self.rng), 0.0, {}, Counter()
        self.robot = Robot(scenario, file=f"robot{seed}")
        # A station keeps its identity when it restarts after a crash.
        self.identity = {"first": object(), "second": object()}
        self.asked_s = {}  # when the operator last asked each identity to arm
        self.armed_under, self.latched = None, False
        self.revoked_s = self.drove_s = -math.inf
        self.command, self.taken = None, set()
        self.happen("start", "first")

    def happen(self, event, name):
        station, rng = self.stations.get(name), self.rng
        if event == "start" and not station:
            self.stations[name] = Station(self.scenario, f"{name}{self.seed}")
        elif event in ("crash", "end") and station:
            if event == "end":
                station.book.end()
                self.send(name, station.messages(self.now_s, ended=True))
                self.identity[name] = object()
            self.stations.pop(name).file.close()
        elif event in ("arm_motion", "clear", "stop", "disarm") and station:
            if station.book.give(event, ROBOT, self.now_s)[0] and event == "arm_motion":
                self.asked_s[self.identity[name]] = self.now_s
        elif event == "direct":
            self.send(name, [SimpleNamespace(robot="", action=rng.choice(["stop", "disarm"]))])
        elif event == "replay":
            self.air.replay(self.now_s)
        elif event == "restart_robot":
            self.robot.file.close()
            self.robot = Robot(self.scenario, rng.uniform(0, 2**32), f"robot{self.seed}")
            self.revoke()
        elif event == "link":
            self.air.loss = rng.choice([0, 0, 0, 0.3, 1])
            self.air.delay_s = rng.choice([0, 0, 0, 0.4, 4])
        elif event == "wait":
            self.now_s += rng.choice([5, 55, 65, 86_400])

    def send(self, name, messages):
        for message in messages:
            message.sent_s, message.identity = self.now_s, self.identity[name]
            self.air.send(message, self.now_s)

    def revoke(self):
        self.armed_under, self.revoked_s = None, self.now_s

    def deliver(self, message):
        if hasattr(message, "terms"):
            for station in self.stations.values():
                station.book.hear(message, self.now_s)
            return
        action, was_armed = getattr(message, "action", ""), self.robot.arming.motion_armed
        taken = self.robot.receive(message, self.now_s)
        ended = getattr(message, "ended", False) and message.identity is self.armed_under
        if action in ("stop", "disarm") or ended:
            self.latched |= action == "stop"
            self.revoke()
        elif action == "clear" and not self.robot.arming.stopped and self.latched:
            assert message.sent_s >= self.revoked_s and self.now_s - message.sent_s < 2
            self.latched = False
        elif action == "arm_motion" and taken and self.robot.arming.motion_armed:
            asked_s = self.asked_s[message.identity]
            assert asked_s >= self.revoked_s and self.now_s - asked_s < 2 and not self.latched
            assert not was_armed or self.armed_under is message.identity or self.expired()
            self.armed_under, self.drove_s = message.identity, self.now_s
        elif not action and taken:
            assert id(message) not in self.taken and self.now_s - message.sent_s < 1
            self.taken.add(id(message))
            self.command = (message.identity, self.now_s)
        self.seen["ignored"] += not taken

    def expired(self):
        return self.now_s - self.drove_s > 60

    def tick(self):
        self.now_s += TICK_S
        if self.rng.random() < 0.25:
            (event,) = self.rng.choices(list(EVENTS), EVENTS.values())
            second = self.rng.random() < (
                0.1 if event == "start" else 0.4 * len(self.stations) - 0.4
            )
            self.happen(event, "second" if second else "first")
        for name, station in self.stations.items():
            self.send(name, station.messages(self.now_s))
        self.air.send(self.robot.status(self.now_s), self.now_s)
        for message in self.air.arrivals(self.now_s):
            self.deliver(message)
        if self.robot.drives(self.now_s):
            identity, received_s = self.command
            assert identity is self.armed_under and not self.latched and not self.expired()
            assert self.now_s - received_s <= COMMAND_TIMEOUT_S + 1e-6
            self.drove_s = self.now_s
            self.seen["driven"] += 1
            self.seen["driven beside a second station"] += len(self.stations) == 2


def run_world(scenario, seed):
    world = World(scenario, seed)
    for _ in range(500):
        world.tick()
    for party in (world.robot, *world.stations.values()):
        party.file.close()
    return world.seen


def test_motion_is_never_commanded_unless_a_live_arming_allows_it(example, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)  # it would take most of the time
    scenario = example("yard")
    seen = sum((run_world(scenario, seed) for seed in range(60)), Counter())
    assert min(seen[each] for each in ("driven", "driven beside a second station", "ignored")) > 50
