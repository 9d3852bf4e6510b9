"""Compiled play that produces the champion's training examples.

At each decision several moves are tried on the same hidden cards, so that most of the luck cancels
from their differences. Calls and cards are played out to the end of the round. Discards are scored
by the value of the hand that they bring, which is itself learned from what follows it.
"""

import numpy as np

from chicago_agents.base.rollout import finish_round, next_action
from chicago_agents.estimates.winning import win_chance
from chicago_agents.models.values.inputs import (
    CALL_TERM,
    INPUTS,
    MOVE_TERMS,
    write_hand_terms,
    write_inputs,
)
from chicago_agents.models.values.network import (
    BRAIN,
    CALL_WEIGHT,
    THOUGHT,
    best_action,
    think,
    value_after_draw,
)
from chicago_env.cards import core
from chicago_env.cards.knowledge import actions_open, copy_knowledge
from chicago_env.cards.state import (
    ACTIONS,
    CHICAGO,
    DISCARD,
    GAME,
    GAME_OVER,
    HAND_SIZE,
    KNOWLEDGE,
    MAX_PLAYERS,
    NOBODY,
    PASS,
    PLAY,
    ROUND_OVER,
)
from chicago_env.chance import below, subkey, uniform
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import (
    clear_record,
    copy_record,
    count_bits,
    record_at,
    scratch_record,
)

TRIED = 4
# A round adds fewer examples of each kind than this.
ROUND_ROOM = MAX_PLAYERS * HAND_SIZE
_DRAWS_SAMPLED = 2
_EXPLORATION = 0.1
# In points. A rare royal flush in a lopsided game would otherwise swamp a whole update.
_LIMIT = 50.0
# In points: the noise with which moves are picked for a trial, and how fast their weight fades.
_PICKING_NOISE, _FADING = 0.4, 3.0

# A decision: each tried move's terms, slots, weight and measured value.
CHOICE = np.dtype(
    [
        ("inputs", INPUTS),
        ("terms", "f4", (TRIED, MOVE_TERMS)),
        ("slots", "f4", (TRIED, HAND_SIZE)),
        ("weights", "f4", TRIED),
        ("targets", "f4", TRIED),
        ("seat", "f4"),
    ],
    align=True,
)
# A hand just drawn, and the value that followed.
HAND = np.dtype([("inputs", INPUTS), ("terms", "f4", MOVE_TERMS), ("target", "f4")], align=True)
COUNTS = np.dtype(
    [(name, "i8") for name in ("discards", "tricks", "hands", "games", "wins")], align=True
)
TRIAL = np.dtype([("actions", "i8", TRIED), ("noisy", "f4", ACTIONS)], align=True)
_OPEN_HANDS = np.dtype([("rows", "i8", MAX_PLAYERS)], align=True)


@inlined
def _in_units(inputs: Struct, chance: float) -> float:
    return min(max((chance - inputs.base) / inputs.unit, -_LIMIT), _LIMIT)


@compiled
def pick_trials(work: Struct, legal: int, best: int, key: int, trial: Struct, out: Struct) -> int:
    """Start a `CHOICE` with the best move and others that are close, and count them."""
    clear_record(out)
    copy_record(out.inputs, work.inputs)
    for action in range(ACTIONS):
        if (legal >> action) & 1:
            gumbel = -np.log(-np.log(uniform(subkey(key, action))))
            trial.noisy[action] = work.values[action] + _PICKING_NOISE * gumbel
    count, action = min(count_bits(legal), TRIED), best
    for index in range(count):
        trial.actions[index] = action
        out.weights[index] = 0.05 + np.exp((work.values[action] - work.values[best]) / _FADING)
        slots = action if action < PLAY else 1 << (action - PLAY) if action < PASS else 0
        for slot in range(HAND_SIZE):
            out.slots[index, slot] = (slots >> slot) & 1
        for term in range(CALL_TERM if action < PLAY else 0):
            out.terms[index, term] = work.terms.by_action[term, action]
        out.terms[index, CALL_TERM] = CALL_WEIGHT * (action == CHICAGO)
        legal ^= 1 << action
        action = best_action(trial.noisy, legal)
    return count


@compiled
def _learn_discard(game: Struct, know: Struct, brain: Struct, key: int, choice: Struct) -> int:
    """Fill the example, and return the discard to make."""
    work, trial = scratch_record(THOUGHT), scratch_record(TRIAL)
    pick_trials(work, actions_open(know), think(know, brain, work), key, trial, choice)
    pool = game.stock if count_bits(game.stock) >= HAND_SIZE else game.stock | game.pile
    for index in range(TRIED):
        for sample in range(_DRAWS_SAMPLED):
            draw_key = subkey(key, ACTIONS + sample)
            value = value_after_draw(know, brain, trial.actions[index], pool, draw_key, work)
            choice.targets[index] += value / _DRAWS_SAMPLED
    exploring = uniform(subkey(key, -2)) < _EXPLORATION
    return trial.actions[1 + below(subkey(key, -3), TRIED - 1) if exploring else 0]


@compiled
def _note_hand(game: Struct, brain: Struct, action: int, hand: Struct) -> None:
    """Start a `HAND` with the cards that this discard is about to bring."""
    drawn, know = scratch_record(GAME), scratch_record(KNOWLEDGE)
    copy_record(drawn, game)
    core.exchange(drawn, action)
    copy_knowledge(drawn, game.public.turn, know)
    write_inputs(know, brain.context, hand.inputs)
    write_hand_terms(know, brain.context.odds, hand.terms)


@compiled
def _learn_trick(
    game: Struct, know: Struct, own: Struct, rivals: Struct, key: int, choice: Struct
) -> int:
    """Fill the example but for the best move, whose outcome the round itself will show."""
    brain = record_at(own.settings, BRAIN)
    work, trial, branch = scratch_record(THOUGHT), scratch_record(TRIAL), scratch_record(GAME)
    count = pick_trials(work, actions_open(know), think(know, brain, work), key, trial, choice)
    choice.seat = know.seat
    for index in range(1, count):
        copy_record(branch, game)
        core.apply(branch, trial.actions[index])
        finish_round(branch, know.seat, own, rivals, key)
        chance = win_chance(brain.context.winning, branch.public, know.seat)
        choice.targets[index] = _in_units(choice.inputs, chance)
    return trial.actions[0]


@compiled
def _play_round(
    game: Struct,
    own: Struct,
    rivals: Struct,
    key: int,
    discards: np.ndarray,
    tricks: np.ndarray,
    hands: np.ndarray,
    counts: Struct,
) -> None:
    brain, public, first_trick = record_at(own.settings, BRAIN), game.public, counts.tricks
    know, open_hands = scratch_record(KNOWLEDGE), scratch_record(_OPEN_HANDS).rows
    for seat in range(MAX_PLAYERS):
        open_hands[seat] = NOBODY
    while public.phase < ROUND_OVER:
        key, seat = subkey(key, -1000), public.turn
        copy_knowledge(game, seat, know)
        if seat and rivals.function != own.function:
            action = next_action(game, rivals, key)
        elif count_bits(actions_open(know)) == 1:
            action = next_action(game, own, key)
        elif public.phase == DISCARD:
            choice, hand = discards[counts.discards], hands[counts.hands]
            action = _learn_discard(game, know, brain, key, choice)
            _note_hand(game, brain, action, hand)
            if open_hands[seat] != NOBODY:
                earlier = hands[open_hands[seat]]
                chance = choice.inputs.base + choice.inputs.unit * choice.targets[0]
                earlier.target = _in_units(earlier.inputs, min(max(chance, 0.0), 1.0))
            open_hands[seat] = counts.hands
            counts.discards += 1
            counts.hands += 1
        else:
            action = _learn_trick(game, know, own, rivals, key, tricks[counts.tricks])
            counts.tricks += 1
        core.apply(game, action)

    model = brain.context.winning
    for row in range(first_trick, counts.tricks):
        choice = tricks[row]
        choice.targets[0] = _in_units(choice.inputs, win_chance(model, public, int(choice.seat)))
    for seat in range(public.players):
        if open_hands[seat] != NOBODY:
            hand = hands[open_hands[seat]]
            hand.target = _in_units(hand.inputs, win_chance(model, public, seat))


@compiled
def play_games(
    rules: Struct,
    players: int,
    own: Struct,
    rivals: Struct,
    key: int,
    games: int,
    discards: np.ndarray,
    tricks: np.ndarray,
    hands: np.ndarray,
    counts: Struct,
) -> None:
    """Add examples from seat 0, or from all seats in self-play, while there is room for them."""
    game = scratch_record(GAME)
    for number in range(games):
        core.set_up(game, rules, players, subkey(key, 2 * number))
        moves_key = subkey(key, 2 * number + 1)
        while game.public.phase != GAME_OVER:
            if max(counts.discards, counts.tricks) + ROUND_ROOM > len(discards):
                return
            core.deal(game)
            round_key = subkey(moves_key, game.public.round)
            _play_round(game, own, rivals, round_key, discards, tricks, hands, counts)
        counts.games += 1
        counts.wins += game.public.winner == 0
