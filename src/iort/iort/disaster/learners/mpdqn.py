"""Trains the MP-DQN on random sites.

A transition is one robot's move, made alone, with its rate held at the parameter while the others'
powers adapt. The reward is the change in merit, in bit/s/Hz. The next state is that robot's moves
afterwards, and keeping its seat ends its turn with a value of 0.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from iort.archive import Arrays
from iort.arrays import Floats
from iort.disaster.allocators import mpdqn
from iort.disaster.allocators.features import features
from iort.disaster.allocators.moves import MOVES_PER_ROBOT, Moves, list_moves
from iort.disaster.allocators.problem import problem_of
from iort.disaster.allocators.rounds import SCORE_UNIT_BPS_HZ, Chosen, moved, offspring
from iort.disaster.allocators.search import Search
from iort.disaster.allocators.starts import starts
from iort.disaster.allocators.water_filling import fill
from iort.disaster.learners.sites import Sites, random_snapshot
from iort.disaster.scenario import DisasterScenario
from iort.learning.learner import Learner, TrainingSettings, refuse_odd_widths
from iort.perceptron import Networks
from iort.scenario.keys import AllocatorChoice
from iort.scenario.schema import key, plain

_PLANS = 4
_BRIEF_SEARCH = AllocatorChoice(settings={"rounds": 3, "breadth": 0.25})
_CONVERGING_ITERATIONS = 16
_TRIAL_ITERATIONS = 8
_TRIALS = (16, 96)  # the least and the most moves tried in a round
_TRIAL_PROSPECTS = 200_000  # bounds a round's work, which is trials times robots times options


@dataclass(frozen=True, kw_only=True)
class MpdqnSettings(TrainingSettings):
    episodes: int = key("Sites to train on.", 2000, minimum=1)
    updates: int = key("Gradient steps after each site.", 12, minimum=1)
    rounds: int = key("Of moves on each site.", 6, minimum=1, maximum=1000)
    actor_widths: tuple[int, ...] = key("The actor's hidden layers.", (32,), maxItems=16)
    q_widths: tuple[int, ...] = key("Q's hidden layers.", (96, 64), maxItems=16)
    actor_rate_share: float = key("Of the learning rate.", 0.25, exclusiveMinimum=0, maximum=100)
    discount: float = key("Of the robot's next move.", 0.2, minimum=0, exclusiveMaximum=1)
    exploration: float = key(
        "The largest sigma of noise on a parameter.", 0.4, minimum=0, maximum=1
    )
    sites: Sites = key("What the sites are drawn from.", Sites)

    def __post_init__(self) -> None:
        for name in ("actor_widths", "q_widths"):
            refuse_odd_widths(name, getattr(self, name))


class MpdqnLearner(Learner):
    policy = mpdqn.POLICY
    settings_kind = MpdqnSettings
    scenario: DisasterScenario
    settings: MpdqnSettings

    def hidden_widths(self, network: str) -> Sequence[int]:
        return self.settings.q_widths if network == "q" else self.settings.actor_widths

    def learning_rate(self, network: str) -> float:
        share = self.settings.actor_rate_share if network == "actor" else 1.0
        return self.settings.learning_rate * share

    def trained_on(self) -> Mapping[str, Any]:
        return {**plain(self.settings.sites), "radio": plain(self.scenario.radio)}

    def episode(self, networks: Networks, progress: float, rng: np.random.Generator) -> Arrays:
        radio, predecessor = self.scenario.radio, None
        if radio.handover_cost_bps_hz:  # a handover needs a cell to leave
            predecessor = Search(replace(self.scenario, allocator=_BRIEF_SEARCH), rng)
        seen = random_snapshot(self.scenario, self.settings.sites, rng, predecessor)
        problem = problem_of(seen, radio.handover_cost_bps_hz, radio.qos_margin)
        if problem is None:
            return {}
        plans, batches = starts(problem, _PLANS, rng), []
        for _ in range(self.settings.rounds):
            moves = list_moves(fill(problem, plans, _CONVERGING_ITERATIONS))
            if not moves.allowed.any():
                break
            verdict = mpdqn.judged(networks, moves)
            batches.append(self._trials(networks, moves, _sampled(moves, verdict.score, rng), rng))
            plans = offspring(moves, verdict, 1, rng)
        names = batches[0] if batches else ()
        return {name: np.concatenate([batch[name] for batch in batches]) for name in names}

    def _trials(
        self, networks: Networks, moves: Moves, chosen: Chosen, rng: np.random.Generator
    ) -> Arrays:
        """Makes each chosen move in a copy of its plan."""
        (plan, mover, _), problem = chosen, moves.filled.coupling.problem
        trial, action = np.arange(len(plan)), features(moves, *chosen)
        noise = rng.normal(0, self.settings.exploration, (len(plan), 1))
        noise *= 2 * rng.random(noise.shape)  # near misses and far ones both teach
        parameter = np.clip(mpdqn.parameter_of(networks["actor"], action) + noise, -1, 1)
        need_bps_hz = problem.need_bps_hz[mover]
        rate_bps_hz = mpdqn.rate_bps_hz(moves.rate_bps_hz[chosen], need_bps_hz, parameter[:, 0])
        pinned_bps_hz = np.full((len(plan), len(problem.robot)), np.nan)
        pinned_bps_hz[trial, mover] = rate_bps_hz

        plans = moved(moves, plan, trial, chosen, rate_bps_hz)
        after = fill(problem, plans, _TRIAL_ITERATIONS, pinned_bps_hz=pinned_bps_hz)
        # The plan left alone gets as many iterations, or their gain would go to the move.
        kept = fill(problem, moves.filled.plans, _TRIAL_ITERATIONS)
        reward_bps_hz = (after.merit() - kept.merit()[plan]) * kept.rate_bps_hz.sum(axis=1)[plan]

        next_moves = list_moves(after)
        move = np.arange(MOVES_PER_ROBOT) % next_moves.option.shape[-1]  # repeats, if too few
        following = np.broadcast_arrays(trial[:, None], mover[:, None], move)
        next_action = features(next_moves, *(index.ravel() for index in following))
        return {
            "action": action,
            "parameter": parameter,
            "reward_bps_hz": reward_bps_hz,
            "next_action": next_action.reshape(len(plan), MOVES_PER_ROBOT, -1),
            "next_allowed": next_moves.allowed[tuple(following)],
        }

    def losses(
        self, networks: Networks, targets: Networks, batch: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        action, next_action = batch["action"], batch["next_action"]
        next_parameter = mpdqn.parameter_of(targets["actor"], next_action)
        next_q = mpdqn.q_value(targets["q"], next_action, next_parameter, torch.cat)
        next_best = (next_q * batch["next_allowed"]).amax(dim=-1).clamp(min=0)
        # Q is a score, so the return is summed in bit/s/Hz and then made one.
        gain = (
            batch["reward_bps_hz"] / SCORE_UNIT_BPS_HZ + self.settings.discount * next_best.sinh()
        )
        q = mpdqn.q_value(networks["q"], action, batch["parameter"], torch.cat)

        fixed_q = [(weight.detach(), bias.detach()) for weight, bias in networks["q"]]
        parameter = mpdqn.parameter_of(networks["actor"], action)
        # The pull toward 0 keeps the actor from drifting where the need hides its parameter.
        actor_loss = parameter.square().mean() / 2
        actor_loss = actor_loss - mpdqn.q_value(fixed_q, action, parameter, torch.cat).mean()
        return {"q": torch.nn.functional.huber_loss(q, gain.asinh()), "actor": actor_loss}


def _sampled(moves: Moves, score: Floats, rng: np.random.Generator) -> Chosen:
    """Allowed moves without repeats. Those that Q favours are likelier, and any may come."""
    work = moves.prospects.price[0].size
    count = min(int(np.clip(_TRIAL_PROSPECTS // work, *_TRIALS)), int(moves.allowed.sum()))
    keenness = np.where(moves.allowed, score / 2 + rng.gumbel(size=score.shape), -np.inf)
    plan, robot, move = np.unravel_index(np.argsort(-keenness, axis=None)[:count], score.shape)
    return plan, robot, move
