"""Claims a folder for a run, and never one that already holds results."""

import itertools
import re
import time
from dataclasses import replace
from pathlib import Path

from iort.allocator import allocator_name
from iort.errors import InputError
from iort.scenario.keys import Scenario
from iort.scenario.reading import to_yaml
from iort.scenario.schema import plain

SCENARIO_FILE = "scenario.yaml"
LINKS_FILE = "links.csv"
SUMMARY_FILE = "summary.json"
EVENTS_FILE = "events.csv"
EVALUATION_FILE = "evaluation.json"
REPRODUCTION_FILE = "reproduction.json"


def claim_folder(scenario: Scenario, chosen: Path | None) -> Path:
    """Writes the complete scenario into `chosen`, or into a new folder under runs/."""
    named = replace(scenario.allocator, name=allocator_name(scenario))
    text = to_yaml(plain(replace(scenario, allocator=named)))
    stem = re.sub(r"\W+", "_", scenario.name)[:40] + time.strftime("-%Y%m%d-%H%M%S")
    fresh = (Path("runs", f"{stem}-{n}" if n > 1 else stem) for n in itertools.count(1))
    for folder in [chosen] if chosen else fresh:
        try:
            if _claimed(folder, text):
                return folder
        except OSError as error:
            raise InputError(f"{folder}: cannot write results there: {error.strerror}.") from None
    raise InputError(f"{chosen} already holds results. Choose another folder.")


def _claimed(folder: Path, scenario_text: str) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    if any((folder / name).exists() for name in (LINKS_FILE, SUMMARY_FILE)):
        return False
    try:
        with (folder / SCENARIO_FILE).open("x", encoding="utf-8") as file:
            file.write(scenario_text)
    except FileExistsError:
        return False
    return True
