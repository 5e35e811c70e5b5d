"""The training loop: episodes, a progress bar, checkpoints, and at last the weights file."""

import fcntl
import os
import pkgutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from iort.allocator_settings import allocator_settings
from iort.core import fingerprints, inputs, user_code
from iort.core.archive import read_archive, write_archive
from iort.core.version import __version__
from iort.errors import InputError, RunError, likely_fix
from iort.learning.learner import Learner
from iort.learning.trainer import Trainer, usable_device
from iort.results.folder import refuse_overwriting
from iort.runtime.allocators import as_seen_by, refuse_misplaced
from iort.runtime.setting import Role, policies_of
from iort.scenario.keys import Scenario
from iort.scenario.schema import plain
from iort.studies.training.curves import CURVES_NAME, PICTURE_NAME, tensorboard_log, write_curves
from iort.weights import save_weights

WEIGHTS_NAME = "weights.npz"
CHECKPOINT_NAME = "checkpoint.npz"
CHECKPOINT_EVERY_S = 15.0
_MAX_CHECKPOINT_BYTES = 16_000_000_000


def make_learner(scenario: Scenario) -> Learner:
    """The learner that `allocator.name` names, by default the first.

    Of two policies, the planner is trained if it is named and no allocator with a learner is.
    """
    role: Role = "allocator"
    named_learner = (scenario.allocator.name or "").lower() in policies_of(scenario).learners
    if scenario.planner_choice and scenario.planner_choice.name and not named_learner:
        role = "planner"
    known, own = policies_of(scenario, role).learners, as_seen_by(scenario, role)
    name = own.allocator.name or next(iter(known))
    if name.lower() not in known:
        if name.lower() not in policies_of(scenario, role).allocators:
            refuse_misplaced(scenario, role, name.lower())
        fix = likely_fix(name, known)
        raise InputError(f"{scenario.name}: {role}.name: '{name}' has nothing to train. {fix}")
    kind = pkgutil.resolve_name(known[name.lower()])
    _refuse_unusable_reward(scenario, name, kind, known)
    settings = allocator_settings(own, kind.settings_kind)
    with inputs.watching():  # a user's reward is imported here
        return kind(scenario, settings)


def _refuse_unusable_reward(
    scenario: Scenario, name: str, kind: type[Learner], known: Mapping[str, str]
) -> None:
    """`--reward` arrives in `allocator.settings`, whichever policy is trained."""
    if not (reward := scenario.allocator.settings.get("reward")):
        return
    if kind.takes_user_reward or user_code.is_reference(scenario.allocator.name or ""):
        return
    if hasattr(kind.settings_kind, "reward") and not user_code.is_reference(str(reward)):
        return
    others = [n for n, each in known.items() if pkgutil.resolve_name(each).takes_user_reward]
    fix = f"These can: {', '.join(others)}." if others else "An agent in iort.envs can."
    raise InputError(f"--reward: {name} cannot learn from a reward of your choice. {fix}")


def train(
    learner: Learner,
    folder: Path,
    device: str = "cpu",
    command: str = "",
    checkpoint_every_s: float = CHECKPOINT_EVERY_S,
    quiet: bool = False,
) -> dict[str, Any]:
    """Writes `folder`/weights.npz, going on from the folder's checkpoint if it has one."""
    weights, checkpoint = folder / WEIGHTS_NAME, folder / CHECKPOINT_NAME
    # Batches are small, and sums split over threads would differ from one machine to the next.
    torch.set_num_threads(1)
    trainer, recipe = Trainer(learner, usable_device(device)), _recipe(learner)
    started_s = time.monotonic()
    with _held(folder):
        if weights.exists():
            raise InputError(f"{folder}: is already trained. Give another --out, or remove it.")
        if checkpoint.exists():
            _resume(trainer, checkpoint, recipe)
        else:
            refuse_overwriting(folder, (CURVES_NAME, PICTURE_NAME))
        resumed_at, saved_s = trainer.episodes, time.monotonic()
        losses: dict[str, float] = {}
        for latest in _episodes(trainer, learner, folder, Console(stderr=True, quiet=quiet)):
            losses = latest
            if time.monotonic() - saved_s >= checkpoint_every_s:
                write_archive(checkpoint, trainer.state(), recipe | _reward_inputs(learner))
                saved_s = time.monotonic()
        provenance = {
            "command": command,
            "seed": learner.scenario.seed,
            "settings": plain(learner.settings),
            "trained_on": learner.trained_on(),
        }
        write_curves(folder, trainer.curve)
        save_weights(weights, learner.policy, trainer.networks(), provenance)
        for leftover in (checkpoint, *folder.glob(f".{CHECKPOINT_NAME}.*")):
            leftover.unlink(missing_ok=True)
    return {
        "weights": str(weights),
        "allocator": learner.policy.allocator,
        "role": learner.role,
        "seed": learner.scenario.seed,
        "episodes": trainer.episodes,
        "resumed_at_episode": resumed_at,
        "training_s": time.monotonic() - started_s,
        "losses": losses,
    }


def _episodes(
    trainer: Trainer, learner: Learner, folder: Path, console: Console
) -> Iterator[dict[str, float]]:
    total = learner.settings.episodes
    if trainer.episodes:
        console.print(f"Resuming after episode {trainer.episodes} of {total}.")
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(
        *columns, TextColumn("{task.fields[shown]}"), console=console, disable=console.quiet
    )
    with tensorboard_log(folder, trainer.episodes, console.print) as log, bar:
        title = f"Training {learner.policy.allocator}"
        task = bar.add_task(title, total=total, completed=trainer.episodes, shown="")
        while trainer.episodes < total:
            losses = trainer.train_episode()
            log(trainer.episodes, trainer.curve[-1])
            first = list(trainer.curve[-1].items())[:1]  # all would squeeze the bar out
            shown = "".join(f"{name} {value:.3g}" for name, value in first)
            bar.update(task, completed=trainer.episodes, shown=shown)
            if not console.is_terminal and trainer.episodes % max(1, total // 10) == 0:
                console.print(f"Episode {trainer.episodes} of {total}  {shown}")  # a log has no bar
            yield losses


def _recipe(learner: Learner) -> dict[str, Any]:
    """Returns everything that decides the weights, under names that a user would recognise."""
    allocator = {"name": learner.policy.allocator, "settings": plain(learner.settings)}
    code = {"reward": getattr(learner.settings, "reward", ""), **learner.scenario.model_names}
    return {
        "iort's version": __version__,
        **{
            f"the {part}'s source": fingerprints.of_reference(name)
            for part, name in code.items()
            if user_code.is_reference(name)
        },
        "the features' version": learner.policy.feature_version,
        **_flattened({**plain(learner.scenario), "allocator": allocator}),
    }


def _reward_inputs(learner: Learner) -> dict[str, dict[str, str]]:
    """Returns the digests of the files that a user's reward has read."""
    if not user_code.is_reference(getattr(learner.settings, "reward", "")):
        return {}
    return {"inputs": inputs.seen()}


def _flattened(section: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for name, value in section.items():
        nested = isinstance(value, dict)
        flat.update(_flattened(value, f"{prefix}{name}.") if nested else {prefix + name: value})
    return flat


def _resume(trainer: Trainer, checkpoint: Path, recipe: dict[str, Any]) -> None:
    start_again = "To start again, remove it or give another --out."
    try:
        state, saved = read_archive(checkpoint, "checkpoint", _MAX_CHECKPOINT_BYTES)
    except InputError as error:
        raise InputError(f"{error} {start_again}") from None
    changed = [name for name in recipe if saved.get(name) != recipe[name]]
    if changed := changed or inputs.changed(saved.get("inputs", {})):
        raise InputError(
            f"{checkpoint}: cannot be resumed, because {', '.join(changed[:3])} changed. "
            + start_again
        )
    try:
        trainer.restore(state)
    except (KeyError, ValueError, RuntimeError):
        raise InputError(f"{checkpoint}: does not fit this learner. {start_again}") from None


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other trainings out of it. The lock dies with the process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as a folder: {error.strerror}.") from None
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder}: another training is using it.") from None
        yield
    except OSError as error:
        raise RunError(f"{folder}: cannot be written: {error.strerror}.") from None
    finally:
        os.close(handle)
