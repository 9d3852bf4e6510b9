"""What a person has said of their table, as a record that compiled code can hold a game against."""

from typing import Any, TypeAlias

import numpy as np

from chicago_env.cards import core
from chicago_env.cards.state import (
    HAND_SIZE,
    MAX_DRAWS,
    MAX_PLAYERS,
    PLAY,
    ROUND_OVER,
    RULES,
    TRICK,
    Game,
)
from chicago_env.hidden.history import UNSTATED
from chicago_env.jit import cold, compiled, inlined
from chicago_env.jit.intrinsics import count_bits

QUESTION = np.dtype(
    [
        ("rules", RULES),
        *((name, "i8") for name in ("players", "seat", "dealer", "phase", "caller")),
        ("draws_made", "i8"),  # all of the rules' draws when the question is a call or a card
        ("turns_had", "i8", MAX_PLAYERS),  # by seat, how many of its draws lie in the past
        ("has_scores", "?"),
        ("scores", "i8", MAX_PLAYERS),  # as they stand now
        ("even_score", "i8"),  # without scores, what each seat had at the deal
        ("lowest_score", "i8"),  # that earlier rounds can have left
        ("hand", "i8"),  # with the cards that the asker has played
        ("discard_count", "i8"),
        ("discards", "i8", MAX_DRAWS * HAND_SIZE),  # a list, since a reshuffle can bring one back
        ("has_all_discards", "?"),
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
Question: TypeAlias = Any


@compiled
def highest(values: np.ndarray) -> int:
    """`values.max()`, which takes Numba seconds to compile."""
    found = values[0] + 0
    for index in range(len(values)):
        found = max(found, values[index] + 0)
    return found


@cold
def lay_out_plays(question: Question, game: Game) -> None:
    """Make the question's call and plays, which gives each card its seat. It spoils the hands."""
    public = game.public
    public.phase, public.caller = TRICK, question.caller
    public.turn = core.first_leader(public, question.caller)
    for play in range(question.play_count):
        if public.phase < ROUND_OVER:
            game.seats[public.turn].hand = 1 << question.plays[play]
            core.apply(game, PLAY)


@inlined
def _discards_hold(question: Question, discards: np.ndarray) -> bool:
    once = twice = total = 0
    for draw in range(MAX_DRAWS):
        twice |= once & discards[draw]
        once |= discards[draw]
        total += count_bits(discards[draw])
    for index in range(question.discard_count):
        card = 1 << question.discards[index]
        if not once & card:
            return False
        once, twice = once & ~card | twice & card, twice & ~card
    return total == question.discard_count or not question.has_all_discards


@compiled
def facts_hold(question: Question, game: Game) -> bool:
    """Whether a game stands at the moment asked about, and all that was said is true of it."""
    public, own = game.public, game.seats[question.seat]
    holds = public.phase == question.phase and public.caller == question.caller
    holds &= public.turn == question.seat or public.phase == TRICK  # there the plays settle it
    holds &= public.draw == min(question.draws_made + 1, public.rules.draws)
    holds &= question.hand & ~own.poker_hand == 0 and _discards_hold(question, own.discards)
    for seat in range(question.players):
        holds &= public.scores[seat] == question.scores[seat] or not question.has_scores
        for draw in range(MAX_DRAWS):
            holds &= question.drawn[seat, draw] in (UNSTATED, public.drawn[seat, draw] + 0)
        for scoring in range(MAX_DRAWS - 1):
            claim = question.announced[scoring, seat]
            holds &= claim in (UNSTATED, public.announced[scoring, seat] + 0)
    for scoring in range(MAX_DRAWS - 1):
        if question.shown[scoring]:
            holds &= public.shown[scoring] == question.shown[scoring]
            holds &= public.awarded_to[scoring] == question.scorers[scoring]
    holds &= public.play_count == question.play_count
    for play in range(question.play_count):
        holds &= public.play_cards[play] == question.plays[play]
    return holds
