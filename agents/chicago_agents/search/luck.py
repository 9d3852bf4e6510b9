"""A game's result with the luck taken out, in the manner of AIVAT (Burch et al., 2018).

Let a reference policy stand in for the measured seat. The result is then the sum of three things:
what the reference could expect from each round that was played, what each of the seat's own moves
gained or lost beside the reference's, and luck. Luck has a mean of zero, so the first two are an
unbiased estimate, however poor the reference or the chance of winning is.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chicago_agents.base.agent import DECISION_OF_PHASE, DECISIONS
from chicago_agents.base.batches import as_batch
from chicago_agents.beliefs.asking import AskedPolicy
from chicago_agents.beliefs.exact import games_near
from chicago_agents.estimates.winning import WinModel
from chicago_agents.search.playing_on import branch, deal_anew, outcomes, play_on
from chicago_env.cards.state import ACTIONS, GAME, GAME_OVER, PHASES
from chicago_env.cards.view import View, knowledge_in
from chicago_env.hidden.retrace import rewind
from chicago_env.records import Record
from chicago_env.rng import subkey

# Rounds that are played out at each deal. Then, for each of `DECISIONS`, the games in which a move
# is priced and the Metropolis steps between them.
_ROUNDS, _SAMPLES, _STEPS = 216, (160, 128, 96), (12, 24, 32)
_ON_THE_REAL_CARDS = 16  # play-outs, which differ in the cards to come and the policies' lots


class WithoutLuck(NamedTuple):
    results: np.ndarray  # by seat: the chance of winning, or the return in a game with `rounds`
    losses: np.ndarray  # by decision: what the measured seat's moves cost beside the reference's


def decision_of(view: View) -> int:
    """As an index into `DECISIONS`."""
    return DECISION_OF_PHASE[PHASES.index(view.phase)]


class Judge:
    """`table` has the reference in the measured `seat`, and the real policy in each other one."""

    def __init__(self, table: AskedPolicy, seat: int, winning: WinModel) -> None:
        self._table, self._seat, self._winning = table, seat, winning
        self.samples_moves = table.only_sampled

    def without_luck(self, record: Record, real: np.ndarray | None, key: int) -> WithoutLuck:
        """`real` is each seat's result, if a forfeit and not the record's end settled it."""
        results, losses = np.zeros(record.players), np.zeros(len(DECISIONS))
        views: Sequence[View] = ()
        for number, moment in enumerate(record.moments()):
            if (asked := moment.asked) is None:
                results += self.expected_of_round(moment.views[0], subkey(key, number))
            elif asked.seat == self._seat and len(asked.moves) > 1:
                gains = self.price(views, asked.moves[moment.move], subkey(key, number))
                losses[decision_of(asked)] -= gains[self._seat]
                results += gains
            views = moment.views
        if real is not None:
            results += real - self._expected_from(views, subkey(key, -1))
        return WithoutLuck(results, losses)

    def _expected_from(self, views: Sequence[View], key: int) -> np.ndarray:
        if views[0].phase != "over":
            return self._played_out(self._sampled(views, _ROUNDS, 0, key)).mean(axis=0)
        games = np.zeros(1, GAME)
        games["public"] = knowledge_in(views[0])["public"]
        return self._outcomes(games)[0]

    def usual(self, view: View) -> np.ndarray:
        """The reference's probability for each action."""
        with self._table.asking():
            return self._table.probabilities(as_batch([view]))[0]

    def price(
        self, views: Sequence[View], action: int, key: int, on_real_cards: bool = False
    ) -> np.ndarray:
        """By seat, what this move gains beside the reference's, over the hands that fit.

        Later gains are no part of it, since the reference plays on. Each is priced when it is made.
        """
        if (usual := self.usual(views[self._seat]))[action] == 1:
            return np.zeros(len(views))
        decision = decision_of(views[self._seat])
        sizes = (_ON_THE_REAL_CARDS, 0) if on_real_cards else (_SAMPLES[decision], _STEPS[decision])
        games = self._sampled(views, *sizes, key)
        instead = np.random.default_rng(key % 2**64).choice(ACTIONS, len(games), p=usual)
        rows, children = np.tile(np.arange(len(games)), 2), np.empty(2 * len(games), GAME)
        branch(games, rows, np.append(np.full(len(games), action), instead), children)
        own, others = np.split(self._played_out(children), 2)
        return (own - others).mean(axis=0)

    def expected_of_round(self, dealt: View, key: int) -> np.ndarray:
        """By seat, the mean gain from a round at these scores; for the first, its mean outcome."""
        games = np.zeros(1, GAME)
        rewind(knowledge_in(dealt)["public"][0], 0, games[0])
        before, games = self._outcomes(games)[0], games.repeat(_ROUNDS)
        if dealt.round == 1:  # who deals it is luck too
            before, games["public"]["dealer"] = 0, np.arange(len(games)) % len(dealt.scores)
        even = not games["public"]["scores"].any()
        deal_anew(games, key)
        means = self._played_out(games).mean(axis=0)
        if dealt.round == 1 and self._table.is_one_agent and even:
            means[:] = means.mean()  # all seats are alike
        return means - before

    def _sampled(self, views: Sequence[View], count: int, steps: int, key: int) -> np.ndarray:
        with self._table.asking() as rivals:
            games = games_near(knowledge_in(*views), self._seat, rivals, count, steps, key)
        if games is None:
            raise ValueError(
                "the luck cannot be taken out, since a rival made a move to which it gives no "
                "probability; a plug-in's moves must follow its probabilities"
            )
        return games

    def _played_out(self, games: np.ndarray) -> np.ndarray:
        with self._table.asking() as table:
            play_on(games, self._seat, 0, table, table)
        return self._outcomes(games)

    def _outcomes(self, games: np.ndarray) -> np.ndarray:
        """By game and seat. The seats' chances are made to add up to 1."""
        seats, public = range(self._table.players), games["public"]
        found = np.column_stack([outcomes(games, seat, self._winning) for seat in seats])
        racing = (public["phase"] != GAME_OVER) & (not self._table.rules.rounds)
        found[racing] /= found[racing].sum(axis=1, keepdims=True)
        return found
