"""`mpdqn` in the running loop, beside `search` given the work it needs for the same quality.

    python benchmarks/equal_quality.py

Both meet the same worlds, and go on from the same first answer. `search` matches once its share of
robots at QoS and its mean efficiency are both as high. It is given more rounds until it does: at
its default breadth, which is `mpdqn`'s too, and at whichever breadth makes that quickest.
"""

import functools
from dataclasses import dataclass

from disaster_quality import Result, in_loop

# A preset, `mpdqn`'s rounds (its default last), and seeds that no training or tuning has used.
FLEETS = {
    5: ("disaster", (1, 2), range(7000, 7048)),
    25: ("disaster_town", (3, 5), range(7000, 7040)),
}
DURATION_S = 2.5
SEARCH_ROUNDS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16)
OTHER_BREADTHS = (2, 4)


@dataclass(frozen=True)
class Match:
    breadth: float
    rounds: int
    result: Result


@functools.cache
def measured(name: str, robots: int, breadth: float, rounds: int) -> Result:
    preset, _, seeds = FLEETS[robots]
    changes = {"allocator.settings": {"breadth": breadth, "rounds": rounds}}
    return in_loop(name, preset, seeds, DURATION_S, changes, first="search")


def match(robots: int, breadth: float, goal: Result, most_ms: float) -> Match | None:
    """The fewest rounds with which `search` is as good as `goal`, within that time."""
    for rounds in SEARCH_ROUNDS:
        result = measured("search", robots, breadth, rounds)
        if result.cpu_ms > most_ms:
            break
        if result.qos_share >= goal.qos_share and result.share_of(goal) >= 1:
            return Match(breadth, rounds, result)
    return None


def columns(found: Match | None, goal: Result) -> str:
    if found is None:
        return f"none in {SEARCH_ROUNDS[-1]} rounds | |"
    shares = found.result.efficiency / goal.efficiency
    error = shares.std(ddof=1) / len(shares) ** 0.5
    return (
        f"{found.breadth:g}, {found.rounds} | {found.result.share_of(goal):.2%} ± {error:.2%} "
        f"| {found.result.cpu_ms / goal.cpu_ms:.2f}"
    )


def row(robots: int, rounds: int) -> str:
    mpdqn = measured("mpdqn", robots, 1, rounds)
    quickest = by_rounds = match(robots, 1, mpdqn, float("inf"))
    for breadth in OTHER_BREADTHS:
        most_ms = quickest.result.cpu_ms if quickest else float("inf")
        quickest = match(robots, breadth, mpdqn, most_ms) or quickest
    return (
        f"| {robots} | {rounds} | {mpdqn.cpu_ms:.1f} ms "
        f"| {columns(by_rounds, mpdqn)} | {columns(quickest, mpdqn)} |"
    )


def main() -> None:
    print(
        "| robots | `mpdqn`: rounds | time | `search`: breadth, rounds | efficiency | time "
        "| at its quickest: breadth, rounds | efficiency | time |"
    )
    for robots, (_, mpdqn_rounds, _) in FLEETS.items():
        for rounds in mpdqn_rounds:
            print(row(robots, rounds), flush=True)
    print("\n`search`'s efficiency, with its standard error, and its time are over `mpdqn`'s.")
    print("A time is the median CPU time of a decision.")


if __name__ == "__main__":
    main()
