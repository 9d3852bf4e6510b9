"""Many card games, stepped together in compiled code."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from chicago_env.cards.knowledge import knowledge_of
from chicago_env.cards.layout import SIZES, version_for
from chicago_env.cards.observation import states_of
from chicago_env.cards.rewards import REWARDS
from chicago_env.cards.rules import RulesLike, as_rules, rules_record
from chicago_env.cards.start import checked_players
from chicago_env.cards.state import ACTIONS, GAME, NOBODY
from chicago_env.cards.view import View, view_of
from chicago_env.checks import Fixed, flag, one_of, whole_number
from chicago_env.envs import batch_loop
from chicago_env.jit.atomics import give_way_address
from chicago_env.memory import require_memory
from chicago_env.rng import root_key

MAX_THREADS = 256
_ROWS_THAT_FIT_IN_CACHE = 4096


class Step(NamedTuple):
    """What `BatchEnv` returns: a named tuple of arrays, each with a row for each game.

    | field | shape and type | meaning |
    |---|---|---|
    | `observation` | `(games, 241)` float32 | that of the seat to move; 285 wide in version 2 |
    | `action_mask` | `(games, 39)` int8 | 1 for each legal action |
    | `seat` | `(games,)` int64 | the seat to move |
    | `phase` | `(games,)` int64 | 0 discard, 1 call, 2 trick, 3 open, 4 choice |
    | `rewards` | `(games, players)` float32 | what the last action brought each seat |
    | `done` | `(games,)` bool | whether the last action ended the game |
    | `truncated` | `(games,)` bool | whether it ended at `max_rounds` |
    | `final_scores` | `(games, players)` int64 | the scores of a game that is done, or else 0 |

    Where `done` is true, the first four fields already show the next game.
    """

    observation: np.ndarray
    action_mask: np.ndarray
    seat: np.ndarray
    phase: np.ndarray  # 0 discard, 1 call, 2 trick, 3 open, 4 choice
    rewards: np.ndarray
    done: np.ndarray
    truncated: np.ndarray
    final_scores: np.ndarray


def empty_step(
    games: int, players: int, size: int, blank: Callable[..., np.ndarray] = np.zeros
) -> Step:
    """Arrays to be filled. `blank` makes the last four, which are zero in most rows."""
    return Step(
        np.empty((games, size), np.float32),
        np.empty((games, ACTIONS), np.int8),
        np.empty(games, np.int64),
        np.empty(games, np.int64),
        blank((games, players), np.float32),
        blank(games, np.bool_),
        blank(games, np.bool_),
        blank((games, players), np.int64),
    )


class BatchEnv:
    """Many card games at once. Each step makes one move in each game, for whichever seat is to
    move.

    - `games`: how many, one in each row of the arrays. A number that cannot fit in memory is
      refused at once.
    - `players`, `rules`, `reward`, `observation_version`: as for `chicago_env.cards_env`.
    - `seed`: fixes the deals. `reset(seed=...)` also sets it.
    - `threads`: how many threads share a step. The results do not depend on it.
    - `reuse_arrays`: let each step overwrite the arrays of the one before, which saves memory and,
      in large batches, time.

    A finished game starts again within the same step. Successive steps of a row belong to different
    seats, so group them by `seat` before you treat them as a trajectory, or use `AllSeatsEnv`,
    which does so.

    A row's games depend only on the seed and the row's number, so a larger batch starts with the
    same rows as a smaller one. Row 0 plays the games that `cards_env` plays with that seed.

    With `no_draw_from=0` a game can score, or even end, before its first decision. Those points are
    added to the first step's rewards, and games without any decision are skipped.

    ```python
    import chicago_env

    batch = chicago_env.BatchEnv(games=64, players=4, seed=0)
    step = batch.reset()
    for _ in range(100):
        step = batch.step(batch.sample_actions())  # or your network's, from step.observation
    ```
    """

    games, players, rules, reward = Fixed(), Fixed(), Fixed(), Fixed()
    threads, reuse_arrays, observation_version = Fixed(), Fixed(), Fixed()

    def __init__(
        self,
        games: int = 1024,
        players: int = 2,
        rules: RulesLike = None,
        *,
        seed: int | None = None,
        reward: str = "win",
        threads: int = 1,
        reuse_arrays: bool = False,
        observation_version: int | None = None,
    ) -> None:
        self.games = whole_number("games", games, 1)
        self.rules = as_rules(rules)
        self.players = checked_players(players, self.rules)
        self.reward = one_of("reward", reward, REWARDS)
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        self.reuse_arrays = flag("reuse_arrays", reuse_arrays)
        self.observation_version = version_for(self.rules, observation_version)
        self._shape = self.games, self.players, SIZES[self.observation_version]
        self._set_seed(seed)
        # The caller still holds one step while the next is written.
        steps = sum(a.nbytes for a in empty_step(1, *self._shape[1:])) * (1 if reuse_arrays else 2)
        require_memory("games", self.games, GAME.itemsize + 4 * 8 + steps)
        self._games = np.zeros(self.games, GAME)
        self._episodes, self._legal, self._actions = np.zeros((3, self.games), np.int64)
        self._started = False
        self._connect()

    def _set_seed(self, seed: int | None) -> None:
        self._root, self._sampling_key = root_key(seed, "deals"), root_key(seed, "samples")
        self._samples = 0

    def _connect(self) -> None:
        """Make all that belongs to this object alone, and so is left out of a copy."""
        self._jobs = np.zeros(1, batch_loop.JOB)
        job = self._jobs[0]
        job["rules"], job["rows"], job["players"] = (
            rules_record(self.rules),
            self.games,
            self.players,
        )
        job["root"], job["reward"], job["size"] = (
            self._root,
            REWARDS.index(self.reward),
            self._shape[2],
        )
        for name in ("games", "episodes", "legal", "actions"):
            job[name] = getattr(self, f"_{name}").ctypes.data
        job["fetch_ahead"] = self.games > _ROWS_THAT_FIT_IN_CACHE
        job["give_way"] = give_way_address()
        self._lock = threading.Lock()
        self._reused: Step | None = None
        self._pool: ThreadPoolExecutor | None = None
        self._helpers: list[Future[None]] = []

    def __getstate__(self) -> dict[str, Any]:
        unshared = ("_jobs", "_lock", "_reused", "_pool", "_helpers")
        state = {name: value for name, value in vars(self).items() if name not in unshared}
        return state | {"_games": self._games.view(np.uint8)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, np.array(value) if isinstance(value, np.ndarray) else value)
        self._games = self._games.view(GAME)
        self._connect()

    def __repr__(self) -> str:
        return f"BatchEnv(games={self.games}, players={self.players})"

    def reset(self, seed: int | None = None) -> Step:
        """Start a new game in every row. Without a seed, they are the last seed's next games."""
        with self._lock:
            if seed is not None:
                self._set_seed(seed)
                self._jobs["root"], self._episodes[:] = self._root, 0
            self._started = True
            return self._run(restart=True)[1]

    def step(self, actions: Any) -> Step:
        """Make one move in each game, given an action number for each row.

        If any action is illegal, a `ValueError` names its row and no game moves.
        """
        self._require_reset("step")
        actions = np.asarray(actions)
        if actions.shape != (self.games,) or actions.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be {self.games:,} whole numbers, one a game, "
                f"not {actions.dtype} values of shape {actions.shape}"
            )
        with self._lock:
            self._actions[:] = actions
            row, out = self._run(restart=False)
        if row != NOBODY:
            try:
                self.view(row).action(actions[row])
            except ValueError as error:
                raise ValueError(f"game {row}: {error}") from None
        return out

    def _run(self, restart: bool) -> tuple[int, Step]:
        if self.threads > 1:
            self._wake_helpers()
        out = self._reused or empty_step(*self._shape, np.empty)
        if self.reuse_arrays:
            self._reused = out
        return batch_loop.run(self._jobs, restart, tuple(out)), out

    def _wake_helpers(self) -> None:
        if self._pool is None:
            batch_loop.help_out(self._jobs)  # finds nothing to do, but is compiled by this thread
            self._pool = ThreadPoolExecutor(self.threads - 1, "chicago-batch")
        self._helpers = [helper for helper in self._helpers if not helper.done()]
        while len(self._helpers) < self.threads - 1:
            self._helpers.append(self._pool.submit(batch_loop.help_out, self._jobs))

    def close(self) -> None:
        """Stop the helper threads now. They also stop when the batch is garbage-collected."""
        with self._lock:
            if self._pool is not None:
                self._pool.shutdown()
            self._pool, self._helpers = None, []

    def _require_reset(self, method: str) -> None:
        if not self._started:
            raise RuntimeError(f"call reset() before {method}()")

    def sample_actions(self) -> np.ndarray:
        """Return a uniformly random legal action for each game. The seed fixes these too."""
        self._require_reset("sample_actions")
        actions = np.empty(len(self._legal), np.int64)
        batch_loop.sample_actions(self._legal, self._sampling_key, self._samples, actions)
        self._samples += 1
        return actions

    def state(self) -> np.ndarray:
        """Return each game's observations of all seats, in seat order, for a centralised critic."""
        self._require_reset("state")
        return states_of(self._games, self.observation_version)

    def view(self, game: int, seat: int | None = None) -> View:
        """Return what a seat knows of the game in this row; by default, the seat to move."""
        self._require_reset("view")
        row = whole_number("game", game, 0, self.games - 1)
        seat = self._games["public"]["turn"][row] if seat is None else seat
        seat = whole_number("seat", seat, 0, self.players - 1)
        return view_of(self._games, row, seat, self.rules, self.observation_version)

    def key(self, game: int) -> int:
        """Return the key of the game now in this row, with which `cards_env` can deal it again.

        ```python
        import chicago_env

        batch, env = chicago_env.BatchEnv(games=8), chicago_env.cards_env()
        batch.reset(seed=5)
        env.reset(options={"key": batch.key(7)})
        assert env.unwrapped.view(env.agent_selection) == batch.view(7)
        ```
        """
        self._require_reset("key")
        return int(self._games["key"][whole_number("game", game, 0, self.games - 1)])


def knowledge_to_move(batch: BatchEnv) -> np.ndarray:
    """What the seat to move knows in each of the games."""
    batch._require_reset("act_batch")
    return knowledge_of(batch._games, np.arange(batch.games), batch._games["public"]["turn"])
