"""A user's own algorithm behind the `Algorithm` protocol, and as an agent."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from chicago_agents.algorithms.protocol import Arrays, CheckpointInterval, Progress, Task
from chicago_agents.algorithms.saving import Probe, StateCheck
from chicago_agents.base.agent import DECISIONS, Agent
from chicago_agents.base.batches import Decisions, as_batch
from chicago_agents.base.mixed import Mixed
from chicago_agents.envs.all_seats import AllSeatsEnv
from chicago_agents.envs.gymnasium_env import SingleSeatVectorEnv
from chicago_agents.models.custom import CustomAgent
from chicago_agents.models.model import Model
from chicago_agents.models.shapes import CustomAlgorithm
from chicago_agents.plugins.agents import ObjectPlugin
from chicago_agents.plugins.answers import as_array
from chicago_agents.plugins.classes import UserClass
from chicago_agents.plugins.errors import PluginError, blaming
from chicago_agents.plugins.generators import borrowed_globals, seed_globals
from chicago_agents.registry.resolve import make
from chicago_agents.scripted.basic import Basic
from chicago_env.rng import root_key

# Marks a stored array that was a torch tensor, and is handed back as one.
_TENSOR = "torch:"


class PublicTask:
    """What a user's algorithm is told. An environment's seed picks among table sizes."""

    def __init__(self, task: Task, pool: Callable[[], tuple[list[Agent], list[float]]]) -> None:
        self.rules, self.decisions, self.steps = task.rules, task.decisions, task.steps
        self.players = task.players[0] if len(set(task.players)) == 1 else task.players
        self._task, self._pool = task, pool

    def teacher(self, seed: int | None = None) -> Any:
        """The agent of the config's `imitate`, to be asked as any policy is."""
        if self._task.teacher is None:
            raise ValueError("this task has no teacher; name one in the config, as train.imitate")
        return make(self._task.teacher, seed)

    def single_seat(self, games: int, seed: int, players: int | None = None) -> SingleSeatVectorEnv:
        opponents, weights = self._pool()
        settings = self._settings(seed, players)
        envs = SingleSeatVectorEnv(games, opponent=opponents, weights=weights, **settings)
        envs.tables.seed(seed)
        return envs

    def all_seats(self, games: int, seed: int, players: int | None = None) -> AllSeatsEnv:
        return AllSeatsEnv(games, seed=seed, **self._settings(seed, players))

    def _settings(self, seed: int, players: int | None) -> dict[str, Any]:
        task = self._task
        drawn = task.players[root_key(seed, "table size") % len(task.players)]
        shared = ("rules", "decisions", "partner", "reward", "episode")
        return {"players": players or drawn} | {name: getattr(task, name) for name in shared}


class _Instance:
    """The user's object, with its state as arrays and its errors put down to the right method."""

    def __init__(self, code: UserClass, task: PublicTask, seed: int) -> None:
        self._name = code.name
        with blaming(f"{code.name}.__init__"):
            self.own = code.build(task=task, seed=seed)

    def __getattr__(self, name: str) -> Any:
        # An algorithm plays by `act_batch` alone, so these would be helpers of its own.
        if name in ("own", "act", "round_over") or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.own, name)

    def learn(self, steps: int, seed: int) -> dict[str, float]:
        with blaming(f"{self._name}.learn"):
            figures = self.own.learn(steps, seed) or {}
        numbers = isinstance(figures, Mapping) and map(_as_array, figures.values())
        if not numbers or any(number is None or number.size != 1 for number in numbers):
            raise PluginError(
                f"{self._name}.learn must give nothing or {{name: number}}, not {figures!r:.80}"
            )
        return {str(name): float(np.ravel(_as_array(value))[0]) for name, value in figures.items()}  # type: ignore[arg-type]

    def state(self) -> Arrays:
        with blaming(f"{self._name}.state_dict"):
            state = self.own.state_dict()
        need = f"{self._name}.state_dict must give {{name: array or tensor}}"
        if not isinstance(state, Mapping):
            raise PluginError(f"{need}, not {type(state).__name__}")
        arrays = {}
        for name, value in state.items():
            if not isinstance(name, str) or (array := _as_array(value)) is None:
                found = getattr(value, "dtype", type(value).__name__)
                hint = "; give each item of it a name of its own" * isinstance(
                    value, Mapping | list
                )
                raise PluginError(f"{need} of plain numbers, but has {name!r}: {found}{hint}")
            arrays[_TENSOR * hasattr(value, "detach") + name] = array
        return arrays

    def load(self, arrays: Arrays) -> None:
        state = {
            name.removeprefix(_TENSOR): _as_tensor(array)
            if name.startswith(_TENSOR)
            else array.copy()
            for name, array in sorted(arrays.items())
        }
        with blaming(f"{self._name}.load_state_dict"):
            self.own.load_state_dict(state)


def _as_array(value: Any) -> np.ndarray | None:
    plain = isinstance(value, Real | np.ndarray | np.generic) or hasattr(value, "detach")
    array = np.asarray(as_array(value if plain else None), order="C")
    return array if array.dtype.kind in "biuf" else None


def _as_tensor(array: np.ndarray) -> Any:
    import torch

    return torch.tensor(array)


class _Current:
    """The rival `self`. Until the constructor has returned, it makes the first legal move."""

    def __init__(self, algorithm: "CustomLearner") -> None:
        self._algorithm = algorithm

    @property
    def initial_memory(self) -> Any:
        return self._algorithm.instance.initial_memory

    def act_batch(self, step: Any, *memory: Any) -> Any:
        instance = getattr(self._algorithm, "instance", None)
        return instance.act_batch(step, *memory) if instance else step.action_mask.argmax(axis=1)


class CustomLearner:
    update_size = 1

    def __init__(self, task: Task, seed: int, code: UserClass, start: Arrays | None) -> None:
        self._task, self._code = task, code
        self.stages = {code.name: task.steps}
        self._shape = CustomAlgorithm(code.written, task.steps, seed)
        current = ObjectPlugin(_Current(self))
        current.name = code.name
        seat = Mixed(*(current if d in task.decisions else task.partner for d in DECISIONS))
        self._public = PublicTask(task, functools.partial(task.pool, seat, self.agent))
        seed_globals(seed)
        self.instance = _Instance(code, self._public, seed)
        self._checked = StateCheck(code.name, self.instance.state())
        if start is not None:
            self.instance.load(start)

    def learn(self, interval: CheckpointInterval, seed: int) -> Iterator[Progress]:
        seed_globals(seed)
        yield len(interval.updates), self.instance.learn(len(interval.updates), seed)

    def model(self) -> Model:
        return self._task.model(self._shape, self.state_dict())

    def agent(self, model: Model) -> CustomAgent:
        return algorithm_agent(self._code, model=model, partner=self._task.partner)

    def state_dict(self) -> Arrays:
        return self._checked(self.instance.state())

    def load_state_dict(self, state: Arrays) -> None:
        self.instance.load(state)

    @functools.cached_property
    def _probe(self) -> Probe:
        return Probe(self._task)

    def check_saved(self, saved: Model) -> None:
        state, loaded = self.instance.state(), self.agent(saved).build(None)
        self._probe.compare(self._code.name, self.instance.own, loaded.own, self._answers)
        if _unequal(state, self.instance.state()):  # being asked must not change how it goes on
            self.instance.load(state)

    def _answers(self, own: Any, step: Decisions) -> np.ndarray:
        """Its move in each row, once that is known to be legal."""
        player = ObjectPlugin(own).new_player(0)
        batches = self._probe.in_order(step) if player.recurrent else [as_batch(step)]
        return np.concatenate([player.actions(batch) for batch in batches])[:, None]

    def check_contract(self) -> None:
        """Try each method but `learn`, whose cost and least `steps` only its author knows."""
        name, own = self._code.name, self.instance.own
        try:
            inspect.signature(own.learn).bind(0, 0)
        except TypeError as error:
            raise PluginError(f"{name}.learn must take (self, steps, seed): {error}") from None
        self.state_dict()
        for rows in (16, 1, None):  # the last game of a tournament is asked about alone
            self._answers(own, self._probe.step(rows))
        state, other = self.state_dict(), _Instance(self._code, self._public, 1)
        other.load(state)
        for key in _unequal(state, other.state()):
            lost = key.removeprefix(_TENSOR)
            raise PluginError(f"{name}.load_state_dict does not bring back {lost!r}")


def _unequal(one: Arrays, other: Arrays) -> list[str]:
    keys = sorted(one.keys() | other.keys())
    return [key for key in keys if not np.array_equal(one.get(key, ()), other.get(key, ()))]


def _new_player(agent: CustomAgent) -> _Instance:
    """Out of its run, a task's rivals are `basic` and its reward is the win."""
    model, shape, basic = agent.model, agent.model.shape, Basic()
    assert isinstance(shape, CustomAlgorithm)
    game = model.rules, model.players, model.decisions, shape.steps, agent.partner or basic
    task = PublicTask(Task(*game, "win", "game", [], list), lambda: ([basic], [1.0]))
    with borrowed_globals():
        seed_globals(shape.seed)
        player = _Instance(agent.code, task, shape.seed)
        player.load(model.tensors)
    return player


def algorithm_agent(code: UserClass, temperature: float = 0, **model: Any) -> CustomAgent:
    if temperature:
        raise ValueError(f"{code.name} chooses its moves itself, so it takes no temperature")
    return CustomAgent(code, _new_player, **model)
