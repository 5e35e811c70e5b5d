"""Matches a log's label for a cell, such as a name, a PCI or a BSSID, to a scenario's cell."""

import re
import zlib
from collections.abc import Iterable, Mapping

from iort.scenario.keys import Scenario
from iort.scenario.sections import NAME_PATTERN

_BSSID = re.compile(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"([0-9]{1,18})([.,]0+)?")  # pandas writes 17.0 in a column with blanks
_LONGEST_STEM = 30
_UNAVAILABLE_ID = 2**31 - 1  # as Android reports an identity that it does not know
_TECHNOLOGIES = dict.fromkeys(("wifi", "wi-fi", "wlan"), "wifi")
_TECHNOLOGIES |= dict.fromkeys(("lte", "nr", "4g", "5g"), "cellular")
_TECHNOLOGIES |= dict.fromkeys(("bt", "ble", "bluetooth", "gsm", "cdma", "wcdma", "umts"), "other")


def radio_id_of(label: str) -> int | None:
    if _BSSID.fullmatch(label):
        return int(re.sub("[:-]", "", label), 16)
    return int(number[1]) if (number := _WHOLE_NUMBER.fullmatch(label)) else None


def name_of(label: str) -> str:
    """The name that a new cell gets: the label itself if a scenario allows that."""
    if (radio_id := radio_id_of(label)) is not None:
        return f"ap_{radio_id:012x}" if _BSSID.fullmatch(label) else f"cell_{radio_id}"
    if re.fullmatch(NAME_PATTERN, label):
        return label
    stem = "_".join(re.findall("[A-Za-z0-9]+", label))
    if not (label.isascii() and 0 < len(stem) <= _LONGEST_STEM):  # the stem might be another's
        stem = f"{stem[: _LONGEST_STEM - 9]}_{zlib.crc32(label.encode()):x}"
    return re.sub("_+", "_", stem if stem[0].isalpha() else f"cell_{stem}")


def cell_index(scenario: Scenario, label: str) -> int | None:
    """The index of the cell that has this name or `radio_id`, in any letter case."""
    names = [cell.name for cell in scenario.cells]
    radio_ids = [cell.radio_id for cell in scenario.cells]
    if label in names:
        return names.index(label)
    if (radio_id := radio_id_of(label)) is not None and radio_id in radio_ids:
        return radio_ids.index(radio_id)
    name, names = name_of(label).lower(), [name.lower() for name in names]
    return names.index(name) if name in names else None


def not_cells(labels: Iterable[str], technology: Mapping[str, str], cellular: bool) -> set[str]:
    """The labels that must not become cells: unknown identities, and radios of another technology.

    A phone logs Wi-Fi, cellular and Bluetooth in one file. Wi-Fi is meant, unless `cellular`.
    """
    kinds = {label: _TECHNOLOGIES.get(text.lower()) for label, text in technology.items()}
    preferred = ("cellular", "wifi") if cellular else ("wifi", "cellular")
    meant = next((kind for kind in preferred if kind in kinds.values()), "other")
    return {
        label
        for label in labels
        if kinds.get(label) not in (None, meant) or radio_id_of(label) == _UNAVAILABLE_ID
    }
