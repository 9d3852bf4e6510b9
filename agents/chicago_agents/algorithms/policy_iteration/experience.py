"""Compiled play that produces the examples of policy iteration.

At each decision several moves are tried on the same hidden cards, so that most of the luck cancels
from their differences. Calls and cards are played out to the end of the round. Discards are scored
by the value of the hand that they bring, which is itself learned from what follows it.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from chicago_agents.algorithms.policy_iteration import exploring_starts
from chicago_agents.algorithms.policy_iteration.draw_luck import write_means_over_stock
from chicago_agents.base.compiled import decide
from chicago_agents.base.units import to_lowest_terms, unit_of
from chicago_agents.estimates.corrections import STANDING, write_standing
from chicago_agents.estimates.winning import win_chance
from chicago_agents.features.moves import FROM_TABLES, MOVE_FEATURES, write_hand_features
from chicago_agents.features.position import write_position
from chicago_agents.features.schema import POSITION, Position
from chicago_agents.models.softmax import best_action, sample_action
from chicago_agents.models.values import (
    EVALUATION,
    VALUE_MODEL,
    Evaluation,
    ValueModel,
    evaluate,
    position_in,
    settle_draw,
    value_after_draw,
)
from chicago_agents.search.rollout import ROLLOUT, roll_out
from chicago_env.cards import core
from chicago_env.cards.knowledge import actions_open, copy_knowledge
from chicago_env.cards.sets import cards_in_slots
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
    PUBLIC,
    REFUSE,
    ROUND_OVER,
    RULES,
    TAKE,
    Game,
    Knowledge,
    Public,
)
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
from chicago_env.rng import below, gumbel, subkey, uniform

TRIED, _DISCARDS_TRIED = 4, 3
# A round adds fewer examples of each kind than this.
ROUND_ROOM = MAX_PLAYERS * (HAND_SIZE + 2)
MAX_IDLE_ROUNDS, _IDLE_STARTS = 20_000, 100
# In points. A rare royal flush in a lopsided game would otherwise swamp a whole update.
_LIMIT = 100.0
# In points: the noise with which moves are picked for a trial, and how fast their weight fades.
_PICKING_NOISE, _FADING = 0.4, 3.0
# Far ahead or behind, all moves win about equally often. So the moves' targets also count each
# point of lead as this much chance of winning, and winning in this round as so many more points.
_CHANCE_A_POINT, _POINTS_FOR_A_WIN = 0.001, 10

# A training example for the moves' values: for each move that was tried, its features, the slots
# of the cards that it gives up, its weight in the loss, and its measured value.
CHOICE = np.dtype(
    [
        ("position", POSITION),
        ("features", "f4", (TRIED, MOVE_FEATURES)),
        ("slots", "f4", (TRIED, HAND_SIZE)),
        ("weights", "f4", TRIED),
        ("targets", "f4", TRIED),
        ("seat", "f4"),
    ],
    align=True,
)
Choice: TypeAlias = Any
# A training example for the state value: the hand after a draw, and the return from there.
HAND = np.dtype(
    [("position", POSITION), ("features", "f4", MOVE_FEATURES), ("target", "f4")], align=True
)
# A training example for the win chance's correction: the scores at a round's start, and by how
# much the chance of winning then was above that at the round's end.
ROUND = np.dtype([("standing", STANDING), ("error", "f4")], align=True)
# Who plays, and how far they have come.
MATCH = np.dtype(
    [
        ("rules", RULES),
        ("players", "i8"),
        ("rollout", ROLLOUT),
        ("model", "i8"),  # the address of the learner's `VALUE_MODEL`
        ("learns", "i1", (MAX_PLAYERS, ROUND_OVER)),  # by seat and phase; 0 in a custom's
        ("round_over", "i8"),  # the address of a C function that is given the game, or 0
        ("exploration", "f8"),
        ("exploring_starts", "f8"),
        ("wanted", "i8"),  # the cards towards which seat 0's luck is rigged, or 0
        ("trial", "i8"),  # the number of the play-out under way, or 0 in the game itself
        *((name, "i8") for name in ("discards", "tricks", "hands", "rounds")),
        *((name, "i8") for name in ("trials", "games", "stopped")),
    ],
    align=True,
)
Match: TypeAlias = Any
# The moves that are tried at one decision.
TRIAL = np.dtype(
    [
        ("actions", "i8", TRIED),
        ("noisy", "f4", ACTIONS),
        *((name, "f4", FROM_TABLES) for name in ("slopes", "means")),
    ],
    align=True,
)
_OPEN_HANDS = np.dtype([("rows", "i8", MAX_PLAYERS)], align=True)


class Examples(NamedTuple):
    discards: np.ndarray  # of `CHOICE`
    tricks: np.ndarray  # of `CHOICE`, with the calls
    hands: np.ndarray  # of `HAND`
    standings: np.ndarray  # the inputs of each `ROUND`
    chance_errors: np.ndarray

    def by_network(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The choices and hands of each move scorer that has any."""
        both = {"draws": (self.discards, self.hands), "tricks": (self.tricks, self.hands[:0])}
        return {name: own for name, own in both.items() if len(own[0])}


@inlined
def _as_value(position: Position, chance: float) -> float:
    """A chance of winning in the units of the position's values."""
    return min(max((chance - position.win_chance) / position.point_value, -_LIMIT), _LIMIT)


@compiled
def _target_of_round(choice: Choice, chance: float, end: Public) -> float:
    """For a call or a card, after which the round ended so, with this chance of winning."""
    lead, unit = 0.0, unit_of(end.rules)
    for seat in range(0 if end.rules.rounds else end.players):
        points = min(end.scores[seat], end.rules.target) // unit
        points += _POINTS_FOR_A_WIN * (seat == end.winner)
        lead += points if seat == choice.seat else -points / (end.players - 1)
    return _as_value(choice.position, chance + _CHANCE_A_POINT * lead)


@compiled
def pick_trials(
    work: Evaluation, legal: int, best: int, key: int, trial: Struct, out: Struct
) -> int:
    """Start a `CHOICE` with the best move and others that are close, and count them."""
    clear_record(out)
    copy_record(out.position, position_in(work))
    for action in range(ACTIONS):
        if (legal >> action) & 1:
            noise = _PICKING_NOISE * gumbel(subkey(key, action))
            trial.noisy[action] = work.scores.by_action[action] + noise
    count, action = min(count_bits(legal), _DISCARDS_TRIED if best < PLAY else TRIED), best
    for index in range(count):
        trial.actions[index] = action
        out.weights[index] = 0.05 + np.exp(
            (work.scores.by_action[action] - work.scores.by_action[best]) / _FADING
        )
        slots = action if action < PLAY else 1 << (action - PLAY) if action < PASS else 0
        for slot in range(HAND_SIZE):
            out.slots[index, slot] = work.card_scale * ((slots >> slot) & 1)
        for feature in range(MOVE_FEATURES if action < PLAY else 0):
            out.features[index, feature] = work.discard_features[feature, action]
        for feature in range(MOVE_FEATURES if action == CHICAGO else 0):
            out.features[index, feature] = work.call_features[feature]
        legal ^= 1 << action
        action = best_action(trial.noisy, legal)
    return count


@compiled
def _learn_discard(game: Game, know: Knowledge, match: Match, key: int, choice: Choice) -> int:
    """Fill the example, and return the discard to make or the answer to the open card."""
    model = record_at(match.model, VALUE_MODEL)
    work, trial = scratch_record(EVALUATION), scratch_record(TRIAL)
    first = evaluate(know, model, work)
    if know.public.phase == OPEN:
        refusal = work.refusal
        legal = 1 << KEEP | 1 << refusal
        count = pick_trials(work, legal, refusal if first == REFUSE else KEEP, key, trial, choice)
    else:
        first = sample_action(model.softmax, work.scores, subkey(key, -5))
        count = pick_trials(work, actions_open(know), first, key, trial, choice)
    for feature in range(FROM_TABLES):
        trial.slopes[feature] = work.draw_weights[feature]
    odds, hand, draw = model.estimates.odds, know.own.poker_hand, (game.stock + 0, game.pile + 0)
    for index in range(count):
        kept = hand ^ cards_in_slots(hand, trial.actions[index])
        if know.public.phase == OPEN:
            trial.actions[index] = TAKE if kept == hand else REFUSE
        value = value_after_draw(know, model, trial.actions[index], *draw, subkey(key, -4), work)
        if odds.tables:  # a control variate, whose mean is 0
            write_means_over_stock(know, odds, kept, *draw, subkey(key, -7), trial.means)
            for feature in range(FROM_TABLES):
                luck = work.hand_features[feature] - trial.means[feature]
                value -= trial.slopes[feature] * luck
        choice.targets[index] = value
    # An open card has been answered already, for the `HAND` of its discard.
    exploring = uniform(subkey(key, -2)) < match.exploration and know.public.phase != OPEN
    return trial.actions[1 + below(subkey(key, -3), count - 1) if exploring else 0]


@inlined
def _add_points(choice: Choice) -> None:
    """To a draw's targets. The first feature is the lead that the draw tables expect."""
    for index in range(TRIED):
        points = choice.features[index, 0]
        choice.targets[index] += _CHANCE_A_POINT * points / choice.position.point_value


@compiled
def _note_hand(game: Game, model: ValueModel, action: int, hand: Struct) -> None:
    """Start a `HAND` with the cards that this discard is about to bring."""
    drawn, know = scratch_record(GAME), scratch_record(KNOWLEDGE)
    copy_record(drawn, game)
    core.exchange(drawn, action)
    settle_draw(drawn, game.public.turn + 0, model, know)
    to_lowest_terms(know.public)
    write_position(know, model.estimates, hand.position)
    write_hand_features(know, model.estimates.odds, hand.features)


@compiled
def _learn_trick(game: Game, know: Knowledge, match: Match, key: int, choice: Choice) -> int:
    """Fill the example but for the best move, whose outcome the round itself will show."""
    model = record_at(match.model, VALUE_MODEL)
    work, trial, branch = scratch_record(EVALUATION), scratch_record(TRIAL), scratch_record(GAME)
    evaluate(know, model, work)
    first = sample_action(model.softmax, work.scores, subkey(key, -5))
    count = pick_trials(work, actions_open(know), first, key, trial, choice)
    choice.seat = know.seat
    for index in range(1, count):
        match.trial = match.trials = match.trials + 1
        chance = roll_out(game, trial.actions[index], match.rollout, key, branch)
        choice.targets[index] = _target_of_round(choice, chance, branch.public)
    match.trial = 0
    return trial.actions[0]


@compiled
def _play_round(
    game: Game,
    match: Match,
    key: int,
    discards: np.ndarray,
    tricks: np.ndarray,
    hands: np.ndarray,
) -> None:
    model, public = record_at(match.model, VALUE_MODEL), game.public
    first_discard, first_trick = match.discards + 0, match.tricks + 0
    know, open_hands = scratch_record(KNOWLEDGE), scratch_record(_OPEN_HANDS).rows
    for seat in range(MAX_PLAYERS):
        open_hands[seat] = NOBODY
    while public.phase < ROUND_OVER:
        key, seat = subkey(key, -1000), public.turn
        copy_knowledge(game, seat, know)
        learns = match.learns[seat, DISCARD if public.phase == OPEN else public.phase]
        if not learns or (match.wanted and seat) or count_bits(actions_open(know)) == 1:
            action = decide(match.rollout.own, know, key)
        elif public.phase == OPEN:
            action = _learn_discard(game, know, match, key, discards[match.discards])
            match.discards += 1
        elif public.phase == DISCARD:
            choice = discards[match.discards]
            action = _learn_discard(game, know, match, key, choice)
            if match.wanted:
                exploring_starts.draw_towards(
                    game, match.wanted, count_bits(action), subkey(key, -6)
                )
            _note_hand(game, model, action, hands[match.hands])
            if open_hands[seat] != NOBODY:
                earlier = hands[open_hands[seat]]
                chance = (
                    choice.position.win_chance + choice.position.point_value * choice.targets[0]
                )
                chance = chance if public.rules.rounds else min(max(chance, 0.0), 1.0)
                earlier.target = _as_value(earlier.position, chance)
            open_hands[seat] = match.hands
            match.discards, match.hands = match.discards + 1, match.hands + 1
        else:
            action = _learn_trick(game, know, match, key, tricks[match.tricks])
            match.tricks += 1
        core.apply(game, action)

    winning = match.rollout.winning
    for row in range(first_trick, match.tricks):
        choice = tricks[row]
        chance = win_chance(winning, public, int(choice.seat))
        choice.targets[0] = _target_of_round(choice, chance, public)
    # Only now, so that the value of a drawn hand stays a chance of winning.
    for row in range(first_discard, 0 if public.rules.rounds else match.discards):
        _add_points(discards[row])
    for seat in range(public.players):
        if open_hands[seat] != NOBODY:
            hand = hands[open_hands[seat]]
            hand.target = _as_value(hand.position, win_chance(winning, public, seat))


@compiled
def _note_round(public: Public, match: Match, first: int, rounds: np.ndarray) -> None:
    """Call it before a round and after it, with the same `first` row."""
    winning, row, divided = match.rollout.winning, first, scratch_record(PUBLIC)
    copy_record(divided, public)
    to_lowest_terms(divided)
    for seat in range(public.players):
        if match.learns[seat].any() and row < len(rounds):
            if row == match.rounds:
                write_standing(divided, seat, seat, 0, rounds[row].standing)
                rounds[row].error = win_chance(winning, public, seat)
                match.rounds += 1
            else:
                rounds[row].error -= win_chance(winning, public, seat)
            row += 1


@compiled
def play_games(
    match: Match,
    key: int,
    decisions: int,
    discards: np.ndarray,
    tricks: np.ndarray,
    hands: np.ndarray,
    rounds: np.ndarray,
) -> None:
    """Play whole rounds until there are examples of this many decisions, or none seem to come."""
    game, idle = scratch_record(GAME), 0
    public, has_tables = game.public, record_at(match.model, VALUE_MODEL).estimates.odds.tables
    while True:
        core.set_up(game, match.rules, match.players, subkey(key, 2 * match.games))
        moves_key = subkey(key, 2 * match.games + 1)
        # An exploring start is a game of one round. Under some rules it may never ask the learner.
        exploring = (
            match.discards + match.tricks < match.exploring_starts * decisions
            and idle < _IDLE_STARTS
        )
        match.wanted = 0
        if exploring:
            exploring_starts.set_any_scores(public, subkey(moves_key, -1))
            if below(subkey(moves_key, -2), 2) and has_tables:
                match.wanted = exploring_starts.rare_hand(subkey(moves_key, -3))
        while public.phase != GAME_OVER:
            before, first = match.discards + match.tricks, match.rounds
            if before >= decisions or idle == MAX_IDLE_ROUNDS or match.stopped:
                return
            # Before the first deal the dealer has not moved on, so that standing is left out.
            noted = public.round and not match.wanted and not public.rules.rounds
            if noted:
                _note_round(public, match, first, rounds)
            if match.wanted:
                exploring_starts.deal_towards(game, 0, match.wanted, subkey(moves_key, -4))
            else:
                core.deal(game)
            round_key = subkey(moves_key, public.round)
            _play_round(game, match, round_key, discards, tricks, hands)
            if noted:
                _note_round(public, match, first, rounds)
            if match.round_over:
                call_with(match.round_over, address_of(game), round_key, 0)
            idle = idle + 1 if match.discards + match.tricks == before else 0
            if exploring:
                break
        match.games += 1
