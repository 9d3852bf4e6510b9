"""Records of the card game."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from chicago_env.cards import core
from chicago_env.cards.moves import move_name
from chicago_env.cards.notation import CARD_NUMBERS, CARDS, parse_cards, words_of
from chicago_env.cards.rules import Rules, RulesLike, as_rules
from chicago_env.cards.start import checked_players, new_game, stack
from chicago_env.cards.state import MAX_CARDS_TAKEN, ROUND_OVER
from chicago_env.cards.view import View, view_of
from chicago_env.checks import listed
from chicago_env.events import Cards, Event, counted
from chicago_env.records.card_events import card_events
from chicago_env.records.documents import check_fields
from chicago_env.records.record import Moment, Record, checked_names, checked_note


class Round(NamedTuple):
    cards: Cards  # in the order that they left the stock
    moves: tuple[str, ...]
    scores: tuple[int, ...] | None  # afterwards; a record written by hand may leave them out


class LoggedCardGame:
    """A game that stops at the end of each round, and keeps what its record needs."""

    def __init__(
        self,
        rules: Rules,
        players: int,
        key: int,
        *,
        dealer: int | None = None,
        scores: Iterable[int] | None = None,
        deck: str | Iterable[str] | None = None,
    ) -> None:
        self.rules, self.players = rules, players
        self._games = new_game(rules, players, key, dealer=dealer, scores=scores, deck=deck)
        self._dealer = int(self._games["public"]["dealer"][0])
        self._scores = tuple(self._games["rewarded"][0, :players].tolist())
        self._rounds: list[Round] = []
        self._moves: list[str] = []
        self.moment = self._look(None, None)

    def _look(self, asked: View | None, move: str | None) -> Moment:
        views = tuple(view_of(self._games, 0, seat, self.rules) for seat in range(self.players))
        return Moment(asked, move, views)

    @property
    def round_over(self) -> bool:
        """Whether the game waits for `deal`."""
        return bool(self._games["public"]["phase"][0] == ROUND_OVER)

    @property
    def this_round(self) -> Round:
        taken = self._games["order"][0, : self._games["taken"][0]].tolist()
        cards = tuple(CARDS[card] for card in taken)
        return Round(cards, tuple(self._moves), self.moment.views[0].scores)

    def stack(self, cards: Cards) -> None:
        stack(self._games, [CARD_NUMBERS[card] for card in cards])

    def deal(self, cards: Cards = ()) -> Moment:
        self._rounds.append(self.this_round)
        self._moves = []
        self.stack(cards)
        core.deal(self._games[0])
        self.moment = self._look(None, None)
        return self.moment

    def move(self, move: str | int) -> Moment:
        views = self.moment.views
        if self.round_over:
            raise ValueError(f"illegal move {move!r}: the round is over")
        asked = views[views[0].turn or 0]
        action = asked.action(move)
        core.apply(self._games[0], action)
        self._moves.append(move_name(asked.hand, action, asked.phase))
        self.moment = self._look(asked, self._moves[-1])
        return self.moment

    def record(self, names: Sequence[str] | None = None, note: str = "") -> "CardRecord":
        return CardRecord(
            rules=self.rules,
            names=checked_names(names, self.players),
            note=checked_note(note),
            dealer=self._dealer,
            starting_scores=self._scores,
            rounds=(*self._rounds, self.this_round),
        )


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class CardRecord(Record):
    game = "cards"
    _own_fields = (("dealer", "rounds"), ("starting_scores",))

    dealer: int
    starting_scores: tuple[int, ...]
    rounds: tuple[Round, ...]

    def events_of(self, moment: Moment) -> list[Event]:
        return card_events(moment, self.labels)

    def _start(self, key: int) -> LoggedCardGame:
        # A reshuffle can repeat a card, which a deck cannot, so the draws are stacked afterwards.
        deck = dict.fromkeys(self.rounds[0].cards)
        start: dict[str, Any] = {"dealer": self.dealer, "scores": self.starting_scores}
        return LoggedCardGame(self.rules, self.players, key, deck=deck, **start)

    def _play_through(self, game: LoggedCardGame) -> Iterator[Moment]:
        for number, wanted in enumerate(self.rounds, 1):
            where = f"round {number}, the deal"
            try:
                if number == 1:
                    _check_cards(game.this_round.cards, wanted.cards)
                    game.stack(wanted.cards)
                elif game.round_over:
                    game.deal(wanted.cards)
                    _check_cards(game.this_round.cards, wanted.cards)
                elif game.moment.views[0].finished:
                    raise ValueError("the game is over")
                else:
                    where = f"round {number - 1}, move {len(game.this_round.moves) + 1}"
                    raise ValueError("it is missing, and the round is not over")
                yield game.moment
                for count, move in enumerate(wanted.moves, 1):
                    turn = game.moment.views[0].turn
                    by = "" if turn is None else f" (by {self.labels[turn]})"
                    where = f"round {number}, move {count}{by}"
                    game.move(move)
                    _check_cards(game.this_round.cards, wanted.cards)
                    yield game.moment
                where = f"round {number}, after move {len(wanted.moves)}"
                if game.moment.views[0].turn is None or number == len(self.rounds):
                    _check_end(game.this_round, wanted)
            except ValueError as error:
                raise ValueError(f"{where}: {error}") from None

    def _own_part(self) -> dict[str, Any]:
        rounds = [
            {"cards": " ".join(r.cards), "moves": list(r.moves)}
            | ({} if r.scores is None else {"scores": list(r.scores)})
            for r in self.rounds
        ]
        scores = list(self.starting_scores)
        return {"dealer": self.dealer, "starting_scores": scores, "rounds": rounds}

    @classmethod
    def _read_own_part(cls, document: dict[str, Any]) -> "CardRecord":
        players = checked_players(document["players"])
        rounds = listed("rounds", document["rounds"], '[{"cards": ..., "moves": ...}]')
        if not rounds:
            raise ValueError("rounds must hold at least one round")
        if document["dealer"] is None:
            raise ValueError("dealer must be the seat that deals first")
        scores = listed("starting_scores", document.get("starting_scores", [0] * players), "[0, 0]")
        return cls(
            rules=as_rules(document.get("rules")),
            names=checked_names(document.get("names"), players),
            note=checked_note(document.get("note", "")),
            dealer=document["dealer"],
            starting_scores=tuple(scores),
            rounds=tuple(_read_round(f"round {n}", item) for n, item in enumerate(rounds, 1)),
        )


def _read_round(where: str, item: Any) -> Round:
    check_fields(where, item, ("cards", "moves"), ("scores",))
    text = item["cards"]
    words = words_of(text) if isinstance(text, str) else listed(f"{where}: cards", text, '["As"]')
    if len(words) > MAX_CARDS_TAKEN:
        raise ValueError(f"{where} lists {len(words)} cards; no round takes over {MAX_CARDS_TAKEN}")
    try:
        cards = tuple(CARDS[card] for word in words for card in parse_cards([word]))
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None
    if len(cards) > MAX_CARDS_TAKEN:
        raise ValueError(f"{where} lists {len(cards)} cards; no round takes over {MAX_CARDS_TAKEN}")
    scores = (
        tuple(listed(f"{where}: scores", item["scores"], "[5, 1]")) if "scores" in item else None
    )
    return Round(cards, tuple(listed(f"{where}: moves", item["moves"], '["keep"]')), scores)


def _check_cards(taken: Cards, wanted: Cards) -> None:
    """The core takes a random card in place of one that is missing or not in the stock."""
    for position, card in enumerate(taken):
        if position == len(wanted):
            raise ValueError(f"it needs more than the {counted(len(wanted), 'card')} listed")
        if card != wanted[position]:
            raise ValueError(f"card {position + 1}, {wanted[position]}, is not in the stock")


def _check_end(played: Round, wanted: Round) -> None:
    if left := wanted.cards[len(played.cards) :]:
        raise ValueError(f"no move draws the listed {' '.join(left)}")
    if wanted.scores not in (None, played.scores):
        raise ValueError(f"the scores are {played.scores}, not {wanted.scores!r:.60} as listed")


def card_record(
    rules: RulesLike,
    players: int,
    key: int,
    actions: Iterable[int],
    *,
    dealer: int | None = None,
    scores: Iterable[int] | None = None,
    deck: str | Iterable[str] | None = None,
    names: Sequence[str] | None = None,
    note: str = "",
) -> Record:
    """The record of the game that these actions play from this start."""
    game = LoggedCardGame(as_rules(rules), players, key, dealer=dealer, scores=scores, deck=deck)
    for action in actions:
        game.move(action)
        if game.round_over:
            game.deal()
    return game.record(names, note)
