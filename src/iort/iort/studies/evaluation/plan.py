"""Plans an evaluation: each allocator at each point of the sweeps."""

import itertools
import math
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from iort.core import extras, inputs, user_code
from iort.errors import InputError
from iort.results.own_metrics import OwnMetrics
from iort.runtime.allocators import (
    allocator_class,
    allocator_name,
    choice_of,
    make_allocator,
    roles,
)
from iort.runtime.notices import offline_notices, site_notices
from iort.runtime.setting import Role, policies_of, setting_named
from iort.scenario.keys import AllocatorChoice, Scenario
from iort.studies.evaluation.jobs import admitted
from iort.studies.evaluation.work import with_choice

_MAX_RUNS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `iort evaluate` that decide its table."""

    role: Role = "allocator"  # that of the policies which are compared
    allocators: Sequence[str] | None = None
    reference: str | None = None
    metrics: Sequence[str] = ()
    seeds: int = 10
    train_seeds: int = 0
    sweeps: Mapping[str, Sequence[Any]]
    reward: str | None = None


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A row of the table."""

    label: str
    point: dict[str, Any]  # the value of each swept key
    observes: str
    scenario: Scenario  # on the first seed
    warnings: list[str]  # the allocator's own, such as of a range that training did not cover
    training: Scenario | None  # likewise, if it is to be retrained


@dataclass(frozen=True, kw_only=True)
class Plan:
    request: Request
    scenario: Scenario
    entries: list[Entry]
    reference: str

    def notices(self) -> list[str]:
        """What `iort simulate` would say before any of these runs, each once."""
        worlds = {repr(entry.point): entry.scenario for entry in self.entries}.values()
        notices = [text for s in worlds for text in (*site_notices(s), *offline_notices(s))]
        notices += [f"{entry.label}: {text}" for entry in self.entries for text in entry.warnings]
        return list(dict.fromkeys(notices))


def plan_of(request: Request, load: Callable[[dict[str, Any]], Scenario]) -> Plan:
    """Checks all that it can before any work. `load` returns the scenario with keys changed."""
    role, sweeps = request.role, request.sweeps
    for path, values in sweeps.items():
        if path.lower() in ("seed", f"{role}.name", f"{role}.weights"):
            raise InputError(f"--sweep {path}: use --seeds, or --{role}s with NAME@FILE.")
        if not values or len({repr(value) for value in values}) < len(values):
            raise InputError(f"--sweep {path}: give at least one value, and each of them once.")
    if request.seeds < 1 or request.train_seeds < 0:
        raise InputError("seeds must be at least 1, and train_seeds at least 0.")
    base = load({name: values[0] for name, values in sweeps.items()})
    if not base.planner_choice and {"planner.name", "planner.weights"} & set(
        map(str.lower, sweeps)
    ):
        raise InputError("--sweep: this scenario has one policy. Compare them with --allocators.")
    labels = _labels(request, base)
    runs = len(labels) * request.seeds * max(1, request.train_seeds)
    if runs * math.prod(map(len, sweeps.values())) > _MAX_RUNS:
        raise InputError(f"that is over {_MAX_RUNS:,} runs. Use fewer seeds, or a shorter sweep.")
    if base.seed + max(request.seeds, request.train_seeds) > 2**63:
        raise InputError("--seed: the last of the seeds would be too large. Start lower.")
    points = [dict(zip(sweeps, row, strict=True)) for row in itertools.product(*sweeps.values())]
    scenarios = [(point, load(point)) for point in points]
    request = replace(request, metrics=list(map(admitted, request.metrics)))
    with inputs.watching():  # users' code is first imported here
        OwnMetrics(request.metrics)
        entries = [entry for each in scenarios for entry in _entries(request, labels, *each)]
    references = policies_of(base, role).references
    found = [label for name in references for label in labels if label.lower() == name]
    reference = request.reference or [*found, *labels][0]
    return Plan(request=request, scenario=base, entries=entries, reference=reference)


def _labels(request: Request, scenario: Scenario) -> list[str]:
    usual = policies_of(scenario, request.role).compared
    labels = [
        label.strip() for label in (usual if request.allocators is None else request.allocators)
    ]
    if not (labels and all(labels)) or len(set(labels)) < len(labels):
        raise InputError(
            f"--{request.role}s {','.join(labels)}: name each once, with commas between them."
        )
    added = [request.reference] if request.reference and request.reference not in labels else []
    return labels + added


def _entries(
    request: Request, labels: list[str], point: dict[str, Any], scenario: Scenario
) -> list[Entry]:
    """The role's `settings` go to the scenario's policy, or to all if it names none."""
    role, choice = request.role, choice_of(scenario, request.role)
    learners = policies_of(scenario, role).learners
    learned = {label: _learner_keys(label, learners) for label in labels if request.train_seeds}
    learned = {label: keys for label, keys in learned.items() if keys}
    if request.train_seeds and not learned:
        known = ", ".join(learners) or "none"
        raise InputError(f"--train-seeds: none of these can be trained. Those that can: {known}.")
    if request.reward and not learned:
        raise InputError("--reward is for training, so it needs --train-seeds.")
    for_learners = set().union(*learned.values())
    entries = []
    for label in labels:
        name, weights = _name_and_weights(label, role)
        named = user_code.absolute(allocator_name(scenario, role)).lower() == name.lower()
        given = choice.settings if named or not choice.name else {}
        own = {key: value for key, value in given.items() if key.lower() not in for_learners}
        weights = weights or (choice.weights if named else None)
        running = with_choice(
            scenario, role, AllocatorChoice(name=name, weights=weights, settings=own)
        )
        training, warnings = None, []
        if label in learned:
            training = _training(request, scenario, name, given, learned[label])
        else:
            warnings = _checked(running, role, shared=len(labels) > 1 and not choice.name)
        observes = allocator_class(running, role).observes or "not stated"
        entries.append(
            Entry(
                label=label,
                point=point,
                observes=observes,
                scenario=running,
                training=training,
                warnings=warnings,
            )
        )
    return entries


def _checked(scenario: Scenario, role: Role, shared: bool) -> list[str]:
    """The allocator's warnings. Raises the `InputError` that a run would meet."""
    try:
        policies = [make_allocator(scenario, each) for each in roles(scenario)]
        setting_named(scenario.setting).roster(scenario)
        return [warning for policy in policies for warning in policy.warnings()]
    except InputError as error:
        if not (shared and f"{role}.settings" in str(error)):
            raise
        raise InputError(
            f"{error} That error is from {allocator_name(scenario, role)}. To give the settings "
            f"to one {role} alone, add --set {role}.name=NAME."
        ) from None


def _name_and_weights(label: str, role: Role) -> tuple[str, str | None]:
    # A folder's name may hold an @ too, so a file's own @ is looked for after `.py:`.
    at = label.find("@", max(0, label.find(".py:")))
    if at < 0:
        return admitted(label), None
    weights = Path(label[at + 1 :]).expanduser().absolute()
    if not weights.is_file():
        raise InputError(f"--{role}s {label}: {weights} is not a file.")
    return admitted(label[:at]), str(weights)


def _learner_keys(label: str, learners: Mapping[str, str]) -> set[str]:
    """Returns the names of the learner's settings, or none if it cannot be trained."""
    reference = learners.get(label.lower())
    if reference is None:
        return set()
    extras.require("torch", "--train-seeds")
    return {field.name for field in fields(pkgutil.resolve_name(reference).settings_kind)}


def _training(
    request: Request, scenario: Scenario, name: str, given: Mapping[str, Any], keys: set[str]
) -> Scenario:
    from iort.studies.training.loop import make_learner

    settings = {key: value for key, value in given.items() if key.lower() in keys}
    if request.reward:
        settings["reward"] = admitted(request.reward)
    scenario = with_choice(scenario, request.role, AllocatorChoice(name=name, settings=settings))
    if make_learner(scenario).role != request.role:
        raise InputError("--train-seeds: that would train the allocator. Name one with no learner.")
    return scenario
