"""A two-player small game in sequence form, built from the two walks.

A seat's cells start with those of its draws. Each hand then has a block, with a row for each of
its sequences and a column for each position that holds the hand. Renaming the suits maps blocks to
blocks, and those that stand for the others come first.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from chicago_agents.algorithms.cfr import passes, walks
from chicago_agents.algorithms.cfr.size import forgets_safely, objection, size_of
from chicago_agents.algorithms.cfr.symmetry import images_of
from chicago_agents.models.state_keys import NO_ACTION, renamings
from chicago_env.cards.rules import Rules, deck_of, rules_record
from chicago_env.cards.state import KNOWLEDGE
from chicago_env.memory import require_memory

_MOST_POINTS = 2**20
_BYTES_A_CELL = 24
_ASKED_AT_ONCE = 16_384


class Side:
    """One seat's cells. With `symmetric`, a pass covers only the first `leading` of them."""

    def __init__(
        self,
        draws: np.ndarray,
        plays: np.ndarray,
        positions: np.ndarray,
        hands: np.ndarray,
        links: np.ndarray,
        ways: np.ndarray,
        recall: bool,
    ) -> None:
        """`hands` numbers the positions' hands as `plays` does. `links` index `positions`."""
        self._draws, self._plays, self._ways, self._recall = draws, plays, ways, recall
        images = images_of(positions, np.full(len(positions), NO_ACTION), ways, recall)
        order = np.lexsort((hands, follows := hands[images].min(axis=0) < hands))
        self._positions, self.places = positions.take(order), np.argsort(order)
        self._images = self.places[images[:, order]]
        numbers, hands = hands[order], np.cumsum(np.diff(hands[order], prepend=-1) != 0) - 1
        self._hands, self._widths = hands, np.bincount(hands)
        self._firsts = np.cumsum(self._widths) - self._widths
        by_number = np.zeros(numbers.max() + 1, np.int64)
        by_number[numbers] = hands
        self._blocks = by_number[plays["hand"]]
        self._rows = 1 + np.bincount(self._blocks, _counts(plays), len(self._widths)).astype(int)
        self._starts = np.cumsum([1 + _counts(draws).sum(), *self._rows * self._widths])
        self.cells, self.leading = self._starts[[-1, hands[np.count_nonzero(~follows) - 1] + 1]]
        require_memory("this game's sequences", int(self.cells), _BYTES_A_CELL)
        self.starts, self.widths = self._starts[hands], self._widths[hands]  # by position
        self.columns = np.arange(len(hands)) - self._firsts[hands]
        self._entries = self.starts + self.columns
        self._link_rows, self._link_positions = links[:, 0], self.places[links[:, 1]]
        self._early = _decisions(draws, 0, 1, 0)
        late = _decisions(
            plays, *(a[self._blocks] for a in (self._starts, self._widths, self._firsts))
        )
        self._late = {False: late, True: late[late["first"] < self.leading]}

    @functools.cached_property
    def originals(self) -> np.ndarray:
        """For each cell, the first that differs from it only in the suits' names."""
        originals = np.arange(self.cells, dtype=np.int32)
        points, actions, rows = _sequences(self._draws)
        originals[rows] = rows[
            images_of(self._draws["know"].take(points), actions, self._ways, True)
        ].min(axis=0)
        points, actions, rows = _sequences(self._plays)
        blocks, know = self._blocks[points], self._plays["know"].take(points)
        hands = self._positions.take(self._firsts[blocks])
        row_images = rows[images_of(know, actions, self._ways, self._recall, hands)]
        for block, (start, first, width) in enumerate(
            zip(self._starts, self._firsts, self._widths, strict=False)
        ):
            own, cells = np.flatnonzero(blocks == block), originals[start : self._starts[block + 1]]
            for images, images_of_rows in zip(self._images, row_images, strict=True):
                renamed = np.zeros((self._rows[block], 1), np.int64)
                renamed[rows[own], 0] = images_of_rows[own]
                entries = self._entries[images[first : first + width]]
                np.minimum(cells, (entries + renamed * width).ravel(), out=cells, casting="unsafe")
        return originals

    def follow(self, weights: np.ndarray, symmetric: bool, plan: np.ndarray) -> np.ndarray:
        """Fill in the plan that picks actions in proportion to their positive weights."""
        plan[0] = 1
        passes.follow(self._early, weights, plan)
        self._enter(plan)
        passes.follow(self._late[symmetric], weights, plan)
        if symmetric:
            passes.mirror(plan, self.originals)
        return plan

    def gather(
        self, step: Callable[..., None], symmetric: bool, values: np.ndarray, *more: object
    ) -> float:
        """Run a pass from the last moves to the first, and give the value of the whole game."""
        step(self._late[symmetric], values, *more)
        entries = self.originals[self._entries] if symmetric else self._entries
        np.add.at(values, self._link_rows, values[entries[self._link_positions]])
        step(self._early, values, *more)
        return float(values[0])

    def reached(
        self, plan: np.ndarray, possible: np.ndarray, symmetric: bool = False
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Decisions, what `list_reached` finds in them, and the knowledge there, in order.

        The caller may fill in the plan as it goes.
        """
        for decisions in _by_depth(self._early):
            for found in _found(decisions, plan, possible):
                yield decisions, found, self._draws["know"].take(decisions["point"][found[:, 0]])
        self._enter(plan)
        for decisions in _by_depth(self._late[symmetric]):
            for found in _found(decisions, plan, possible):
                asked, knowledge = decisions["point"][found[:, 0]], np.empty(len(found), KNOWLEDGE)
                starts = decisions["position"][found[:, 0]] + found[:, 1]
                walks.write_knowledge(self._plays, self._positions, asked, starts, knowledge)
                yield decisions, found, knowledge

    def _enter(self, plan: np.ndarray) -> None:
        plan[self._entries] = np.bincount(self._link_positions, plan[self._link_rows])


def _counts(points: np.ndarray) -> np.ndarray:
    return np.bitwise_count(points["legal"]).astype(np.int64)


def _sequences(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each action of each point: the point, the action and its row."""
    open_to = points["legal"][:, None] >> np.arange(63) & 1
    numbers, actions = np.nonzero(open_to)
    return numbers, actions, points["first"][numbers] + open_to.cumsum(axis=1)[numbers, actions] - 1


def _decisions(points: np.ndarray, starts: object, widths: object, positions: object) -> np.ndarray:
    made = np.zeros(len(points), passes.DECISION)
    made["first"], made["parent"] = (starts + points[row] * widths for row in ("first", "parent"))
    made["count"], made["width"], made["position"] = _counts(points), widths, positions
    made["legal"], made["depth"], made["point"] = points["legal"], points["depth"], range(len(made))
    return made[np.lexsort((made["first"], made["depth"]))]


def _by_depth(decisions: np.ndarray) -> list[np.ndarray]:
    return np.split(decisions, 1 + np.flatnonzero(np.diff(decisions["depth"])))


def _found(decisions: np.ndarray, plan: np.ndarray, possible: np.ndarray) -> Iterator[np.ndarray]:
    found = np.empty((decisions["width"].sum(), 2), np.int32)
    count = passes.list_reached(decisions, plan, possible, found)
    return (
        found[start : min(start + _ASKED_AT_ONCE, count)]
        for start in range(0, count, _ASKED_AT_ONCE)
    )


class Form:
    """The last seat deals, so seat 0 draws first."""

    def __init__(self, rules: Rules, recall: bool) -> None:
        self.rules, self.recall, self.ways = rules, recall, renamings(rules.suits)
        draws, positions, links, meetings = _walk_draws(rules, self.recall)
        hands = np.unique(walks.hand_keys(positions), return_inverse=True)[1]
        met = hands[meetings["positions"][:, 0]] * len(hands) + hands[meetings["positions"][:, 1]]
        order = np.argsort(met, kind="stable")
        self._meetings, firsts = (
            meetings.take(order),
            np.flatnonzero(np.diff(met[order], prepend=-1)),
        )
        examples = self._meetings["positions"][firsts]
        plays, self._endings, ends = _walk_plays(rules, positions, hands, examples)

        pairs, self.sides = np.zeros(len(firsts), passes.PAIR), list[Side]()
        pairs["meetings"] = list(itertools.pairwise([*firsts, len(meetings)]))
        pairs["endings"] = list(itertools.pairwise([0, *ends]))
        for seat in range(2):
            mine = positions["seat"] == seat
            among = np.cumsum(mine) - 1
            own_links = links[mine[links[:, 1]]]
            own_links[:, 1] = among[own_links[:, 1]]
            early, late = (p[p["know"]["seat"] == seat] for p in (draws, plays))
            side = Side(
                early, late, positions[mine], hands[mine], own_links, self.ways, self.recall
            )
            places = side.places[among]
            pairs["starts"][:, seat] = side.starts[places[examples[:, seat]]]
            pairs["widths"][:, seat] = side.widths[places[examples[:, seat]]]
            column = self._meetings["positions"][:, seat]
            column[:] = side.columns[places].astype(np.int32)[column]
            self.sides.append(side)
        self._pairs = {(seat, False): pairs for seat in range(2)}
        for seat, side in enumerate(self.sides):
            self._pairs[seat, True] = pairs[pairs["starts"][:, seat] < side.leading]
        self.endings = int((np.diff(pairs["meetings"]) * np.diff(pairs["endings"])).sum())

    def payoffs(
        self, seat: int, rival_plan: np.ndarray, symmetric: bool, counting: bool = False
    ) -> np.ndarray:
        """By cell, what the endings that directly follow it pay this seat."""
        side, pairs = self.sides[seat], self._pairs[seat, symmetric]
        values = np.zeros(side.leading if symmetric else side.cells)
        passes.add_payoffs(pairs, self._meetings, self._endings, seat, counting, rival_plan, values)
        return values

    def best_response(
        self, seat: int, rival_plan: np.ndarray, symmetric: bool
    ) -> tuple[float, np.ndarray]:
        """Its value, and weights of 1 for its moves."""
        values = self.payoffs(seat, rival_plan, symmetric)
        chosen = np.zeros(len(values), np.float32)
        return self.sides[seat].gather(passes.take_best, symmetric, values, chosen), chosen

    @functools.cached_property
    def possible(self) -> list[np.ndarray]:
        """By seat and cell, whether any history reaches it. A rival cannot play one's discards."""
        found = []
        for seat, side in enumerate(self.sides):
            values = self.payoffs(seat, np.ones(self.sides[1 - seat].cells), False, counting=True)
            side.gather(passes.take_best, False, values, np.zeros(len(values), np.float32))
            found.append(values > 0)
        return found


def _walk_draws(rules: Rules, recall: bool) -> tuple[np.ndarray, ...]:
    size, hand, deck = size_of(rules, 2), rules.hand_size, deck_of(rules)
    cards = [1 << card for card in range(deck.bit_length()) if deck >> card & 1]
    hands = np.array(list(map(sum, itertools.combinations(cards, hand))))
    deals = hands[np.argwhere(hands[:, None] & hands == 0)]
    # Arrays take memory only as they fill.
    room = min(2 ** math.ceil(math.log2(4 * size.deals * size.draws)), _MOST_POINTS)
    steps = np.zeros(4 * rules.draws * 2**hand * len(hands), walks.STEP)
    points, positions = np.zeros(room, walks.CHOICE_POINT), np.zeros(room, KNOWLEDGE)
    links, meetings = (
        np.zeros((room, 2), np.int64),
        np.zeros(size.deals * size.draws + 1, walks.MEETING),
    )
    index, counts = np.zeros((4 * room, 2), np.int64), np.zeros(1, walks.COUNTS)[0]
    walks.walk_draws(
        rules_record(rules), deals, recall, steps, index, points, positions, links, meetings, counts
    )
    _check_room(counts)
    arrays = {"points": points, "positions": positions, "links": links, "meetings": meetings}
    return tuple(array[: counts[name]] for name, array in arrays.items())


def _walk_plays(
    rules: Rules, positions: np.ndarray, hands: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, ...]:
    choices = 2 if rules.four_of_a_kind == "choice" else 1
    most = len(pairs) * size_of(rules, 2).plays * choices
    room = min(2 ** math.ceil(math.log2(2 * most)), _MOST_POINTS)
    points, index = np.zeros(room, walks.CHOICE_POINT), np.zeros((2 * room, 2), np.int64)
    endings, ends = np.zeros(most, walks.ENDING), np.zeros(len(pairs), np.int64)
    steps, rows = np.zeros(64, walks.STEP), np.ones(hands.max() + 1, np.int64)
    counts = np.zeros(1, walks.COUNTS)[0]
    walks.walk_plays(positions, hands, pairs, steps, index, points, rows, endings, ends, counts)
    _check_room(counts)
    return points[: counts["points"]], endings[: counts["endings"]], ends


def _check_room(counts: np.void) -> None:
    if counts["full"]:
        raise ValueError(
            f"this game is too large: its seats reach over {_MOST_POINTS:,} states before the "
            "tricks or with one hand; lower ranks, suits, hand_size or draws"
        )


built_form = functools.lru_cache(maxsize=2)(Form)


def form_of(rules: Rules, players: int, recall: bool = False) -> Form:
    """`recall` is for agents that go by which of their cards they drew."""
    if why := objection(rules, players, recall):
        raise ValueError(why)
    return built_form(rules, recall or not forgets_safely(rules))
