"""The things that happen in a game, and the sentence for each."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence

Cards = tuple[str, ...]

_JOINERS = "\u200c\u200d"  # parts of emoji and of some scripts
_ORDINALS = ("first", "second", "third", "fourth")
_WHOLE_HANDS = {2: "both", 3: "all three", 4: "all four", 5: "all five"}
_UNCOUNTED = ("two_pair", "three_of_a_kind", "four_of_a_kind")


def printable(text: str) -> str:
    """Users' text without the control characters that could steer a terminal."""
    return "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)


def seat_labels(names: Sequence[str]) -> tuple[str, ...]:
    """The names, with its seat's number after each that is used twice."""
    counts = Counter(names)
    return tuple(f"{name} #{seat}" if counts[name] > 1 else name for seat, name in enumerate(names))


def category_phrase(category: str) -> str:
    """`a flush`, `two pair` or `nothing`."""
    if category == "high_card":
        return "nothing"
    return ("" if category in _UNCOUNTED else "a ") + category.replace("_", " ")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def in_a_list(words: list[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:]}."


@dataclasses.dataclass(frozen=True)
class Event:
    """One thing that happened in a game, as `Record.events` lists them. `str(event)` is a sentence.

    Every event has a `kind`, its `round`, and the `scores` just after it. Most have a `seat` and
    that seat's `name`. At a draw or a trick, `hand_size` is the size of a full hand. The other
    fields are empty unless they are listed here.

    | `kind` | what happened | fields |
    |---|---|---|
    | `round` | a round begins, and `seat` deals | at dice, `target` in place of `seat` |
    | `deal` | a seat gets its hand | `cards`, `count` |
    | `locked` | the 46 rule bars a seat's discards | |
    | `show` | a seat shows the scoring hand that it breaks up | `cards`, `category` |
    | `reshuffle` | the discards become the stock | |
    | `draw` | a seat draws or keeps | `move`, `discarded`, `cards`, `count`, `number` |
    | `open` | a seat is offered an open card | `move`, `discarded`, `cards`, `number` |
    | `answer` | it takes the card, or refuses it and a `draw` follows | `move`, `cards`, `number` |
    | `choice` | the holder of four of a kind chooses | `move` |
    | `reset` | four of a kind resets the rivals' scores | `source`, `category` |
    | `announce` | a seat announces its hand | `category` (`None` is a pass), `number` |
    | `call` | a seat calls Chicago or passes | `move` |
    | `play` | a card is played | `move`, `cards`, `number` |
    | `trick` | a seat takes a trick | `cards` (the winning card), `number` |
    | `hand` | a seat's whole hand, once all of it is played | `cards`, `category` |
    | `points` | a seat scores, or with `seat=None` nobody does | `points`, `category`, `source` |
    | `opening` | dice: the rolls for the start begin | |
    | `start` | dice: a seat has won the start | |
    | `roll` | dice: a roll | `move`, `faces`, `target`, `points`, `number` |
    | `roll_off` | dice: the tied leaders begin to roll off | |
    | `end` | `seat` wins; with `seat=None`, a tie or a truncation | `source` is `tie` for a tie |

    `number` says which draw or trick it is, or at dice which game of several. The `source` of
    points is `first_hand`, `second_hand`, `last_trick`, `chicago`, `failed_chicago` or
    `final_hand`.
    """

    kind: str
    round: int
    scores: tuple[int, ...]  # just after the event
    seat: int | None = None
    name: str = ""
    move: str | None = None
    number: int = 0  # which draw or trick this is; in the dice game, which game
    cards: Cards = ()
    discarded: Cards = ()
    count: int = 0  # how many cards were dealt or drawn
    category: str | None = None
    source: str | None = None
    points: int = 0
    faces: tuple[int, ...] = ()
    target: int | None = None
    hand_size: int = 5  # at a draw or a trick

    def seen_by(self, seat: int | None) -> "Event":
        """Return the event without the cards hidden from this seat. `None` sees everything."""
        if self.kind in ("deal", "draw", "open") and self.count and seat not in (None, self.seat):
            cards = self.cards if self.kind == "open" else ()
            return dataclasses.replace(self, move=None, cards=cards, discarded=())
        return self

    def __str__(self) -> str:
        return self.sentence()

    def sentence(self, write_card: Callable[[str], str] = str) -> str:
        """Return the event in English, with each card written by `write_card`."""
        you = self.name == "You"
        return self._template().format(
            who=self.name,
            s="" if you else "s",
            es="" if you else "es",
            be="are" if you else "is",
            cards=" ".join(map(write_card, self.cards)) or counted(self.count, "card"),
            discarded=" ".join(map(write_card, self.discarded)),
            hand=category_phrase(self.category or "high_card"),
        )

    def _template(self) -> str:
        match self.kind:
            case "round" if self.target is not None:
                game = f"Game {self.number}, round" if self.number else "Round"
                return f"{game} {self.round}: the target is {self.target}."
            case "round":
                return f"Round {self.round}: {{who}} deal{{s}}."
            case "deal":
                return "{who} {be} dealt {cards}."
            case "locked":
                return "{who} {be} barred from drawing this round, with " + self._score() + "."
            case "show":
                return "{who} break{s} up {hand} and show{s} {cards}."
            case "reshuffle":
                return "The stock runs out, and the discards are shuffled into a new one."
            case "draw" if self.discarded:
                return "{who} discard{s} {discarded} and draw{s} {cards}."
            case "draw" if self.count:
                return "{who} draw{s} {cards}."
            case "draw":
                return f"{{who}} keep{{s}} {_WHOLE_HANDS[self.hand_size]} cards."
            case "open":
                thrown = "{discarded}" if self.discarded else "1 card"
                return f"{{who}} discard{{s}} {thrown} and {{be}} offered {{cards}} face up."
            case "answer":
                return f"{{who}} {self.move}{{s}} {{cards}}."
            case "choice":
                return f"{{who}} choose{{s}} to {self.move}."
            case "reset":
                return "{who} reset{s} the others' scores with {hand}."
            case "announce":
                return "{who} announce{s} {hand}." if self.category else "{who} pass{es}."
            case "call":
                return (
                    "{who} call{s} Chicago!" if self.move == "chicago" else "{who} do{es} not call."
                )
            case "play":
                return "{who} play{s} {cards}."
            case "trick":
                which = "last" if self.number == self.hand_size else _ORDINALS[self.number - 1]
                return f"{{who}} take{{s}} the {which} trick with {{cards}}."
            case "hand":
                return "{who} held {hand}: {cards}."
            case "points":
                return self._points_template()
            case "opening":
                return "Everyone rolls to see who starts."
            case "start":
                return "{who} start{s}."
            case "roll_off":
                return "The tied leaders roll off."
            case "roll":
                return self._roll_template()
        if self.source == "tie":
            return "The game ends in a tie."
        if self.seat is None:
            return "The game stops at its limit of rounds, with no winner."
        return "{who} win{s} with " + self._score() + "."

    def _score(self) -> str:
        return counted(self.scores[self.seat or 0], "point")

    def _points_template(self) -> str:
        hand = "the final hand" if self.source == "final_hand" else "for the best hand"
        if self.seat is None:
            return f"Nobody scores {hand}."
        if self.source == "failed_chicago":
            return f"{{who}} fail{{s}} the Chicago and lose{{s}} {-self.points}."
        reasons = {"chicago": "making the Chicago", "last_trick": "the last trick"}
        return f"{{who}} score{{s}} {self.points} for {reasons.get(self.source or '', '{hand}')}."

    def _roll_template(self) -> str:
        rolled = f"{{who}} roll{{s}} {' + '.join(map(str, self.faces))} = {sum(self.faces)}"
        if self.points > 0:
            return f"{rolled} and score{{s}} {self.points}."
        return f"{rolled} and lose{{s}} {-self.points}." if self.points else f"{rolled}."
