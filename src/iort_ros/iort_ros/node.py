"""What the nodes share: a scenario."""

from typing import Any

from rclpy.node import Node

from iort.scenario.loading import load_scenario
from iort.setting import setting_named


class ScenarioNode(Node):
    """Reads the file or preset in its `scenario` parameter."""

    finished = False

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.scenario: Any = load_scenario(self.declare_parameter("scenario", "disaster").value)
        self.setting = setting_named(self.scenario.setting)
