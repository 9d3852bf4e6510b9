"""Checks that what is saved of a user's network or algorithm is what was trained."""

import collections
import contextlib
import itertools
import sys
from collections.abc import Callable, Iterator
from numbers import Real
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from chicago_agents.algorithms.protocol import DIVERGED, Arrays, Task
from chicago_agents.base.batches import Batch, Decisions, as_batch, step_of
from chicago_agents.envs.all_seats import AllSeatsEnv
from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.generators import (
    borrowed_generators,
    borrowed_globals,
    generators_of,
    is_generator,
    reseed,
    seed_globals,
)

# Random games are sampled now and then, so that the probe holds every phase of a few rounds.
_PROBE_GAMES, _PROBE_SAMPLES, _MOVES_BETWEEN = 16, 16, 3
# An object is searched for generators and unsaved numbers only so far: it may hold a replay buffer.
_MOST_ATTRIBUTES, _MOST_ITEMS = 20_000, 64
_MOST_NAMED = 3
_TORCH_CONTAINERS = ("_modules", "_parameters", "_buffers")


class StateCheck:
    """Refuses a `state_dict` that cannot be stored, or whose numbers are not finite."""

    def __init__(self, name: str, first_state: Arrays) -> None:
        self._name = name
        # An infinity that the constructor makes is meant, as in a mask or a best score so far.
        self._may_be_infinite = {key for key, array in first_state.items() if np.isinf(array).any()}

    def __call__(self, state: Arrays) -> Arrays:
        for key, array in state.items():
            held = f"{self._name}.state_dict has {key.removeprefix('torch:')!r}"
            if not array.dtype.isnative:
                raise PluginError(
                    f"{held} in big-endian order ({array.dtype.str}), which a model file cannot "
                    f"hold; convert it with .astype('{array.dtype.name}')"
                )
            if array.dtype.itemsize > 8:
                raise PluginError(
                    f"{held} as {array.dtype}, which a model file cannot hold; "
                    "use real numbers of at most 64 bits"
                )
            if key == "__metadata__":
                raise PluginError(f"{held}, a name that model files keep for themselves; rename it")
            has_nan = np.isnan(array).any()
            if has_nan or (np.isinf(array).any() and key not in self._may_be_infinite):
                raise PluginError(
                    f"{held} with {'NaN' if has_nan else 'an infinity'} in it, and weights must be "
                    f"finite; if it did not start so, {DIVERGED}"
                )
        return state


class Probe:
    """A fixed batch of decisions, on which a saved model must answer as the live one does."""

    def __init__(self, task: Task) -> None:
        self._rules, rng = task.rules, np.random.default_rng(0)
        games = AllSeatsEnv(
            _PROBE_GAMES, task.players[0], task.rules, seed=0, decisions=task.decisions
        )
        step, samples = games.reset(), []
        for move in range(_PROBE_SAMPLES * _MOVES_BETWEEN):
            if move % _MOVES_BETWEEN == 0:
                samples.append(step.knowledge.copy())
            lots = step.action_mask * (1 + rng.random(step.action_mask.shape))
            step = games.step(lots.argmax(axis=1))[0]
        self._knowledge = np.concatenate(samples)

    def step(self, rows: int | None = None) -> Decisions:
        """New arrays each time, since a user's code may write to them."""
        return step_of(self._knowledge[:rows].copy(), self._rules)

    def in_order(self, step: Decisions) -> list[Batch]:
        """The step's rows as they came up in play, so that a memory is carried through them."""
        rows, tables = np.arange(len(step.seat)), np.arange(len(step.seat)) % _PROBE_GAMES
        batch = as_batch(step)._replace(tables=tables)
        return [batch.rows(rows[start:][:_PROBE_GAMES]) for start in rows[::_PROBE_GAMES]]

    def compare(
        self,
        name: str,
        live: Any,
        loaded: Any,
        answer: Callable[[Any, Decisions], np.ndarray],
        tolerance: float = 1e-4,
    ) -> None:
        """`answer` gives a row of numbers for each decision. Both objects get the same seeds."""

        def answers(model: Any) -> np.ndarray:
            with _seeded(model):
                return answer(model, self.step())

        def differing(one: np.ndarray, other: np.ndarray) -> int:
            return int((~np.isclose(one, other, tolerance, tolerance)).any(axis=1).sum())

        trained = answers(live)
        if not (count := differing(trained, answers(loaded))):
            return
        if any(differing(trained, answers(live)) for _ in range(4)):
            return  # it draws on a generator that the lab cannot seed, so its answers prove nothing
        suspects = ", ".join(_differences(live, loaded)[:_MOST_NAMED])
        raise PluginError(
            f"{name}, saved and loaded again, answers differently in {count} of {len(trained)} "
            f"positions{suspects and f', and has other values in {suspects}'}. All that decides "
            "its moves must be in its state_dict; in a torch module, use register_buffer"
        )


@contextlib.contextmanager
def _seeded(model: Any) -> Iterator[None]:
    """Every generator is put back afterwards, so that training goes on as if it was never asked."""
    generators = [value for _, value in _attributes(model) if is_generator(value)]
    generators += generators_of(sys.modules.get(type(model).__module__))
    with borrowed_globals(), borrowed_generators(generators):
        seed_globals(0)
        for generator in generators:  # alike, since one object may have more of them than the other
            reseed([generator], 1)
        yield


def _differences(live: Any, loaded: Any) -> list[str]:
    """The attributes that hold other numbers in the two objects, arrays first."""
    ours, theirs = _numbers_in(live), _numbers_in(loaded)
    paths = [path for path in ours if not np.array_equal(ours[path], theirs.get(path, ()))]
    return sorted(paths, key=lambda path: ours[path].ndim == 0)


def _numbers_in(model: Any) -> dict[str, np.ndarray]:
    numbers = {}
    for path, value in _attributes(model):
        if hasattr(type(value), "to_dense"):  # a tensor
            numbers[path] = value.detach().cpu().to_dense().double().numpy()
        elif isinstance(value, Real | np.ndarray):
            numbers[path] = np.asarray(value)
    return numbers


def _attributes(model: Any) -> Iterator[tuple[str, Any]]:
    """All that an object holds, the nearest first, each with a path such as `self.body.weight`."""
    waiting, seen = collections.deque([("self", model)]), set()
    for _ in range(_MOST_ATTRIBUTES):
        if not waiting:
            return
        path, value = waiting.popleft()
        yield path, value
        if id(value) in seen or _is_plumbing(value):
            continue
        seen.add(id(value))
        if isinstance(value, dict | list | tuple):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            first = itertools.islice(items, _MOST_ITEMS)
            waiting += ((f"{path}[{key!r:.40}]", item) for key, item in first)
        for key, item in getattr(value, "__dict__", {}).items():
            members = item if key in _TORCH_CONTAINERS and isinstance(item, dict) else {key: item}
            waiting += ((f"{path}.{name}", member) for name, member in members.items())


def _is_plumbing(value: Any) -> bool:
    """Code, optimisers and the lab's own objects differ between instances and decide no move."""
    theirs = type(value).__module__.startswith(("chicago_", "gymnasium", "torch.optim"))
    return theirs or isinstance(value, type | ModuleType | FunctionType)
