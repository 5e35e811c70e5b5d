"""Times MP-DQN's sliced multi-pass against eq. 26 as printed, at the paper's sizes.

python benchmarks/multipass.py
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from iort.disaster.paper.learners import MpdqnLearner, PdqnLearner
from iort.disaster.paper.settings import PRINTED, HybridSettings
from iort.learning.trainer import Trainer
from iort.perceptron import Layers, forward
from iort.scenario.loading import load_scenario
from iort.scenario.schema import build


class AsPrinted(PdqnLearner):
    """One full pass for each association, of which the diagonal is kept."""

    def values(self, q: Layers, state: Any, parameters: Any) -> Any:
        batch, associations, _ = parameters.shape
        alone = torch.eye(associations)[None, :, :, None] * parameters[:, None]
        states = state[:, None].expand(-1, associations, -1)
        inputs = torch.cat([states, alone.reshape(batch, associations, -1)], dim=-1)
        return forward(q, inputs).diagonal(dim1=1, dim2=2)

    def value_taken(self, q: Layers, state: Any, parameters: Any, association: Any) -> Any:
        return self.values(q, state, parameters).gather(1, association[:, None])[:, 0]


def ready_to_update(kind: type[PdqnLearner], actor_loss: str) -> Callable[[], Any]:
    settings = build(HybridSettings, PRINTED["mpdqn_paper"] | {"actor_loss": actor_loss})
    scenario: Any = load_scenario("disaster_paper")
    learner = kind(scenario, settings)
    if kind is AsPrinted:  # its passes take tensors only
        learner.episode = PdqnLearner(scenario, settings).episode  # type: ignore[method-assign]
    learner.updates_after = lambda episode: 0  # type: ignore[method-assign]
    trainer = Trainer(learner, torch.device("cpu"))
    trainer.train_episode()
    return lambda: trainer.update(np.random.default_rng(0))


def cpu_s(work: Callable[[], Any]) -> float:
    started_s = time.process_time()
    work()
    return time.process_time() - started_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    torch.set_num_threads(1)
    print("| one update, with actor_loss | as printed, s | sliced, s | ratio |\n|---|---|---|---|")
    for actor_loss in ("taken", "all"):
        updates = [ready_to_update(kind, actor_loss) for kind in (AsPrinted, MpdqnLearner)]
        times_s = [[cpu_s(update) for update in updates] for _ in range(repeats)]
        printed_s, sliced_s = np.min(times_s, axis=0)
        print(f"| {actor_loss} | {printed_s:.2f} | {sliced_s:.2f} | {printed_s / sliced_s:.1f} |")


if __name__ == "__main__":
    main()
