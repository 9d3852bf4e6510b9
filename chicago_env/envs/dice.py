"""The dice game as a PettingZoo AEC environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from chicago_env.dice.game import DiceGame
from chicago_env.dice.observation import observation_size
from chicago_env.dice.rules import DiceRulesLike, as_dice_rules, checked_dice_players
from chicago_env.dice.view import ROLL, DiceView
from chicago_env.envs.aec import Outcome, TableEnv, metadata
from chicago_env.records import Record, dice_record


def _leads(scores: Sequence[int]) -> np.ndarray:
    """Each seat's score less the best of the others'."""
    second, best = sorted(scores)[-2:]
    return np.array([score - (second if score == best else best) for score in scores], float)


class DiceEnv(TableEnv):
    """The PettingZoo AEC environment that `dice_env` returns.

    The only move is `"roll"`, which is action 0. Every roll is a step, including those for the
    start and those that settle a tie. The reset option `rolls`, such as `[(3, 4), (6, 6)]`, fixes
    the first rolls.
    """

    metadata = metadata("chicago_dice_v0")
    reset_options = ("rolls",)

    def __init__(self, players: int, rules: DiceRulesLike, **options: Any) -> None:
        players, self.rules = checked_dice_players(players), as_dice_rules(rules)
        observation = spaces.Box(-1, 1, (observation_size(players),), np.float32)
        super().__init__(players, observation, observation, 1, **options)

    def _start(self, key: int, **options: Any) -> Outcome:
        self._game = DiceGame(self.rules, self.players, key, **options)
        return self._game.turn, None

    def _move(self, action: Any) -> Outcome:
        if type(action) not in (int, np.int64) or action != ROLL:
            self.view(self.agent_selection).action(action)
        roll = self._game.roll()
        turn, earned = self._game.turn, None
        if self.reward == "points" and roll.points:
            earned = [0.0] * self.players
            earned[roll.seat] = float(roll.points)
        elif self.reward == "lead" and roll.points:
            before = list(scores := self._game.scores)
            before[roll.seat] -= roll.points
            earned = (_leads(scores) - _leads(before)).tolist()
        elif self.reward == "win" and turn is None:
            winner, loss = self._game.winner, -1 / (self.players - 1)
            earned = [1.0 if seat == winner else loss for seat in range(self.players)]
        return turn, earned

    def _arrays(self, seat: int) -> tuple[np.ndarray, np.ndarray]:
        return self._game.observation(seat), np.array([seat == self._game.turn], np.int8)

    def _mask_of_mover(self) -> np.ndarray:
        return np.ones(1, np.int8)

    def view(self, agent: str) -> DiceView:
        return self._game.view(self._seat_of(agent))

    def _views_to_render(self) -> list[Any]:
        return [self._game.view(0)]

    def state(self) -> np.ndarray:
        """Return seat 0's observation, since nothing is hidden from it."""
        return self._game.observation(0)

    def record(self) -> Record:
        return dice_record(self.rules, self.players, [roll.faces for roll in self._game.history])


def dice_env(
    players: int = 2,
    rules: DiceRulesLike = None,
    *,
    reward: str = "win",
    flat: bool = False,
    render_mode: str | None = None,
    observation_version: int = 1,
) -> DiceEnv:
    """Make one match of the dice game, as a PettingZoo AEC environment.

    - `players`: 2 to 10,000.
    - `rules`: a `DiceRules`, or a mapping of its fields.
    - `reward`, `flat`, `render_mode`: as for `chicago_env.cards_env`.
    - `observation_version`: 1, which is the only [layout](observations.md#the-dice-observation).

    It returns a `DiceEnv`, and is registered with PettingZoo as `chicago/dice-v0`.

    ```python
    import chicago_env

    env = chicago_env.dice_env(players=5, rules={"dice": 3})
    env.reset(seed=0)
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        env.step(None if terminated else "roll")
    ```
    """
    if isinstance(observation_version, bool) or observation_version != 1:
        raise ValueError(f"observation_version must be 1 at dice, not {observation_version!r}")
    return DiceEnv(
        players,
        rules,
        reward=reward,
        flat=flat,
        render_mode=render_mode,
        observation_version=observation_version,
    )
