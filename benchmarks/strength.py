"""Win rates of `champion` and its parts, on duplicate deals.

python benchmarks/strength.py second scripted earlier presets search styles parts thinking
"""

import argparse
import time

import chicago_lab

# No training or tuning used this seed.
SEED = 20_261_225
ROLLOUT = "search(beliefs=false, playout=basic, discards=basic, goal=points, version=1)"
FIRST, SECOND, SEATS = "champion(version=1)", "champion(version=2)", (2, 3, 4)

# The challenger, the rival whose copies fill the other seats, the seats, the games, and any preset.
MATCHES = {
    "second": [
        *(("champion", SECOND, n, 24_000) for n in SEATS),
        ("champion(temperature=0)", SECOND, 2, 24_000),
    ],
    "scripted": [
        (agent, rival, n, 12_000)
        for rival in ("basic", "heuristic", "odds")
        for n in SEATS
        for agent in ("champion", SECOND)
    ],
    "earlier": [("champion", rival, n, 6000) for rival in (FIRST, "ppo") for n in SEATS],
    "presets": [
        ("champion", SECOND, n, 6000, name) for name in ("swedish", "swedish-club") for n in SEATS
    ],
    "search": [("champion", "search(version=1)", n, 4000 if n == 2 else 3000) for n in (2, 3, 4)],
    "styles": [
        (ROLLOUT, "basic", 2, 1200),
        ("champion", ROLLOUT, 2, 4000),
        ("champion", "heuristic(boldness=3, discards=tricks, tricks=greedy)", 2, 12_000),
        ("champion", "heuristic(boldness=0, discards=poker, tricks=patient)", 2, 12_000),
    ],
    "parts": [
        *((agent, "basic", n, 60_000) for agent in ("heuristic", "odds") for n in SEATS),
        *((f"mixed({part}=champion)", "basic", 2, 24_000) for part in ("discard", "call", "trick")),
    ],
    "thinking": [
        *((f"search({samples=}, version=1)", "basic", 2, 2400) for samples in (8, 32, 200)),
        ("search(samples=32, beliefs=false, version=1)", "basic", 2, 2400),
    ],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=list(MATCHES))
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    for group in arguments.groups:
        for agent, rival, players, games, *preset in MATCHES[group]:
            started, rules = time.process_time(), preset[0] if preset else "standard"
            table = {"players": players, "rules": rules, "games": games, "seed": SEED}
            results = chicago_lab.tournament([agent, rival], workers=arguments.workers, **table)
            row = next(row for row in results["standings"] if row["entrant"] == 0)
            low, high = row["ci95"]
            print(
                f"{agent} among {rival}, {rules}, {players} players, {games} games: "
                f"{row['win_rate']:.1%} ({low:.1%} to {high:.1%}); "
                f"{time.process_time() - started:.0f} s of CPU in this process",
                flush=True,
            )


if __name__ == "__main__":
    main()
