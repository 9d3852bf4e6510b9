"""Playing many games on side by side, so that a plug-in is asked in batches."""

import numpy as np

from chicago_agents.base.compiled import ANSWER
from chicago_agents.beliefs.asking import Oracle, ask
from chicago_agents.estimates.winning import WinModel, win_chance
from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.sets import random_card
from chicago_env.cards.state import (
    ACTIONS,
    DISCARD,
    GAME_OVER,
    KNOWLEDGE,
    MAX_PLAYERS,
    NOBODY,
    ROUND_OVER,
    Game,
)
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import copy_record, count_bits, lowest_bit
from chicago_env.rng import subkey, uniform


@inlined
def _legal(game: Game) -> int:
    return core.legal_actions(game.public, game.seats[game.public.turn].hand)


@inlined
def _key_of_the_moment(game: Game) -> int:
    """It does not depend on earlier moves, so the branches of one game share their luck."""
    public = game.public
    moment = ((public.trick * 8 + public.draw) * 8 + public.phase) * MAX_PLAYERS + public.turn
    return subkey(game.round_key, -1 - moment)


@inlined
def _sampled_action(game: Game, probabilities: np.ndarray) -> int:
    lot, chosen = uniform(_key_of_the_moment(game)), lowest_bit(_legal(game))
    for action in range(ACTIONS):
        if probabilities[action] > 0 and lot > 0:
            chosen, lot = action, lot - probabilities[action]
    return chosen


@compiled
def _apply(game: Game, action: int) -> None:
    """A draw takes the first cards of its own random sequence that are in the stock.

    That is a fair draw, and gives a seat the same cards however many the others took before it.
    """
    if game.public.phase == DISCARD:
        stock, key, game.stacked = game.stock + 0, _key_of_the_moment(game), game.taken
        while stock and game.stacked - game.taken < count_bits(action):
            key = subkey(key, 0)
            card = random_card(game.public.rules.deck, key)
            if (stock >> card) & 1:
                game.order[game.stacked], stock = card, stock ^ (1 << card)
                game.stacked += 1
    core.apply(game, action)


@compiled
def play_on(games: np.ndarray, seat: int, stops: int, own: Oracle, rivals: Oracle) -> None:
    """To the round's end, or until `seat` has a choice in a phase whose bit is set in `stops`."""
    positions, answers = np.empty(len(games), KNOWLEDGE), np.empty(len(games), ANSWER)
    asking, own_turn, idle = np.empty(len(games), np.int64), False, 0
    while idle < 2:
        count = 0
        for row in range(len(games)):
            game, public = games[row], games[row].public
            while public.phase < ROUND_OVER and _legal(game) & (_legal(game) - 1) == 0:
                core.apply(game, lowest_bit(_legal(game)))
            if public.phase >= ROUND_OVER or (public.turn == seat) != own_turn:
                continue
            if not (own_turn and (stops >> public.phase) & 1):
                copy_knowledge(game, public.turn + 0, positions[count])
                asking[count], count = row, count + 1
        rows = ask(own if own_turn else rivals, positions, count, answers)
        for index in range(count):
            game = games[asking[index]]
            _apply(game, _sampled_action(game, answers[rows[index]].by_action))
        own_turn, idle = not own_turn, 0 if count else idle + 1


@compiled
def branch(games: np.ndarray, rows: np.ndarray, actions: np.ndarray, out: np.ndarray) -> None:
    """`out[i]` is `games[rows[i]]` after the legal `actions[i]`."""
    for index in range(len(rows)):
        copy_record(out[index], games[rows[index]])
        _apply(out[index], actions[index])


@compiled
def deal_anew(games: np.ndarray, key: int) -> None:
    """Deal the next round in each game, with cards of its own."""
    for row in range(len(games)):
        games[row].key = subkey(key, row)
        core.deal(games[row])


@compiled
def outcomes(games: np.ndarray, seat: int, winning: WinModel) -> np.ndarray:
    """Between rounds, the seat's chance of winning; or its lead, in a game played for points."""
    values = np.zeros(len(games))
    for row in range(len(games)):
        public = games[row].public
        if public.rules.rounds:
            for other in range(public.players):
                values[row] += (public.scores[seat] - public.scores[other]) / (public.players - 1)
        elif public.phase != GAME_OVER or public.winner != NOBODY:
            values[row] = win_chance(winning, public, seat)
    return values
