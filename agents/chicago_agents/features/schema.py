"""The inputs of the value network, by name. The docs' tables are generated from these lists.

A network reads them as columns, in this order. To add an input, append it to its list with the
next version, and write it in the file of its topic. A model reads only the columns of the version
that it was trained on, so the inputs that are here must never move or change.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from chicago_env.cards.layout import HISTORY_FEATURES, SEAT_FEATURES, SLOT_FEATURES, TABLE_FEATURES
from chicago_env.cards.notation import RANKS
from chicago_env.cards.state import HAND_SIZE, MAX_DRAWS, MAX_PLAYERS


class Input(NamedTuple):
    name: str
    shape: tuple[int, ...]
    meaning: str
    version: int  # the first that has it


def _inputs(version: int, shape: tuple[int, ...] = (), /, **meanings: str) -> list[Input]:
    return [Input(name, shape, meaning, version) for name, meaning in meanings.items()]


# Each list starts with features of the observation, which are copied from it.
OBSERVED_CARD = [Input(name, (), meaning, 1) for name, _, meaning in SLOT_FEATURES]
OBSERVED_TABLE = [Input(*one, 1) for one in (*SEAT_FEATURES, *TABLE_FEATURES, HISTORY_FEATURES[0])]

# For each held card, from low to high. Ranks run from 1/13 for a deuce to 1 for an ace.
CARD_INPUTS = [
    *OBSERVED_CARD,
    *_inputs(
        1,
        ace="1 for an ace",
        king="1 for a king",
        queen="1 for a queen",
        from_top="held cards that sort above it, / 4",
        suit_top="unseen cards above the highest held one of its suit, / 6",
        suit_bottom="the lowest held card of its suit: 0 for a deuce to 1 for an ace",
        higher_hinted="unseen higher cards of its suit that would pair a card played by a rival",
        lower_hinted="the same for lower cards",
        followers_void="rivals yet to play to this trick that are void in its suit",
        caller_void="1 if the caller is void in its suit",
        rivals_led="cards of its suit that rivals led",
        rivals_threw="cards of its suit that rivals threw on another suit",
        rivals_top="rank of the highest card of its suit that a rival played",
        higher_shown="unseen higher cards of its suit in hands that were shown",
    ),
    *_inputs(
        2,
        offered="1 if it is the open card on offer",
        higher_taken="unseen higher cards of its suit that rivals took as open cards",
        suit_taken="unseen cards of its suit that rivals took as open cards",
        honours_unseen="unseen kings and aces above it in its suit, / 2",
        royal_draw="1 if it is one of four or five held cards of a royal flush",
        rivals_bottom="rank of the lowest card of its suit that a rival played",
        rivals_ducked="rank of the highest card of its suit with which a rival followed and lost",
        rivals_latest="1 if the latest card that a rival played is of its suit",
        rank_played="cards of its rank that rivals played",
        own_played="cards of its suit that this seat played",
        next_void="1 if the seat to the left is void in its suit",
        lowest_playable="1 for the lowest card that may be played",
        highest_playable="1 for the highest card that may be played",
        cheapest_taker="1 for the lowest card that would top the trick",
    ),
]

# Those "by seat" start with the seat to move, and go left.
TABLE_INPUTS = [
    *OBSERVED_TABLE,
    *_inputs(
        1,
        (MAX_PLAYERS,),
        played_pair="by seat: 1 if it has played two cards of one rank",
        played_top="by seat: rank of the highest card that it played",
        played_bottom="by seat: rank of the lowest card that it played",
        led_last="by seat: 1 if its latest card was a lead",
        stood_pat="by seat: 1 if it chose to keep all at its latest draw",
        last_drawn="by seat: cards taken at its latest draw, / 3",
    ),
    *_inputs(
        1, (4,), best_claim="one-hot: rivals' best announcement, from a pair to a straight up"
    ),
    *_inputs(
        1,
        (8,),
        award_values="what each point of an award would be worth: to this seat its hand, 3 points, "
        "the last trick, that with its hand, a made call with its hand, a failed call; to the main "
        "rival the last trick, a made call",
    ),
    *_inputs(
        1,
        win_chance="the chance of winning if the round ended now, scaled to run from -1 to 1",
        drew="1 if this seat has just drawn",
        threats="unseen cards that would top the trick, / 6",
        last_trick="twice this hand's chance of the last trick, from the draw tables",
        all_five="twice this hand's chance of all five tricks, from the draw tables",
    ),
    *_inputs(
        2,
        caller_leads="1 under the rule `caller_leads`",
        open_card="1 under the rule `open_card`",
        resets="1 if four of a kind can reset the rivals",
        answering="1 if an open card is on offer",
    ),
    *_inputs(2, (4,), rare_category="one-hot: full house, four, straight flush, royal flush"),
    *_inputs(
        2,
        hand_wins="1 if scoring this hand would reach the target",
        hand_bars="1 if scoring this hand would bring on the 46 rule",
        caller_drew="cards that a calling rival took at its latest draw, / 3",
        caller_claim="a calling rival's best announcement, 1/3 for a pair",
    ),
    *_inputs(
        2,
        (MAX_DRAWS - 1,),
        rank_that_lost="by scoring: rank of this seat's combination, if it lost to an equal claim",
        rank_that_won="by scoring: the same, if it won",
    ),
    *_inputs(
        2,
        (MAX_PLAYERS,),
        drew_one="by seat: 1 if it took one card at its latest draw",
        taken_top="by seat: rank of the highest open card that it took and has not played",
    ),
    *_inputs(
        2,
        (3,),
        rival_award_values="like `award_values`, to the main rival: 2 points, those with the last "
        "trick, a failed call",
    ),
    *_inputs(2, trick_value="what winning the tricks is worth, over 12 times `card_scale`"),
]

# A network with `history` reads these two lists too, after the two above. "By rank" starts with
# the deuce. They have no versions, so a new input goes above.
CARD_HISTORY = [
    *_inputs(
        2,
        (len(RANKS),),
        own_rank="one-hot: its rank",
        suit_held="by rank: 1 if that card of its suit is held",
        suit_discarded="by rank: 1 if this seat discarded that card of its suit",
        suit_own_played="by rank: 1 if this seat played that card of its suit",
        suit_rivals_played="by rank: 1 if a rival played that card of its suit",
    ),
    *_inputs(
        2,
        (MAX_PLAYERS, HAND_SIZE - 1),
        suit_in_trick="by seat and trick: 1 if the card played was of its suit",
    ),
]
TABLE_HISTORY = [
    *_inputs(
        2,
        (len(RANKS),),
        held_ranks="by rank: cards held",
        discarded_ranks="by rank: cards that this seat discarded",
    ),
    *_inputs(2, (MAX_PLAYERS, len(RANKS)), played_ranks="by seat and rank: cards played"),
    *_inputs(
        2,
        (MAX_PLAYERS, HAND_SIZE - 1),
        trick_rank="by seat and trick: rank of the card played",
        trick_led="by seat and trick: 1 if it led",
        trick_threw="by seat and trick: 1 if it did not follow suit",
    ),
    *_inputs(
        2,
        (MAX_PLAYERS, MAX_DRAWS, 4),
        cards_drawn="by seat and draw, one-hot: it took 0, 1, 2 or more cards",
    ),
]

INPUTS_VERSION = max(one.version for one in (*CARD_INPUTS, *TABLE_INPUTS))


def columns(inputs: Sequence[Input], version: int = INPUTS_VERSION) -> int:
    """How many numbers a version of the list holds."""
    return sum(math.prod(one.shape) for one in inputs if one.version <= version)


def column_of(inputs: Sequence[Input], name: str) -> int:
    return columns(inputs[: [one.name for one in inputs].index(name)])


# The inputs for one position, and the scales in which the network's values are expressed. A value
# `v` is roughly in points, and stands for a chance of winning of `win_chance + point_value * v`.
_SCALES = [(name, "f4") for name in ("win_chance", "point_value", "card_scale")]
POSITION = np.dtype(
    [
        ("cards", "f4", (HAND_SIZE, columns(CARD_INPUTS))),
        ("table", "f4", columns(TABLE_INPUTS)),
        *_SCALES,
        ("card_history", "f4", (HAND_SIZE, columns(CARD_HISTORY))),
        ("table_history", "f4", columns(TABLE_HISTORY)),
    ],
    align=True,
)


def _record_of(inputs: Sequence[Input]) -> np.dtype:
    return np.dtype([(one.name, "f4", one.shape) for one in inputs], align=True)


# The same memory with a field for each input, for the code that writes them.
NAMED_POSITION = np.dtype(
    [
        ("cards", _record_of(CARD_INPUTS), HAND_SIZE),
        ("table", _record_of(TABLE_INPUTS)),
        *_SCALES,
        ("card_history", _record_of(CARD_HISTORY), HAND_SIZE),
        ("table_history", _record_of(TABLE_HISTORY)),
    ],
    align=True,
)
Position: TypeAlias = Any
TableInputs: TypeAlias = Any
