"""The manual's generated tables. Run this file to bring them up to date."""

import math
import re
from pathlib import Path

from chicago_agents.features import schema
from chicago_env.cards import layout
from chicago_env.cards.moves import move_name
from chicago_env.cards.state import CHICAGO, HAND_SIZE, KEEP, PASS, PLAY
from chicago_env.dice import observation as dice

DOCS = Path(__file__).parents[2] / "docs"
HAND = ("2c", "7d", "7s", "Jh", "As")


def table(header, rows):
    lines = (f"| {' | '.join(map(str, row))} |" for row in rows)
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines])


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


GENERATED = {"environments.md": (actions, observation, dice_observation), "networks.md": (inputs,)}


def refreshed(name):
    page = (DOCS / name).read_text(encoding="utf-8")
    for make in GENERATED[name]:
        start = f"<!-- generated: {make.__name__.replace('_', ' ')} -->\n"
        before, _, after = re.split(f"({start}).*?(?=<!-- end -->)", page, flags=re.DOTALL)
        page = f"{before}{start}{make()}\n{after}"
    return page


if __name__ == "__main__":
    for name in GENERATED:
        (DOCS / name).write_text(refreshed(name), encoding="utf-8", newline="\n")
