"""Whole games that are stored in tests/samples/playthroughs.

After a change of behaviour that is meant, run this file to write them again, and read the diff.
"""

import hashlib
import random
from pathlib import Path

import numpy as np

import chicago_agents
from chicago_env.cards.rules import as_rules
from chicago_env.records.cards import LoggedCardGame
from chicago_env.records.dice import LoggedDiceGame
from chicago_env.rng import game_key, root_key

FOLDER = Path(__file__).parents[1] / "samples" / "playthroughs"
HOUSE = {
    "target": 30,
    "draws": 2,
    "deuce_bonus": 5,
    "chicago_minimum": None,
    "chicago_adds_last_trick": True,
    "chicago_scores_hand": False,
    "win_at_round_end": True,
}
STORED = {
    "two-standard": {"players": 2, "seed": 1, "whim": 0.1},
    "two-made-chicago": {
        "players": 2,
        "seed": 2,
        "dealer": 1,
        "scores": [15, 20],
        "deck": "As 2c Ah 3c Ad 4d Ks 5h Kh 7c",
    },
    "three-swedish": {"players": 3, "seed": 3, "rules": "swedish", "scores": [38, 15, 30]},
    "three-house-rules": {"players": 3, "seed": 4, "rules": HOUSE, "whim": 0.1},
    "four-truncated": {
        "players": 4,
        "seed": 6,
        "rules": {"max_rounds": 3},
        "scores": [20, 0, 40, 3],
        "whim": 1,
    },
    "two-swedish-club": {
        "players": 2,
        "seed": 3,
        "rules": "swedish-club",
        "dealer": 1,
        "scores": [5, 30],
        "deck": "9c Ac 9d Ad 9h Ks 9s Kh 2c 3d",
    },
    "three-small": {
        "players": 3,
        "seed": 1,
        "rules": {"preset": "mini", "rounds": 3, "draws": 2},
        "whim": 0.5,
    },
    "dice-standard": {"game": "dice", "players": 3, "seed": 8},
    "dice-house-rules": {
        "game": "dice",
        "players": 2,
        "seed": 7,
        "rules": {"dice": 3, "rolls": 2, "countdown": True, "miss_penalty": 1, "games": 2},
    },
}


def played(game="cards", players=2, seed=0, rules=None, whim=0.0, moves=None, names=None, **start):
    """The record of a game by `basic`, which moves at random with the chance `whim`."""
    key, chance = game_key(root_key(seed, "deals"), 0, 0), random.Random(seed)
    if game == "cards":
        logged = LoggedCardGame(as_rules(rules), players, key, **start)
    else:
        logged = LoggedDiceGame(rules, players, key, **start)
    bot, made = chicago_agents.make("basic"), 0
    while not (views := logged.moment.views)[0].finished and made != moves:
        if views[0].turn is None:
            logged.deal()
            continue
        view, made = views[views[0].turn], made + 1
        legal = list(view.moves)
        at_random = legal[int(chance.random() * len(legal))]
        logged.move(at_random if chance.random() < whim else bot.act(view))
    return logged.record(names)


def transcript(record):
    """The events, with a digest of all that the seats observed in each round."""
    lines, digest = [], hashlib.sha256()
    for moment in record.moments():
        for view in moment.views:
            # A coarse grid that is offset from round numbers leaves no room for float noise.
            digest.update(np.floor(view.observation * 997.0 + 0.37).astype("<i4").tobytes())
            digest.update(view.action_mask.tobytes())
        for event in record.events_of(moment):
            if event.kind in ("round", "end"):
                lines.append(f"-- scores {event.scores}, observed {digest.hexdigest()[:12]}")
            lines.append(str(event))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for name, settings in STORED.items():
        record = played(**settings)
        record.save(FOLDER / f"{name}.json", overwrite=True)
        (FOLDER / f"{name}.txt").write_bytes(transcript(record).encode())
