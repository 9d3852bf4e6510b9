"""Whole games for a question about a table that is only partly described.

The round is played many times up to the question, with the asker's cards set aside for them. What
the asker has said of the rivals then replaces what those rounds made up, and the hidden cards are
sampled again to fit.
"""

import numpy as np

from chicago_agents.base.rollout import next_action
from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.sets import DECK, JACK, random_card, ranks_held, slots_of_cards
from chicago_env.cards.state import (
    CALL,
    DISCARD,
    HAND_SIZE,
    KNOWLEDGE,
    MAX_DRAWS,
    MAX_PLAYERS,
    NEVER,
    ONLY_POINTS,
    PASS,
    PLAY,
    ROUND_OVER,
    RULES,
    TRICK,
)
from chicago_env.chance import subkey
from chicago_env.hidden.history import UNSTATED
from chicago_env.hidden.sampler import CHAIN, next_game, start_chain
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import copy_record, count_bits, lowest_bit, scratch_record

QUESTION = np.dtype(
    [
        ("rules", RULES),
        ("scores", "i8", MAX_PLAYERS),
        *((name, "i8") for name in ("players", "seat", "dealer", "phase", "caller")),
        ("draws_made", "i8"),  # all of the rules' draws when the question is a call or a card
        ("hand", "i8"),  # with the cards that the asker has played
        ("discarded", "i8"),
        ("unstated", "i8"),  # how many earlier discards to make up
        ("seen", "i8"),  # the rivals' cards that were shown or played
        # These three may be UNSTATED. A scorer is stated only with the hand that it showed.
        ("drawn", "i8", (MAX_PLAYERS, MAX_DRAWS)),
        ("announced", "i8", (MAX_DRAWS - 1, MAX_PLAYERS)),
        ("scorers", "i8", MAX_DRAWS - 1),
        ("shown", "i8", MAX_DRAWS - 1),
        ("play_count", "i8"),
        ("plays", "i8", MAX_PLAYERS * HAND_SIZE),
    ],
    align=True,
)
# The asker's hand after the deal and after each draw.
_PLAN = np.dtype([("hands", "i8", 1 + MAX_DRAWS)], align=True)
_KICKERS = np.array([5, 3, 1, 2, 0, 0, 0, 1, 0, 0])  # by category
_SAMPLES_OF_A_TABLE = 8


@compiled
def some_of(cards: int, count: int, key: int) -> int:
    chosen = 0
    for index in range(min(count, count_bits(cards))):
        chosen |= 1 << random_card(cards & ~chosen, subkey(key, index))
    return chosen


@inlined
def _plan_hands(question: Struct, key: int, plan: Struct) -> int:
    """Work back from the hand to the deal, and return all the cards that the asker needs."""
    hand = plan.hands[question.draws_made] = question.hand
    mates = 15 * ranks_held(hand)
    left = question.discarded | some_of(
        ((1 << 4 * JACK) - 1) & ~(mates | question.seen), question.unstated, key
    )
    needed = hand | left
    for draw in range(question.draws_made, 0, -1):
        stated = question.drawn[question.seat, draw - 1]
        count = count_bits(left) // draw if stated == UNSTATED else stated
        out = some_of(left, count, subkey(key, 100 + draw))
        hand = hand ^ some_of(hand, count_bits(out), subkey(key, 200 + draw)) | out
        plan.hands[draw - 1], left = hand, left ^ out
    return needed


@inlined
def _plain_rules(rules: Struct) -> None:
    """On the way to the question, nobody wins and no custom comes up."""
    rules.win_at_round_end, rules.open_card, rules.four_of_a_kind = True, False, ONLY_POINTS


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
    public.dealer = question.dealer
    _plain_rules(public.rules)
    _restore(question, public)
    for seat in range(players):  # these were free to draw, whatever their scores are now
        asker_drew = seat == question.seat and (
            question.phase == DISCARD or needed != question.hand
        )
        if asker_drew or question.drawn[seat].max() > 0:
            public.scores[seat] = -1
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
        if (public.turn == question.seat and asked) or public.phase == TRICK:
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
def set_tables(question: Struct, policy: Struct, root: int, games: np.ndarray) -> None:
    """Games that fit what the asker holds and has discarded. `policy` plays the rivals."""
    for row in range(len(games)):
        _set_table(question, policy, subkey(root, row), games[row])


@compiled
def lay_out_plays(question: Struct, game: Struct) -> None:
    """Make the question's call and plays, which gives each card its seat. It spoils the hands."""
    public = game.public
    public.phase, public.caller = TRICK, question.caller
    public.turn = core.first_leader(public, question.caller)
    for play in range(question.play_count):
        if public.phase < ROUND_OVER:
            game.seats[public.turn].hand = 1 << question.plays[play]
            core.apply(game, PLAY)


@inlined
def _state_facts(question: Struct, game: Struct, know: Struct) -> None:
    """The asker's knowledge of a made-up table, with the question's facts in place of its own."""
    hand, public = question.hand, know.public
    if question.phase == TRICK:
        lay_out_plays(question, game)
    copy_knowledge(game, question.seat, know)
    know.own.hand = hand & ~public.played
    _plain_rules(public.rules)
    public.rules.no_draw_from, taken = NEVER, 0
    for scoring in range(public.scorings):
        public.awarded_to[scoring], public.awards[scoring] = question.scorers[scoring], 0
        public.shown[scoring] = question.shown[scoring]
        best = max(question.announced[scoring].max(), 0)
        for seat in range(public.players):
            claim = public.announced[scoring, seat] = question.announced[scoring, seat]
            if seat != know.seat and claim == best and public.drawn[seat, scoring + 1] >= 0:
                count, kickers = public.drawn[seat, scoring + 1], _KICKERS[claim]
                breaks = question.scorers[scoring] == seat
                public.drawn[seat, scoring + 1] = max(count, 1) if breaks else min(count, kickers)
    for seat in range(public.players):
        for draw in range(MAX_DRAWS):
            if question.drawn[seat, draw] != UNSTATED:
                public.drawn[seat, draw] = question.drawn[seat, draw]
            taken += max(public.drawn[seat, draw], 0)
    public.reshuffled = taken > count_bits(DECK) - HAND_SIZE * public.players


@inlined
def _fits(question: Struct, public: Struct) -> bool:
    """An announcement depends on those before it, which the sampler may not have been told."""
    fits = True
    for scoring in range(public.scorings):
        for seat in range(public.players):
            claim = question.announced[scoring, seat]
            fits &= claim in (UNSTATED, public.announced[scoring, seat] + 0)
    return fits


@compiled
def fit_tables(
    question: Struct, habits: int, root: int, tables: np.ndarray, games: np.ndarray
) -> int:
    """Fill `games` from the made-up `tables` as far as they go, and give their number."""
    know, chain, count = scratch_record(KNOWLEDGE), scratch_record(CHAIN), 0
    for row in range(len(tables)):
        _state_facts(question, tables[row], know)
        started = count < len(games) and start_chain(
            know, habits, False, subkey(root, row), 1, chain
        )
        for _ in range(min(_SAMPLES_OF_A_TABLE, len(games) - count) if started else 0):
            public = games[count].public
            next_game(know, chain, games[count])
            copy_record(public.rules, question.rules)
            _restore(question, public)
            for seat in range(public.players):
                public.locked[seat] = know.public.locked[seat]
            count += _fits(question, public)
    return count
