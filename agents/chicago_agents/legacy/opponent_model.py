"""How rivals tend to discard and play, fitted to scripted bots and some noise.

Released agents and arguments weigh their guesses at hidden cards by it; all else uses `beliefs/`.
It ignores calls. No probability is zero, so no legal play is ruled out.
"""

import functools
from typing import Any, TypeAlias

import numpy as np

from chicago_agents.base.compiled import POLICY, decide
from chicago_agents.estimates.cache import Arrays, Report, cached_arrays
from chicago_agents.estimates.draws.policy import SolvedDraws
from chicago_agents.scripted.basic import Basic
from chicago_agents.scripted.heuristic.agent import Heuristic
from chicago_env.cards import core
from chicago_env.cards.hands import STRAIGHT, category_of, strength
from chicago_env.cards.knowledge import actions_open, copy_knowledge
from chicago_env.cards.rules import Rules, has_full_size, rules_record
from chicago_env.cards.sets import cards_in_slots, random_card, rank_of, suit_of
from chicago_env.cards.state import (
    DISCARD,
    GAME,
    GAME_OVER,
    HAND_SIZE,
    KNOWLEDGE,
    MAX_DRAWS,
    NOBODY,
    PLAY,
    ROUND_OVER,
    TRICK,
    Knowledge,
    Public,
    RulesRecord,
)
from chicago_env.hidden.history import CLUES, IN, OPPONENT_MODEL, OUT, SEAT_HISTORY
from chicago_env.jit import addressable, compiled, inlined
from chicago_env.jit.intrinsics import (
    count_bits,
    highest_bit,
    lowest_bit,
    policy_address,
    record_at,
    scratch_record,
)
from chicago_env.rng import below, root_key, subkey

_GAMES = 12_000
_ONE_RANDOM_MOVE_IN = 50
_DISCARD_CASES = 2 * 7 * 4 * 3 * 2 * 13
_PLAY_CASES = 3 * 4 * 3 * 3 * 2 * 5
_RANK_GROUP = np.array([0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4])

TENDENCIES = np.dtype(
    [
        ("discards", "f4", (_DISCARD_CASES, 2)),  # by case: the probability to keep and to discard
        ("plays", "f4", _PLAY_CASES),  # by case: a card's weight among the legal ones
    ],
    align=True,
)
Tendencies: TypeAlias = Any


@inlined
def _discard_case(hand: int, out: int, card: int, category: int, last_draw: bool) -> int:
    """Cards are judged from the top down, each in the light of what became of the higher ones."""
    higher, mates = hand & -(2 << card), hand & rank_of(card) & ~(1 << card)
    kind = min(category, STRAIGHT)
    if kind < STRAIGHT and count_bits(hand & suit_of(card)) >= 3:
        kind = STRAIGHT + count_bits(hand & suit_of(card)) - 2
    mate = 0 if not mates else 1 if not mates & higher else 2 + (mates & higher & out != 0)
    suited = min(count_bits(higher & ~out & suit_of(card)), 2)
    return ((((last_draw * 7 + kind) * 4 + mate) * 3 + suited) * 2 + (higher & out != 0)) * 13 + (
        card >> 2
    )


@compiled
def discard_probability(
    tendencies: Tendencies, hand: int, category: int, out: int, last_draw: bool
) -> float:
    probability, rest = 1.0, hand
    for _ in range(HAND_SIZE):
        card = lowest_bit(rest)
        rest &= rest - 1
        probability *= tendencies.discards[
            _discard_case(hand, out, card, category, last_draw), (out >> card) & 1
        ]
    return probability


@inlined
def role_of(public: Public, seat: int) -> int:
    """0 without a call, 1 for the caller, 2 for a defender."""
    return 0 if public.caller == NOBODY else 1 if public.caller == seat else 2


@inlined
def _options(hand: int, best: int) -> tuple[int, int]:
    """The legal cards when `best` tops the trick, and 0 if it leads, 1 if it follows, else 2."""
    if best == NOBODY:
        return hand, 0
    return (hand & suit_of(best), 1) if hand & suit_of(best) else (hand, 2)


@inlined
def _play_case(hand: int, best: int, role: int, card: int) -> int:
    options, duty = _options(hand, best)
    place = 0 if card == lowest_bit(options) else 2 if card == highest_bit(options) else 1
    strong = card > best if duty == 1 else count_bits(hand & suit_of(card)) > 1
    situation = (role * 4 + HAND_SIZE - count_bits(hand)) * 3 + duty
    return ((situation * 3 + place) * 2 + strong) * 5 + _RANK_GROUP[card >> 2]


@compiled
def play_probability(tendencies: Tendencies, hand: int, best: int, role: int, card: int) -> float:
    """That `card` is played from `hand` when `best` tops the trick, or is NOBODY at a lead."""
    options = _options(hand, best)[0]
    if options & (options - 1) == 0:
        return 1.0
    own = total = 0.0
    while options:
        other = lowest_bit(options)
        options &= options - 1
        weight = tendencies.plays[_play_case(hand, best, role, other)]
        own, total = weight if other == card else own, total + weight
    return own / total


@addressable
def _weigh(know: Knowledge, clues_at: int, guess_at: int) -> int:
    """Set a guessed history's weight to the likelihood of the seat's discards and cards."""
    clues, guess = record_at(clues_at, CLUES), record_at(guess_at, SEAT_HISTORY)
    tendencies = record_at(record_at(clues.opponent_model, OPPONENT_MODEL).tables, TENDENCIES)
    public, seat, probability, hand = know.public, guess.seat, 1.0, guess.cards[IN, 0]
    for draw in range(0 if public.locked[seat] else MAX_DRAWS):
        if public.drawn[seat, draw] >= 0:
            out, last = guess.cards[OUT, draw + 1], draw + 1 == public.rules.draws
            category = category_of(guess.strengths[draw - 1] if draw else strength(hand))
            probability *= discard_probability(tendencies, hand, category, out, last)
            hand = hand ^ out | guess.cards[IN, draw + 1]
    for trick in range(count_bits(clues.played[seat])):
        card = clues.plays[seat, trick]
        probability *= play_probability(
            tendencies, hand, clues.faced[seat, trick], role_of(public, seat), card
        )
        hand ^= 1 << card
    guess.weight = probability
    return seat  # nothing reads it, but a function that is called by address gives a number


@inlined
def _note_play(tendencies: Tendencies, know: Knowledge, card: int, squares: np.ndarray) -> None:
    """One AdaGrad step on the logarithms of the cards' weights. `squares` sums squared errors."""
    public, hand = know.public, know.own.hand
    best, role = public.best_card if public.on_table else NOBODY, role_of(public, know.seat)
    options = _options(hand, best)[0]
    while options and count_bits(hand) > 1:
        other = lowest_bit(options)
        options &= options - 1
        case, error = (
            _play_case(hand, best, role, other),
            (other == card) - play_probability(tendencies, hand, best, role, other),
        )
        squares[case] += error * error
        tendencies.plays[case] *= np.exp(0.3 * error / np.sqrt(squares[case]))


@compiled
def _fit(
    tendencies: Tendencies,
    squares: np.ndarray,
    rules: RulesRecord,
    players: int,
    styles: np.ndarray,
    root: int,
) -> None:
    game, know = scratch_record(GAME), scratch_record(KNOWLEDGE)
    public = game.public
    for number in range(_GAMES):
        key = subkey(root, number)
        core.set_up(game, rules, players, key)
        while public.phase != GAME_OVER:
            if public.phase == ROUND_OVER:
                core.deal(game)
                continue
            key = subkey(key, -2)
            copy_knowledge(game, public.turn, know)
            action, hand = (
                decide(styles[(number + know.seat) % len(styles)], know, key),
                know.own.hand,
            )
            if public.phase in (DISCARD, TRICK) and below(subkey(key, 0), _ONE_RANDOM_MOVE_IN) == 0:
                action = random_card(actions_open(know), key)
            if public.phase == DISCARD:
                out, rest, category = (
                    cards_in_slots(hand, action),
                    hand,
                    category_of(strength(hand)),
                )
                while rest:
                    card = lowest_bit(rest)
                    rest &= rest - 1
                    case = _discard_case(hand, out, card, category, public.draw == rules.draws)
                    tendencies.discards[case, (out >> card) & 1] += 1
            elif public.phase == TRICK:
                _note_play(
                    tendencies,
                    know,
                    lowest_bit(cards_in_slots(hand, 1 << (action - PLAY))),
                    squares,
                )
            core.apply(game, action)


def fit_tables(players: int, report: Report) -> Arrays:
    rules, tendencies = Rules(), np.ones(1, TENDENCIES)
    bots = [Basic(), Heuristic(version=1), SolvedDraws(version=1)]
    for bot in bots:
        bot.check_game(rules, players)
    report(0.5)
    styles, squares = np.array([bot.policy for bot in bots], POLICY), np.ones(_PLAY_CASES)
    _fit(tendencies[0], squares, rules_record(rules), players, styles, root_key(0, "tendencies"))
    tendencies["discards"] /= tendencies["discards"].sum(axis=2, keepdims=True)
    return {"tables": tendencies.view(np.float32)}


@functools.cache
def fitted_tendencies(players: int) -> np.ndarray:
    """An array of one `TENDENCIES` record. Play differs little between rules, so it serves all."""
    return cached_arrays("opponent model", fit_tables, players)["tables"].view(TENDENCIES)


@functools.cache
def _record(players: int) -> np.ndarray:
    return np.array(
        [(policy_address(_weigh, KNOWLEDGE), fitted_tendencies(players).ctypes.data)],
        OPPONENT_MODEL,
    )


def opponent_model_for(rules: Rules, players: int) -> int:
    """The address of the `OPPONENT_MODEL`, or 0 for a small game, of which it knows nothing."""
    return _record(players).ctypes.data if has_full_size(rules) else 0
