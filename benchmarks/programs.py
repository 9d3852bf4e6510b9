"""How many moves a second a program that answers at once makes. It needs Node.js.

python benchmarks/programs.py [--games N] [--workers N]
"""

import argparse
import time
from pathlib import Path

import chicago_lab

BOT = {"agent": "program", "command": ["node", str(Path(__file__).parents[1] / "examples/bot.js")]}


def moves_a_second(games, workers):
    agents = [BOT | {"label": "program"}, "basic"]
    chicago_lab.tournament(agents, games=2)  # which loads the compiled code
    started = time.perf_counter()
    results = chicago_lab.tournament(agents, games=games, workers=workers)
    moves = next(why["moves"] for why in results["why"] if why["agent"] == "program")
    return moves / (time.perf_counter() - started)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=3000)
    parser.add_argument("--workers", type=int, default=1)
    given = parser.parse_args()
    print(f"{moves_a_second(given.games, given.workers):,.0f} moves a second")
