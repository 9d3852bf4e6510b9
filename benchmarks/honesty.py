"""How often the tournaments' intervals and sequential test are right, where the truth is known.

    python benchmarks/honesty.py [dice] [cards] [sequential]

Seeds count from 0. On the card game the truth is a far longer tournament on another seed.
"""

import argparse
from collections import Counter

import numpy as np

from chicago_lab import tournament
from chicago_lab.statistics.intervals import rate_interval

TRUTH_SEED = 10**9


def play(agents: list[str], seed: int, **settings) -> dict:
    return tournament(agents, seed=seed, batch_size=1024, **settings)


def first(results: dict, table: str = "standings", name: str = "heuristic") -> dict:
    return next(row for row in results[table] if row["agent"] == name)


def show(label: str, hits: list[bool]) -> None:
    share, low, high = rate_interval(hits, games_per_deal=1)
    print(f"{label:<58} {share:6.1%} ({low:.1%} to {high:.1%}) of {len(hits):,}", flush=True)


def covers(row: dict, truth: float) -> bool:
    return row["ci95"][0] <= truth <= row["ci95"][1]


def dice() -> None:
    for players, games in ((2, 10), (2, 1000), (4, 200)):
        settings = {"game": "dice", "duplicate": False, "players": players, "games": games}
        runs = [play(["heuristic", "basic"], seed, **settings) for seed in range(2000)]
        label = f"dice, {players} players, {games} games"
        show(f"{label}: win rate", [covers(first(run), 1 / players) for run in runs])
        show(f"{label}: rating", [covers(first(run, "ratings"), 0) for run in runs])


def cards() -> None:
    for players in (2, 3, 4):
        truth = play(["heuristic", "basic"], TRUTH_SEED, players=players, games=120_000)
        best = first(truth)
        print(
            f"heuristic among basic, {players} players: {best['win_rate']:.2%} "
            f"({best['ci95'][0]:.2%} to {best['ci95'][1]:.2%}), "
            f"variance removed {best['variance_removed']:.1%}"
        )
        for games in {2: (10, 400), 4: (200,)}.get(players, ()):
            settings = {"players": players, "games": games}
            runs = [play(["heuristic", "basic"], seed, **settings) for seed in range(1000)]
            label = f"cards, {players} players, {games} games"
            show(f"{label}: win rate", [covers(first(run), best["win_rate"]) for run in runs])
            elo = first(truth, "ratings")["elo"]
            show(f"{label}: rating", [covers(first(run, "ratings"), elo) for run in runs])


def sequential() -> None:
    """With the margin set to the true lead, which is where a miss is most likely."""
    agents = ["heuristic", "heuristic(boldness=0)"]
    lead = 2 * first(play(agents, TRUTH_SEED, games=200_000))["win_rate"] - 1
    for label, runs, settings in (
        ("dice", 1000, {"game": "dice", "duplicate": False, "sequential": {"margin": 0.05}}),
        (f"a lead of {lead:.3f}", 300, {"sequential": {"margin": lead}}),
    ):
        played = [play(agents, seed, **settings) for seed in range(runs)]
        verdicts = Counter(results["sequential"]["verdict"] for results in played)
        games = np.median([results["games"] for results in played])
        print(f"sequential, {label}: {dict(verdicts)}, after a median of {games:,.0f} games")


def main() -> None:
    parts = {part.__name__: part for part in (dice, cards, sequential)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
