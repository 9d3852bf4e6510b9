"""The champion's estimates for a hand whose table is only partly known.

A person who asks about five cards rarely says what the rivals drew or announced. So the round is
played many times up to the question, with the asker's cards set aside for them, and the estimates
are averaged over those tables.
"""

import numpy as np

from chicago_agents.base.rollout import finish_round, next_action
from chicago_agents.estimates.winning import win_chance
from chicago_agents.models.values.network import BRAIN, THOUGHT, value_after_draw
from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.sets import DECK, JACK, random_card, ranks_held, slots_of_cards
from chicago_env.cards.state import (
    ACTIONS,
    CALL,
    CHICAGO,
    DISCARD,
    GAME,
    HAND_SIZE,
    KNOWLEDGE,
    MAX_DRAWS,
    MAX_PLAYERS,
    ONLY_POINTS,
    PASS,
    PLAY,
    RULES,
)
from chicago_env.chance import subkey
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import (
    copy_record,
    count_bits,
    lowest_bit,
    record_at,
    scratch_record,
)

QUESTION = np.dtype(
    [
        ("rules", RULES),
        ("scores", "i8", MAX_PLAYERS),
        ("players", "i8"),
        ("seat", "i8"),
        ("dealer", "i8"),
        ("draws_made", "i8"),  # all of the rules' draws when the question is whether to call
        ("hand", "i8"),
        ("discarded", "i8"),
        ("unstated", "i8"),  # how many earlier discards to make up
    ],
    align=True,
)
ANSWER = np.dtype(
    [("chances", "f8", ACTIONS), ("unit", "f8"), ("all_five", "f8"), ("tables", "f8")], align=True
)
# The asker's hand after the deal and after each draw.
_PLAN = np.dtype([("hands", "i8", 1 + MAX_DRAWS)], align=True)
_DRAWS_AT_A_TABLE = 4


@compiled
def _some(cards: int, count: int, key: int) -> int:
    chosen = 0
    for index in range(min(count, count_bits(cards))):
        chosen |= 1 << random_card(cards & ~chosen, subkey(key, index))
    return chosen


@inlined
def _plan_hands(question: Struct, key: int, plan: Struct) -> int:
    """Work back from the hand to the deal, and return all the cards that the asker needs."""
    hand = plan.hands[question.draws_made] = question.hand
    mates = 15 * ranks_held(hand)
    left = question.discarded | _some(((1 << 4 * JACK) - 1) & ~mates, question.unstated, key)
    needed = hand | left
    for draw in range(question.draws_made, 0, -1):
        out = _some(left, count_bits(left) // draw, subkey(key, 100 + draw))
        hand = hand ^ _some(hand, count_bits(out), subkey(key, 200 + draw)) | out
        plan.hands[draw - 1], left = hand, left ^ out
    return needed


@inlined
def _restore(question: Struct, public: Struct) -> None:
    for seat in range(question.players):
        public.scores[seat] = question.scores[seat]


@compiled
def _set_table(question: Struct, policy: Struct, key: int, game: Struct) -> None:
    """Play a round up to the question. The scores are the question's, whatever gets announced."""
    public, players, plan = game.public, question.players, scratch_record(_PLAN)
    needed = _plan_hands(question, subkey(key, -2), plan)
    core.set_up(game, question.rules, players, key)
    public.dealer, public.rules.win_at_round_end = question.dealer, True
    public.rules.open_card, public.rules.four_of_a_kind = False, ONLY_POINTS  # until the question
    _restore(question, public)
    public.scores[question.seat] = -1  # the asker was free to draw, whatever the score is now
    stock, own, seat = DECK & ~needed, plan.hands[0], question.dealer
    for place in range(HAND_SIZE * players):
        seat = core.left_of(public, seat)
        mine = seat == question.seat
        card = lowest_bit(own) if mine else random_card(stock, subkey(key, -3 - place))
        game.order[place], own, stock = card, own & ~(1 << card), stock & ~(1 << card)
    game.stacked = HAND_SIZE * players
    core.deal(game)
    game.stock = stock

    while True:
        _restore(question, public)
        asked = public.phase == CALL or public.draw > question.draws_made
        if public.turn == question.seat and asked:
            copy_record(public.rules, question.rules)
            return
        if public.turn == question.seat:
            before, after = plan.hands[public.draw - 1], plan.hands[public.draw]
            action, coming = slots_of_cards(before, ~after), after & ~before
            game.stock, game.stacked = game.stock | coming, game.taken
            while coming:
                game.order[game.stacked] = lowest_bit(coming)
                game.stacked += 1
                coming &= coming - 1
        else:
            action = next_action(game, policy, key) if public.phase == DISCARD else PASS
        core.apply(game, action)


@compiled
def answer(question: Struct, policy: Struct, tables: int, root: int, out: Struct) -> None:
    """Add up an `ANSWER` over this many tables. `policy` is the networks'."""
    brain, seat = record_at(policy.settings, BRAIN), question.seat
    game, trial = scratch_record(GAME), scratch_record(GAME)
    know, work = scratch_record(KNOWLEDGE), scratch_record(THOUGHT)
    for table in range(tables):
        key = subkey(root, table)
        _set_table(question, policy, key, game)
        out.tables += 1
        if game.public.phase == CALL:
            for action in (PASS, CHICAGO):
                copy_record(trial, game)
                core.apply(trial, action)
                finish_round(trial, seat, policy, policy, key)
                out.chances[action] += win_chance(brain.context.winning, trial.public, seat)
            out.all_five += trial.public.best_seat == seat
            continue
        copy_knowledge(game, seat, know)
        pool = game.stock if count_bits(game.stock) >= HAND_SIZE else game.stock | game.pile
        for action in range(PLAY):
            for draw in range(_DRAWS_AT_A_TABLE):
                value = value_after_draw(know, brain, action, pool, subkey(key, draw), work)
                chance = work.inputs.base + work.inputs.unit * value
                out.chances[action] += chance / _DRAWS_AT_A_TABLE
        out.unit += work.inputs.unit
