"""A version for each part of the lab whose behaviour decides results.

A part's version rises when its behaviour changes, and at no other edit. The tests hold each to a
stored playthrough, which fails until the change is described here.
"""

CARD_GAME, DICE_GAME = "card game", "dice game"
SINGLE_SEAT, CHANCE_OF_WINNING = "single-seat environment", "chance of winning"
PPO_LEARNER, POLICY_ITERATION_LEARNER = "PPO learner", "policy iteration"
ALL_SEATS, ACT_BATCH, SOLVER = "all-seats environment", "act_batch", "solver"
VALUE_MODEL = "model of values"  # any but those of the first networks
POLICY_SEARCH = "search under a policy"  # any agent whose samples come from `beliefs/`
LUCK = "taking the luck out"

_EVEN_RANKS = "no longer favours the ranks of which it has seen fewer cards, in guessing a hand"

# By part, what each version after the first does differently. An agent's part is its class's name.
# New weights are no change to it: they are another `version` of the agent, beside the old one.
CHANGES: dict[str, list[str]] = {
    CARD_GAME: [],
    DICE_GAME: [],
    SINGLE_SEAT: [],
    ALL_SEATS: [],
    ACT_BATCH: ["gets the games of one deal in separate calls, which changes its random draws"],
    CHANCE_OF_WINNING: [],
    PPO_LEARNER: [],
    POLICY_ITERATION_LEARNER: [
        "has more inputs, learns the chance of winning, and makes detours",
        "takes a draw's luck out over the real stock, prefers points among equal moves, and learns "
        "in lowest terms",
    ],
    SOLVER: [],
    "random": [],
    "basic": [],
    "heuristic": [],
    "odds": [],
    "search": [],
    "ppo": [],
    "champion": [],
    "best_response": [_EVEN_RANKS],
    "model": [],
    VALUE_MODEL: [],
    POLICY_SEARCH: [_EVEN_RANKS],
    LUCK: [],
}


def version_of(part: str) -> int:
    return 1 + len(CHANGES[part])


def changes_since(part: str, version: int) -> list[str]:
    """A phrase for each way in which the part now differs from that version of it."""
    if version > version_of(part):
        return [f"{part} was at version {version}, and this release has {version_of(part)}"]
    later = enumerate(CHANGES[part][version - 1 :], version + 1)
    return [f"{part}, from version {number}, {change}" for number, change in later]
