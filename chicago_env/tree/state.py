"""A state of the game tree. Its methods mean what OpenSpiel's do."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from chicago_env.cards.moves import move_name
from chicago_env.cards.notation import CARDS, parse_cards
from chicago_env.cards.rules import Rules, RulesLike, as_rules, rules_record
from chicago_env.cards.start import checked_players
from chicago_env.cards.state import GAME, PLAY
from chicago_env.cards.view import View, view_of
from chicago_env.checks import whole_number
from chicago_env.hidden.retrace import MAX_EVENTS, write_events
from chicago_env.hidden.sampler import sampled_games
from chicago_env.rng import subkey
from chicago_env.tree import nodes
from chicago_env.tree.information import Fact, Round, layout_for, round_of
from chicago_env.tree.nodes import CHANCE, DEAL, ILLEGAL, NEW_ROUND, NODE, NODE_WORDS, TERMINAL

_GAME_WORDS = GAME.itemsize // 8


@functools.lru_cache(maxsize=4096)
def _bits(mask: int) -> tuple[int, ...]:
    return tuple(bit for bit in range(mask.bit_length()) if mask >> bit & 1)


class State:
    """A node of the card game's tree, hidden cards included. `initial_state` gives the root.

    A state never changes, and its methods mean what OpenSpiel's do. `rules` holds the `Rules` in
    force. A seat's actions are those of [the environments](observations.md#actions). A chance
    outcome is a card's number, `4 * rank + suit`, with both counted from 0.
    """

    __slots__ = ("_earlier", "_player", "_words", "rules")

    def __init__(
        self, words: np.ndarray, player: int, rules: Rules, earlier: tuple[np.ndarray, ...]
    ) -> None:
        self._words, self._player, self.rules = words, player, rules
        self._earlier = earlier  # each finished round, as an array of one game
        if player == NEW_ROUND:
            self._player = CHANCE
            if self._games()["public"]["round"][0]:
                self._earlier += (self._games(),)

    @classmethod
    def of(cls, games: np.ndarray, rules: Rules, earlier: tuple[np.ndarray, ...] = ()) -> Self:
        """Internal: the state of a game as the compiled code holds it."""
        words = np.zeros(NODE_WORDS, np.int64)
        return cls(words, nodes.node_of(games, words), rules, earlier)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __str__(self) -> str:
        node = self._words.view(NODE)[0]
        lines = [self.information_state_string(seat) for seat in range(self.players)]
        if self._player == CHANCE:
            game = node["game"]
            coming = game["order"][
                0 if node["pending"] == DEAL else game["taken"] : game["stacked"]
            ]
            lines.append(" ".join(["coming:", *(CARDS[card] for card in coming)]))
        return "\n".join(lines)

    @property
    def players(self) -> int:
        """The number of seats."""
        return int(self._games()["public"]["players"][0])

    def current_player(self) -> int:
        """Return the seat to move, -1 at a chance node, or -4 at the end."""
        return self._player

    def is_chance_node(self) -> bool:
        """Return whether a card is about to be dealt or drawn."""
        return self._player == CHANCE

    def is_terminal(self) -> bool:
        """Return whether the game is over."""
        return self._player == TERMINAL

    def legal_actions(self) -> list[int]:
        """Return the legal actions, or at a chance node the cards that can come."""
        return list(_bits(nodes.options(self._words)))

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Return `(card, probability)` for each card that can leave the stock next."""
        if self._player != CHANCE:
            raise ValueError("only a chance node has outcomes; use legal_actions()")
        cards = _bits(nodes.options(self._words))
        return [(card, 1 / len(cards)) for card in cards]

    def child(self, action: int | str) -> "State":
        """Return the state after an action or a card, either of which may be given as text."""
        if type(action) is not int or not 0 <= action < 64:
            action = self._number_of(action)
        words = np.empty(NODE_WORDS, np.int64)
        player = nodes.advance(self._words, action, words)
        if player == ILLEGAL:
            self._number_of(action)
        return State(words, player, self.rules, self._earlier)

    def action_to_string(self, action: int) -> str:
        """Return a legal action as a move, or at a chance node as a card."""
        number, view = self._number_of(action), self.view(max(self._player, 0))
        return CARDS[number] if self._player == CHANCE else move_name(view.hand, number, view.phase)

    def returns(self) -> list[float]:
        """Return each seat's result, which is 0 until the game is over.

        It is the `"win"` reward of `cards_env`, or with the rule `rounds` the seat's score less the
        mean of the others'.
        """
        over = self._player == TERMINAL
        return [nodes.return_of(self._words, seat) if over else 0.0 for seat in range(self.players)]

    def view(self, seat: int) -> View:
        """Return what a seat knows. At a chance node, it is from before the deal or the draw."""
        return view_of(
            self._games(), 0, whole_number("seat", seat, 0, self.players - 1), self.rules
        )

    def information_state_string(self, seat: int) -> str:
        """Return all that a seat has seen and done, with a line for each round.

        This has perfect recall, whereas a `View` forgets the earlier rounds.
        """
        lines = [one.text for one in self._rounds(seat)]
        return "\n".join([*lines, "dealing"] if self._pending() == DEAL else lines)

    def information_state_tensor(self, seat: int) -> np.ndarray:
        """Return the information state as a flat float32 array, with the latest round first.

        It has room for `rounds` or `max_rounds` rounds, so lower that rule to keep it small. The
        limit is 10 million numbers.
        """
        return layout_for(self.rules, self.players).tensor(self._rounds(seat))

    def _games(self) -> np.ndarray:
        return self._words[:_GAME_WORDS].view(GAME)

    def _pending(self) -> int:
        return int(self._words[_GAME_WORDS])

    def _number_of(self, action: Any) -> int:
        """`ValueError` says why an action or a card cannot come here."""
        if self._player != CHANCE:
            return self.view(max(self._player, 0)).action(action)
        cards, legal = (
            parse_cards(action) if isinstance(action, str) else [action],
            self.legal_actions(),
        )
        if len(cards) != 1 or isinstance(action, bool | float) or cards[0] not in legal:
            left = " ".join(CARDS[card] for card in legal)
            raise ValueError(f"the card {action!r} cannot come now; the stock holds {left}")
        return operator.index(cards[0])

    def _rounds(self, seat: int) -> list[Round]:
        views = views_so_far(self, seat)
        rounds = list(map(round_of, views))
        if (action := self._pending()) >= 0:
            view, refusing = views[-1], action >= PLAY
            slots = _bits(action) if view.turn == seat and not refusing else ()
            under_way: list[Fact] = [
                ("drawing", (), [1 if refusing else action.bit_count()]),
                ("discarding", (), [view.hand[slot] for slot in slots]),
            ]
            rounds[-1] = rounds[-1].with_more(under_way)
        return rounds


def views_so_far(state: State, seat: int) -> list[View]:
    """A seat's view at the end of each earlier round, and of the round under way."""
    now = state.view(seat)
    views = [view_of(games, 0, seat, state.rules) for games in state._earlier]
    return views if state._pending() == DEAL else [*views, now]


def sampled_history(views: Sequence[View], key: int) -> list[int]:
    """Cards and actions from the root, drawn from all that give a seat these `views_so_far`."""
    history, events = list[int](), np.empty(MAX_EVENTS, np.int64)
    for number, view in enumerate(views):
        game = sampled_games(view, 1, subkey(key, number), recall=True)[0]
        history += events[: write_events(game, events)].tolist()
    return history


def initial_state(players: int = 2, rules: RulesLike = None, dealer: int | None = None) -> State:
    """Return the root of the game tree, a `State` from before the first card is dealt.

    - `players`, `rules`: as for `chicago_env.cards_env`.
    - `dealer`: the seat that deals first; by default, the last.

    ```python
    import random

    import chicago_env

    state = chicago_env.initial_state(players=2, rules="tiny")
    while not state.is_terminal():
        state = state.child(random.choice(state.legal_actions()))  # all cards are equally likely
    print(state.returns())
    ```
    """
    rules = as_rules(rules)
    players, games = checked_players(players, rules), np.zeros(1, GAME)
    dealer = players - 1 if dealer is None else whole_number("dealer", dealer, 0, players - 1)
    nodes.before_the_deal(games, rules_record(rules), players, dealer)
    return State.of(games, rules)
