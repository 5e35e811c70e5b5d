"""Lists, labels and counts, as a sentence has them."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def listed(items: Sequence[Item]) -> list[Item | str]:
    """The items, with commas between them and "and" before the last."""
    joints = ["", *[", "] * (len(items) - 2), " and "]
    return [part for pair in zip(joints, items, strict=False) for part in pair]


def in_words(items: Sequence[str]) -> str:
    return "".join(listed(items))


def phrase(label: str) -> str:
    """A metric's label without its comma: "delay, mean" is "mean delay"."""
    return " ".join(reversed(label.split(", ")))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
