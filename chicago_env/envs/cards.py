"""The card game as a PettingZoo AEC environment."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces

from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.layout import BOUND, SIZES, version_for
from chicago_env.cards.observation import states_of, write_at
from chicago_env.cards.rewards import REWARDS, collect_rewards
from chicago_env.cards.rules import RulesLike, as_rules
from chicago_env.cards.start import checked_players, checked_start, new_game
from chicago_env.cards.state import ACTIONS, GAME, KNOWLEDGE, NOBODY
from chicago_env.cards.view import View, view_of
from chicago_env.envs.aec import Outcome, TableEnv, metadata
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import scratch_record
from chicago_env.records import Record, card_record

_NO_MOVE = -1
_PLAIN_NUMBERS = frozenset((int, np.int64, np.int32))


@compiled
def _advance(
    games: np.ndarray, action: int, reward: int, rewards: np.ndarray
) -> tuple[int, int, bool]:
    """The seat to move next, its legal actions, and whether any reward was earned."""
    game = games[0]
    if action != _NO_MOVE:
        core.step(game, action)
    turn = game.public.turn + 0
    legal = core.legal_actions(game.public, game.seats[turn].hand)
    return turn, legal, collect_rewards(game, reward, rewards, 0)


@compiled
def _observe(games: np.ndarray, seat: int, observation: np.ndarray, mask: np.ndarray) -> None:
    know = scratch_record(KNOWLEDGE)
    copy_knowledge(games[0], seat, know)
    write_at(know, observation.ctypes.data, len(observation), mask.ctypes.data, 0)


@functools.cache
def _mask_of(legal: int) -> np.ndarray:
    return (legal >> np.arange(ACTIONS) & 1).astype(np.int8)


class CardsEnv(TableEnv):
    """The PettingZoo AEC environment that `cards_env` returns.

    Its agents are `"player_0"`, `"player_1"` and so on. The arguments of `cards_env` can be read as
    attributes, and only `render_mode` can be changed. A game that reaches `max_rounds` is
    truncated, not terminated.

    `copy.copy`, `copy.deepcopy` and `pickle` all give an independent environment that goes on
    exactly as the original would, future cards included. A pickle only suits the same version of
    the package, so keep games as records.

    ### Reset options

    - `dealer`: the seat that deals first.
    - `scores`: the starting scores, by seat. They must be below the target, unless
      `win_at_round_end` is set.
    - `deck`: the top of the first round's deck, in the order of dealing. The other cards are
      shuffled beneath it.
    - `key`: play the game with this key, from `BatchEnv.key`, in place of the seed's next game.

    If the 46 rule bars every seat from drawing, `reset` can start a game that is already over, with
    its rewards set.

    ```python
    import chicago_env

    env = chicago_env.cards_env(players=3)
    env.reset(seed=1, options={"dealer": 2, "scores": [20, 0, 46], "deck": ["As", "Kd"]})
    assert "As" in env.unwrapped.view("player_0").hand
    ```
    """

    metadata = metadata("chicago_cards_v0")
    reset_options = ("dealer", "scores", "deck")

    def __init__(
        self, players: int, rules: RulesLike, observation_version: int | None, **options: Any
    ) -> None:
        self.rules = as_rules(rules)
        players = checked_players(players, self.rules)
        options["observation_version"] = version = version_for(self.rules, observation_version)
        self._size = SIZES[version]
        observation = spaces.Box(-BOUND, BOUND, (self._size,), np.float32)
        state = spaces.Box(-BOUND, BOUND, (players * self._size,), np.float32)
        super().__init__(players, observation, state, ACTIONS, **options)
        self._reward = REWARDS.index(self.reward)
        self._earned = np.zeros((1, players))

    def __getstate__(self) -> dict[str, Any]:
        # As bytes, because an unpickled array may be read-only.
        return vars(self) | ({"_game": self._game.tobytes()} if "_game" in vars(self) else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _earned=np.zeros((1, state["players"])))
        if "_game" in state:
            self._game = np.frombuffer(bytearray(state["_game"]), GAME)

    def _start(self, key: int, **options: Any) -> Outcome:
        start = checked_start(self.rules, self.players, **options)
        self._game = new_game(self.rules, self.players, key, **start)
        self._start_options, self._moves = start, bytearray()
        return self._outcome(_NO_MOVE)

    def _move(self, action: Any) -> Outcome:
        plain = type(action) in _PLAIN_NUMBERS and 0 <= (number := int(action)) < ACTIONS
        if not (plain and self._legal >> number & 1):
            number = self.view(self.agent_selection).action(action)
        self._moves.append(number)
        return self._outcome(number)

    def _outcome(self, action: int) -> Outcome:
        turn, self._legal, earned = _advance(self._game, action, self._reward, self._earned)
        return None if turn == NOBODY else turn, self._earned[0].tolist() if earned else None

    def _arrays(self, seat: int) -> tuple[np.ndarray, np.ndarray]:
        observation, mask = np.empty(self._size, np.float32), np.empty(ACTIONS, np.int8)
        _observe(self._game, seat, observation, mask)
        return observation, mask

    def _mask_of_mover(self) -> np.ndarray:
        return _mask_of(self._legal).copy()

    def view(self, agent: str) -> View:
        return view_of(self._game, 0, self._seat_of(agent), self.rules, self.observation_version)

    def state(self) -> np.ndarray:
        """Return every seat's observation, joined in seat order, for a centralised critic.

        The array fits `state_space`.
        """
        return states_of(self._game, self.observation_version)[0]

    def record(self) -> Record:
        key = int(self._game["key"][0])
        return card_record(self.rules, self.players, key, self._moves, **self._start_options)


def cards_env(
    players: int = 2,
    rules: RulesLike = None,
    *,
    reward: str = "win",
    flat: bool = False,
    render_mode: str | None = None,
    observation_version: int | None = None,
) -> CardsEnv:
    """Make one card game, as a PettingZoo AEC environment.

    - `players`: 2 to 4.
    - `rules`: a `Rules`, a preset's name such as `"swedish"`, or a mapping of fields.
    - `reward`: `"win"` gives +1 to the winner and −1/(players − 1) to the others at the end, or 0
      to all if nobody wins. `"points"` gives each seat its own points as they are won and lost.
      `"lead"` gives the change in its lead over the best rival, or with the rule `rounds` over the
      rivals' mean.
    - `flat`: give the bare array in place of `{"observation", "action_mask"}`, with the mask in
      `info["action_mask"]`. SuperSuit's observation wrappers need this.
    - `render_mode`: `"ansi"` returns text, `"rgb_array"` returns a picture, and `"human"` prints
      after every move. All hands are shown.
    - `observation_version`: the [layout](observations.md#the-card-observation) of the observation.
      By default it is 2 under the table customs, and otherwise 1.

    It returns a `CardsEnv`. Once `chicago_env` is imported, `pettingzoo.make("aec",
    "chicago/cards-v0", players=3)` does the same.

    ```python
    import chicago_env

    env = chicago_env.cards_env(players=3, rules="swedish")
    env.reset(seed=1)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        if terminated or truncated:
            env.step(None)
        else:
            env.step(env.action_space(agent).sample(observation["action_mask"]))
    ```
    """
    return CardsEnv(
        players,
        rules,
        reward=reward,
        flat=flat,
        render_mode=render_mode,
        observation_version=observation_version,
    )
