"""Keyed randomness: every random number is a pure function of a key and a counter."""

import hashlib
import secrets

import numpy as np

from chicago_env.checks import whole_number
from chicago_env.jit import compiled, inlined


def root_key(seed: int | None, purpose: str) -> int:
    """The key of one purpose's stream. The hash is one-way, so no key reveals another's."""
    seed = secrets.randbits(128) if seed is None else whole_number("seed", seed, 0)
    digest = hashlib.blake2b(f"{purpose}:{seed}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@inlined
def subkey(key: int, counter: int) -> int:
    """Output number `counter` of the SplitMix64 generator started from `key`."""
    bits = np.uint64(key) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@compiled
def subkeys(key: int, counters: np.ndarray) -> np.ndarray:
    keys = np.empty(len(counters), np.int64)
    for index in range(len(counters)):
        keys[index] = subkey(key, counters[index])
    return keys


@inlined
def game_key(root: int, row: int, episode: int) -> int:
    """The key of a batch row's game number `episode`. A single environment is row 0."""
    return subkey(subkey(root, row), episode)


@inlined
def below(key: int, limit: int) -> int:
    """A whole number from 0 to `limit` - 1, for limits up to 2**20."""
    return ((key & (2**43 - 1)) * limit) >> 43


@inlined
def uniform(key: int) -> float:
    """A number strictly between 0 and 1."""
    return ((key & (2**52 - 1)) + 0.5) / 2**52


@inlined
def gumbel(key: int) -> float:
    """Noise that makes the greatest of some values a sample of their softmax."""
    return -np.log(-np.log(uniform(key)))
