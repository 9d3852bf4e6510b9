"""A seat's knowledge in plain Python terms."""

import functools
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from chicago_env.cards.describing import json_of, text_of
from chicago_env.cards.flat import FlatRecord
from chicago_env.cards.hands import CATEGORIES
from chicago_env.cards.knowledge import actions_open, copy_knowledge, hand_after
from chicago_env.cards.layout import version_for
from chicago_env.cards.moves import legal_action, named_moves
from chicago_env.cards.notation import CARDS, names_of
from chicago_env.cards.observation import observe
from chicago_env.cards.padding import field_bits
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import (
    FINAL_HAND,
    FIRST_HAND,
    GAME_OVER,
    KNOWLEDGE,
    MAX_DRAWS,
    MAX_PLAYERS,
    NOBODY,
    PHASES,
    SECOND_HAND,
    SOURCES,
)
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import record_at

Cards = tuple[str, ...]
# Views that differ only in `received` are equal, since released programs rely on that.
SHOWN_BITS = field_bits(KNOWLEDGE)
SHOWN_BITS.view(KNOWLEDGE)["own"]["filled"] = 0
_HAND_SOURCES = (FIRST_HAND, SECOND_HAND, FINAL_HAND)
_CLAIMS = (None, *CATEGORIES[1:])
_FLAT = FlatRecord(KNOWLEDGE)
_PLACES = _FLAT.places

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """Python 3.11's own takes a lock, which costs more than decoding most fields."""

        def __init__(self, decode: Any) -> None:
            self._decode, self._name, self.__doc__ = decode, decode.__name__, decode.__doc__

        def __get__(self, view: Any, _owner: Any = None) -> Any:
            if view is None:
                return self
            value = view.__dict__[self._name] = self._decode(view)
            return value


# These take arrays, which Python hands to compiled code ten times faster than records.
@compiled
def _actions_open(knowledge: np.ndarray) -> int:
    return actions_open(knowledge[0])


@compiled
def _received(knowledge: np.ndarray, draw: int) -> int:
    """At the deal, for draw 0."""
    return hand_after(knowledge[0], draw) & ~(hand_after(knowledge[0], draw - 1) if draw else 0)


@compiled
def _copy_out(games: np.ndarray, row: int, seat: int, out: np.ndarray) -> None:
    copy_knowledge(games[row], seat, record_at(out.ctypes.data, KNOWLEDGE))


def _rows(numbers: tuple[int, ...], length: int) -> list[tuple[int, ...]]:
    return [numbers[start : start + length] for start in range(0, len(numbers), length)]


@functools.lru_cache(maxsize=4096)
def _drawn(counts: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(n for n in row if n >= 0) for row in _rows(counts, MAX_DRAWS))


@functools.lru_cache(maxsize=4096)
def _announced(claims: tuple[int, ...], players: int) -> tuple[tuple[str | None, ...], ...]:
    return tuple(tuple(_CLAIMS[c] for c in row[:players]) for row in _rows(claims, MAX_PLAYERS))


def _seat_or_none(seat: int) -> int | None:
    return None if seat == NOBODY else seat


class View:
    """An immutable snapshot of all that one seat knows in the card game, and nothing more.

    An agent's `act` receives one, and an environment's `view` method gives one for any seat at any
    time. It covers the round under way, and has no path back to the game or its hidden cards. Its
    sequences are tuples, its cards are text such as `"Td"`, and `rules` holds the `Rules` in force.

    ```python
    import chicago_env

    env = chicago_env.cards_env()
    env.reset(seed=1)
    view = env.unwrapped.view(env.agent_selection)
    print(view.phase, view.hand, view.scores)
    env.step(view.moves["keep"])
    ```
    """

    rules: Rules
    _bytes: bytes
    _version: int | None  # of the observation, if it is not the rules' own

    def __init__(self, knowledge: bytes, rules: Rules, version: int | None = None) -> None:
        vars(self).update(_bytes=knowledge, rules=rules, _version=version)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a view is a snapshot, so {name} cannot be changed")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self._bytes, self.rules, self._version)

    def __repr__(self) -> str:
        fields = ("seat", "round", "phase", "scores", "hand")
        return f"View({', '.join(f'{name}={getattr(self, name)!r}' for name in fields)})"

    def action(self, move: str | int) -> int:
        """Return the action number of a move as a person might type it.

        An illegal move raises a `ValueError` that says why.
        """
        return legal_action(self, move)

    def text(self) -> str:
        """Return the position in plain English: the round so far, the hand and the legal moves."""
        return text_of(self, self._discards, [names_of(cards) for cards in self._field("shown")])

    def to_json(self) -> str:
        """Return the position as one line of JSON, which fits `chicago_env/view.schema.json`."""
        return json_of(self)

    @cached_property
    def _content(self) -> bytes:
        """The record with its padding cleared."""
        return (np.frombuffer(self._bytes, np.int64) & SHOWN_BITS).tobytes()

    @cached_property
    def _knowledge(self) -> np.ndarray:
        return np.frombuffer(self._bytes, KNOWLEDGE)

    @cached_property
    def _numbers(self) -> tuple[Any, ...]:
        return _FLAT.unpack(self._bytes)

    def _field(self, name: str) -> Any:
        """A number of the record, or a tuple for an array."""
        return self._numbers[_PLACES[name]]

    def _by_seat(self, name: str) -> tuple[int, ...]:
        return self._field(name)[: self._field("players")]

    @cached_property
    def seat(self) -> int:
        """The seat whose view this is."""
        return self._field("seat")

    @cached_property
    def dealer(self) -> int:
        """The seat that dealt this round."""
        return self._field("dealer")

    @cached_property
    def round(self) -> int:
        """The number of this round, from 1."""
        return self._field("round")

    @cached_property
    def scores(self) -> tuple[int, ...]:
        """The scores, by seat."""
        return self._by_seat("scores")

    @cached_property
    def phase(self) -> str:
        """`"discard"`, `"call"`, `"trick"`, or `"over"` after a round or the game.

        The table customs add `"open"` and `"choice"`.
        """
        return PHASES[self._field("phase")]

    @cached_property
    def turn(self) -> int | None:
        """The seat to move, or `None`."""
        return _seat_or_none(self._field("turn"))

    @cached_property
    def finished(self) -> bool:
        """Whether the whole game is over."""
        return self._field("phase") == GAME_OVER

    @cached_property
    def truncated(self) -> bool:
        """Whether the game was stopped by `max_rounds`."""
        return self._field("truncated")

    @cached_property
    def winner(self) -> int | None:
        """The seat that won, or `None` if the game is unfinished, tied or truncated."""
        return _seat_or_none(self._field("winner"))

    @cached_property
    def draw(self) -> int:
        """Which draw this is, from 1. After the draws it stays at the last."""
        return self._field("draw")

    @cached_property
    def hand(self) -> Cards:
        """The cards still held, from low to high."""
        return names_of(self._field("hand"))

    @cached_property
    def locked(self) -> tuple[bool, ...]:
        """By seat, whether the 46 rule bars its discards this round."""
        return tuple(map(bool, self._by_seat("locked")))

    @cached_property
    def discarded(self) -> Cards:
        """This seat's discards of this round, draw by draw.

        After a reshuffle, a card can appear twice.
        """
        return sum(self._discards, ())

    @cached_property
    def _discards(self) -> list[Cards]:
        return [names_of(cards) for cards in self._field("discards")]

    @cached_property
    def received(self) -> tuple[Cards, ...]:
        """The cards that this seat was dealt, and then those that it took at each draw so far.

        Views that differ only in this compare equal.
        """
        draws = range(len(self.drawn[self.seat]) + 1)
        return tuple([names_of(_received(self._knowledge, draw)) for draw in draws])

    @cached_property
    def drawn(self) -> tuple[tuple[int, ...], ...]:
        """By seat, how many cards it took at each draw so far; 0 for a draw that it sat out."""
        return _drawn(self._field("drawn"))[: self._field("players")]

    @cached_property
    def reshuffles(self) -> int:
        """How often the discards have been shuffled into a new stock this round."""
        return self._field("reshuffled")

    @cached_property
    def announced(self) -> tuple[tuple[str | None, ...], ...]:
        """For each scoring after a draw, by seat: the hand's category, or `None` for a pass."""
        return _announced(self._field("announced"), len(self.scores))[: self._field("scorings")]

    @cached_property
    def scorers(self) -> tuple[int | None, ...]:
        """For each scoring after a draw, the seat that scored, or `None`."""
        return tuple(map(_seat_or_none, self._field("awarded_to")[: self._field("scorings")]))

    @cached_property
    def awards(self) -> tuple[tuple[str, int, int], ...]:
        """`(source, seat, points)` for each award of this round, in order."""
        sources = zip(SOURCES, self._field("awarded_to"), self._field("awards"), strict=True)
        awards = tuple([award for award in sources if award[1] != NOBODY])
        return awards[:-1] if self.phase == "choice" else awards  # that one is still to be settled

    @cached_property
    def resets(self) -> tuple[tuple[str, int], ...]:
        """`(source, seat)` for each four of a kind that reset its rivals' scores this round."""
        bits, seats = self._field("resets"), self._field("awarded_to")
        return tuple([(SOURCES[n], seats[n]) for n in _HAND_SOURCES if bits >> n & 1])

    @cached_property
    def wiped(self) -> tuple[int, ...]:
        """By seat, the points that it lost to this round's resets."""
        return self._by_seat("wiped")

    @cached_property
    def opened(self) -> tuple[tuple[int, int, str, bool | None], ...]:
        """`(seat, draw, card, taken)` for each open card of this round.

        `taken` is `None` until the seat has answered, and until then the card is not in `hand`.
        """
        if not self.rules.open_card:
            return ()
        players, refused = len(self.scores), self._field("refused")
        seats = [(self.dealer + 1 + step) % players for step in range(players)]
        found: list[Any] = [
            (seat, draw + 1, CARDS[cards[seat] - 1], not refused[draw] >> seat & 1)
            for draw, cards in enumerate(_rows(self._field("opened"), MAX_PLAYERS))
            for seat in seats
            if cards[seat]
        ]
        if self.phase == "open":
            found[-1] = (*found[-1][:3], None)
        return tuple(found)

    @cached_property
    def shown(self) -> tuple[tuple[int, Cards], ...]:
        """`(seat, cards)` for each scoring hand that was broken up, and so shown, this round."""
        hands = zip(self._field("awarded_to"), self._field("shown"), strict=False)
        return tuple([(seat, names_of(cards)) for seat, cards in hands if cards])

    @cached_property
    def caller(self) -> int | None:
        """The seat that called Chicago, or `None`."""
        return _seat_or_none(self._field("caller"))

    @cached_property
    def plays(self) -> tuple[tuple[int, str], ...]:
        """`(seat, card)` for each card played this round, in order."""
        cards = self._field("play_cards")[: self._field("play_count")]
        return tuple(zip(self._field("play_seats"), map(CARDS.__getitem__, cards), strict=False))

    @cached_property
    def trick(self) -> tuple[tuple[int, str], ...]:
        """The part of `plays` that lies on the table now."""
        return self.plays[len(self.plays) - self._field("on_table") :]

    @cached_property
    def moves(self) -> Mapping[str, int]:
        """Each legal move and its action number; empty when it is not this seat's turn."""
        return MappingProxyType(named_moves(self.hand, _actions_open(self._knowledge), self.phase))

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray]:
        observations, masks = observe(knowledge_in(self), version_for(self.rules, self._version))
        observations.flags.writeable = masks.flags.writeable = False
        return observations[0], masks[0]

    @property
    def observation(self) -> np.ndarray:
        """The seat's observation, as a read-only float32 array."""
        return self._arrays[0]

    @property
    def action_mask(self) -> np.ndarray:
        """A read-only array with 1 for each of the 39 actions that is legal."""
        return self._arrays[1]


def view_of(
    games: np.ndarray, row: int, seat: int, rules: Rules, version: int | None = None
) -> View:
    out = np.empty(KNOWLEDGE.itemsize // 8, np.int64)
    _copy_out(games, int(row), int(seat), out)
    return View(out.tobytes(), rules, version)


def knowledge_in(*views: View) -> np.ndarray:
    """A new array with each view's knowledge record, for compiled code."""
    return np.frombuffer(bytearray().join([view._bytes for view in views]), KNOWLEDGE)
