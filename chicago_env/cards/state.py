"""The fixed-size records that compiled code works on, and the numbers with a meaning in them."""

from typing import Any, TypeAlias

import numpy as np

MAX_PLAYERS = 4
HAND_SIZE = 5  # the standard one, and the most that rules can set
MAX_DRAWS = 3
NOBODY = -1

PHASES = ("discard", "call", "trick", "open", "choice", "over", "over")
DISCARD, CALL, TRICK, OPEN, CHOICE, ROUND_OVER, GAME_OVER = range(7)

# Actions 0 to 31 discard the slots of the sorted hand that their bits name; 32 to 36 play a slot.
KEEP, PLAY, PASS, CHICAGO, ACTIONS = 0, 32, 37, 38, 39
assert (PLAY, PASS) == (2**HAND_SIZE, PLAY + HAND_SIZE) and ACTIONS < 64, "each action is a bit"
# The table customs ask yes-or-no questions, which reuse the two actions of the call.
TAKE, REFUSE = SCORE, RESET = PASS, CHICAGO

FOUR_OF_A_KIND_EFFECTS = ("points", "both", "choice")
ONLY_POINTS, POINTS_AND_RESET, HOLDERS_CHOICE = range(3)

# The ways to score. Each happens at most once a round.
SOURCES = ("first_hand", "second_hand", "last_trick", "chicago", "final_hand")
FIRST_HAND, SECOND_HAND, LAST_TRICK, CALL_STAKE, FINAL_HAND = range(5)

# Thresholds that a rule set to `None` stands for.
NEVER, ALWAYS = 2**62, -(2**62)

RULES = np.dtype(
    [
        ("no_draw_from", "i8"),
        ("chicago_minimum", "i8"),
        ("deck", "i8"),
        ("target", "i4"),
        ("max_rounds", "i4"),
        ("rounds", "i4"),  # 0 unless the game is played for points
        ("hand_points", "i4", 10),  # by category, `high_card` included
        ("last_trick_points", "i4"),
        ("deuce_bonus", "i4"),
        ("chicago_points", "i4"),
        ("draws", "i1"),
        ("hand_size", "i1"),
        ("four_of_a_kind", "i1"),
        ("open_card", "?"),
        ("caller_leads", "?"),
        ("chicago_adds_last_trick", "?"),
        ("chicago_scores_hand", "?"),
        ("win_at_round_end", "?"),
    ],
    align=True,
)

# What everybody at the table knows.
PUBLIC = np.dtype(
    [
        ("rules", RULES),
        ("scores", "i8", MAX_PLAYERS),
        ("shown", "i8", MAX_DRAWS - 1),  # by scoring: the scorer's hand, if it was broken up
        ("played", "i8"),
        ("round", "i4"),
        ("awards", "i4", len(SOURCES)),  # by source: this round's points
        ("wiped", "i4", MAX_PLAYERS),  # the points lost to this round's resets
        ("awarded_to", "i1", len(SOURCES)),
        ("resets", "i1"),  # a bit for each source at which four of a kind reset the rivals
        ("players", "i1"),
        ("dealer", "i1"),
        ("phase", "i1"),
        ("turn", "i1"),  # the seat to move, or NOBODY
        ("draw", "i1"),  # from 1
        ("scorings", "i1"),  # how many have been announced this round
        ("reshuffled", "i1"),  # how often, this round
        ("caller", "i1"),
        ("winner", "i1"),  # NOBODY also after a truncation or a tie
        ("truncated", "?"),
        ("locked", "i1", MAX_PLAYERS),
        ("drawn", "i1", (MAX_PLAYERS, MAX_DRAWS)),  # -1 until the seat's turn has come
        ("announced", "i1", (MAX_DRAWS - 1, MAX_PLAYERS)),  # a category; 0 is a pass
        ("opened", "i1", (MAX_DRAWS, MAX_PLAYERS)),  # the open card plus 1, or 0 for none
        ("refused", "i1", MAX_DRAWS),  # a bit for each seat that refused it
        ("voids", "i1", MAX_PLAYERS),  # a bit for each suit that the seat failed to follow
        ("trick", "i1"),  # tricks completed
        ("on_table", "i1"),  # cards in the current trick
        ("best_card", "i1"),  # of the current trick, or else the last; always of the led suit
        ("best_seat", "i1"),
        ("play_count", "i1"),
        ("play_cards", "i1", MAX_PLAYERS * HAND_SIZE),
        ("play_seats", "i1", MAX_PLAYERS * HAND_SIZE),
    ],
    align=True,
)

# What one seat alone knows.
PRIVATE = np.dtype(
    [
        ("hand", "i8"),
        ("poker_hand", "i8"),  # the hand, with its cards played and any open card on offer to it
        ("discards", "i8", MAX_DRAWS),
        ("dead", "i8"),  # the cards that it knows to be in neither a hand nor the stock
        # By draw, the slots of the hand that it filled. Only perfect recall needs this.
        ("filled", "i1", MAX_DRAWS),
    ],
    align=True,
)

KNOWLEDGE = np.dtype([("public", PUBLIC), ("own", PRIVATE), ("seat", "i8")], align=True)

MAX_CARDS_TAKEN = MAX_PLAYERS * HAND_SIZE * (1 + MAX_DRAWS)
assert MAX_CARDS_TAKEN < 128, "`taken` and `stacked` are single bytes"

GAME = np.dtype(
    [
        ("public", PUBLIC),
        ("seats", PRIVATE, MAX_PLAYERS),
        ("stock", "i8"),
        ("pile", "i8"),
        ("first_lot", "i8"),  # what the first card beyond the stacked ones was drawn from
        ("key", "i8"),
        ("round_key", "i8"),
        ("rewarded", "i8", MAX_PLAYERS),  # the scores when rewards were last collected
        # The cards in the order they left the stock this round. The first `stacked` of them were
        # written beforehand, and are taken in place of random ones.
        ("order", "i1", MAX_CARDS_TAKEN),
        ("taken", "i1"),
        ("stacked", "i1"),
    ],
    align=True,
)

# One row of each of those, as compiled code gets it. Type checkers cannot see a record's fields.
RulesRecord: TypeAlias = Any
Public: TypeAlias = Any
Knowledge: TypeAlias = Any
Game: TypeAlias = Any
