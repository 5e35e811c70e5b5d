"""Trains one PPO policy for every robot on Wi-Fi, and runs it on a fleet of any size.

python examples/ppo_roaming.py roaming.npz
iort simulate warehouse_wifi --allocator examples/ppo_roaming.py:Ppo --weights roaming.npz
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from iort.envs.actor import load_actor, save_actor
from iort.envs.adapter import AgentAllocator
from iort.envs.game import Features
from iort.perceptron import forward
from iort.scenario.keys import Scenario
from iort.weights import NetworkShape, PolicyKind

STEPS = 1_000_000  # of one robot each
KIND = PolicyKind(
    setting="warehouse",
    allocator="ppo_roaming",
    feature_version=1,
    networks=(NetworkShape("actor", 30, 5),),
)


class Ppo(AgentAllocator):
    """The actor on numpy, given each robot's own row."""

    actions = "discrete"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        self._actor = load_actor(scenario, KIND)

    def act(self, observation: Features) -> Any:
        # Drawn, as in training: a robot that always took its likeliest choice might never scan.
        scores = forward(self._actor, observation)
        return (scores + self.rng.gumbel(size=scores.shape)).argmax(axis=1)


def train(steps: int, seed: int) -> Any:
    import torch
    from stable_baselines3 import PPO

    from iort.envs.sb3 import Sb3RobotVecEnv

    torch.set_num_threads(1)
    # A quarter of the preset's robots, with enough traffic to load its network.
    ten = {
        "fleet.size": 10,
        "traffic.uplink_bps": 5e6,
        "duration_s": 60,
        "planner.name": "shortest",
    }
    worlds = gymnasium.make_vec(
        "iort/Warehouse-v0", 4, scenario="warehouse_wifi", actions="discrete", overrides=ten
    )
    return PPO(
        "MlpPolicy",
        Sb3RobotVecEnv(worlds),
        n_steps=128,
        batch_size=512,
        n_epochs=4,
        learning_rate=lambda left: 2e-3 * max(left, 0),  # the last rollout overshoots
        gamma=0.98,
        policy_kwargs={"activation_fn": torch.nn.ReLU, "net_arch": [64, 64]},
        seed=seed,
        device="cpu",
    ).learn(steps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Trains PPO, and writes its weights file.")
    parser.add_argument("weights", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    options = parser.parse_args()
    if not options.weights.parent.is_dir():
        parser.error(f"there is no folder {options.weights.parent}.")
    save_actor(train(options.steps, seed=0), options.weights, KIND)
