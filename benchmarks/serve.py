"""How long `chicago serve` takes to answer a move, with many games open.

    python benchmarks/serve.py [--rival champion] [--games 50] [--seconds 60]

Each game has a player of its own, who moves about once in 1.5 s and polls between moves as the page
does. A move's time runs from sending it until the rival has replied and both moves are on disk.
Players pick their moves at random, but never call. The deals are the server's own, and unseeded.
"""

import argparse
import http.client
import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import psutil

THINKING_SECONDS = (0.5, 2.5)


class Player:
    def __init__(self, address: str, rival: str, seed: int) -> None:
        self._address, self._rival, self._chance = address, rival, random.Random(seed)
        self._start()

    def _ask(self, path: str, **body: Any) -> dict[str, Any]:
        connection = http.client.HTTPConnection(self._address)
        method, text = ("POST", json.dumps(body).encode()) if body else ("GET", None)
        connection.request(method, path, text, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = json.load(response)
        connection.close()
        if response.status >= 300:
            raise RuntimeError(answer["error"])
        return answer

    def _start(self) -> None:
        self._game = f"/api/games/{self._ask('/api/games', rivals=[self._rival])['name']}"
        self._state = self._ask(self._game)
        self._await_the_rival()

    def _poll(self) -> None:
        self._state = self._ask(f"{self._game}?since={self._state['at']}")

    def _await_the_rival(self) -> None:
        while not (self._state["question"] or self._state["over"]):
            if self._state["problem"]:
                raise RuntimeError(self._state["problem"])
            time.sleep(0.01)
            self._poll()

    def hint(self) -> dict[str, Any]:
        return self._ask(f"{self._game}/hint", at=self._state["at"])

    def move(self) -> float:
        offers = [offer["move"] for offer in self._state["question"]["moves"]]
        move = self._chance.choice([move for move in offers if move != "chicago"])
        started = time.perf_counter()
        self._state = self._ask(f"{self._game}/move", at=self._state["at"], move=move)
        self._await_the_rival()
        seconds = time.perf_counter() - started
        if self._state["over"]:
            self._start()
        return seconds

    def play(self, until: float) -> list[float]:
        times = []
        while time.monotonic() < until:
            half = self._chance.uniform(*THINKING_SECONDS) / 2
            time.sleep(half)
            self._poll()
            time.sleep(half)
            times.append(self.move())
        return times


def measure(address: str, rival: str, games: int, seconds: float) -> list[float]:
    players = [Player(address, rival, seed) for seed in range(games)]
    # A long game takes longer to save, so the games are spread over their whole course.
    for number, player in enumerate(players):
        for _ in range(80 * number // games):
            player.move()
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(games) as threads:
        return [t for times in threads.map(lambda p: p.play(until), players) for t in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rival", default="champion")
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "chicago_lab", "serve", options.rival, "--no-open"]
        command += ["--port", "0", "--games", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = urlsplit(server.stdout.readline().split()[-1]).netloc
                times = measure(address, options.rival, options.games, options.seconds)
                megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
            finally:
                server.terminate()
    median, p95, p99, worst = 1000 * np.percentile(times, [50, 95, 99, 100])
    print(f"{len(times):,} moves against {options.rival}, with {options.games} games open")
    print(f"median {median:.1f} ms, 95% in {p95:.1f} ms, 99% in {p99:.1f} ms, worst {worst:.1f} ms")
    print(f"the server holds {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
