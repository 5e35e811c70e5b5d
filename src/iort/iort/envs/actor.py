"""A Stable-Baselines3 actor as a weights file, so that running it needs no torch and no pickle."""

from pathlib import Path
from typing import Any

from iort.errors import InputError
from iort.perceptron import Layers
from iort.scenario.keys import Scenario
from iort.weights import PolicyKind, load_weights, save_weights


def save_actor(model: Any, path: Path, kind: PolicyKind) -> None:
    """Writes the actor of a PPO or A2C `MlpPolicy`, as the network called `actor`."""
    policy = model.policy
    if policy.activation_fn.__name__ != "ReLU":
        raise InputError(
            f"weights hold ReLU layers, and this policy has {policy.activation_fn.__name__}."
            " Train with policy_kwargs={'activation_fn': torch.nn.ReLU}."
        )
    dense = [*policy.mlp_extractor.policy_net[::2], policy.action_net]
    actor = [(d.weight.detach().cpu().numpy().T, d.bias.detach().cpu().numpy()) for d in dense]
    save_weights(path, kind, {"actor": actor}, {"steps": model.num_timesteps, "seed": model.seed})


def load_actor(scenario: Scenario, kind: PolicyKind) -> Layers:
    """The layers in the scenario's weights file, for `iort.perceptron.forward`."""
    if not scenario.allocator.weights:
        raise InputError(f"{kind.allocator} needs --weights: the file that its training wrote.")
    return load_weights(Path(scenario.allocator.weights), kind).networks["actor"]
