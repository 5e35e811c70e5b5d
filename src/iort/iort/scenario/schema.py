"""Settings are dataclasses. This derives their JSON Schema, and builds them from plain data."""

import dataclasses
import functools
import types
import typing
from typing import Any, Literal

Schema = dict[str, Any]

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", dict: "object"}


class ImpossibleValueError(ValueError):
    """Raised by a section's `__post_init__` for what a JSON Schema cannot express."""

    def __init__(self, key: str, reason: str) -> None:
        super().__init__(f"{key}: {reason}")
        self.key, self.reason = key, reason


def key(description: str, default: Any = dataclasses.MISSING, **constraints: Any) -> Any:
    """Declares a scenario key. `constraints` are JSON Schema keywords, such as `minimum`."""
    metadata = {"description": description, **constraints}
    if callable(default):
        return dataclasses.field(default_factory=default, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def schema_of(kind: Any) -> Schema:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if dataclasses.is_dataclass(kind):
        return _section_schema(typing.cast(Any, kind))
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (typing.Union, types.UnionType):
        path = (str,) if hasattr(arguments[0], "MAY_BE_A_PATH") else ()
        return {"anyOf": [schema_of(argument) for argument in (*arguments, *path)]}
    if origin is tuple:
        size = {} if ... in arguments else {"minItems": len(arguments), "maxItems": len(arguments)}
        return {"type": "array", "items": schema_of(arguments[0]), **size}
    return {"type": "null" if kind is type(None) else _JSON_TYPES[origin or kind]}


@functools.cache
def _section_schema(section: Any) -> Schema:
    properties, required = {}, []
    for field in dataclasses.fields(section):
        properties[field.name] = {**field.metadata, **schema_of(field.type)}
        if field.default is not dataclasses.MISSING:
            properties[field.name]["default"] = plain(field.default)
        elif field.default_factory is dataclasses.MISSING:
            required.append(field.name)
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return {**schema, "required": required} if required else schema


def build(kind: Any, value: Any, path: str = "") -> Any:
    """Typed settings from `value`, which has passed `schema_of(kind)`."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if dataclasses.is_dataclass(kind):
        return _build_section(kind, value, f"{path}." if path else "")
    if origin in (typing.Union, types.UnionType):
        return value if isinstance(value, str) else build(arguments[0], value, path)
    if origin is tuple:
        return tuple(build(arguments[0], item, f"{path}.{i}") for i, item in enumerate(value))
    return kind(value) if kind in (int, float) else value


def _build_section(section: Any, values: dict[str, Any], prefix: str) -> Any:
    kinds = {field.name: field.type for field in dataclasses.fields(section)}
    built = {name: build(kinds[name], value, prefix + name) for name, value in values.items()}
    try:
        return section(**built)
    except ImpossibleValueError as error:
        raise ImpossibleValueError(prefix + error.key, error.reason) from None


def plain(settings: Any) -> Any:
    """The reverse of `build`: only dicts, lists and scalars."""
    if dataclasses.is_dataclass(settings):
        return {f.name: plain(getattr(settings, f.name)) for f in dataclasses.fields(settings)}
    return [plain(item) for item in settings] if isinstance(settings, tuple) else settings
