"""Many games in which every seat is the learner's, and each has transitions of its own."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from chicago_agents.arena import loop
from chicago_agents.base.agent import DECISIONS
from chicago_agents.base.batches import Decisions, illegal_rows, step_of
from chicago_agents.envs.settings import SharedSettings
from chicago_agents.envs.single_seat import LEARNER, SingleSeatGames, checked_actions, spaces
from chicago_env.cards.layout import SIZES
from chicago_env.cards.observation import observe
from chicago_env.cards.rules import RulesLike
from chicago_env.cards.state import ACTIONS, KEEP, NOBODY
from chicago_env.cards.view import View
from chicago_env.checks import Fixed, whole_number
from chicago_env.memory import require_memory

_BYTES_A_SEAT = 4000


class Transitions(NamedTuple):
    """The transitions that a step of `AllSeatsEnv` completed: a named tuple of arrays, a row each.

    - `game`, `seat`: whose transition it is.
    - `time`: the number of steps between the reset and its action, by which you can look up what
      you kept from then.
    - `observation`, `action_mask`, `action`: the decision.
    - `reward`: all that the seat earned from then until its next decision or the episode's end.
    - `next_observation`, `next_action_mask`: what the same seat sees at that point. After the
      episode's end, the mask allows only action 0.
    - `terminated`, `truncated`: whether the episode ended, or the game reached `max_rounds`.
    """

    game: np.ndarray
    seat: np.ndarray
    time: np.ndarray  # how many steps after the reset its action was taken
    observation: np.ndarray
    action_mask: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    next_observation: np.ndarray
    next_action_mask: np.ndarray  # only `keep` once the episode has ended
    terminated: np.ndarray
    truncated: np.ndarray


class _AllSeatsGames(SingleSeatGames):
    """Keeps each seat's standing as of its last decision, from which its reward is reckoned."""

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        self.standings = np.zeros((len(self.rows), self.players))

    def _lineups(self, rows: np.ndarray, lots: np.ndarray) -> np.ndarray:
        self.standings[rows] = 0
        return np.full(lots.shape, LEARNER)

    def play(self, actions: np.ndarray) -> None:
        self.has_decided[self.rows, self.arena.turn(self.rows)] = True
        self.arena.submit(self.rows, actions)
        self._advance(self.rows)

    def rewards(self, rows: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """What these seats have earned since they were last asked."""
        before = self.standings[rows, seats]
        self.standings[rows, seats] = now = self._standing(self.arena.games, rows, seats)
        return (now - before).astype(np.float32)

    def open_episodes(self, rows: np.ndarray, seats: np.ndarray) -> None:
        """A round's rewards count from the seat's first decision in it, and a game's from 0."""
        if self._by_round:
            self.rewards(rows, seats)


class AllSeatsEnv(SharedSettings):
    """Many card games for self-play, in which the learner plays every seat.

    Each step makes one move in every game, for whichever seat is to move, and hands back each
    seat's own transitions, so two seats' steps never meet in one trajectory. Moves with no
    alternative are made for the learner. When an episode ends, the next starts at once.

    - `games`: how many are played at once.
    - `seed`: fixes the deals. `reset(seed=...)` also sets it.
    - `players`, `rules`, `reward`, `episode`, `decisions`, `partner`, `observation_version`: as for
      `SingleSeatEnv`.

    `single_observation_space` and `single_action_space` are the spaces of one decision.

    ```python
    import chicago_agents

    env = chicago_agents.AllSeatsEnv(16, players=3, reward="lead", episode="round", seed=0)
    bot = chicago_agents.make("basic")
    step = env.reset()
    for _ in range(30):
        step, transitions = env.step(bot.act_batch(step))  # your policy goes here
    print(transitions.seat, transitions.reward)
    ```
    """

    games = Fixed()

    def __init__(
        self,
        games: int = 1024,
        players: int = 2,
        rules: RulesLike = None,
        *,
        seed: int | None = None,
        reward: str = "win",
        episode: str = "game",
        decisions: str | Iterable[str] = DECISIONS,
        partner: Any = "basic",
        observation_version: int | None = None,
    ) -> None:
        self.games = whole_number("games", games, 1)
        require_memory("games", self.games, _BYTES_A_SEAT * whole_number("players", players, 2))
        settings: dict[str, Any] = {"rules": rules, "reward": reward, "episode": episode}
        settings |= {"decisions": decisions, "partner": partner, "opponent": partner}
        self._play = _AllSeatsGames(
            games, players, observation_version=observation_version, **settings
        )
        self._play.seed(seed)
        self._show(self._play.settings)
        version = self._play.observation_version
        self.single_observation_space, self.single_action_space = spaces(version)
        # Each seat's open transition. A time of NOBODY means that it has none.
        shape = self.games, self.players
        self._times, self._actions = np.full(shape, NOBODY), np.zeros(shape, np.int64)
        self._observations = np.zeros((*shape, SIZES[version]), np.float32)
        self._masks = np.zeros((*shape, ACTIONS), np.int8)
        self._time = NOBODY

    def reset(self, seed: int | None = None) -> Decisions:
        """Start new games. Without a seed, they are the last seed's next games."""
        if seed is not None:
            self._play.seed(seed)
        self._play.reset()
        self._times[:], self._time = NOBODY, 0
        return self._ask()

    def step(self, actions: Any) -> tuple[Decisions, Transitions]:
        """Make one move in each game, and return the next `Decisions` and the new `Transitions`.

        A seat's transition comes back once, when that seat is next to decide or the episode ends.
        So a step may bring none for a game, or one for each seat. If any action is illegal, a
        `ValueError` says why and no game moves.
        """
        if self._time == NOBODY:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        play, arena = self._play, self._play.arena
        actions, moving = checked_actions(actions, self.games), (play.rows, arena.turn(play.rows))
        for row in illegal_rows(self._masks[moving], actions):
            try:
                self.view(row).action(actions[row])
            except ValueError as error:
                raise ValueError(f"game {row}: {error}") from None
        self._times[moving], self._actions[moving] = self._time, actions
        self._time += 1
        play.play(actions)

        public, ended = arena.games["public"], arena.status != loop.WAITING
        done = arena.status == loop.FINISHED
        truncated = done & public["truncated"]
        final_scores = public["scores"][:, : self.players] * done[:, None]
        reached = ended[:, None] | (np.arange(self.players) == public["turn"][:, None])
        rows, seats = closed = np.nonzero(reached & (self._times != NOBODY))
        observations, masks = observe(arena.knowledge(rows, seats), self.observation_version)
        masks[ended[rows], KEEP] = 1
        rewards = play.rewards(rows, seats)
        opened = self._times, self._observations, self._masks, self._actions
        outcome = rewards, observations, masks, (ended & ~truncated)[rows], truncated[rows]
        transitions = Transitions._make([*closed, *(kept[closed] for kept in opened), *outcome])
        self._times[ended] = NOBODY
        play.begin(np.flatnonzero(ended))
        step = self._ask()
        step.rewards[closed], step.final_scores[:] = rewards, final_scores
        step.done[:], step.truncated[:] = done, truncated
        return step, transitions

    def view(self, game: int) -> View:
        """Return what the seat to move knows of the game in this row."""
        row = whole_number("game", game, 0, self.games - 1)
        return self._play.view(row, int(self._play.arena.games["public"]["turn"][row]))

    def _ask(self) -> Decisions:
        rows = self._play.rows
        step = step_of(self._play.arena.knowledge(rows), self.rules, self.observation_version)
        step.first = ~self._play.has_decided[rows, step.seat]
        step.games = self._play.games_started.copy()
        opening = self._times[rows, step.seat] == NOBODY
        self._play.open_episodes(rows[opening], step.seat[opening])
        self._observations[rows, step.seat] = step.observation
        self._masks[rows, step.seat] = step.action_mask
        return step
