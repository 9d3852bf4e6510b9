"""Many games, each with one seat left to a learner. Every single-seat view is a layer on this."""

import contextlib
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from chicago_agents.arena import loop
from chicago_agents.arena.arena import Arena
from chicago_agents.base.agent import DECISIONS, Outside
from chicago_agents.base.batches import Batch
from chicago_agents.base.mixed import Mixed
from chicago_agents.envs.rewards import Standing
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.layout import BOUND, SIZES, version_for
from chicago_env.cards.observation import observe
from chicago_env.cards.rules import RulesLike, as_rules
from chicago_env.cards.start import checked_players, new_game
from chicago_env.cards.state import ACTIONS, KEEP
from chicago_env.cards.view import View, view_of
from chicago_env.checks import one_of, suggestion, whole_number
from chicago_env.envs.aec import RENDER_MODES
from chicago_env.jit import compiled
from chicago_env.memory import require_memory
from chicago_env.rng import game_key, root_key, subkey, uniform

EPISODES = ("game", "round")
MAX_SKIPPED_GAMES = 2000
SETTINGS = (
    *("opponent", "weights", "decisions", "partner", "rules", "reward", "episode"),
    *("observation_version", "max_episode_steps"),
)

LEARNER = 0  # its index among the arena's agents
_OPTIONS = ("seat", "dealer", "scores", "deck")
_BYTES_A_TABLE = 6000
_STREAMS = ("deals", "agents", "seating")


class Outcome(NamedTuple):
    """What a step brought, with a row for each table that moved."""

    reward: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    illegal: np.ndarray


def spaces(version: int) -> tuple[gymnasium.spaces.Box, gymnasium.spaces.Discrete]:
    """The observation and action spaces of one seat."""
    box = gymnasium.spaces.Box(-BOUND, BOUND, (SIZES[version],), np.float32)
    return box, gymnasium.spaces.Discrete(ACTIONS)


def checked_decisions(decisions: Any) -> tuple[str, ...]:
    """One or more of `DECISIONS`, in their own order."""
    listed = isinstance(decisions, Iterable) and not isinstance(decisions, str)
    chosen = {one_of("decision", one, DECISIONS) for one in (decisions if listed else [decisions])}
    if not chosen:
        raise ValueError(f"decisions must name at least one of {', '.join(DECISIONS)}")
    return tuple(decision for decision in DECISIONS if decision in chosen)


def checked_actions(actions: Any, games: int) -> np.ndarray:
    actions = np.asarray(actions)
    if actions.shape != (games,) or actions.dtype.kind not in "iu":
        raise ValueError(
            f"expected a whole number as the action of each of {games} games, "
            f"not {actions.dtype} values of shape {actions.shape}"
        )
    return actions


def _pool_shares(weights: Sequence[float] | None, size: int) -> np.ndarray:
    """The running total of each opponent's share of the seats."""
    if not size:
        raise ValueError("opponent must name at least one agent")
    listed = [1.0] * size if weights is None else list(weights)
    valid = all(isinstance(weight, Real) and 0 <= weight < np.inf for weight in listed)
    if len(listed) != size or not valid or not sum(listed):
        raise ValueError(
            f"weights must give each of the {size} opponents a number from 0 up, "
            f"and not all 0, unlike {weights!r}"
        )
    return np.cumsum(listed) / np.sum(listed, dtype=float)


@compiled
def _draw_games(
    roots: np.ndarray,
    places: np.ndarray,
    rows: np.ndarray,
    episodes: np.ndarray,
    keys: np.ndarray,
    lots: np.ndarray,
) -> None:
    """Each game's deal and agent keys, and uniform numbers that decide who sits where."""
    for index in range(len(rows)):
        row = rows[index]
        keys[0, index] = game_key(roots[row, 0], places[row], episodes[row])
        keys[1, index] = game_key(roots[row, 1], places[row], episodes[row])
        seating = game_key(roots[row, 2], places[row], episodes[row])
        for lot in range(lots.shape[1]):
            lots[index, lot] = uniform(subkey(seating, lot))
        episodes[row] += 1


class SingleSeatGames:
    """`begin` takes tables to their next episode's first decision, and `step` plays on.

    A table whose episode has ended stays as it is until it is begun again.
    """

    def __init__(
        self,
        tables: int,
        players: int = 2,
        *,
        opponent: Any = "basic",
        weights: Sequence[float] | None = None,
        decisions: str | Iterable[str] = DECISIONS,
        partner: Any = "basic",
        rules: RulesLike = None,
        reward: str = "win",
        episode: str = "game",
        observation_version: int | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        require_memory("num_envs", whole_number("num_envs", tables, 1), _BYTES_A_TABLE)
        self.rows = np.arange(tables)
        self.rules = as_rules(rules)
        self.players = checked_players(players, self.rules)
        self.decisions, self.partner = checked_decisions(decisions), resolve(partner)
        self.observation_version = version_for(self.rules, observation_version)
        self._by_round = one_of("episode", episode, EPISODES) == "round"
        self._standing = Standing(reward, self.rules, self.players)
        self._most_steps = None
        if max_episode_steps not in (None, -1):  # both are Gymnasium's words for no limit
            self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1)
        self._steps = np.zeros(len(self.rows), np.int64)
        self.settings = {
            "players": self.players,
            "opponent": tuple(opponent) if isinstance(opponent, list) else opponent,
            "weights": None if weights is None else tuple(weights),
            "decisions": self.decisions,
            "partner": partner,
            "rules": self.rules,
            "reward": reward.lower(),
            "episode": episode.lower(),
            "observation_version": self.observation_version,
            "max_episode_steps": self._most_steps,
        }

        pool = opponent if isinstance(opponent, list | tuple) else [opponent]
        self._shares = _pool_shares(self.settings["weights"], len(pool))
        learner = Mixed(*(Outside() if d in self.decisions else self.partner for d in DECISIONS))
        self._agents = [learner, *map(resolve, pool)]
        self.seats = np.zeros(len(self.rows), np.int64)
        self._last_standing = np.zeros(len(self.rows))
        # By table and seat: whether the learner has made a decision in this game.
        self.has_decided = np.zeros((len(self.rows), self.players), np.bool_)
        # Told of the tables whose round has just ended, when an episode is a round.
        self.on_round_over: Callable[[np.ndarray], None] | None = None
        self.seed(None)

    def seed(self, seed: int | None) -> None:
        """Forget every game, and all that the other agents remember."""
        self._roots = np.tile([root_key(seed, use) for use in _STREAMS], (len(self.rows), 1))
        self._places = self.rows.copy()
        self.games_started = np.zeros(len(self.rows), np.int64)
        self.arena = Arena(
            self._agents,
            len(self.rows),
            self.players,
            self.rules,
            stop_after_rounds=self._by_round,
            caller=Caller(seeding=True),
            logged_moves=0,
        )
        self._has_plugins = any(isinstance(part, Plugin) for part in self.arena.parts)

    def seed_table(self, row: int, seed: int, place: int) -> None:
        """Its next games are those of table number `place` after `seed(seed)`."""
        self._roots[row] = [root_key(seed, use) for use in _STREAMS]
        self._places[row], self.games_started[row] = place, 0
        self.arena.status[row] = loop.IDLE

    def reset(
        self, options: Mapping[str, Any] | None = None, rows: np.ndarray | None = None
    ) -> None:
        """A new game at these tables, or at all. The options hold for these games only."""
        options, rows = options or {}, self.rows if rows is None else rows
        for name in options.keys() - _OPTIONS:
            warnings.warn(
                f"ignored reset option {name!r}; {suggestion(name, _OPTIONS)}", stacklevel=3
            )
        self._start(rows, {k: options[k] for k in _OPTIONS if options.get(k) is not None})
        self._reach_decisions(rows)

    def begin(self, rows: np.ndarray) -> None:
        if len(rows):
            self._go_on(rows)
            self._reach_decisions(rows)

    def step(self, rows: np.ndarray, actions: np.ndarray) -> Outcome:
        arena = self.arena
        if (arena.status[rows] != loop.WAITING).any() or self._out_of_steps(rows).any():
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset() first")
        self.has_decided[rows, self.seats[rows]] = True
        illegal = ~arena.submit(rows, actions)
        arena.status[rows[illegal]] = loop.IDLE
        self._advance(rows)

        before = self._last_standing[rows]
        standing = self._standing(arena.games, rows, self.seats[rows])
        standing = np.where(illegal, self._standing.forfeited(before), standing)
        self._last_standing[rows] = standing
        status = arena.status[rows]
        truncated = (status == loop.FINISHED) & arena.games["public"]["truncated"][rows]
        terminated = (status != loop.WAITING) & ~truncated
        if self._most_steps is not None:
            self._steps[rows] += 1
            truncated |= self._out_of_steps(rows) & ~terminated
        return Outcome((standing - before).astype(np.float32), terminated, truncated, illegal)

    def _out_of_steps(self, rows: np.ndarray) -> Any:
        return np.False_ if self._most_steps is None else self._steps[rows] >= self._most_steps

    def knowledge(self, rows: np.ndarray) -> np.ndarray:
        return self.arena.knowledge(rows, self.seats[rows])

    def batch(self, rows: np.ndarray) -> Batch:
        return Batch(self.knowledge(rows), self.rules, rows, self.games_started[rows])

    def first(self, rows: np.ndarray) -> np.ndarray:
        """Whether the learner is at its first decision of a game."""
        return ~self.has_decided[rows, self.seats[rows]]

    def observe(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Observations and masks. An ended episode allows `keep`, so that samplers still work."""
        observations, masks = observe(self.knowledge(rows), self.observation_version)
        masks[self.arena.status[rows] != loop.WAITING, KEEP] = 1
        return observations, masks.view(np.bool_)

    def view(self, row: int, seat: int | None = None) -> View:
        if not self.games_started[row]:
            raise gymnasium.error.ResetNeeded("no game is under way: call reset() first")
        seat = self.seats[row] if seat is None else seat
        return view_of(self.arena.games, row, seat, self.rules, self.observation_version)

    def won(self, rows: np.ndarray) -> np.ndarray:
        return self.arena.games["public"]["winner"][rows] == self.seats[rows]

    def game_ended(self, rows: np.ndarray) -> np.ndarray:
        """Of tables whose episode has ended: whether their game has too, or has rounds to come."""
        return self.arena.status[rows] != loop.ROUND_ENDED

    def render(self, row: int, mode: str | None) -> Any:
        """The table with every hand open: text, a picture, or for `human` printed."""
        from chicago_env.rendering import render

        if mode is None:
            return gymnasium.logger.warn("render() needs a render_mode")
        views = [self.view(row, seat) for seat in range(self.players)]
        return render(one_of("render_mode", mode, RENDER_MODES), views)

    def _start(self, rows: np.ndarray, options: Mapping[str, Any]) -> None:
        seat = options.get("seat")
        if seat is not None:
            seat = whole_number("seat", seat, 0, self.players - 1)
        fixed = {name: value for name, value in options.items() if name != "seat"}
        if fixed:  # refuse bad options before any game is lost
            new_game(self.rules, self.players, 0, **fixed)

        keys, lots = np.empty((2, len(rows)), np.int64), np.empty((len(rows), 1 + self.players))
        _draw_games(self._roots, self._places, rows, self.games_started, keys, lots)
        self.seats[rows] = lots[:, 0] * self.players if seat is None else seat
        self.arena.start(rows, self._lineups(rows, lots[:, 1:]), keys[0], keys[1])
        self._last_standing[rows] = self.has_decided[rows] = 0
        if fixed:
            for row, key in zip(rows, keys[0], strict=True):
                self.arena.games[row] = new_game(self.rules, self.players, key, **fixed)[0]
            if "scores" in fixed:
                self._take_standing(rows)

    def _lineups(self, rows: np.ndarray, lots: np.ndarray) -> np.ndarray:
        lineups = 1 + np.searchsorted(self._shares[:-1], lots)
        lineups[np.arange(len(rows)), self.seats[rows]] = LEARNER
        return lineups

    def _go_on(self, rows: np.ndarray) -> int:
        """Deal the next round, or else start a new game. Says how many games that started."""
        between_rounds = self.arena.status[rows] == loop.ROUND_ENDED
        self.arena.resume(rows[between_rounds])
        if not between_rounds.all():
            self._start(rows[~between_rounds], {})
        return int(np.count_nonzero(~between_rounds))

    def _reach_decisions(self, rows: np.ndarray) -> None:
        unasked, skipped = rows, 0
        self._steps[rows] = 0
        while True:
            self._advance(unasked)
            asked = self.arena.status[unasked] == loop.WAITING
            unasked = unasked[~asked]
            if not len(unasked):
                break
            skipped = 0 if asked.any() else skipped
            if skipped > MAX_SKIPPED_GAMES:
                raise ValueError(
                    f"in {skipped:,} games the learner never had a choice of "
                    f"{' or '.join(self.decisions)}; change the decisions, rules or partner"
                )
            skipped += self._go_on(unasked)
        if self._by_round:
            self._take_standing(rows)

    def _take_standing(self, rows: np.ndarray) -> None:
        self._last_standing[rows] = self._standing(self.arena.games, rows, self.seats[rows])

    def _advance(self, rows: np.ndarray) -> None:
        with borrowed_globals() if self._has_plugins else contextlib.nullcontext():
            self.arena.advance()
        self.arena.raise_fault()
        if self.on_round_over is not None:
            self.on_round_over(rows[self.arena.status[rows] >= loop.ROUND_ENDED])
