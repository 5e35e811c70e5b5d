"""Trains Stable-Baselines3's PPO on `iort/Disaster-v0`, and runs the result as an allocator.

python examples/ppo.py ppo.npz
iort simulate disaster --allocator examples/ppo.py:Ppo --weights ppo.npz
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

STEPS = 1_000_000


def policy_kind(observations: Any, actions: Any) -> PolicyKind:
    """What the weights file must hold to fit these two spaces."""
    actor = NetworkShape("actor", observations.shape[0], actions.shape[0])
    return PolicyKind(setting="disaster", allocator="ppo", feature_version=1, networks=(actor,))


class Ppo(AgentAllocator):
    """The actor's mean action, on numpy: running it needs neither torch nor a pickle."""

    actions = "flat"

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        super().__init__(scenario, rng)
        kind = policy_kind(self.observation_space, self.action_space)
        self._actor = load_actor(scenario, kind)

    def act(self, observation: Features) -> Features:
        return np.clip(forward(self._actor, observation), -1, 1)


def train(steps: int, seed: int) -> Any:
    import torch
    from stable_baselines3 import PPO

    from iort.envs.sb3 import Sb3VecEnv

    torch.set_num_threads(1)
    # Short episodes show the agent many more places than long ones do.
    worlds = gymnasium.make_vec(
        "iort/Disaster-v0", 1024, actions="flat", overrides={"duration_s": 0.8}
    )
    return PPO(
        "MlpPolicy",
        Sb3VecEnv(worlds),
        n_steps=8,
        batch_size=512,
        n_epochs=3,
        learning_rate=lambda left: 2e-3 * max(left, 0),  # the last rollout overshoots
        gamma=0,  # an allocation changes nothing in later slots
        policy_kwargs={"activation_fn": torch.nn.ReLU, "net_arch": [128, 128], "log_std_init": -1},
        seed=seed,
        device="cpu",
    ).learn(steps)


def save(model: Any, path: Path) -> None:
    save_actor(model, path, policy_kind(model.observation_space, model.action_space))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Trains PPO, and writes its weights file.")
    parser.add_argument("weights", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not options.weights.parent.is_dir():
        parser.error(f"there is no folder {options.weights.parent}.")
    save(train(options.steps, options.seed), options.weights)
