"""Writes the scenario format's JSON Schema, and its reference page, from the keys in the code."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from iort.scenario.loading import published_schema

ROOT = Path(__file__).resolve().parent.parent
_INTRODUCTION = """\
# Scenario keys

Look up any key of a [scenario](scenarios.md) here. You can also change one from the command line:

```sh
iort simulate disaster --set radio.subchannels=4 --set cells.0.x_m=90
```

A scenario has the keys under each heading that fits its `setting` and its `radio.access`. `N` is
the number of an item in a list. A key's name ends in its unit, and the [glossary](glossary.md) has
the abbreviations. `make schema` writes this page from the code."""
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "maxItems": "items ≤"}

Kind = tuple[str, str]  # a setting and an access


def _number(value: float) -> str:
    return "2^63 - 1" if value == 2**63 - 1 else f"{value:g}"


def rows(section: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, key in section["properties"].items():
        options = key.get("anyOf", [key])
        inner = options[0].get("items", options[0])
        words = [f"`{choice}`" for option in options for choice in option.get("enum", ())]
        words += [
            f"{sign} {_number(key[bound])}" for bound, sign in _BOUNDS.items() if bound in key
        ]
        default = f"`{json.dumps(key['default'])}`" if "default" in key else ""
        default = "needed" if name in section.get("required", ()) else default
        if prefix or "properties" not in key:  # a top-level section's name says enough
            yield f"| `{prefix}{name}` | {default} | {', '.join(words)} | {key['description']} |"
        # Users name a file there. Only a run's own scenario has the keys that hold its content.
        is_file = any(option.get("type") == "string" for option in options)
        if "properties" in inner and not is_file:
            yield from rows(inner, f"{prefix}{name}{'.N' * ('items' in options[0])}.")


def _groups(kinds: list[Kind]) -> dict[str, list[Kind]]:
    """Each heading with its scenarios, the widest first."""
    settings, accesses = (dict.fromkeys(names) for names in zip(*kinds, strict=True))
    by_access = {f"`{access}`": (access,) for access in accesses}
    by_access = {"`wifi` or `cellular`": ("wifi", "cellular")} | by_access
    groups = {"Every scenario": kinds}
    groups["Every access but `noma`"] = [kind for kind in kinds if kind[1] != "noma"]
    groups |= {f"The {name}": [kind for kind in kinds if kind[0] == name] for name in settings}
    for title, names in by_access.items():
        groups[f"With {title}"] = [kind for kind in kinds if kind[1] in names]
    for setting, (title, names) in itertools.product(settings, by_access.items()):
        if own := [kind for kind in kinds if kind[0] == setting and kind[1] in names]:
            groups[f"The {setting} with {title}"] = own
    return groups


def reference(schema: dict[str, Any]) -> str:
    """Each key stands once, under the widest heading that all its scenarios share."""
    tables = {
        (keys["setting"]["default"], keys["radio"]["properties"]["access"]["default"]): list(
            rows(s)
        )
        for s in schema["anyOf"]
        for keys in [s["properties"]]
    }
    groups = _groups(list(tables))
    lines = [_INTRODUCTION]
    told: dict[Kind, list[str]] = {kind: [] for kind in tables}
    for title, kinds in groups.items():
        table = [
            r for r in tables[kinds[0]] if all(r in tables[k] and r not in told[k] for k in kinds)
        ]
        for kind in kinds:
            told[kind] += table
        if table:
            header = ["| key | default | allowed | meaning |", "|---" * 4 + "|"]
            lines += ["", f"## {title}", "", *header, *table]
    return "\n".join(lines) + "\n"


def published_files() -> dict[Path, str]:
    schema = published_schema()
    return {
        ROOT / "config" / "scenario.schema.json": json.dumps(schema, indent=1) + "\n",
        ROOT / "docs" / "scenario-keys.md": reference(schema),
    }


if __name__ == "__main__":
    for path, text in published_files().items():
        path.write_text(text, encoding="utf-8")
