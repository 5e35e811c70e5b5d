"""Validates plain data against a JSON Schema, and explains each error in a user's words."""

import json
import math
import re
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from iort.errors import likely_fix
from iort.scenario.reading import number_or_text
from iort.scenario.schema import ImpossibleValueError, Schema

_TYPE_WORDS = {
    "number": "a number",
    "integer": "a whole number",
    "string": "text",
    "boolean": "true or false",
    "array": "a list",
    "object": "a section of keys",
    "null": "null",
}
_NAME_WORDS = "up to 40 letters (A to Z), digits and single underscores, starting with a letter"
_BOUND_WORDS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "maxLength": "must have at most {} characters",
    "const": "must be {}",
}


def checked(data: Any, schema: Schema) -> Any:
    """Returns `data` with keys and choices in the schema's case. Raises `ImpossibleValueError`."""
    data = _normalised(data, schema, ())
    for error in Draft202012Validator(schema).iter_errors(data):
        raise _explained(error)
    return data


def _normalised(value: Any, schema: Schema, path: tuple[str, ...]) -> Any:
    options = schema.get("anyOf", [schema])
    if isinstance(value, str) and options[0].get("type") in ("number", "integer"):
        value = number_or_text(value)  # a number in quotes
    if reason := _why_unstorable(value):
        raise ImpossibleValueError(".".join(path), reason)
    if isinstance(value, str) and any(value.lower() in o.get("enum", ()) for o in options):
        return value.lower()
    if isinstance(value, str) and value.endswith("\n") and "pattern" in schema | options[0]:
        # Python's `$` would let it pass, and it would split the rows that it is written into.
        raise ImpossibleValueError(".".join(path), f"{value!r} ends in a line break. Remove it.")
    if isinstance(value, list):
        items = options[0].get("items", {})
        return [_normalised(item, items, (*path, str(i))) for i, item in enumerate(value)]
    if isinstance(value, dict) and (properties := options[0].get("properties")):
        return _normalised_section(value, properties, path)
    if isinstance(value, dict):  # free keys, which JSON would turn into text anyway
        return {str(k): _normalised(item, {}, (*path, str(k))) for k, item in value.items()}
    if value is None and schema.get("type") in ("object", "array"):
        return {} if schema["type"] == "object" else []  # a heading with nothing under it
    if type(value) in (int, float) and schema.get("type") == "string":
        return str(value)
    return value


def _why_unstorable(value: Any) -> str:
    """Why a value cannot be written to a run's scenario file or sent as JSON. Empty if it can."""
    if isinstance(value, float) and not math.isfinite(value):
        return f"must be a finite number, not {value}."
    if isinstance(value, str) and (found := re.search("[\0\ud800-\udfff]", value)):
        return f"holds {found[0]!a}, which is not text. Retype it, or rename the file."
    if not isinstance(value, str | int | float | list | dict | None):
        return f"must be a number, text, a list or a section, not a {type(value).__name__}."
    return ""


def _normalised_section(section: dict[Any, Any], known: Schema, path: tuple[str, ...]) -> Schema:
    result, spelling = {}, {name.lower(): name for name in known}
    for written, value in section.items():
        name = str(written).strip()
        name = name if name in known else spelling.get(name.lower(), name)
        if name not in known:
            raise ImpossibleValueError(
                ".".join((*path, str(written))), f"unknown key. {likely_fix(name, known)}"
            )
        if name in result:
            raise ImpossibleValueError(".".join((*path, name)), "is repeated. Keep one.")
        result[name] = _normalised(value, known[name], (*path, name))
    return result


def _explained(error: ValidationError) -> ImpossibleValueError:
    where = ".".join(map(str, error.absolute_path))
    schema, rule = dict(error.schema), str(error.validator)  # type: ignore[arg-type]
    got = json.dumps(error.instance, default=str)
    got = got if len(got) <= 40 else f"{got[:40]}..."
    if rule == "anyOf":
        for inner in error.context or ():
            if inner.relative_path or inner.validator not in ("type", "enum"):
                return _explained(inner)
    if rule == "required":
        return ImpossibleValueError(where, f"{error.message}. Add it.")
    if rule == "enum":
        spelt = error.instance if isinstance(error.instance, str) else ""  # 50 is no typo for 5
        fix = likely_fix(spelt, map(str, schema["enum"]))
        return ImpossibleValueError(where, f"{got} is not a choice. {fix}")
    if rule == "pattern":
        form = "a topic such as /robot/odom" if schema["pattern"].startswith("^(/") else _NAME_WORDS
        form = f"like {schema['examples'][0]}" if "examples" in schema else form
        return ImpossibleValueError(where, f"must be {form}, not {got}.")
    if rule in _BOUND_WORDS:
        expected = _BOUND_WORDS[rule].format(error.validator_value)
        return ImpossibleValueError(where, f"{expected}, not {got}.")
    options = schema.get("anyOf", [schema])
    kinds = [
        _TYPE_WORDS[o["type"]] if "type" in o else " or ".join(map(str, o["enum"])) for o in options
    ]
    numeric = isinstance(error.instance, str) and any("number" in kind for kind in kinds)
    hint = " Write digits and a decimal point, with no unit." if numeric else ""
    if isinstance(error.instance, bool) and "text" in kinds:
        hint = " YAML reads yes, no, on and off as true or false. Put it in quotes."
    return ImpossibleValueError(where, f"must be {' or '.join(kinds)}, not {got}.{hint}")
