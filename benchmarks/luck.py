"""How much `--adjust-luck` saves, what it costs, and how often its interval holds the truth.

python benchmarks/luck.py [--games N] [--seed S] [AGENT...]
python benchmarks/luck.py --bias

Each agent meets champion(version=2) on duplicate deals. Their estimate is held against a large
counted tournament, for its bias. Small tournaments are then drawn from them with replacement, and
their intervals are held against the mean of all, which is the truth for such a draw.
"""

import argparse
import time

import numpy as np

import chicago_lab
from chicago_agents.search import luck
from chicago_env import Rules
from chicago_lab.tournaments.dealer import Dealer
from chicago_lab.tournaments.luck import UNIT, adjusted_figure
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.settings import checked_settings

RIVAL = "champion(version=2)"
AGENTS = ["champion(version=1)", "heuristic", "basic", "heuristic(boldness=10)"]
COUNTED_GAMES, REPEATS = 40_000, 4000


def adjusted_games(agent, games, seed):
    """The agent's estimate in each game, by deal, and the CPU seconds of a game."""
    settings = checked_settings(agents=[agent, RIVAL], games=games, seed=seed, adjust_luck=True)
    dealer = Dealer(plan := Plan(settings), recording=False)
    dealer.play(range(1))  # which loads the code
    started = time.process_time()
    played = dealer.play(range(plan.schedule.games)).games
    own = plan.schedule.seats(np.arange(len(played))) == 0
    return (played["adjusted"][own] * UNIT).reshape(-1, 2), (time.process_time() - started) / games


def coverage(deals, games, rng):
    truth = deals.mean()
    sums = rng.choice(deals.sum(axis=1), (REPEATS, games // 2))
    intervals = (adjusted_figure(s.sum(), s @ s, len(s), 2, 2, None)["ci95"] for s in sums)
    low, high = np.array(list(intervals)).T
    return f"{np.mean((low <= truth) & (truth <= high)):.1%}, ±{50 * np.mean(high - low):.1f}"


def row(agent, games, seed):
    counted = chicago_lab.tournament([agent, RIVAL], games=COUNTED_GAMES, seed=seed + 1)
    truth = next(row["win_rate"] for row in counted["standings"] if row["entrant"] == 0)
    (deals, seconds), rng = adjusted_games(agent, games, seed), np.random.default_rng(seed)
    means = deals.mean(axis=1)
    variances = 2 * rng.choice(means, (REPEATS, len(means))).var(axis=1, ddof=1)
    low, high = truth * (1 - truth) / np.quantile(variances, [0.975, 0.025])
    saved = truth * (1 - truth) / (2 * means.var(ddof=1))
    half = 1.96 * means.std(ddof=1) / len(means) ** 0.5
    cells = [agent, f"{truth:.1%}", f"{means.mean():.1%} ± {100 * half:.1f}"]
    cells += [f"{saved:.1f} ({low:.1f} to {high:.1f})", f"{seconds:.2f} s"]
    return [*cells, *(coverage(deals, size, rng) for size in (20, 100))]


def bias():
    """Games that are quick enough to show a bias of half a percentage point."""
    agents = ["heuristic(boldness=30)", "basic"]
    race = Rules.preset("mini", rounds=None, target=6, chicago_points=4, max_rounds=5)
    luck._ROUNDS, luck._SAMPLES = 24, (8, 8, 8)  # a bias would show at any number of samples
    for games, seed, adjust in ((2_000_000, 13, False), (30_000, 12, True)):
        found = chicago_lab.tournament(
            agents, rules=race, games=games, seed=seed, adjust_luck=adjust
        )
        own = next(row for row in found["standings"] if row["entrant"] == 0)
        own = own["adjusted"] if adjust else own
        print("adjusted" if adjust else "counted", own["win_rate"], own["ci95"], flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=AGENTS)
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--seed", type=int, default=2310)
    parser.add_argument("--bias", action="store_true")
    given = parser.parse_args()
    if given.bias:
        raise SystemExit(bias())
    print("| agent | counted | adjusted | times fewer games | CPU a game | 20 games | 100 games |")
    for place, name in enumerate(given.agents):  # each on deals of its own
        print(f"| {' | '.join(row(name, given.games, given.seed + 2 * place))} |", flush=True)
