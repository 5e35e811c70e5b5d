"""Each access of a setting has its own keys, so `radio.access` is read before any other."""

from collections.abc import Iterable, Mapping
from typing import Any

from iort.scenario.schema import ImpossibleValueError, Schema, schema_of
from iort.scenario.settings import SETTING_NAMES, access_names, scenario_type


def access_in(values: Mapping[Any, Any]) -> str | None:
    """What a file's unchecked keys, or overrides by their paths, give as `radio.access`."""
    access = None
    for path, value in values.items():
        if _spelt(path) == "radio" and isinstance(value, Mapping):
            access = next((v for name, v in value.items() if _spelt(name) == "access"), access)
        elif _spelt(path) == "radio.access":
            access = value
    return None if access is None else _spelt(access)


def known_keys(values: Any, schema: Schema) -> Any:
    """A preset's keys that `schema` has too, for a scenario that gives it another access."""
    section = schema.get("anyOf", [schema])[0]
    if isinstance(values, list):
        return [known_keys(item, section.get("items", {})) for item in values]
    if not (isinstance(values, dict) and (known := section.get("properties"))):
        return values
    return {n: known_keys(v, known[n]) for n, v in values.items() if n in known and n != "access"}


def with_aliases(values: Mapping[Any, Any], aliases: Mapping[str, str]) -> dict[Any, Any]:
    """A file's keys, or overrides by their paths, with each aliased section under its real name."""
    renamed: dict[Any, Any] = {}
    for path, value in values.items():
        head, dot, rest = str(path).partition(".")
        real = aliases[_spelt(head)] + dot + rest if _spelt(head) in aliases else path
        if real != path and values.get(real, value) != value:
            raise ImpossibleValueError(path, f"is the same as {real} on this access. Give one.")
        renamed[real] = value
    return renamed


def explained(error: ImpossibleValueError, setting: str, access: str) -> ImpossibleValueError:
    """Says so, if the error is about a key or a choice that belongs to another kind of run."""
    path = _spelt(error.key).split(".")
    if path == ["radio", "access"]:
        return ImpossibleValueError(error.key, f"its keys are not those of {access}. Take it out.")
    if not error.reason.startswith("unknown key"):
        return error
    if others := _accesses_with(setting, path):
        reason = f"radio.access: {access} does not read it, only {' or '.join(others)}."
        return ImpossibleValueError(error.key, f"{reason} Take it out.")
    other = next((each for each in SETTING_NAMES if _accesses_with(each, path)), None)
    if other and "Did you mean" not in error.reason:
        reason = f"a {setting} does not read it, only a {other}."
        return ImpossibleValueError(error.key, f"{reason} Take it out.")
    return error


def _accesses_with(setting: str, path: list[str]) -> list[str]:
    return [a for a in access_names(setting) if _has(schema_of(scenario_type(setting, a)), path)]


def _has(schema: Schema, path: Iterable[str]) -> bool:
    for name in path:
        section = schema.get("anyOf", [schema])[0]
        schema = section.get("items") or section.get("properties", {}).get(name)
        if schema is None:
            return False
    return True


def _spelt(name: object) -> str:
    return str(name).strip().lower()
