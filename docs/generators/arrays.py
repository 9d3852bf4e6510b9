"""The pages on the actions, the observations and the value network's inputs."""

import math

from chicago_agents.features import schema
from chicago_env.cards import layout
from chicago_env.cards.moves import move_name
from chicago_env.cards.state import CHICAGO, HAND_SIZE, KEEP, PASS, PLAY
from chicago_env.dice import observation as dice
from generators.markdown import blocks, table

HAND = ("2c", "7d", "7s", "Jh", "As")


def actions():
    rows = [
        (KEEP, "discard", "discard nothing", KEEP),
        (f"{KEEP + 1} to {PLAY - 1}", "discard", "discard slot `i` if bit `i` is set", 0b01001),
        (f"{PLAY} to {PLAY + HAND_SIZE - 1}", "trick", f"play slot `action - {PLAY}`", PLAY + 4),
        (PASS, "call, open, choice", "`pass`, `take` or `score`", PASS),
        (CHICAGO, "call, open, choice", "`chicago`, `refuse` or `reset`", CHICAGO),
    ]
    header = ("action", "phase", "meaning", f"holding `{' '.join(HAND)}`")
    return table(header, [(*row, f"{n} is `{move_name(HAND, n)}`") for *row, n in rows])


def feature_row(feature):
    if feature in layout.FEATURES:
        first = layout.OBSERVATION.fields[feature.name][1] // 4
    else:
        first = layout.OBSERVATION_SIZE + layout.CUSTOMS.fields[feature.name][1] // 4
    last = first + math.prod(feature.shape) - 1
    where = first if last == first else f"{first} to {last}"
    return where, f"`{feature.name}`", " × ".join(map(str, feature.shape)) or 1, feature.meaning


def observation():
    groups = {
        "**The hand**, by slot. Empty slots are 0.": layout.SLOT_FEATURES,
        "**The seats**, from the observer going left. Absent seats are 0.": layout.SEAT_FEATURES,
        "**The table.**": layout.TABLE_FEATURES,
        "**The round so far.** A card is (4 × rank + suit + 1) / 52, counting both from 0; "
        "no card is 0. Seats are again from the observer.": layout.HISTORY_FEATURES,
        "**The table customs**, in version 2 only.": layout.CUSTOM_FEATURES,
    }
    header = ("index", "name", "shape", "meaning")
    parts = (
        f"{title}\n\n{table(header, map(feature_row, rows))}" for title, rows in groups.items()
    )
    size = (
        f"Version 1 has {layout.SIZES[1]} float32 values. Version 2 goes on to {layout.SIZES[2]}."
    )
    return "\n\n".join([size, *parts])


def dice_observation():
    rows = [(f"`{name}`", 1, meaning) for name, meaning in dice.TABLE_FEATURES.items()]
    rows += [(f"`{name}`", "players", meaning) for name, meaning in dice.SEAT_FEATURES.items()]
    order = "The observation holds these in order. Seats are listed from the observer going left."
    return f"{order}\n\n{table(('name', 'size', 'meaning'), rows)}"


def input_rows(listed, observed):
    if observed:
        names = f"`{observed[0].name}` to `{observed[-1].name}`"
        yield f"0 to {schema.columns(observed) - 1}", names, 1, "as in the observation"
    for one in listed[len(observed) :]:
        first = schema.column_of(listed, one.name)
        last = first + schema.columns([one]) - 1
        yield (
            first if last == first else f"{first} to {last}",
            f"`{one.name}`",
            one.version,
            one.meaning,
        )


def inputs():
    groups = {
        "**Each card.**": (schema.CARD_INPUTS, schema.OBSERVED_CARD),
        "**The table.**": (schema.TABLE_INPUTS, schema.OBSERVED_TABLE),
        "**Each card, in `card_history`.**": (schema.CARD_HISTORY, []),
        "**The table, in `table_history`.**": (schema.TABLE_HISTORY, []),
    }
    header = ("column", "name", "version", "meaning")
    return "\n\n".join(f"{t}\n\n{table(header, input_rows(*rows))}" for t, rows in groups.items())


def observations():
    return blocks(
        "# Actions and observations",
        "## Actions",
        "A card is its rank and suit: `2c`, `Td`, `Jh`, `As`. A typed move may also use `10d`, "
        "either letter case, suit symbols, commas and any order of cards.",
        "Actions refer to the *slots* of the hand, which is sorted by rank and then by suit "
        "(clubs, diamonds, hearts, spades). Slot 0 is the lowest card, and the slots close up as "
        "cards are played.",
        actions(),
        "The action mask has a 1 for each of the 39 actions that is legal.",
        "## The card observation",
        "The observation is relative to the seat, and every value lies between −8 and 8. Given the "
        "rules, it holds all that the view does about the round, beside features that a plain MLP "
        "can learn from. A card is *unseen* if a rival or the stock may hold it. Features with two "
        "dimensions are stored row by row. A released layout never changes.",
        observation(),
        "## The dice observation",
        dice_observation(),
    )


def network_inputs():
    arrays = [
        ("`cards`", "5 × card inputs", "the first table below, for each slot of the hand"),
        ("`table`", "table inputs", "the second table below"),
        (
            "`discard_features`",
            "18 × 32",
            "by discard: exact means from the draw tables, whether it shows the hand, and how many "
            "cards it takes. With a small deck, the kept cards' pairs, runs and suits stand in",
        ),
        ("`call_features`", "18", "what each award would be worth"),
        ("`card_scale`", "", "how much hangs on the tricks; it multiplies the cards' scores"),
        (
            "`card_history`, `table_history`",
            "5 × 81, 174",
            "only with `network.history`: the round card by card, as in the last two tables",
        ),
        ("`refusal`", "", "under an open card, the discard that stands for refusing it; else 0"),
        ("`choice_values`", "2", "with four of a kind, the values of `score` and `reset`; else 0"),
        ("`action_mask`", "39", "the legal moves, or only the forced wins if there are any"),
    ]
    return blocks(
        "# The value network's inputs",
        '`make("champion").inputs(batch)` gives these arrays, each with a row for each decision.',
        table(("name", "shape of a row", "holds"), arrays),
        "`champion(version=1)` reads the columns of version 1. Ranks run from 1/13 for a deuce to "
        "1 for an ace. Inputs by seat start with the seat to move and go left. Its main rival is "
        "one who has called, or else the one with the highest score.",
        inputs(),
    )
