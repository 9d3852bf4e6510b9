"""Compiled play that produces the examples of policy iteration.

At each decision several moves are tried on the same hidden cards, so that most of the luck cancels
from their differences. Calls and cards are played out to the end of the round. Discards are scored
by the value of the hand that they bring, which is itself learned from what follows it.
"""

import numpy as np

from chicago_agents.algorithms.policy_iteration import detours
from chicago_agents.base.compiled import POLICY, decide
from chicago_agents.base.customs import as_discard
from chicago_agents.base.rollout import finish_round
from chicago_agents.estimates.corrections import STANDING, write_standing
from chicago_agents.estimates.winning import win_chance
from chicago_agents.models.value_inputs import (
    INPUTS,
    MOVE_TERMS,
    TABLED_TERMS,
    write_hand_terms,
    write_inputs,
)
from chicago_agents.models.values.network import (
    BRAIN,
    THOUGHT,
    best_action,
    choose,
    settle_draw,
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
    KEEP,
    KNOWLEDGE,
    MAX_PLAYERS,
    NOBODY,
    OPEN,
    PASS,
    PLAY,
    REFUSE,
    ROUND_OVER,
    RULES,
    TAKE,
)
from chicago_env.chance import below, gumbel, subkey, uniform
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.addresses import call_with
from chicago_env.jit.intrinsics import (
    address_of,
    clear_record,
    copy_record,
    count_bits,
    record_at,
    scratch_record,
)

TRIED, _DISCARDS_TRIED = 4, 3
# A round adds fewer examples of each kind than this.
ROUND_ROOM = MAX_PLAYERS * (HAND_SIZE + 2)
MAX_IDLE_ROUNDS, _IDLE_DETOURS = 20_000, 100
# In points. A rare royal flush in a lopsided game would otherwise swamp a whole update.
_LIMIT = 100.0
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
# The start of a round, and by how much the chance of winning then was above that at its end.
ROUND = np.dtype([("standing", STANDING), ("error", "f4")], align=True)
# Who plays, and how far they have come.
MATCH = np.dtype(
    [
        ("rules", RULES),
        ("players", "i8"),
        ("lineup", POLICY),
        ("brain", "i8"),  # the address of the learner's
        ("learns", "i1", (MAX_PLAYERS, ROUND_OVER)),  # by seat and phase; 0 in a custom's
        ("round_over", "i8"),  # the address of a C function that is given the game, or 0
        ("exploration", "f8"),
        ("detours", "f8"),
        ("wanted", "i8"),  # the cards towards which seat 0's luck is rigged, or 0
        ("trial", "i8"),  # the number of the play-out under way, or 0 in the game itself
        *((name, "i8") for name in ("discards", "tricks", "hands", "rounds")),
        *((name, "i8") for name in ("trials", "games", "stopped")),
    ],
    align=True,
)
TRIAL = np.dtype(
    [("actions", "i8", TRIED), ("noisy", "f4", ACTIONS), ("slopes", "f4", TABLED_TERMS)], align=True
)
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
            noise = _PICKING_NOISE * gumbel(subkey(key, action))
            trial.noisy[action] = work.values[action] + noise
    count, action = min(count_bits(legal), _DISCARDS_TRIED if best < PLAY else TRIED), best
    for index in range(count):
        trial.actions[index] = action
        out.weights[index] = 0.05 + np.exp((work.values[action] - work.values[best]) / _FADING)
        slots = action if action < PLAY else 1 << (action - PLAY) if action < PASS else 0
        for slot in range(HAND_SIZE):
            out.slots[index, slot] = work.inputs.swing * ((slots >> slot) & 1)
        for term in range(MOVE_TERMS if action < PLAY or action == CHICAGO else 0):
            out.terms[index, term] = work.terms.by_action[term, action if action < PLAY else KEEP]
        legal ^= 1 << action
        action = best_action(trial.noisy, legal)
    return count


@compiled
def _learn_discard(game: Struct, know: Struct, match: Struct, key: int, choice: Struct) -> int:
    """Fill the example, and return the discard to make or the answer to the open card."""
    brain = record_at(match.brain, BRAIN)
    work, trial = scratch_record(THOUGHT), scratch_record(TRIAL)
    if know.public.phase == OPEN:
        first, refusal = think(know, brain, work), as_discard(know, scratch_record(KNOWLEDGE))
        legal = 1 << KEEP | 1 << refusal
        count = pick_trials(work, legal, refusal if first == REFUSE else KEEP, key, trial, choice)
        trial.actions[0], trial.actions[1] = first, TAKE + REFUSE - first
    else:
        first = choose(know, brain, subkey(key, -5), work)
        count = pick_trials(work, actions_open(know), first, key, trial, choice)
    for term in range(TABLED_TERMS):
        trial.slopes[term] = work.head[term]
    pool = game.stock if count_bits(game.stock) >= HAND_SIZE else game.stock | game.pile
    for index in range(count):
        value = value_after_draw(know, brain, trial.actions[index], pool, subkey(key, -4), work)
        # The terms' exact means are known, so the luck that they show in this draw is taken out.
        for term in range(TABLED_TERMS):
            value -= trial.slopes[term] * (work.hand_terms[term] - choice.terms[index, term])
        choice.targets[index] = value
    # An open card has been answered already, for the `HAND` of its discard.
    exploring = uniform(subkey(key, -2)) < match.exploration and know.public.phase != OPEN
    return trial.actions[1 + below(subkey(key, -3), count - 1) if exploring else 0]


@compiled
def _note_hand(game: Struct, brain: Struct, action: int, hand: Struct) -> None:
    """Start a `HAND` with the cards that this discard is about to bring."""
    drawn, know = scratch_record(GAME), scratch_record(KNOWLEDGE)
    copy_record(drawn, game)
    core.exchange(drawn, action)
    settle_draw(drawn, game.public.turn + 0, brain, know, scratch_record(THOUGHT))
    write_inputs(know, brain.context, hand.inputs)
    write_hand_terms(know, brain.context.odds, hand.terms)


@compiled
def _learn_trick(game: Struct, know: Struct, match: Struct, key: int, choice: Struct) -> int:
    """Fill the example but for the best move, whose outcome the round itself will show."""
    brain = record_at(match.brain, BRAIN)
    work, trial, branch = scratch_record(THOUGHT), scratch_record(TRIAL), scratch_record(GAME)
    first = choose(know, brain, subkey(key, -5), work)
    count = pick_trials(work, actions_open(know), first, key, trial, choice)
    choice.seat = know.seat
    for index in range(1, count):
        match.trial = match.trials = match.trials + 1
        copy_record(branch, game)
        core.apply(branch, trial.actions[index])
        finish_round(branch, know.seat, match.lineup, match.lineup, key)
        chance = win_chance(brain.context.winning, branch.public, know.seat)
        choice.targets[index] = _in_units(choice.inputs, chance)
    match.trial = 0
    return trial.actions[0]


@compiled
def _play_round(
    game: Struct,
    match: Struct,
    key: int,
    discards: np.ndarray,
    tricks: np.ndarray,
    hands: np.ndarray,
) -> None:
    brain, public, first_trick = record_at(match.brain, BRAIN), game.public, match.tricks
    know, open_hands = scratch_record(KNOWLEDGE), scratch_record(_OPEN_HANDS).rows
    for seat in range(MAX_PLAYERS):
        open_hands[seat] = NOBODY
    while public.phase < ROUND_OVER:
        key, seat = subkey(key, -1000), public.turn
        copy_knowledge(game, seat, know)
        learns = match.learns[seat, DISCARD if public.phase == OPEN else public.phase]
        if not learns or (match.wanted and seat) or count_bits(actions_open(know)) == 1:
            action = decide(match.lineup, know, key)
        elif public.phase == OPEN:
            action = _learn_discard(game, know, match, key, discards[match.discards])
            match.discards += 1
        elif public.phase == DISCARD:
            choice = discards[match.discards]
            action = _learn_discard(game, know, match, key, choice)
            if match.wanted:
                detours.draw_towards(game, match.wanted, count_bits(action), subkey(key, -6))
            _note_hand(game, brain, action, hands[match.hands])
            if open_hands[seat] != NOBODY:
                earlier = hands[open_hands[seat]]
                chance = choice.inputs.base + choice.inputs.unit * choice.targets[0]
                earlier.target = _in_units(earlier.inputs, min(max(chance, 0.0), 1.0))
            open_hands[seat] = match.hands
            match.discards, match.hands = match.discards + 1, match.hands + 1
        else:
            action = _learn_trick(game, know, match, key, tricks[match.tricks])
            match.tricks += 1
        core.apply(game, action)

    model = brain.context.winning
    for row in range(first_trick, match.tricks):
        choice = tricks[row]
        choice.targets[0] = _in_units(choice.inputs, win_chance(model, public, int(choice.seat)))
    for seat in range(public.players):
        if open_hands[seat] != NOBODY:
            hand = hands[open_hands[seat]]
            hand.target = _in_units(hand.inputs, win_chance(model, public, seat))


@compiled
def _note_round(public: Struct, match: Struct, first: int, rounds: np.ndarray) -> None:
    """Call it before a round and after it, with the same `first` row."""
    model, row = record_at(match.brain, BRAIN).context.winning, first
    for seat in range(public.players):
        if match.learns[seat].any() and row < len(rounds):
            if row == match.rounds:
                write_standing(public, seat, seat, 0, rounds[row].standing)
                rounds[row].error = win_chance(model, public, seat)
                match.rounds += 1
            else:
                rounds[row].error -= win_chance(model, public, seat)
            row += 1


@compiled
def play_games(
    match: Struct,
    key: int,
    decisions: int,
    discards: np.ndarray,
    tricks: np.ndarray,
    hands: np.ndarray,
    rounds: np.ndarray,
) -> None:
    """Play whole rounds until there are examples of this many decisions, or none seem to come."""
    game, idle = scratch_record(GAME), 0
    public = game.public
    while True:
        core.set_up(game, match.rules, match.players, subkey(key, 2 * match.games))
        moves_key = subkey(key, 2 * match.games + 1)
        # A detour is a game of one round. Under some rules it may never ask the learner.
        detour = match.discards + match.tricks < match.detours * decisions and idle < _IDLE_DETOURS
        match.wanted = 0
        if detour:
            detours.set_any_scores(public, subkey(moves_key, -1))
            if below(subkey(moves_key, -2), 2):
                match.wanted = detours.rare_hand(subkey(moves_key, -3))
        while public.phase != GAME_OVER:
            before, first = match.discards + match.tricks, match.rounds
            if before >= decisions or idle == MAX_IDLE_ROUNDS or match.stopped:
                return
            # Before the first deal the dealer has not moved on, so that standing is left out.
            noted = public.round and not match.wanted
            if noted:
                _note_round(public, match, first, rounds)
            if match.wanted:
                detours.deal_towards(game, 0, match.wanted, subkey(moves_key, -4))
            else:
                core.deal(game)
            round_key = subkey(moves_key, public.round)
            _play_round(game, match, round_key, discards, tricks, hands)
            if noted:
                _note_round(public, match, first, rounds)
            if match.round_over:
                call_with(match.round_over, address_of(game), round_key, 0)
            idle = idle + 1 if match.discards + match.tricks == before else 0
            if detour:
                break
        match.games += 1
