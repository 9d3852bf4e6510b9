"""The layout of the observation array. The docs' table is generated from it.

A released layout never changes, since stored models depend on it: add a version instead.
"""

from typing import NamedTuple

import numpy as np

from chicago_env.cards.rules import Rules, has_customs
from chicago_env.cards.state import HAND_SIZE, MAX_DRAWS, MAX_PLAYERS

# Every feature lies within this of zero. Only scores far beyond the target are ever clipped.
BOUND = 8.0


class Feature(NamedTuple):
    name: str
    shape: tuple[int, ...]
    meaning: str


def _features(shape: tuple[int, ...], **meanings: str) -> tuple[Feature, ...]:
    return tuple(Feature(name, shape, meaning) for name, meaning in meanings.items())


# One number for each slot of the hand, sorted from low to high. Empty slots are all zero.
SLOT_FEATURES = _features(
    (HAND_SIZE,),
    held="1 if the slot holds a card",
    rank="0 for a deuce to 1 for an ace",
    suit="0, 1/3, 2/3, 1 for clubs, diamonds, hearts, spades",
    rank_mates="other held cards of this rank, / 2",
    in_combination="1 if the card is part of the hand's poker combination",
    rank_unseen="unseen cards of this rank, / 3",
    suit_mates="other held cards of this suit, / 4",
    flush_draw="1 if four or more of this suit are held",
    straight_draw="how many straights it is in that lack at most one rank, / 2",
    higher_held="higher held cards of this suit, / 2",
    higher_unseen="unseen higher cards of this suit, / 6",
    lower_unseen="unseen lower cards of this suit, / 6",
    unbeatable="1 if no unseen card of this suit is higher",
    suit_topped="1 if the highest held card of this suit is unbeatable",
    playable="1 if the card may be played now",
    beats_trick="1 if it would top the trick on the table",
    rivals_void="share of the rivals that failed to follow this suit",
    suit_played="cards of this suit that rivals have played, / 2",
)

# One number for each seat, starting with the observer and going left. Absent seats are all zero.
SEAT_FEATURES = (
    *_features(
        (MAX_PLAYERS,),
        seated="1 if the seat is in the game",
        score="score / target",
        near_target="0 when 20 or more points from the target, rising to 1 at it",
        near_lock="0 when 10 or more points from the 46 rule, rising to 1 at it",
        may_call="1 if the score allows a call",
        locked="1 if the 46 rule bars its discards this round",
        dealer="1 for the dealer",
        caller="1 if it called Chicago",
        winning="1 if its card tops the trick on the table",
        voids="suits that it failed to follow, / 2",
        last_rank="rank of its latest card played, 1/13 for a deuce to 1 for an ace",
    ),
    *_features((MAX_DRAWS, MAX_PLAYERS), drawn="by draw: (cards taken + 1) / 4, or 0 if to come"),
    *_features(
        (MAX_DRAWS - 1, MAX_PLAYERS),
        announced="by scoring: 1/3 for a pair up to 3 for a royal flush, or 0 for a pass",
        scored="by scoring: 1 if it scored",
    ),
)

TABLE_FEATURES = (
    Feature("phase", (3,), "one-hot: discard, call, trick; all 0 in any other"),
    Feature("draws_left", (MAX_DRAWS,), "one-hot while discarding: 1, 2 or 3, this draw included"),
    Feature("trick", (HAND_SIZE,), "one-hot: which trick is being played"),
    Feature("players", (3,), "one-hot: 2, 3 or 4"),
    Feature("category", (6,), "one-hot: high card, pair, two pair, three, straight, better"),
    Feature("standing", (3,), "one-hot: this category is below, at or above rivals' latest claims"),
    *_features(
        (),
        hand_points="what the poker hand would score, / 8, at most 2",
        combination_rank="top rank of the combination, 1/13 to 1; 0 without one",
        leads_first="1 if this seat leads the first trick, or would after calling",
        leading="1 if no card is on the table in the trick phase",
        to_follow="seats yet to play to this trick after the one to move, / 3",
        best_rank="rank of the card that tops the trick on the table, 1/13 to 1",
        called="1 if anyone called Chicago",
        lead="(own score - best rival's) / target, doubled",
        round="round / max_rounds, or / rounds if that is set",
        scorings="scorings announced this round, / 2",
        reshuffled="1 if the discards have been reshuffled this round",
    ),
)

# Cards written as (4 * rank + suit + 1) / 52, or 0 for none. They make the array lossless.
HISTORY_FEATURES = (
    Feature("plays", (MAX_PLAYERS, HAND_SIZE), "by seat and trick: the card played"),
    Feature("discards", (MAX_DRAWS, HAND_SIZE), "by draw: this seat's discards"),
    Feature("shown", (MAX_DRAWS - 1, HAND_SIZE), "by scoring: the scorer's hand, if it was shown"),
)

FEATURES = (*SLOT_FEATURES, *SEAT_FEATURES, *TABLE_FEATURES, *HISTORY_FEATURES)
# Version 2 is version 1 followed by these.
CUSTOM_FEATURES = (
    Feature("custom_phase", (2,), "one-hot: open, choice"),
    *_features(
        (),
        offer_rank="of the open card on offer to this seat: 1/13 for a deuce to 1 for an ace",
        offer_suit="1/4 for clubs to 1 for spades",
        offer_rank_mates="held cards of its rank, / 2",
        offer_suit_mates="held cards of its suit, / 4",
        offer_higher_unseen="unseen higher cards of its suit, / 6",
        offer_in_combination="1 if it would be part of the hand's poker combination",
    ),
    Feature("higher_taken", (HAND_SIZE,), "by slot: unseen higher open cards that rivals took"),
    Feature("opened", (MAX_DRAWS, MAX_PLAYERS), "by draw and seat: the open card"),
    Feature("refused", (MAX_DRAWS, MAX_PLAYERS), "by draw and seat: 1 if it was refused"),
    Feature("resets", (MAX_DRAWS,), "by scoring, the final hand last: 1 if it reset the rivals"),
    Feature("wiped", (MAX_PLAYERS,), "by seat: points lost to this round's resets, / target"),
)

OBSERVATION, CUSTOMS = (
    np.dtype([(feature.name, "f4", feature.shape) for feature in features], align=True)
    for features in (FEATURES, CUSTOM_FEATURES)
)
OBSERVATION_SIZE = OBSERVATION.itemsize // 4
SIZES = {1: OBSERVATION_SIZE, 2: OBSERVATION_SIZE + CUSTOMS.itemsize // 4}  # by version


def version_for(rules: Rules, chosen: object = None) -> int:
    """The version that was chosen, or else the first that shows all that these rules add."""
    if chosen is None:
        return 2 if has_customs(rules) else 1
    if isinstance(chosen, bool) or chosen not in tuple(SIZES):
        raise ValueError(f"observation_version must be 1 or 2, not {chosen!r}")
    return 1 if chosen == 1 else 2
