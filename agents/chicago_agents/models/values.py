"""A value network at a table: from what a seat knows to the value of each of its moves."""

import contextlib
from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.compiled import CompiledPolicy, compiled_policy
from chicago_agents.base.customs import as_discard
from chicago_agents.base.units import in_lowest_terms, to_lowest_terms
from chicago_agents.estimates.corrections import packed
from chicago_agents.estimates.draws.tables import odds_tables
from chicago_agents.estimates.forced_wins import LATEST_FORCED_WINS, candidate_actions
from chicago_agents.estimates.winning import MEMO, chance_after_choice, win_model
from chicago_agents.features.moves import (
    MOVE_FEATURES,
    write_call_features,
    write_discard_features,
    write_hand_features,
)
from chicago_agents.features.position import ESTIMATES, write_position
from chicago_agents.features.schema import POSITION, Position
from chicago_agents.models.softmax import (
    SCORES,
    SOFTMAX,
    best_action,
    softmax_policy,
    softmax_probabilities,
)
from chicago_agents.networks.compiler import program_for
from chicago_agents.networks.evaluator import PROGRAM, run
from chicago_agents.networks.graph import Weights
from chicago_env.cards import core
from chicago_env.cards.knowledge import actions_open, copy_knowledge
from chicago_env.cards.rules import Rules, has_full_size
from chicago_env.cards.state import (
    ACTIONS,
    CALL,
    CHICAGO,
    CHOICE,
    DISCARD,
    GAME,
    KEEP,
    KNOWLEDGE,
    OPEN,
    PASS,
    PLAY,
    REFUSE,
    RESET,
    SCORE,
    TAKE,
    Game,
    Knowledge,
)
from chicago_env.jit import addressable, compiled, inlined
from chicago_env.jit.helper import meanwhile
from chicago_env.jit.intrinsics import (
    address_of,
    call_policy,
    copy_record,
    policy_address,
    record_at,
    scratch_record,
)

# What a point adds to the chance of winning in an even game.
USUAL_POINT_VALUE = 0.02
# In points: the least by which a move that misses a forced win is said to trail.
_MISSED_WIN = 0.1

VALUE_MODEL = np.dtype(
    [
        ("softmax", SOFTMAX),  # first, since the softmax's functions get this record's address
        ("estimates", ESTIMATES),
        *((name, PROGRAM) for name in ("discard", "call", "trick", "hand")),
        ("evaluate", "i8"),  # the address of `_evaluate`, which is then compiled only once
        ("forced_wins", "i8"),
    ],
    align=True,
)
ValueModel: TypeAlias = Any

# The network's inputs and outputs for one position. Each phase fills only those that it needs.
EVALUATION = np.dtype(
    [
        *POSITION.descr,
        ("discard_features", "f4", (MOVE_FEATURES, PLAY)),
        *((name, "f4", MOVE_FEATURES) for name in ("call_features", "hand_features")),
        ("draw_weights", "f4", MOVE_FEATURES),
        ("refusal", "i8"),  # the discard that stands for refusing an open card, or 0
        ("just_drawn", "i8"),  # whether `_evaluate` is asked about a new hand, not about moves
        ("scores", SCORES),  # the moves' values, up to a constant that they share
    ],
    align=True,
)
Evaluation: TypeAlias = Any


@inlined
def position_in(work: Evaluation) -> Position:
    return record_at(address_of(work), POSITION)


@addressable
def _evaluate(know: Knowledge, model_address: int, work_address: int) -> int:
    model, work = record_at(model_address, VALUE_MODEL), record_at(work_address, EVALUATION)
    phase, values, estimates = know.public.phase, work.scores.by_action, model.estimates
    if phase == CHOICE and not work.just_drawn:  # the chance of winning alone settles this
        point_value = 1.0 if know.public.rules.rounds else USUAL_POINT_VALUE
        work.win_chance, work.point_value = 0, point_value
        for action in (SCORE, RESET):
            values[action] = chance_after_choice(estimates.winning, know, action) / point_value
    else:
        # An open card is put to the network as a draw with that card in hand.
        shown = scratch_record(KNOWLEDGE)
        copy_record(shown, know)
        work.refusal = as_discard(know, shown) if phase == OPEN and not work.just_drawn else 0
        if estimates.winning.lowest_terms:
            to_lowest_terms(shown.public)
        write_position(shown, estimates, position_in(work))
        program = model.trick
        if work.just_drawn:
            write_hand_features(shown, estimates.odds, work.hand_features)
            program = model.hand
        elif shown.public.phase == DISCARD:
            write_discard_features(shown, estimates.odds, work.discard_features)
            program = model.discard
        elif phase == CALL:
            write_call_features(position_in(work), work.call_features)
            program, values[PASS] = model.call, 0
        run(program, work_address)
        if work.just_drawn:
            return KEEP
        if phase == OPEN:
            values[TAKE], values[REFUSE] = values[KEEP], values[work.refusal]
    legal = actions_open(know)
    candidates = candidate_actions(know, model.forced_wins + 0) if model.forced_wins else legal
    work.scores.candidates = candidates
    best = best_action(values, candidates)
    for action in range(ACTIONS if candidates != legal else 0):
        if (legal & ~candidates) >> action & 1:
            values[action] = min(values[action], values[best] - _MISSED_WIN)
    return best


def evaluator_address() -> int:
    return policy_address(_evaluate, KNOWLEDGE)


@inlined
def evaluate(know: Knowledge, model: ValueModel, work: Evaluation) -> int:
    """Fill an `EVALUATION` for the seat to move, and return its best action."""
    work.just_drawn = False
    return call_policy(model.evaluate, know, address_of(model), address_of(work))


@addressable
def _write_scores(know: Knowledge, model: int, scores: int) -> int:
    work = scratch_record(EVALUATION)
    best = evaluate(know, record_at(model, VALUE_MODEL), work)
    copy_record(record_at(scores, SCORES), work.scores)
    return best


@compiled
def settle_draw(game: Game, seat: int, model: ValueModel, after: Knowledge) -> None:
    """Answer the open card if an exchange has stopped at one, and copy what the seat then knows."""
    if game.public.phase == OPEN:
        copy_knowledge(game, seat, after)
        core.answer_open_card(game, evaluate(after, model, scratch_record(EVALUATION)) == REFUSE)
    copy_knowledge(game, seat, after)


@compiled
def value_after_draw(
    know: Knowledge,
    model: ValueModel,
    action: int,
    stock: int,
    pile: int,
    key: int,
    work: Evaluation,
) -> float:
    """The value of the hand that a move in a draw brings, from `stock` and then `pile`, by `key`.

    `hand_features` is left with those of the first cards to come, whose means the tables give.
    """
    game, after = scratch_record(GAME), scratch_record(KNOWLEDGE)
    copy_record(game.public, know.public)
    copy_record(game.seats[know.seat], know.own)
    game.stock, game.pile, game.round_key, game.taken, game.stacked = stock, pile, key, 0, 0
    if know.public.phase == OPEN:
        core.answer_open_card(game, action == REFUSE)
    else:
        core.exchange(game, action)
    first_hand = game.seats[know.seat].poker_hand
    settle_draw(game, know.seat, model, after)
    work.just_drawn = True
    call_policy(model.evaluate, after, address_of(model), address_of(work))
    value = 0.0
    for feature in range(MOVE_FEATURES):
        value += work.draw_weights[feature] * work.hand_features[feature]
    if first_hand != after.own.hand:
        after.own.hand = first_hand
        write_hand_features(after, model.estimates.odds, work.hand_features)
    return value


class SeatedValues:
    """A `VALUE_MODEL` record for one game, and its `policy`. It keeps alive what they point to.

    With `corrects`, the chance of winning gets the corrections that the model has learned, if any.
    """

    def __init__(
        self,
        weights: Weights,
        rules: Rules,
        players: int,
        temperature: float = 0,
        corrects: bool = True,
        forced_wins: int = LATEST_FORCED_WINS,
        lowest_terms: bool = True,
    ) -> None:
        rules = in_lowest_terms(rules) if lowest_terms else rules
        self._records, self._kept = np.zeros(1, VALUE_MODEL), list[Any]([weights])
        self.record = record = self._records[0]
        estimates, inputs = record["estimates"], weights.graph.input_shapes()
        has_tables = has_full_size(rules)
        with meanwhile(odds_tables, rules, players) if has_tables else contextlib.nullcontext():
            address = evaluator_address()
            if not rules.rounds:
                estimates["winning"] = win_model(rules, players, lowest_terms)
            if has_tables:
                estimates["odds"], tables = odds_tables(rules, players)
                self.keep(tables)
        estimates["columns"], estimates["history"] = inputs["table"][0], "table_history" in inputs
        record["forced_wins"] = 0 if rules.rounds else forced_wins
        if corrects and not rules.rounds and (learned := weights.under("chances")):
            self._point_to("corrections", packed(learned, rules, players))
        draw_weights = {"draw_weights": ("draw_weights", 0)}
        for name, outputs in (
            ("discard", {"discard": ("scores", KEEP)} | draw_weights),
            ("call", {"call": ("scores", CHICAGO)}),
            ("trick", {"trick": ("scores", PLAY)}),
            ("hand", draw_weights),
        ):
            record[name] = program_for(weights, EVALUATION, **outputs)
        record["evaluate"] = address
        record["softmax"] = (compiled_policy(_write_scores, self._records), temperature, True)
        self.policy = compiled_policy(softmax_policy, self._records)

    def probabilities(self) -> CompiledPolicy:
        return compiled_policy(softmax_probabilities, self._records)

    def keep(self, pointed_to: Any) -> None:
        self._kept.append(pointed_to)

    def for_one_thread(self) -> "SeatedValues":
        """Cache chances of winning, as a round's moves ask for the same few. Not thread-safe."""
        self._point_to("memo", np.zeros(1, MEMO))
        return self

    def _point_to(self, field: str, array: np.ndarray) -> None:
        self.keep(array)
        self.record["estimates"]["winning"][field] = array.ctypes.data
