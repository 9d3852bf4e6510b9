"""How often the intervals and the sequential test are right, where the truth is known.

    python benchmarks/honesty.py [dice] [cards] [sequential] [points] [sweeps]

Seeds count from 0. On the card game the truth is a far longer tournament on another seed.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from chicago_lab import run, tournament
from chicago_lab.statistics.intervals import Estimate, difference_bounds, rate_bounds, rate_interval
from chicago_lab.statistics.measures import WIN_RATE
from chicago_lab.statistics.seeds import Sample, across_seeds, on_own_deals, spread_of
from chicago_lab.tournaments.games_csv import read_deals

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
        show(f"{label}: win rate", [covers(first(one), 1 / players) for one in runs])
        show(f"{label}: rating", [covers(first(one, "ratings"), 0) for one in runs])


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
            show(f"{label}: win rate", [covers(first(one), best["win_rate"]) for one in runs])
            elo = first(truth, "ratings")["elo"]
            show(f"{label}: rating", [covers(first(one, "ratings"), elo) for one in runs])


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


def points() -> None:
    for rules, games in (("tiny", 20), ("tiny", 400), ("mini", 400)):
        agents = ["heuristic", "random"]
        truth = first(play(agents, TRUTH_SEED, rules=rules, games=2_000_000))["points"]
        rows = [first(play(agents, seed, rules=rules, games=games)) for seed in range(1000)]
        hits = [row["points_ci95"][0] <= truth <= row["points_ci95"][1] for row in rows]
        show(f"{rules}, {games} games: a mean return of {truth:.3f}", hits)


def trained_tables() -> list[np.ndarray]:
    """For two variants of a real sweep, the win rates by seed and deal."""
    config = {
        "seed": 100,  # the intervals were designed on seeds 0 to 19
        "seeds": 20,
        "train": {
            "steps": 60_000,
            "ppo": {"games": 256},
            "checkpoints": 1,
            "selection": {"games": 2},
        },
        "variants": {name: {"train.decisions": name} for name in ("trick", "call")},
        "tournament": {"agents": ["basic"], "games": 10_000},
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = sorted(run(config, folder)["standings"], key=lambda row: row["agent"], reverse=True)
        places = [[Path(folder, one["folder"]) for one in row["runs"]] for row in rows]
        return [np.array([read_deals(at).means(WIN_RATE, 0) for at in own]) for own in places]


def across(table: np.ndarray, is_difference: bool) -> tuple[Estimate, Estimate]:
    """The lab's interval for a table of seeds by deals, and the same without its least margin."""
    spread = spread_of([(1, [Sample(seed, 0, row) for seed, row in enumerate(table)])])
    bounds = (difference_bounds if is_difference else rate_bounds)(
        spread.value, spread.squares, spread.deals
    )
    limits = (-1 if is_difference else 0, 1)
    return across_seeds(spread, bounds, limits), across_seeds(
        spread._replace(squares=0), bounds, limits
    )


def sweeps() -> None:
    """Small sweeps are drawn from a large one's seeds and deals, so its mean is their truth."""
    trick, call = trained_tables()
    rng = np.random.default_rng(0)
    for seeds, deals in ((2, 50), (10, 50), (3, 500), (5, 500), (3, 5000), (5, 5000), (10, 5000)):
        found: dict[str, list[tuple[float, Estimate, Estimate]]] = {}
        for _ in range(2000):
            rows, columns = (
                rng.integers(len(trick), size=seeds),
                rng.integers(trick.shape[1], size=deals),
            )
            for name, table in (("tricks", trick), ("calls", call), ("lead", trick - call)):
                intervals = across(table[rows][:, columns], name == "lead")
                found.setdefault(name, []).append((table.mean(), *intervals))
            own = [rate_interval(rng.choice(trick[row], deals)) for row in rows]
            intervals = on_own_deals(own, deals, (0, 1)), on_own_deals(own, 1, (0, 1))
            found.setdefault("tricks, as a learning curve", []).append((trick.mean(), *intervals))
        for name, results in found.items():
            truth = results[0][0]
            full, plain = (np.array([row[at] for row in results]) for at in (1, 2))
            covered = [
                ((truth >= one[:, 1]) & (truth <= one[:, 2])).mean() for one in (full, plain)
            ]
            wider = np.ptp(full[:, 1:], axis=1).mean() / np.ptp(plain[:, 1:], axis=1).mean()
            print(
                f"{seeds} seeds, {2 * deals} games, {name}: {covered[0]:.1%}; without the least "
                f"margin for unseen outcomes {covered[1]:.1%}; {wider:.2f} times as wide",
                flush=True,
            )


def main() -> None:
    parts = {part.__name__: part for part in (dice, cards, sequential, points, sweeps)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
