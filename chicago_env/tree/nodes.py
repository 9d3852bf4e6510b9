"""Nodes of the tree in compiled code.

The core makes a move in one go, with all of its draws. So a chance node holds the game from before
the move, and the cards chosen so far are stacked. The move is tried again after each, until the
core has taken no card beyond them.
"""

import numpy as np

from chicago_env.cards import core
from chicago_env.cards.rewards import final_return
from chicago_env.cards.state import GAME, GAME_OVER, ROUND_OVER, RulesRecord
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import copy_record, record_at, scratch_record

NODE = np.dtype([("game", GAME), ("pending", "i8"), ("lot", "i8")], align=True)
# Python holds a node as plain words, which it hands to compiled code faster than a record.
NODE_WORDS = NODE.itemsize // 8
# In place of a `pending` action.
NOTHING, DEAL = -1, -2
# In place of the seat to move. The first two are OpenSpiel's numbers.
CHANCE, TERMINAL, NEW_ROUND, ILLEGAL = -1, -4, -5, -6


@inlined
def _rest(node: Struct) -> int:
    public = node.game.public
    if public.phase == ROUND_OVER:
        node.pending, node.lot = DEAL, public.rules.deck
        return NEW_ROUND
    node.pending = NOTHING
    return TERMINAL if public.phase == GAME_OVER else public.turn


@compiled
def node_of(games: np.ndarray, words: np.ndarray) -> int:
    """Make the node of a one-game array, and say who is to move."""
    node = record_at(words.ctypes.data, NODE)
    copy_record(node.game, games[0])
    return _rest(node)


@compiled
def advance(parent: np.ndarray, action: int, child: np.ndarray) -> int:
    """Make the child after an action or a card, and say who is to move there."""
    node, trial = record_at(child.ctypes.data, NODE), scratch_record(GAME)
    copy_record(node, record_at(parent.ctypes.data, NODE))
    game = node.game
    if node.pending == NOTHING:
        if not core.is_legal(game, action):
            return ILLEGAL
        node.pending, game.stacked = action, game.taken
    elif 0 <= action < 63 and (node.lot >> action) & 1:
        game.order[game.stacked] = action
        game.stacked += 1
    else:
        return ILLEGAL
    copy_record(trial, game)
    if node.pending == DEAL:
        core.deal(trial)
    else:
        core.apply(trial, node.pending)
    if trial.taken > game.stacked:
        node.lot = trial.first_lot
        return CHANCE
    copy_record(game, trial)
    return _rest(node)


@compiled
def options(words: np.ndarray) -> int:
    """A bit for each legal action, or at a chance node for each card that may come."""
    node = record_at(words.ctypes.data, NODE)
    public = node.game.public
    if node.pending != NOTHING:
        return node.lot
    return core.legal_actions(public, node.game.seats[public.turn].hand)


@compiled
def return_of(words: np.ndarray, seat: int) -> float:
    return final_return(record_at(words.ctypes.data, NODE).game.public, seat)


@compiled
def before_the_deal(games: np.ndarray, rules: RulesRecord, players: int, dealer: int) -> None:
    public = games[0].public
    core.set_up(games[0], rules, players, 0)
    core.clear_table(public)
    public.dealer, public.phase = dealer, ROUND_OVER
