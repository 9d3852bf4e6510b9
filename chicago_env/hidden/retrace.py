"""Playing a round again from its start, by the moves that its public record shows."""

import numpy as np

from chicago_env.cards import core
from chicago_env.cards.sets import slots_of_cards
from chicago_env.cards.state import (
    CALL,
    CHICAGO,
    CHOICE,
    DISCARD,
    GAME,
    MAX_CARDS_TAKEN,
    NOBODY,
    OPEN,
    PASS,
    REFUSE,
    RESET,
    SCORE,
    SOURCES,
    TAKE,
    TRICK,
    Game,
    Public,
)
from chicago_env.jit import Struct, compiled
from chicago_env.jit.intrinsics import scratch_record

_SOURCE_COUNT = len(SOURCES)
MAX_EVENTS = 2 * MAX_CARDS_TAKEN  # of a round: cards that leave the stock, and moves


@compiled
def rewind(public: Public, key: int, game: Game) -> None:
    """Set a game up as it stood before this round was dealt."""
    players = public.players
    core.set_up(game, public.rules, players, key)
    game.public.round = public.round - 1
    passed_from = public.dealer - 1 if public.dealer else players - 1
    game.public.dealer = passed_from if public.round > 1 else public.dealer
    for seat in range(players):
        game.public.scores[seat] = public.scores[seat] + public.wiped[seat]
    for source in range(_SOURCE_COUNT):
        if public.awarded_to[source] >= 0:
            game.public.scores[public.awarded_to[source]] -= public.awards[source]


@compiled
def move_made(public: Public, game: Game, discards: int) -> int:
    """The next move from `game` on the way to `public`, or NOBODY once it is there.

    `discards` are those of the seat to move at this draw.
    """
    now = game.public
    seat, draw, hand = now.turn, now.draw - 1, game.seats[now.turn].hand
    waiting = public.phase == now.phase and public.turn == seat
    if now.phase == DISCARD and public.drawn[seat, draw] >= 0:
        return slots_of_cards(hand, discards)
    if now.phase == OPEN and not (waiting and public.draw == now.draw):
        return REFUSE if core.refused_card(public, draw, seat) else TAKE
    if now.phase == CHOICE:
        source = core.source_to_choose(now)
        if not (waiting and core.source_to_choose(public) == source):
            return RESET if (public.resets >> source) & 1 else SCORE
    if now.phase == CALL and not waiting:
        return CHICAGO if seat == public.caller else PASS
    if now.phase == TRICK and now.play_count < public.play_count:
        return core.play_action(hand, public.play_cards[now.play_count])
    return NOBODY


@compiled
def write_events(played: Struct, out: np.ndarray) -> int:
    """The round's cards and actions so far, in the order of the game tree. Gives their number."""
    game, count, listed = scratch_record(GAME), 0, 0
    rewind(played.public, 0, game)
    for place in range(played.taken):
        game.order[place] = played.order[place]
    game.stacked = played.taken
    core.deal(game)
    while True:
        for place in range(listed, game.taken):
            out[count], count = game.order[place], count + 1
        listed, now = game.taken + 0, game.public
        action = move_made(played.public, game, played.seats[now.turn].discards[now.draw - 1])
        if action == NOBODY:
            return count
        out[count], count = action, count + 1
        core.apply(game, action)
