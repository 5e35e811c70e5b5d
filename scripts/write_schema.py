"""Writes the scenario format's JSON Schema, and its reference page, from the keys in the code."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from iort.scenario.loading import published_schema

ROOT = Path(__file__).resolve().parent.parent
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "maxItems": "items ≤"}


def rows(section: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, key in section["properties"].items():
        options = key.get("anyOf", [key])
        inner = options[0].get("items", options[0])
        words = [f"`{choice}`" for option in options for choice in option.get("enum", ())]
        words += [f"{sign} {key[bound]:g}" for bound, sign in _BOUNDS.items() if bound in key]
        default = f"`{json.dumps(key['default'])}`" if "default" in key else ""
        default = "needed" if name in section.get("required", ()) else default
        yield f"| `{prefix}{name}` | {default} | {', '.join(words)} | {key['description']} |"
        if "properties" in inner:
            yield from rows(inner, f"{prefix}{name}{'.N' * ('items' in options[0])}.")


def reference(schema: dict[str, Any]) -> str:
    tables = {s["properties"]["setting"]["default"]: list(rows(s)) for s in schema["anyOf"]}
    shared = [row for row in tables["disaster"] if row in tables["warehouse"]]
    own = {f"The {name}": [r for r in table if r not in shared] for name, table in tables.items()}
    lines = ["# Scenario keys", "", "`make schema` writes this page. `N` is an item of a list."]
    for title, table in {"Both settings": shared, **own}.items():
        lines += ["", f"## {title}", "", "| key | default | allowed | meaning |", "|---" * 4 + "|"]
        lines += table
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
