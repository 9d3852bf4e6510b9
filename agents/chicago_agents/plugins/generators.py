"""The random generators that users' code draws on, which a tournament seeds for it."""

import contextlib
import random
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np


def is_generator(value: Any) -> bool:
    torch = sys.modules.get("torch")
    plain = isinstance(value, random.Random | np.random.Generator | np.random.RandomState)
    return plain or (torch is not None and isinstance(value, torch.Generator))


def generators_of(owner: Any, depth: int = 1) -> list[Any]:
    """Those among the variables of a module, class or object, and so on down to `depth`."""
    found = []
    for value in getattr(owner, "__dict__", {}).values():
        if is_generator(value):
            found.append(value)
        elif depth > 1 and not isinstance(value, ModuleType | type):
            found += generators_of(value, depth - 1)
    return found


def reseed(generators: list[Any], first_seed: int) -> None:
    for seed, generator in enumerate(generators, first_seed):
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)(seed).state
        elif isinstance(generator, random.Random | np.random.RandomState):
            generator.seed(seed)
        else:
            generator.manual_seed(seed)


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextlib.contextmanager
def borrowed_generators(generators: list[Any]) -> Iterator[None]:
    """Give these generators back as they were."""
    with contextlib.ExitStack() as undo:
        for one in generators:
            if isinstance(one, np.random.Generator):
                undo.callback(setattr, one.bit_generator, "state", one.bit_generator.state)
            elif not isinstance(one, random.Random):
                undo.callback(one.set_state, one.get_state())
            elif not isinstance(one, random.SystemRandom):  # which has no state
                undo.callback(one.setstate, one.getstate())
        yield


@contextlib.contextmanager
def borrowed_globals() -> Iterator[None]:
    """Give the global generators back as they were. Torch gets one thread, so it rounds alike."""
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield
