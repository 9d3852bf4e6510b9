"""A best response by search: expectimax over samples of the posterior, against a known policy.

The searching seat's later moves are searched too. Samples that it could not tell apart at such a
move form one node, and each sample gets the move that the other runs' samples there favour. So no
later move depends on the hidden cards that it is judged on.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from chicago_agents.base.agent import DECISION_OF_PHASE, DECISIONS
from chicago_agents.base.batches import Batch
from chicago_agents.beliefs.asking import AskedPolicy, number_distinct
from chicago_agents.beliefs.posterior import Posterior, posterior_of
from chicago_agents.search.playing_on import branch, outcomes, play_on
from chicago_env.cards.knowledge import knowledge_of, legal_masks
from chicago_env.cards.state import ACTIONS, DISCARD, GAME, OPEN, ROUND_OVER, TRICK
from chicago_env.rng import subkey

_RUNS = 4
# A later move is searched only where at least this many samples meet. A guide plays well enough
# to stand in sooner.
_SMALLEST_NODE, _SMALLEST_GUIDED_NODE = 4, 16
# The most games at one depth. Where there would be more, only the larger nodes are searched.
_BRANCHES_A_SAMPLE, _BRANCHES = 128, 400_000
# By phase: how many points behind the guide's best a move may be and still be tried, and for how
# many samples the guide's estimate counts. A draw's outcome is by far the noisiest.
_MARGINS = np.array([0.15, 4, 4, 0.3, np.inf])
_PRIOR_SAMPLES = np.array([600, 20, 8, 600, 8])
_MOST_DISCARDS = 3
# Discards pay most at the last draw, where they are also cheapest to try. There a quarter as many
# samples first cut a long list down to this many, and the guide counts for less.
_LAST_DRAW_MARGIN, _FINALISTS, _LAST_DRAW_PRIOR_SAMPLES = 5, 5, 120


class Guide(NamedTuple):
    """A strong policy, which shortlists the moves to try and plays where samples are too few."""

    policy: AskedPolicy
    # For some positions: each action's value in points (NaN if illegal), and what a point adds to
    # the chance of winning.
    evaluate: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Choice(NamedTuple):
    action: int
    effective_size: float | None = None  # of the samples, if it needed any
    unexplained: float = 0.0


def _is_draw(know: np.void) -> bool:
    return know["public"]["phase"] in (DISCARD, OPEN)


class Searcher:
    """It knows the `target`'s policy, and sees nothing but the knowledge that it is given."""

    def __init__(
        self,
        target: AskedPolicy,
        guide: Guide | None,
        winning: np.void,
        decisions: Sequence[str],
        samples: int,
    ) -> None:
        self.target, self.winning, self._guide, self.samples = target, winning, guide, samples
        self._own = guide.policy if guide else target
        self._smallest_node = _SMALLEST_GUIDED_NODE if guide else _SMALLEST_NODE
        searched = [DECISIONS[decision] in decisions for decision in DECISION_OF_PHASE]
        self._phases = sum(flag << phase for phase, flag in enumerate(searched))

    def searches(self, know: np.void) -> bool:
        return bool(self._phases >> int(know["public"]["phase"]) & 1)

    def choose(self, knowledge: np.ndarray, key: int) -> Choice:
        """For an array of one position."""
        know, batch = knowledge[0], Batch(knowledge, self.target.rules)
        with self.target.asking():
            usual = self.target.probabilities(batch)[0]
        if not self.searches(know):
            return Choice(int(np.random.default_rng(key % 2**64).choice(ACTIONS, p=usual)))
        public = know["public"]
        drawing_last = public["phase"] == DISCARD and public["draw"] == self.target.rules.draws
        long_list = bool(drawing_last and self._guide)
        prior = self._priors(knowledge, long_list)[0] + 1e-9 * usual  # the target's move wins a tie
        tried = np.isfinite(prior)
        if tried.sum() == 1:
            return Choice(int(prior.argmax()))
        scores = prior * (
            _LAST_DRAW_PRIOR_SAMPLES if long_list else _PRIOR_SAMPLES[public["phase"]]
        )
        if long_list and tried.sum() > _FINALISTS:
            found = self.sample(know, max(self.samples // 4, 1), _RUNS, subkey(key, 0))
            totals = len(found.games) * self.action_values(know, found, tried, len(found.games))
            tried[np.argsort(-(totals + scores / 4), kind="stable")[_FINALISTS:]] = False
            scores = np.where(tried, scores + totals, -np.inf)
        # With two cards left, little can still be gained.
        last_choice = public["phase"] == TRICK and int(know["own"]["hand"]).bit_count() == 2
        found = self.sample(know, max(self.samples >> int(last_choice), 1), _RUNS, subkey(key, 1))
        size = found.effective_size()
        # The luck of a draw is new in each sample, however alike their hidden cards are.
        worth = len(found.games) if _is_draw(know) else size
        scores += worth * self.action_values(know, found, tried, worth)
        return Choice(int(scores.argmax()), size, found.unexplained)

    def sample(self, know: np.void, count: int, runs: int, key: int) -> Posterior:
        with self.target.asking() as rivals:
            return posterior_of(know, rivals, count, runs, key, rejuvenates=not _is_draw(know))

    def action_values(
        self, know: np.void, found: Posterior, tried: np.ndarray, worth: float
    ) -> np.ndarray:
        """The mean outcome of each action that is tried, over samples `worth` so many."""
        in_each, seat = np.tile(tried, (len(found.games), 1)), int(know["seat"])
        values = self._branch(found.games, in_each, seat, found.runs, worth * found.weights)
        return (found.weights[:, None] * values).sum(axis=0)

    def played_out(self, games: np.ndarray, seat: int, own: AskedPolicy) -> np.ndarray:
        """The outcomes of finishing these games' rounds, in place."""
        self._play_on(games, seat, 0, own)
        return outcomes(games, seat, self.winning)

    def _play_on(self, games: np.ndarray, seat: int, stops: int, own: AskedPolicy) -> None:
        with own.asking() as for_seat, self.target.asking() as for_rivals:
            play_on(games, seat, stops, for_seat, for_rivals)

    def _priors(self, knowledge: np.ndarray, long_list: bool = False) -> np.ndarray:
        """By position and action, the expected gap to the best; -inf if it is not to be tried."""
        if self._guide is None:
            return np.where(legal_masks(knowledge), 0.0, -np.inf)
        values, point_values = self._guide.evaluate(knowledge)
        gaps = np.nan_to_num(values - np.nanmax(values, axis=1, keepdims=True), nan=-1e9)
        phases = knowledge["public"]["phase"]
        margins = _LAST_DRAW_MARGIN if long_list else _MARGINS[phases, None]
        tried = ~np.isnan(values) & (gaps >= -margins)
        if not long_list:
            ranks = (-gaps).argsort(axis=1, kind="stable").argsort(axis=1)
            tried &= (ranks < _MOST_DISCARDS) | (phases != DISCARD)[:, None]
        return np.where(tried, gaps * point_values[:, None], -np.inf)

    def _branch(
        self, games: np.ndarray, tried: np.ndarray, seat: int, runs: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """By game and action, the outcome; 0 where it is not tried."""
        rows, actions = np.nonzero(tried)
        children, values = np.empty(len(rows), GAME), np.zeros(tried.shape)
        branch(games, rows.copy(), actions.copy(), children)
        values[rows, actions] = self._values(children, seat, runs[rows], counts[rows])
        return values

    def _values(
        self, games: np.ndarray, seat: int, runs: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """Each game's outcome. `counts` says how many independent samples each stands for."""
        self._play_on(games, seat, self._phases, self._own)
        rows = np.flatnonzero(games["public"]["phase"] < ROUND_OVER)
        knowledge, nodes = knowledge_of(games, rows, np.full(len(rows), seat)), np.empty_like(rows)
        number_distinct(knowledge, len(rows), nodes)
        sizes, smallest = np.bincount(nodes)[nodes], self._smallest_node
        options = legal_masks(knowledge).sum(axis=1)
        while options[sizes >= smallest].sum() > min(_BRANCHES_A_SAMPLE * self.samples, _BRANCHES):
            smallest *= 2
        large = np.flatnonzero(sizes >= smallest)
        rest, values = np.delete(np.arange(len(games)), rows[large]), np.empty(len(games))
        values[rest] = self.played_out(games.take(rest), seat, self._own)
        if not len(large):
            return values
        _, firsts, nodes = np.unique(nodes[large], return_index=True, return_inverse=True)
        knowledge, rows = knowledge.take(large[firsts]), rows[large]
        priors, runs, counts = self._priors(knowledge), runs[rows], counts[rows]
        tried = np.isfinite(priors)[nodes]
        by_action = self._branch(games.take(rows), tried, seat, runs, counts)
        sums = np.zeros((len(priors), _RUNS, ACTIONS))
        np.add.at(sums, (nodes, runs), counts[:, None] * by_action)
        others = np.einsum("rs,nsa->nra", 1 - np.eye(_RUNS), sums)
        before = _PRIOR_SAMPLES[knowledge["public"]["phase"], None] * priors
        chosen = (others + before[:, None]).argmax(axis=2)[nodes, runs]
        values[rows] = by_action[np.arange(len(rows)), chosen]
        return values
