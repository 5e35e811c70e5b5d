"""What an evaluation shows: who is better at what, and whether that is significant."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from iort.results.intervals import Estimate
from iort.results.metrics import BETTER
from iort.results.wording import in_words, phrase

_HOW = {
    (True, 1): "is significantly better than {} in",
    (True, -1): "is significantly worse than {} in",
    (False, 1): "is significantly higher than {} in",  # a user's metric has no better direction
    (False, -1): "is significantly lower than {} in",
    (True, 0): "does not differ significantly from {} in",
}
Row = dict[str, Any]


def verdict(row: Row, name: str) -> int:
    """1 if the row is significantly better than the reference's, -1 if worse, and otherwise 0."""
    return _sign(row, name) * BETTER.get(name, 0)


def conclusion(evaluation: dict[str, Any]) -> list[str]:
    """Paragraphs: who leads in each headline metric, then each against the reference."""
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in evaluation["rows"]:
        rows[row["allocator"]].append(row)
    reference = rows.pop(evaluation["reference"])
    if not rows:
        return [f"Only {evaluation['reference']} ran, so there is nothing to compare."]
    if len(evaluation["seeds"]) == 1:
        return ["One seed cannot show that a difference is significant. Use more `--seeds`."]
    leads = [" ".join(_leads(evaluation))] if len(rows) > 1 else []
    return [*filter(None, leads), *(_against(evaluation, own, reference) for own in rows.values())]


def _leads(evaluation: dict[str, Any]) -> Iterator[str]:
    for name in evaluation["headlines"]:
        label = phrase(evaluation["labels"][name]["label"])
        best = [row for row in evaluation["rows"] if "lead" in row["figures"].get(name, ())]
        clear: dict[str, int] = defaultdict(int)
        for row in best:
            lead = row["figures"][name]["lead"]
            if Estimate(lead["mean"], lead["half_width"]).sign:
                clear[row["allocator"]] += 1
        if len(best) == 1:
            first, second = best[0]["allocator"], best[0]["figures"][name]["lead"]["over"]
            if clear:
                yield f"In {label}, {first} is best, significantly ahead of {second}."
            else:
                yield f"In {label}, none is significantly ahead of all the others."
        elif clear:
            where = in_words([f"{who} at {points}" for who, points in clear.items()])
            yield f"In {label}, the best by a significant margin is {where} of {len(best)} points."
        elif best:
            yield f"In {label}, none is best by a significant margin at any point."


def _against(evaluation: dict[str, Any], own: list[Row], reference: list[Row]) -> str:
    """`own` and `reference` have a row for each point of the sweep."""
    found: dict[tuple[bool, int], list[str]] = {key: [] for key in _HOW}
    for name in evaluation["headlines"]:
        shown = evaluation["labels"][name]
        label = phrase(shown["label"])
        signs = [_sign(row, name) * BETTER.get(name, 1) for row in own]
        for sign in set(signs) - {0}:
            detail = f"at {signs.count(sign)} of {len(own)} points"
            if len(own) == 1:
                means = (Estimate(r["figures"][name]["mean"], None) for r in (*own, *reference))
                detail = " against ".join(mean.text(shown["factor"]) for mean in means)
                detail = f"{detail} {shown['unit']}".strip()
            found[name in BETTER, sign].append(f"{label} ({detail})")
        if not any(signs):
            found[True, 0].append(label)
    clauses = (
        f"{_HOW[key].format(evaluation['reference'])} {in_words(metrics)}"
        for key, metrics in found.items()
        if metrics
    )
    return f"{own[0]['allocator']} {'. It '.join(clauses)}."


def _sign(row: Row, name: str) -> int:
    """Of the whole interval of its difference from the reference, paired by seed."""
    difference = row["figures"].get(name, {}).get("difference")
    return Estimate(**difference).sign if difference else 0
