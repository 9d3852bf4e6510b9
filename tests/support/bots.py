"""Plug-in agents for tests, named as `BOTS + ":Class"`. Each is odd in one way."""

import atexit
import ctypes
import faulthandler
import os
import random
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import psutil

BOTS = str(Path(__file__).resolve())


class First:
    def act(self, view):
        return next(iter(view.moves))


class Seeded:
    def __init__(self, seed):
        self.chance = random.Random(seed)

    def act(self, view):
        return self.chance.choice(list(view.moves))


_SHARED = np.random.default_rng()


class Unseeded:
    """Draws on every kind of generator that outlives a game."""

    def act(self, view):
        number = random.randrange(99) + np.random.randint(99) + _SHARED.integers(99)
        return list(view.moves)[number % len(view.moves)]


class Batched:
    def __init__(self, seed):
        self.chance = np.random.default_rng(seed)

    def act_batch(self, step):
        noise = self.chance.random(step.action_mask.shape) + np.random.random()
        return (step.action_mask * (1 + noise)).argmax(axis=1)


def _hashed(history, observation, mask):
    """The hash of all that a seat has seen, and a move that rests on every bit of it."""
    history = zlib.crc32(observation.tobytes(), int(history))
    legal = np.flatnonzero(mask[:38])  # never Chicago, so that games end
    return history, legal[history % len(legal)] if len(legal) else 38


class Recurrent:
    """Each of its moves depends on all the earlier observations of its seat in its game."""

    def initial_memory(self):
        return np.zeros(1, np.int64)

    def act_batch(self, step, memory):
        assert (step.action_mask.sum(axis=1) > 1).all(), "it was asked for a forced move"
        assert np.array_equal(step.first, memory[:, 0] == 0)
        rows = map(_hashed, memory[:, 0], step.observation, step.action_mask)
        memory[:, 0], actions = zip(*rows, strict=True)
        return actions, memory


class RecurrentTwin:
    """Makes the moves of `Recurrent`, with its memory in an instance for each game and seat."""

    history = 0

    def act(self, view):
        if len(view.moves) == 1:
            return next(iter(view.moves))
        self.history, action = _hashed(self.history, view.observation, view.action_mask)
        return action


class Noisy(First):
    def __init__(self):
        print("built")
        atexit.register(print, "goodbye")

    def act(self, view):
        os.write(1, b"below Python\n")
        return super().act(view)


class Faulty(First):
    """Misbehaves when it is dealt `card`: always, or only `until` that file exists."""

    def __init__(self, how="raise", card="As", until=None):
        self.how, self.card, self.until = how, card, until

    def act(self, view):
        first_move = view.round == 1 and view.phase == "discard" and view.draw == 1
        if first_move and self.card in view.hand and not (self.until and Path(self.until).exists()):
            return getattr(self, f"_{self.how}")()
        return super().act(view)

    def _raise(self):
        raise KeyError("my own bug")

    def _exit(self):
        sys.exit(0)

    def _cheat(self):
        return "chicago"

    def _nothing(self):
        return None

    def _sleep(self):
        time.sleep(3600)

    def _spin(self):
        while True:
            try:
                time.sleep(0.01)
            except BaseException:
                continue

    def _crash(self):
        os._exit(7)

    def _quit(self):
        os._exit(0)

    def _segfault(self):
        faulthandler.disable()
        ctypes.string_at(0)

    def _kill(self):
        psutil.Process().kill()


class DiesOnce(First):
    """Ends its process the first time that any instance holds the ace of spades in round 2."""

    def __init__(self, marker):
        self.marker = Path(marker)

    def act(self, view):
        if view.round == 2 and "As" in view.hand and not self.marker.exists():
            self.marker.touch()
            os._exit(9)
        return super().act(view)


class Stuck:
    """Stays in native code that holds the interpreter's lock, so no thread or handler can run."""

    def __init__(self, marker):
        self.marker = Path(marker)

    def act(self, view):
        self.marker.touch()
        return sum(range(10**15))


class Dawdler(First):
    def __init__(self, marker):
        if Path(marker).exists():
            time.sleep(0.05)
