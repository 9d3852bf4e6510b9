"""Two compiled walks through the core, which find a small game's decisions and endings.

The first covers the deal and the draws. Where it stops, what a seat knows is a *position*, and the
two seats' positions are a *meeting*. What follows depends only on their hands and scores, so the
second walk covers the calls and tricks once for each pair of those.
"""

import numpy as np

from chicago_agents.models.state_keys import NO_ACTION, SAME_SUITS, play_key, state_key
from chicago_env.cards import core
from chicago_env.cards.knowledge import actions_open, copy_knowledge
from chicago_env.cards.rewards import final_return
from chicago_env.cards.sets import nth_card
from chicago_env.cards.state import (
    CHOICE,
    DISCARD,
    GAME,
    GAME_OVER,
    HAND_SIZE,
    KNOWLEDGE,
    OPEN,
    Game,
    Knowledge,
    RulesRecord,
)
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import (
    clear_record,
    copy_record,
    count_bits,
    lowest_bit,
    scratch_record,
)
from chicago_env.rng import subkey

# A decision has a row for each of its actions, and `parent` is the row of the seat's last action.
# Rows are counted from 1: for each seat in the first walk, and for each `hand` in the second.
CHOICE_POINT = np.dtype(
    [
        ("know", KNOWLEDGE),
        *((name, "i8") for name in ("hand", "parent", "first", "legal", "depth")),
        # The way to it from a position: the moves, and cards with which the rival can make its own.
        ("rival_hand", "i8"),
        ("move_count", "i8"),
        ("moves", "i1", 2 * HAND_SIZE + 3),
    ],
    align=True,
)
MEETING = np.dtype([("positions", "i4", 2), ("chance", "f8")], align=True)
ENDING = np.dtype([("rows", "i4", 2), ("payoff", "f8")], align=True)  # to seat 0
# How much of each array is filled. A walk that runs out of room stops with `full` set.
COUNTS = np.dtype(
    [
        *((name, "i8") for name in ("points", "positions", "links", "meetings", "endings", "full")),
        ("rows", "i8", 2),
    ],
    align=True,
)
STEP = np.dtype(
    [
        ("game", GAME),
        ("chance", "f8"),
        ("rows", "i8", 2),
        ("depths", "i8", 2),
        ("twins", "i8"),  # a bit for each seat whose position another history stands for
        ("move_count", "i8"),
        ("moves", "i1", 2 * HAND_SIZE + 3),
    ],
    align=True,
)


@inlined
def _number_of(index: np.ndarray, key: int, new: int) -> int:
    """The number under a key in a hash table of pairs, which gets `new` if it has none."""
    key, slot = key | 1, (key >> 1) & (len(index) - 1)
    while index[slot, 0] != key:
        if index[slot, 0] == 0:
            index[slot, 0], index[slot, 1] = key, new
        else:
            slot = (slot + 1) & (len(index) - 1)
    return index[slot, 1]


@inlined
def _fill_point(point: Struct, know: Knowledge, step: Struct, first: int) -> int:
    """Gives the next free row."""
    copy_record(point.know, know)
    point.parent, point.depth = step.rows[know.seat], step.depths[know.seat]
    point.first, point.legal = first, actions_open(know)
    return first + count_bits(point.legal)


@inlined
def _stack(game: Game, cards: int, start: int, stride: int) -> None:
    while cards:
        game.order[start] = lowest_bit(cards)
        cards, start, game.stacked = cards & (cards - 1), start + stride, game.stacked + 1


@compiled
def _push_draws(step: Struct, action: int, forget: bool, steps: np.ndarray, top: int) -> int:
    """Add a step for each set of cards that the action can bring, and give the new top."""
    game, trial = scratch_record(GAME), scratch_record(GAME)
    copy_record(game, step.game)
    seat, game.stacked = game.public.turn + 0, game.taken
    while True:
        copy_record(trial, game)
        core.apply(trial, action)
        needed, lot = trial.taken - game.stacked, trial.first_lot + 0
        if needed == 0 or needed < count_bits(lot):
            break
        _stack(game, lot, game.stacked + 0, 1)  # it takes the whole stock
    first, places = top, (1 << needed) - 1
    while True:
        child, cards, rest = steps[top], 0, places
        copy_record(child, step)
        copy_record(child.game, game)
        while rest:
            cards, rest = cards | 1 << nth_card(lot, lowest_bit(rest)), rest & (rest - 1)
        _stack(child.game, cards, game.stacked + 0, 1)
        core.apply(child.game, action)
        # Of the histories that forgetting joins, the one that drew the lowest cards stands for all.
        if forget and child.game.seats[seat].filled[0] != (1 << count_bits(action)) - 1:
            child.twins |= 1 << seat
        top += 1
        if needed == 0 or step.twins:  # a twin goes on only to see each public state
            break
        carried = places + (places & -places)  # the next larger number with as many bits
        places = carried | (places ^ carried) >> (2 + lowest_bit(places))
        if places >> count_bits(lot):
            break
    for index in range(first, top):
        steps[index].chance /= top - first
    return top


@compiled
def _note_meeting(
    step: Struct,
    recall: bool,
    index: np.ndarray,
    positions: np.ndarray,
    links: np.ndarray,
    meeting: Struct,
    counts: Struct,
) -> None:
    know = scratch_record(KNOWLEDGE)
    for seat in range(2):
        if step.twins and not (step.twins >> seat) & 1:
            continue
        copy_knowledge(step.game, seat, know)
        key = state_key(know, NO_ACTION, SAME_SUITS, recall)
        number = meeting.positions[seat] = _number_of(index, key, counts.positions)
        if number == counts.positions:
            copy_record(positions[number], know)
            counts.positions += 1
        if _number_of(index, subkey(key, step.rows[seat]), counts.links) == counts.links:
            links[counts.links, 0], links[counts.links, 1] = step.rows[seat], number
            counts.links += 1
    meeting.chance = step.chance
    counts.meetings += not step.twins


@compiled
def walk_draws(
    rules: RulesRecord,
    deals: np.ndarray,
    recall: bool,
    steps: np.ndarray,
    index: np.ndarray,
    points: np.ndarray,
    positions: np.ndarray,
    links: np.ndarray,
    meetings: np.ndarray,
    counts: Struct,
) -> None:
    """`links` gets each row that leads to a position. Without `recall`, there may be several."""
    step, know = scratch_record(STEP), scratch_record(KNOWLEDGE)
    public = step.game.public
    counts.rows[0] = counts.rows[1] = 1
    for deal in range(len(deals)):
        clear_record(steps[0])
        game, top, steps[0].chance = steps[0].game, 1, 1 / len(deals)
        core.set_up(game, rules, 2, 0)
        game.public.dealer = 1
        for seat in range(2):
            _stack(game, deals[deal, seat], seat, 2)
        core.deal(game)
        while top:
            if max(counts.points, counts.links) + 2 > len(points) or counts.meetings == len(
                meetings
            ):
                counts.full = True
                return
            top -= 1
            copy_record(step, steps[top])
            if public.phase not in (DISCARD, OPEN, CHOICE):
                _note_meeting(
                    step, recall, index, positions, links, meetings[counts.meetings], counts
                )
                continue
            seat = public.turn + 0
            copy_knowledge(step.game, seat, know)
            point = points[
                _number_of(index, state_key(know, NO_ACTION, SAME_SUITS, True), counts.points)
            ]
            if not point.legal:
                counts.rows[seat] = _fill_point(point, know, step, counts.rows[seat])
                counts.points += 1
            step.depths[seat] += 1
            step.rows[seat], legal = point.first, point.legal + 0
            while legal:
                top = _push_draws(step, lowest_bit(legal), not recall, steps, top)
                step.rows[seat], legal = step.rows[seat] + 1, legal & (legal - 1)


@compiled
def hand_keys(positions: np.ndarray) -> np.ndarray:
    """Of all that matters to what follows each position."""
    keys = np.empty(len(positions), np.int64)
    for row in range(len(positions)):
        scores = positions[row].public.scores
        key = subkey(subkey(0, scores[0]), scores[1])
        keys[row] = play_key(positions[row], NO_ACTION, SAME_SUITS, key)
    return keys


@compiled
def walk_plays(
    positions: np.ndarray,
    hands: np.ndarray,
    pairs: np.ndarray,
    steps: np.ndarray,
    index: np.ndarray,
    points: np.ndarray,
    rows: np.ndarray,
    endings: np.ndarray,
    ends: np.ndarray,
    counts: Struct,
) -> None:
    """`pairs` has a meeting's positions for each pair of hands. `ends` counts the endings."""
    step, know = scratch_record(STEP), scratch_record(KNOWLEDGE)
    public = step.game.public
    for pair in range(len(pairs)):
        clear_record(steps[0])
        copy_record(steps[0].game.public, positions[pairs[pair, 0]].public)
        for seat in range(2):
            copy_record(steps[0].game.seats[seat], positions[pairs[pair, seat]].own)
        top = 1
        while top:
            if counts.points == len(points):
                counts.full = True
                return
            top -= 1
            copy_record(step, steps[top])
            if public.phase == GAME_OVER:
                ending = endings[counts.endings]
                ending.rows[0], ending.rows[1] = step.rows[0], step.rows[1]
                ending.payoff, counts.endings = final_return(public, 0), counts.endings + 1
                continue
            seat = public.turn + 0
            copy_knowledge(step.game, seat, know)
            legal, hand = actions_open(know), hands[pairs[pair, seat]]
            chooses = count_bits(legal) > 1
            if chooses:
                point = points[
                    _number_of(
                        index, play_key(know, NO_ACTION, SAME_SUITS, subkey(0, hand)), counts.points
                    )
                ]
                if not point.legal:
                    rows[hand] = _fill_point(point, know, step, rows[hand])
                    point.hand, point.rival_hand = hand, step.game.seats[1 - seat].poker_hand
                    point.move_count, counts.points = step.move_count, counts.points + 1
                    for move in range(step.move_count):
                        point.moves[move] = step.moves[move]
                step.rows[seat], step.depths[seat] = point.first, step.depths[seat] + 1
            step.move_count += 1
            while legal:
                step.moves[step.move_count - 1] = lowest_bit(legal)
                copy_record(steps[top], step)
                core.apply(steps[top].game, lowest_bit(legal))
                step.rows[seat], legal, top = (
                    step.rows[seat] + chooses,
                    legal & (legal - 1),
                    top + 1,
                )
        ends[pair] = counts.endings


@compiled
def write_knowledge(
    points: np.ndarray,
    positions: np.ndarray,
    asked: np.ndarray,
    starts: np.ndarray,
    out: np.ndarray,
) -> None:
    """What a seat knows at `points[asked[i]]` of the second walk, from `positions[starts[i]]`."""
    game = scratch_record(GAME)
    for row in range(len(out)):
        point, start = points[asked[row]], positions[starts[row]]
        copy_record(game.public, start.public)
        copy_record(game.seats[start.seat], start.own)
        rival = game.seats[1 - start.seat]
        rival.hand = rival.poker_hand = point.rival_hand
        for move in range(point.move_count):
            core.apply(game, point.moves[move] + 0)
        copy_knowledge(game, start.seat + 0, out[row])
