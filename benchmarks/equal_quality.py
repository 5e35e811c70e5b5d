"""`mpdqn` in the running loop, beside `search` given the rounds it needs for the same quality.

    python benchmarks/equal_quality.py

Both keep their default starts and lineages, meet the same worlds, and have their rounds in every
slot, the first too. `search` matches once its share of robots at QoS and its mean efficiency are
both as high. A time is the median CPU time of a decision.
"""

import functools

from disaster_quality import Result, in_loop

# A preset, its default rounds in a run, and seeds that no training or tuning has used.
FLEETS = {5: ("disaster", 2, range(7000, 7016)), 25: ("disaster_town", 5, range(7000, 7014))}
DURATION_S = 2
SEARCH_ROUNDS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16)


@functools.cache
def measured(name: str, robots: int, rounds: int) -> Result:
    preset, _, seeds = FLEETS[robots]
    return in_loop(name, preset, seeds, DURATION_S, {"allocator.settings.rounds": rounds})


def row(robots: int, rounds: int) -> str:
    mpdqn = measured("mpdqn", robots, rounds)
    for needed in SEARCH_ROUNDS:
        search = measured("search", robots, needed)
        share = search.efficiency.mean() / mpdqn.efficiency.mean()
        if matched := search.qos_share >= mpdqn.qos_share and share >= 1:
            break
    shares, over = search.efficiency / mpdqn.efficiency, "" if matched else "over "
    error = shares.std(ddof=1) / len(shares) ** 0.5
    return (
        f"| {robots} | {rounds} | {mpdqn.efficiency.mean():.3f} | {mpdqn.cpu_ms:.1f} ms "
        f"| {over}{needed} | {share:.2%} ± {error:.2%} | {over}{search.cpu_ms / mpdqn.cpu_ms:.2f} |"
    )


def main() -> None:
    print("| robots | `mpdqn`: rounds | efficiency | time | `search`: rounds | efficiency | time |")
    for robots, (_, default_rounds, _) in FLEETS.items():
        for rounds in sorted({1, 2, default_rounds}):
            print(row(robots, rounds), flush=True)
    print("\n`search`'s efficiency, with its standard error, and its time are over `mpdqn`'s.")


if __name__ == "__main__":
    main()
