"""An instance of a user's class as a `Policy`. The lab calls a plug-in in no other way."""

import copy
import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from chicago_agents.base.agent import checked_view
from chicago_agents.base.batches import Batch, Decisions, as_batch, illegal_rows, step_of
from chicago_agents.base.policy import POINTS, Policy
from chicago_agents.plugins import answers
from chicago_agents.plugins.calling import BadAnswer, Caller, Code
from chicago_agents.plugins.classes import has_method, parameters_of
from chicago_agents.plugins.copies import fresh_copy
from chicago_agents.plugins.memory import Memories
from chicago_env.cards.knowledge import legal_masks
from chicago_env.cards.view import View

T = TypeVar("T")


class PluginPlayer(Policy):
    """Answers each question from whichever methods the user's instance, `own`, has.

    A failure raises `Failure`. A method's `key` seeds the call, as `Caller` describes.
    """

    def __init__(self, plugin: Code, own: Any, caller: Caller, seed: int | None = None) -> None:
        self.plugin, self.own, self._caller, self._seed = plugin, own, caller, seed
        self.last_seconds = 0.0  # what the latest call took
        self._memories = Memories()
        self._last_games = np.full(0, -1)  # by table and seat: the game of its last move

    @classmethod
    def built(
        cls, plugin: Code, caller: Caller, key: int | None = None, seed: int | None = None
    ) -> "PluginPlayer":
        key = caller.next_key() if key is None else key
        seed = key % 2**31 if seed is None else seed
        return cls(plugin, caller.build(plugin, seed, key), caller, seed)

    def __getattr__(self, name: str) -> Any:
        if name == "own" or name.startswith("__"):  # `copy` and `pickle` ask before `own` is set
            raise AttributeError(name)
        return getattr(self.own, name)

    def branch(self) -> "PluginPlayer":
        """A player that remembers what this one does, and goes on without changing it."""
        twin = copy.copy(self)
        twin.own = self.own if self.plugin.batched else fresh_copy(self.own)
        twin._memories, twin._last_games = Memories(self._memories), self._last_games.copy()
        return twin

    def _has(self, *methods: str) -> bool:
        return any(has_method(self.own, method) for method in methods)

    @property
    def recurrent(self) -> bool:
        return self._has("act_batch") and self._has("initial_memory")

    @functools.cached_property
    def _acts_alone(self) -> bool:
        return self._has("act") and not self.recurrent

    @property
    def only_sampled(self) -> bool:  # type: ignore[override]
        knows = self._has("action_probabilities", "move_probabilities")
        return not knows or bool(getattr(self.own, "only_sampled", False))

    @property
    def value_unit(self) -> str | None:  # type: ignore[override]
        # Without a unit, `action_values` may well be a learner's helper that takes something else.
        default = POINTS if self._has("move_values") else None
        weighs = self._has("action_values", "move_values")
        return getattr(self.own, "value_unit", default) if weighs else None

    def act(self, view: Any) -> str:
        if not checked_view(view).moves:
            return super().act(view)  # which refuses
        action = self.move(view)
        return next(move for move, number in view.moves.items() if number == action)

    def move(self, view: Any, key: int | None = None, error: str | None = None) -> int:
        """Its legal action for one view, of either game. `error` is why its last answer failed."""
        if self._acts_alone:
            act = self.own.act
            if error and "error" in parameters_of(act):
                act = functools.partial(act, error=error)
            return self._checked(answers.checked_move, self._call(act, key, view), view)
        if not isinstance(view, View):  # the dice game has no decisions
            return next(iter(view.moves.values()))
        return int(self.actions(as_batch([view]), key)[0])

    def actions(self, batch: Batch, key: int | None = None) -> np.ndarray:
        actions = self.unchecked_actions(batch, key)
        for row in illegal_rows(legal_masks(batch.knowledge), actions):
            self.check_move(batch.views()[row], actions[row])
        return actions

    def unchecked_actions(self, batch: Batch, key: int | None = None) -> np.ndarray:
        """They may be illegal, for a caller that stops only the games of those rows."""
        if self.recurrent:
            return self._act_with_memory(batch, key)
        if self._has("act_batch"):
            answer = self._call(self.own.act_batch, key, self._step(batch))
            actions = self._checked(answers.checked_actions, answer, len(batch.knowledge))
        elif self._has("act"):
            return np.array([self.move(view, key) for view in batch.views()])
        else:
            rng = self._rng if key is None else np.random.default_rng(key % 2**63)
            actions = rng.multinomial(1, self._own_probabilities(batch, key)).argmax(axis=1)
        if batch.games is not None and self._has("act_batch", "action_probabilities"):
            self._last_games[batch.places()] = batch.games
        return actions

    def check_move(self, view: View, action: int) -> None:
        self._checked(answers.checked_move, action, view)

    def probabilities(self, batch: Batch) -> np.ndarray:
        return super().probabilities(batch) if self.only_sampled else self._own_probabilities(batch)

    def values(self, batch: Batch) -> np.ndarray:
        if not self._has("action_values", "move_values"):
            return super().values(batch)
        values = self._by_action("values", batch, super().values(batch), None)
        return np.where(legal_masks(batch.knowledge) & np.isfinite(values), values, np.nan)

    def round_over(self, view: Any, key: int | None = None) -> None:
        if self._has("round_over"):
            self._call(self.own.round_over, key, view)

    @functools.cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    def _own_probabilities(self, batch: Batch, key: int | None = None) -> np.ndarray:
        masks = legal_masks(batch.knowledge)
        numbers = self._by_action("probabilities", batch, masks.astype(float), key)
        return self._checked(answers.checked_probabilities, numbers, masks)

    def _by_action(self, what: str, batch: Batch, out: np.ndarray, key: int | None) -> np.ndarray:
        """Its probabilities or values. A row that it is not asked about stays as it is in `out`."""
        in_bulk, by_move = f"action_{what}", f"move_{what}"
        if not self._has(in_bulk):
            for row, view in enumerate(batch.views()):
                answer = self._call(getattr(self.own, by_move), key, view)
                missing = np.nan if what == "values" else 0
                out[row] = self._checked(answers.checked_by_move, answer, by_move, view, missing)
        elif not self.recurrent:
            answer = self._call(getattr(self.own, in_bulk), key, self._step(batch))
            out[:] = self._checked(answers.checked_by_action, answer, in_bulk, len(out))
        elif len(rows := _choices(batch)):
            recalled = self._memories.recall(batch)
            answer, _ = self._call_with_memory(in_bulk, batch, rows, recalled, key)
            out[rows] = self._checked(answers.checked_by_action, answer, in_bulk, len(rows))
        return out

    def _step(self, batch: Batch) -> Decisions:
        """The step for a plug-in without memory, whose `first` is exact if the games are known."""
        step = step_of(batch.knowledge, batch.rules)
        if batch.games is not None:
            places = batch.places()
            if (missing := places.max() + 1 - len(self._last_games)) > 0:
                self._last_games = np.append(self._last_games, np.full(missing, -1))
            step.first |= self._last_games[places] != batch.games
        return step

    def _act_with_memory(self, batch: Batch, key: int | None) -> np.ndarray:
        actions = legal_masks(batch.knowledge).argmax(axis=1)
        before = self._memories.recall(batch)
        after, self.last_seconds = list(before), 0.0
        if len(rows := _choices(batch)):
            answer, given = self._call_with_memory("act_batch", batch, rows, before, key)
            memory = self._checked(answers.checked_memory, answer, given)
            actions[rows] = self._checked(answers.checked_actions, answer[0], len(rows))
            for row, kept in zip(rows, memory, strict=True):
                after[row] = kept
        self._memories.store(batch, before, after)
        return actions

    def _call_with_memory(
        self, method: str, batch: Batch, rows: np.ndarray, recalled: list, key: int | None
    ) -> tuple[Any, np.ndarray]:
        """The answer for these rows, and the memory that it was given as an array."""
        step = step_of(batch.knowledge.take(rows), batch.rules)
        step.first = np.array([recalled[row] is None for row in rows])
        # One for each new seat, as it may be random, and one more to show the type that it wants.
        example, *initial = self._call(
            lambda count: [self.own.initial_memory() for _ in range(count)],
            None if key is None else ~key,
            1 + int(step.first.sum()),
        )
        if answers.as_array(example).dtype.kind not in "biuf":
            need = "must give one array or tensor of numbers from initial_memory"
            raise BadAnswer(self.plugin.name, f"{need}, not {example!r:.60}")
        fresh = map(answers.as_array, initial)
        memory = np.array([next(fresh) if recalled[r] is None else recalled[r] for r in rows])
        given = example.new_tensor(memory) if hasattr(example, "new_tensor") else memory
        return self._call(getattr(self.own, method), key, step, given), memory

    def _call(self, method: Callable[..., Any], key: int | None, *given: Any) -> Any:
        if limit := self._caller.time_limit:
            limit += self.plugin.extra_seconds(self.own)
        answer, self.last_seconds = self._caller.call(self.plugin, method, given, key, limit)
        return answer

    def _checked(self, check: Callable[..., T], *answer_and_context: Any) -> T:
        try:
            return check(*answer_and_context)
        except ValueError as error:
            raise BadAnswer(self.plugin.name, str(error)) from None


def _choices(batch: Batch) -> np.ndarray:
    """The rows that are not forced. A learner never sees a forced move, so nor does its memory."""
    return np.flatnonzero(legal_masks(batch.knowledge).sum(axis=1) > 1)
