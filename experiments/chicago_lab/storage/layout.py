"""The names in a tournament's folder."""

VERSION = 1
SETTINGS_VERSION = 4
SWEEP_VERSION = 3  # of the results of a sweep or a study

SETTINGS = "tournament.json"
RESULTS = "results.json"
TIMES = "times.json"
GAMES = "games.csv"
CHECKPOINT = "tournament-checkpoint.npz"  # only while the tournament can go on
AHEAD = "games-ahead"  # a folder, likewise

ATTACK = "search"  # the folder of a searching best response, inside that of a trained one

# Folders of game records.
RECORDS = "records"
SAMPLES = "samples"
FAULTS = "faults"


def record_name(number: int) -> str:
    """Users count games from 1."""
    return f"game-{number + 1:06}.json"
