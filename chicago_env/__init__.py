"""Environments for Chicago: the card game of draw poker and tricks, and the dice game.

| you want | use |
|---|---|
| one card game, with PettingZoo's AEC interface | `chicago_env.cards_env` |
| thousands of card games at once, with every seat yours | `chicago_env.BatchEnv` |
| one seat against bots, for Gymnasium or SB3 | `SingleSeatEnv`, `SB3VecEnv` |
| a game tree with chance nodes | `chicago_env.initial_state` |
| the dice game | `chicago_env.dice_env` |

All card environments share one compiled implementation of the rules. The first use compiles it,
which takes some seconds. This package does not import torch.

Seats are numbered from 0. "Left" means the next higher seat, wrapping round, and "by seat" means
indexed by that number. Where the written rules leave a gap, this project's choice is marked **(our
reading)**.
"""

import pettingzoo

from chicago_env.cards.hands import hand_category, hand_strength
from chicago_env.cards.rules import Rules
from chicago_env.cards.view import View
from chicago_env.dice.odds import DiceOdds, dice_odds
from chicago_env.dice.rules import DiceRules
from chicago_env.dice.view import DiceView
from chicago_env.envs.batch import BatchEnv, Step
from chicago_env.envs.cards import cards_env
from chicago_env.envs.dice import dice_env
from chicago_env.records import Event, Record
from chicago_env.rendering.guide import rules_text
from chicago_env.tree.state import State, initial_state

__all__ = [
    "BatchEnv",
    "DiceOdds",
    "DiceRules",
    "DiceView",
    "Event",
    "Record",
    "Rules",
    "State",
    "Step",
    "View",
    "cards_env",
    "dice_env",
    "dice_odds",
    "hand_category",
    "hand_strength",
    "initial_state",
    "rules_text",
]

for _game in ("cards", "dice"):
    if f"chicago/{_game}-v0" not in pettingzoo.aec_registry:
        pettingzoo.register("aec", f"chicago/{_game}-v0", f"chicago_env:{_game}_env")
