"""The off-policy training loop: networks, target networks, Adam and the replay buffer.

After each episode it takes gradient steps on minibatches, with the gradient's norm clipped, and
each step ends with `target += tau * (network - target)`. The learning rate decays linearly.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from iort.core.archive import Arrays
from iort.core.seeds import Stream, generator
from iort.errors import InputError, RunError
from iort.learning.learner import Learner
from iort.learning.replay import Replay
from iort.perceptron import Networks, named_arrays, random_layers

_MAX_GRADIENT_NORM = 10.0
_ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


def usable_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"--device {name}: torch cannot use it here. Try cpu.") from None
    return device


def _mapped(networks: Networks, change: Callable[[Any], Any]) -> Networks:
    return {
        name: [(change(weight), change(bias)) for weight, bias in layers]
        for name, layers in networks.items()
    }


def _under(prefix: str, state: Arrays) -> Arrays:
    return {name.removeprefix(prefix): a for name, a in state.items() if name.startswith(prefix)}


def _metrics(gathered: Arrays) -> dict[str, float]:
    metrics = {name: array for name, array in gathered.items() if not array.ndim}
    rewards = {n: a.mean() for n, a in gathered.items() if n.startswith("reward") and a.size}
    return _known(metrics or rewards)


def _known(metrics: Arrays) -> dict[str, float]:
    return {name: float(value) for name, value in metrics.items() if not np.isnan(value)}


class Trainer:
    """Trains one learner. Each episode has its own random stream, so none need be saved."""

    def __init__(self, learner: Learner, device: torch.device) -> None:
        self._learner, self._settings, self._device = learner, learner.settings, device
        rng = generator(learner.scenario.seed, Stream.TRAINING)
        first = {
            net.name: random_layers(
                (net.inputs, *learner.hidden_widths(net.name), net.outputs), rng
            )
            for net in learner.policy.networks
        }
        self._networks = _mapped(first, lambda a: torch.tensor(a, device=device).requires_grad_())
        self._targets = _mapped(first, lambda a: torch.tensor(a, device=device))
        self._parameters = named_arrays(self._networks)
        self._target_parameters = named_arrays(self._targets)
        groups = [
            {
                "params": [part for layer in layers for part in layer],
                "lr": learner.learning_rate(name),
            }
            for name, layers in self._networks.items()
        ]
        self._optimiser = torch.optim.Adam(groups, fused=learner.fused_adam)
        self._replay = Replay(self._settings.replay_size)
        self.episodes = 0
        self.curve: list[dict[str, float]] = []  # each episode's metrics and losses

    def networks(self) -> Networks:
        """The current networks, as numpy arrays."""
        return _mapped(self._networks, lambda tensor: tensor.detach().cpu().numpy())

    def train_episode(self) -> dict[str, float]:
        """Gathers one episode and learns from the replay. Returns the last step's losses."""
        learner, settings = self._learner, self._settings
        rng = generator(learner.scenario.seed, Stream.TRAINING, self.episodes)
        progress = self.episodes / settings.episodes
        gathered = learner.episode(self.networks(), progress, rng)
        self._replay.add({name: array for name, array in gathered.items() if array.ndim})
        share = 1 - progress * (1 - settings.final_rate_share)
        for network, group in zip(self._networks, self._optimiser.param_groups, strict=True):
            group["lr"] = learner.learning_rate(network) * share
        losses: dict[str, float] = {}
        for _ in range(learner.updates_after(self.episodes) if len(self._replay) else 0):
            losses = self.update(rng)
        if not math.isfinite(sum(losses.values())):
            raise RunError(
                f"training diverged in episode {self.episodes + 1}. "
                "Lower allocator.settings.learning_rate."
            )
        self.episodes += 1
        self.curve.append(_metrics(gathered) | {f"loss/{n}": loss for n, loss in losses.items()})
        return losses

    def update(self, rng: np.random.Generator) -> dict[str, float]:
        """One gradient step, on a batch from the replay."""
        sample = self._replay.sample(self._settings.batch_size, rng)
        batch = {name: torch.from_numpy(rows).to(self._device) for name, rows in sample.items()}
        losses = self._learner.losses(self._networks, self._targets, batch)
        self._optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(self._parameters.values(), _MAX_GRADIENT_NORM)
        self._optimiser.step()
        with torch.no_grad():
            for name, target in self._target_parameters.items():
                target.lerp_(self._parameters[name], self._settings.target_rate)
        return {name: loss.item() for name, loss in losses.items()}

    def state(self) -> Arrays:
        """Everything that a checkpoint holds, as named arrays."""
        names = dict.fromkeys(name for point in self.curve for name in point)
        return {
            "counts": np.array([self.episodes, self._replay.added]),
            **{f"curve/{n}": np.array([p.get(n, np.nan) for p in self.curve]) for n in names},
            **{name: tensor.detach().cpu().numpy() for name, tensor in self._tensors()},
            **{f"replay/{name}": column for name, column in self._replay.contents().items()},
        }

    def restore(self, state: Arrays) -> None:
        """The reverse of `state`."""
        self.episodes, added = state["counts"].tolist()
        for name, parameter in self._parameters.items():
            parameter.data.copy_(torch.tensor(state[f"network/{name}"]))
            self._target_parameters[name].copy_(torch.tensor(state[f"target/{name}"]))
            for kind in _ADAM_STATE if f"step/{name}" in state else ():
                on_cpu = kind == "step" and not self._learner.fused_adam  # as Adam keeps them
                self._optimiser.state[parameter][kind] = torch.tensor(
                    state[f"{kind}/{name}"], device="cpu" if on_cpu else self._device
                )
        self._replay.restore(_under("replay/", state), added)
        curves = _under("curve/", state)
        self.curve = [_known({n: a[e] for n, a in curves.items()}) for e in range(self.episodes)]

    def _tensors(self) -> Iterator[tuple[str, torch.Tensor]]:
        for name, parameter in self._parameters.items():
            own = {"network": parameter, "target": self._target_parameters[name]}
            for kind, tensor in (own | self._optimiser.state[parameter]).items():
                yield f"{kind}/{name}", tensor
