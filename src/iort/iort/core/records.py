"""Makes the large frozen dataclasses of each slot, whose constructors take five times as long."""

import dataclasses
import functools
from collections.abc import Hashable, Mapping
from typing import Any, TypeVar, cast

Record = TypeVar("Record")


def assembled(kind: type[Record], *fields: Mapping[str, Any]) -> Record:
    """As `kind(**fields[0], **fields[1], ...)`, with no check that the names are its fields."""
    record, values = object.__new__(kind), _defaults(cast(Hashable, kind)).copy()
    for some in fields:
        values.update(some)
    object.__setattr__(record, "__dict__", values)
    return record


@functools.cache
def _defaults(kind: Any) -> dict[str, Any]:
    return {field.name: field.default for field in dataclasses.fields(kind)}
