"""A stacked game that comes to both table customs at its first draw."""

from chicago_env.records import card_record

_DECK = "Ac 3c Ad 4d Ah 5h 9d 6s 2c 7c As"


def four_aces(choice="score", moves=4, names=("Lucky", "Rival")):
    """Seat 0 throws its 2c and is offered the fourth ace. Its rival has 30 points and a straight."""
    made = ["discard 2c", "take", "keep", choice][:moves]
    return card_record(
        "swedish-club", 2, 0, made, dealer=1, scores=[10, 30], deck=_DECK, names=names
    )
