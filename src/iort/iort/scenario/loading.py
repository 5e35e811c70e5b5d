"""Resolves a preset or a file, all that it extends, and overrides, into one scenario."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from iort.core import user_code
from iort.core.files import write_whole
from iort.errors import InputError, likely_fix
from iort.scenario.access_choice import access_in, explained, known_keys, with_aliases
from iort.scenario.checking import checked
from iort.scenario.embedded.radio_map import RADIO_MAP_FILE
from iort.scenario.embedding import embed_files, radio_map_of
from iort.scenario.keys import FORMAT_VERSION, MAX_TITLE_CHARACTERS, Scenario
from iort.scenario.migration import migrate
from iort.scenario.reading import one_line, parse_yaml, path_from, read_yaml, to_yaml
from iort.scenario.schema import ImpossibleValueError, Schema, build, plain, schema_of
from iort.scenario.sections import WALL_LOSS_DB
from iort.scenario.settings import SETTING_NAMES, access_names, scenario_type

PRESET_FOLDER = Path(__file__).parent.parent / "presets"
SCENARIO_FILE = "scenario.yaml"
MAX_EXTENDS = 10
_CODE_KEYS = (
    "planner.name",
    "planner.settings.reward",
    "allocator.name",
    "allocator.settings.reward",
    "radio.channel",
    "mobility.model",
)

Source = str | Path | Scenario  # a preset's name, a file, or a scenario that is loaded already


@dataclass(frozen=True)
class _Layer:
    origin: str
    values: dict[str, Any]
    folder: Path


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PRESET_FOLDER.glob("*.yaml"))}


def load_scenario(
    source: Source, overrides: Mapping[str, Any] | None = None, *, on_board: bool = False
) -> Scenario:
    """The scenario in a preset or a file. `overrides` maps paths such as `fleet.size` to values.

    Code that `overrides` names may be loaded, since it is the caller's own choice and not a file's.
    `on_board` skips `Scenario.refuse_unworkable`, for a real robot or a stored run.
    """
    if not isinstance(source, Scenario):
        layers = _read_chain(str(source), Path(), MAX_EXTENDS)
    elif not overrides:
        return source
    else:
        layers, source = [_Layer(source.name, plain(source), Path())], source.name
    setting = str(_top_level(layers[0].values, "setting") or "").lower()
    if setting not in SETTING_NAMES:
        raise InputError(
            f"{layers[0].origin}: setting: name one, or start from a preset with 'extends'. "
            + likely_fix(setting, SETTING_NAMES)
        )
    access = _chosen_access(setting, layers, overrides or {})
    kind = scenario_type(setting, access)
    schema, errors_from = schema_of(kind), partial(_errors_from, setting=setting, access=access)
    merged: dict[str, Any] = {}
    walls = {"wall_loss_db": WALL_LOSS_DB}
    for layer in layers:
        with errors_from(layer.origin):
            values = with_aliases(layer.values, kind.ALIASES)
            switched = (access_in(values) or access_names(setting)[0]) != access
            if switched and layer.folder == PRESET_FOLDER:
                values = known_keys(values, schema)
            values = checked(values, schema)
        if values.get("version") == 1 and values.get("site", {}).get("map"):
            walls = {}  # such a file was written when a map's walls cost nothing by default
        migrate(values)
        _anchor_weights(values, layer.folder)
        embed_files(values, layer.folder, kind, overrule=False)
        merged = _merged(merged, values)
    with errors_from(f"{source}, as overridden"):
        changed = merged
        for path, value in with_aliases(overrides or {}, kind.ALIASES).items():
            if path.lower() in _CODE_KEYS and (isinstance(value, str) or callable(value)):
                value = user_code.allow(value)
            changed = _with_value(changed, path.split("."), plain(value))
        # Only the sections that changed, since a long list takes long to check.
        merged |= checked(
            {n: v for n, v in changed.items() if n not in merged or v is not merged[n]}, schema
        )
    merged |= {"name": one_line(merged["name"]), "version": FORMAT_VERSION}
    _anchor_weights(merged, Path())
    embed_files(merged, Path(), kind, overrule=True)
    if merged.get("site", {}).get("map"):
        merged["radio"] = walls | merged.get("radio", {})
    with errors_from(layers[-1].origin):
        scenario = build(kind, _merged(kind.defaults_given(merged), merged))
        if not on_board:
            scenario.refuse_unworkable()
    if scenario.radio.channel.lower() == "radio_map" and not on_board:
        radio_map_of(scenario)
    return scenario


def parse_override(assignment: str) -> tuple[str, Any]:
    """Splits `key.path=value` into the path and the value, which is read as YAML."""
    path, equals, value = assignment.partition("=")
    if not (equals and path.strip()):
        raise InputError(f"--set {assignment}: write it as key.path=value.")
    return path.strip(), parse_yaml(value, f"--set {path}")


def to_file_text(scenario: Scenario) -> str:
    """The scenario as YAML with every key written out, so that it extends nothing."""
    return to_yaml(plain(scenario))


def to_files(scenario: Scenario) -> dict[str, bytes]:
    """What a folder must hold for the scenario to stand alone there, by name, its own first."""
    if not (source := scenario.radio.map):
        return {SCENARIO_FILE: to_file_text(scenario).encode(errors="replace")}
    values = plain(scenario)
    values["radio"]["map"]["file"] = RADIO_MAP_FILE
    text = to_yaml(values).encode(errors="replace")
    return {SCENARIO_FILE: text, RADIO_MAP_FILE: source.content()}


def write_scenario(folder: Path, scenario: Scenario) -> None:
    for name, content in to_files(scenario).items():
        write_whole(folder / name, content)


def to_json(scenario: Scenario) -> str:
    return json.dumps(plain(scenario))


def from_json(text: str) -> Scenario:
    """The reverse of `to_json`."""
    values = json.loads(text)
    return build(scenario_type(values["setting"], values["radio"]["access"]), values)


def published_schema() -> Schema:
    """The JSON Schema of a scenario file, for editors."""
    extends = {"type": "string", "description": "A preset or a file to start from."}
    schemas = [
        schema_of(scenario_type(s, access)) for s in SETTING_NAMES for access in access_names(s)
    ]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"iort scenario, version {FORMAT_VERSION}",
        "anyOf": [{**s, "properties": {"extends": extends, **s["properties"]}} for s in schemas],
    }


def _read_chain(source: str, folder: Path, depth_left: int) -> list[_Layer]:
    """The file and all it extends, the base first."""
    path = presets().get(source.lower(), path_from(folder, source))
    if not path.is_file():
        fix = likely_fix(source, presets())
        raise InputError(f"'{source}' is neither a scenario file nor a preset. {fix}")
    origin = source if source.lower() in presets() else str(path)
    values = read_yaml(path)
    if not isinstance(values, dict):
        raise InputError(f"{origin}: holds no keys. Start it with 'extends: disaster'.")
    version = _top_level(values, "version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{origin}: version: {version} is from a newer iort. Upgrade iort.")
    base, title = _top_level(values, "extends"), _top_level(values, "name")
    own = {n: value for n, value in values.items() if str(n).lower() not in ("extends", "name")}
    title = one_line(path.stem)[:MAX_TITLE_CHARACTERS] if title is None else title
    layer = _Layer(origin, own | {"name": title}, path.parent)
    if base is None:
        return [layer]
    if depth_left == 0:
        raise InputError(f"a circle, or more than {MAX_EXTENDS} files deep.")
    try:
        return [*_read_chain(str(base), path.parent, depth_left - 1), layer]
    except InputError as error:
        if depth_left < MAX_EXTENDS:
            raise
        raise InputError(f"{origin}: extends: {error}") from None


def _chosen_access(setting: str, layers: list[_Layer], overrides: Mapping[str, Any]) -> str:
    choices = access_names(setting)
    given = [(layer.origin, layer.values) for layer in layers]
    for origin, values in reversed([*given, (f"{layers[-1].origin}, as overridden", overrides)]):
        if (access := access_in(values)) in choices:
            return access
        if access is not None:
            fix = likely_fix(access, choices)
            raise InputError(f'{origin}: radio.access: "{access}" is not a choice. {fix}')
    return choices[0]


def _top_level(values: dict[Any, Any], name: str) -> Any:
    return next((value for key, value in values.items() if str(key).lower() == name), None)


@contextmanager
def _errors_from(origin: str, setting: str, access: str) -> Iterator[None]:
    try:
        yield
    except ImpossibleValueError as error:
        raise InputError(f"{origin}: {explained(error, setting, access)}") from None


def _anchor_weights(values: dict[str, Any], folder: Path) -> None:
    for policy in ("allocator", "planner"):
        if weights := values.get(policy, {}).get("weights"):
            values[policy]["weights"] = str(path_from(folder, weights).absolute())


def _merged(base: Any, change: Any) -> Any:
    """Sections merge key by key. Anything else, a list too, is replaced whole."""
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    return {**base, **{name: _merged(base.get(name), value) for name, value in change.items()}}


def _with_value(values: Any, path: list[str], value: Any, walked: str = "") -> Any:
    if not path:
        return _merged(values, value)
    step, *rest = path
    if not isinstance(values, list):
        values = values if isinstance(values, dict) else {}
        step = next((known for known in values if str(known).lower() == step.lower()), step)
        return {**values, step: _with_value(values.get(step), rest, value, f"{walked}{step}.")}
    if not step.isdecimal() or int(step) >= len(values):
        reason = f"the list has items 0 to {len(values) - 1}." if values else "the list is empty."
        raise ImpossibleValueError(walked + step, reason)
    changed = _with_value(values[int(step)], rest, value, f"{walked}{step}.")
    return [changed if i == int(step) else item for i, item in enumerate(values)]
