"""Guesses at the facts that a question leaves out: who was barred, drew how many, and scored.

The sampler of hidden cards needs all of those, as the knowledge of the seat that asks. An outline
is only a proposal. The checks here save the sampler hopeless work, and the core has the last word.
"""

import numpy as np

from chicago_env.cards import core
from chicago_env.cards.hands import FOUR_OF_A_KIND, PAIR, ROYAL_FLUSH, category_of, strength
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.sets import DECK, random_card
from chicago_env.cards.state import (
    ALWAYS,
    DISCARD,
    GAME,
    HAND_SIZE,
    HOLDERS_CHOICE,
    MAX_DRAWS,
    NEVER,
    NOBODY,
    ONLY_POINTS,
    TRICK,
    Game,
    Knowledge,
    Public,
)
from chicago_env.hidden.history import UNSTATED
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import clear_record, count_bits, scratch_record
from chicago_lab.analysis.facts import Question, highest, lay_out_plays
from chicago_lab.analysis.guesses import (
    ANY,
    LIKELY,
    UNTOLD_SHOW,
    Outline,
    any_count,
    coin,
    next_key,
    roll,
    unnamed_card,
)
from chicago_lab.analysis.own_draws import came_back, guess_own_discards, guess_own_hands

_KICKERS = np.array([5, 3, 1, 2, 0, 0, 0, 1, 0, 0])  # by category
_TRIES_AT_SCORERS, _TRIES_AT_OWN_DRAWS = 100, 500


@inlined
def set_up_without_scores(question: Question, key: int, game: Game) -> None:
    """A game that the scores cannot steer: nobody is barred or wins, and anybody may call."""
    core.set_up(game, question.rules, question.players, key)
    game.public.dealer, rules = question.dealer, game.public.rules
    rules.no_draw_from, rules.chicago_minimum, rules.win_at_round_end = NEVER, ALWAYS, True


@compiled
def set_up_with_scores(question: Question, outline: Outline, key: int, game: Game) -> bool:
    """The game before its deal, given the round's `gains`. False if no round starts like that."""
    rules, public, possible = question.rules, game.public, True
    core.set_up(game, rules, question.players, key)
    public.dealer = question.dealer
    for seat in range(question.players):
        may_draw = not outline.know.public.locked[seat]
        if question.has_scores:
            score = question.scores[seat] - outline.gains[seat]
        else:  # as near to an even game as the round allows
            score = min(question.even_score, rules.no_draw_from - 1 if may_draw else NEVER)
            if not rules.win_at_round_end:
                score = min(score, rules.target - 1 - outline.gains[seat])
        public.scores[seat] = game.rewarded[seat] = score
        possible &= score >= question.lowest_score and (score < rules.no_draw_from or not may_draw)
    return possible and not _would_have_ended(public)


@inlined
def _would_have_ended(public: Public) -> bool:
    """Whether the round before would have had a winner, had it left these scores."""
    before = scratch_record(GAME)
    core.set_up(before, public.rules, public.players + 0, 0)
    before.public.round = 1
    for seat in range(public.players):
        before.public.scores[seat] = public.scores[seat]
    core._end_round(before)
    return before.public.winner != NOBODY


@compiled
def _write_facts(question: Question, know: Knowledge) -> None:
    game = scratch_record(GAME)
    public = game.public
    set_up_without_scores(question, 0, game)
    core.clear_table(public)
    public.round, public.phase, public.turn = 1, question.phase, question.seat
    public.draw = min(question.draws_made + 1, public.rules.draws)
    public.scorings = public.draw - 1
    if question.phase == TRICK:
        lay_out_plays(question, game)
    copy_knowledge(game, question.seat, know)
    clear_record(know.own)
    know.own.poker_hand = question.hand
    for play in range(public.play_count):
        know.own.poker_hand |= (public.play_seats[play] == question.seat) << public.play_cards[play]
    know.own.hand = know.own.poker_hand & ~public.played


@inlined
def _guess_locks(question: Question, outline: Outline) -> None:
    """A seat that is past the 46 rule's threshold now may have passed it in this round."""
    public = outline.know.public
    for seat in range(question.players):
        score = question.scores[seat] if question.has_scores else question.even_score
        drew = highest(question.drawn[seat]) > 0
        drew |= seat in (question.scorers[0], question.scorers[1])
        drew |= seat == question.seat and (question.phase == DISCARD or question.discard_count > 0)
        past = score >= question.rules.no_draw_from
        public.locked[seat] = past and not drew and (public.scorings == 0 or coin(outline))


@compiled
def _guess_scorer(question: Question, scoring: int, outline: Outline) -> bool:
    """Pick who scored with what, or that nobody did. False if the announcements say otherwise."""
    public, best = outline.know.public, max(highest(question.announced[scoring]), 0)
    category = PAIR
    while category < ROYAL_FLUSH and roll(outline, 5) < 3:
        category += 1
    scorer = public.awarded_to[scoring] = roll(outline, question.players + 1) - 1
    if scorer != NOBODY:
        if question.announced[scoring, scorer] == UNSTATED:
            public.announced[scoring, scorer] = max(category, best)
        return public.announced[scoring, scorer] >= max(best, PAIR)
    if not best and (outline.reach != ANY or coin(outline)):
        return True
    tied, count = best if best else category, 0
    for seat in range(question.players):
        if public.announced[scoring, seat] == UNSTATED and outline.reach == ANY and coin(outline):
            public.announced[scoring, seat] = tied
        count += public.announced[scoring, seat] == tied
    return count >= 2


@compiled
def _guess_scorings(question: Question, picks_scorers: bool, outline: Outline) -> bool:
    public, rules, resets = outline.know.public, question.rules, False
    public.resets = 0
    for seat in range(question.players):
        outline.gains[seat] = 0
    for scoring in range(public.scorings):
        for seat in range(question.players):
            public.announced[scoring, seat] = question.announced[scoring, seat]
        public.awarded_to[scoring] = question.scorers[scoring]
        public.shown[scoring] = question.shown[scoring]
        if question.shown[scoring]:
            shower, claim = (
                question.scorers[scoring],
                category_of(strength(question.shown[scoring])),
            )
            if question.announced[scoring, shower] not in (UNSTATED, claim):
                return False
            public.announced[scoring, shower] = claim
        elif picks_scorers and not _guess_scorer(question, scoring, outline):
            return False
        if rules.four_of_a_kind == HOLDERS_CHOICE and outline.reach != LIKELY and coin(outline):
            public.resets |= 1 << scoring
        scorer = public.awarded_to[scoring] + 0
        if scorer >= 0:
            category = public.announced[scoring, scorer] + 0
            outline.gains[scorer] += rules.hand_points[category]
            resets |= category == FOUR_OF_A_KIND and rules.four_of_a_kind != ONLY_POINTS
    if not picks_scorers or resets:  # then only a replay tells the gains
        return True
    return set_up_with_scores(question, outline, 0, scratch_record(GAME))


@compiled
def begin_outline(question: Question, reach: int, key: int, outline: Outline) -> bool:
    """All of an outline but the rivals' draws. False if this guess came to nothing."""
    clear_record(outline)
    outline.key, outline.reach, outline.most = key, reach, 3
    if reach != LIKELY:  # big draws lead to a reshuffle, and let any hand follow any other
        outline.most = HAND_SIZE if roll(outline, 4) else 2
        outline.fewest = roll(outline, outline.most + 1) if coin(outline) else 0
        if came_back(question) and roll(outline, 4):
            outline.fewest, outline.most = 3 + roll(outline, 3), HAND_SIZE
    _write_facts(question, outline.know)
    picks_scorers, found = reach != LIKELY and roll(outline, 3) > 0, False
    for _ in range(_TRIES_AT_SCORERS):
        _guess_locks(question, outline)
        found = _guess_scorings(question, picks_scorers, outline)
        if found:
            break
    if not found:
        return False
    # Low cards would seldom make the hands that the asker announced.
    claims = outline.know.public.announced
    usual = reach == LIKELY and max(claims[0, question.seat], claims[1, question.seat]) <= 0
    in_order = reach != LIKELY and roll(outline, 3) == 0  # many list discards as they went
    for _ in range(_TRIES_AT_OWN_DRAWS):
        found = guess_own_discards(question, usual, in_order, outline)
        if found and guess_own_hands(question, outline):
            break
    return found


@inlined
def _guess_show(question: Question, scoring: int, seat: int, outline: Outline) -> bool:
    """Have a scorer keep its hand or break it up, and draw a number of cards to match."""
    know, public, draw = outline.know, outline.know.public, scoring + 1
    count, kickers = public.drawn[seat, draw] + 0, _KICKERS[public.announced[scoring, seat]]
    fixed = seat == question.seat or public.locked[seat] or question.drawn[seat, draw] != UNSTATED
    may_show = outline.reach >= UNTOLD_SHOW or question.announced[scoring, seat] == UNSTATED
    may_show = (may_show or seat == question.seat) and count > 0 and not public.shown[scoring]
    if (
        may_show
        and public.awarded_to[scoring] == seat
        and ((fixed and count > kickers) or coin(outline))
    ):
        # One card of the hand tells the sampler that it was shown.
        cards = know.own.discards[draw] & ~core.refused_card(public, draw, seat)
        card = unnamed_card(question, DECK, outline)
        if seat == question.seat and cards:
            card = random_card(cards, next_key(outline))
        public.shown[scoring] = 1 << card
    shows = public.shown[scoring] != 0
    if not fixed:
        public.drawn[seat, draw] = max(count, 1) if shows else min(count, kickers)
        return True
    return public.awarded_to[scoring] != seat or (count > 0 if shows else count <= kickers)


@compiled
def finish_outline(question: Question, draft: Game, outline: Outline) -> bool:
    """Add the rivals' draws. A LIKELY outline takes those not told from the `draft` round."""
    public = outline.know.public
    for seat in range(question.players):
        for draw in range(0 if seat == question.seat else question.turns_had[seat]):
            count = question.drawn[seat, draw]
            if count == UNSTATED and outline.reach == LIKELY:
                count = draft.public.drawn[seat, draw] + 0
            elif count == UNSTATED:
                count = 0 if public.locked[seat] else any_count(outline)
            public.drawn[seat, draw] = count
    for scoring in range(public.scorings):
        best, scorer = highest(public.announced[scoring]), public.awarded_to[scoring]
        for seat in range(question.players):
            may_score = scorer == UNSTATED and public.announced[scoring, seat] == best > 0
            scores = scorer == seat or (may_score and (outline.reach == LIKELY or coin(outline)))
            drew_next = public.drawn[seat, scoring + 1] >= 0
            if scores and drew_next and not _guess_show(question, scoring, seat, outline):
                return False
    refusals = question.rules.open_card and outline.reach != LIKELY and coin(outline)
    for seat in range(question.players):
        for draw in range(question.turns_had[seat]):
            if (
                refusals
                and seat != question.seat
                and public.drawn[seat, draw] == 1
                and coin(outline)
            ):
                public.refused[draw] |= 1 << seat
                public.opened[draw, seat] = unnamed_card(question, DECK, outline) + 1
    know = outline.know
    return _reshuffles_in_time(know) and not _changes_a_hand_without_a_draw(know)


@inlined
def _reshuffles_in_time(know: Knowledge) -> bool:
    """Note whether the stock ran out. It must have, before any card was drawn a second time."""
    public, seat, by_own_draw = know.public, know.public.dealer + 0, False
    stock = count_bits(DECK) - HAND_SIZE * public.players
    for turn in range(MAX_DRAWS * public.players):
        seat, draw = core.left_of(public, seat), turn // public.players
        if public.drawn[seat, draw] > 0:
            stock -= public.drawn[seat, draw] + ((public.refused[draw] >> seat) & 1)
            by_own_draw |= seat == know.seat and stock < 0
    public.reshuffled, own = stock < 0, know.own.poker_hand
    for draw in range(MAX_DRAWS):
        if own & know.own.discards[draw] and not by_own_draw:
            return False
        own |= know.own.discards[draw]
    rivals = public.played & ~know.own.poker_hand
    for scoring in range(public.scorings):
        rivals |= public.shown[scoring] * (public.awarded_to[scoring] != know.seat)
    return stock < 0 or own & rivals == 0


@inlined
def _changes_a_hand_without_a_draw(know: Knowledge) -> bool:
    public, hand = know.public, know.own.poker_hand
    for seat in range(public.players):
        known = seat == know.seat and count_bits(hand) == HAND_SIZE
        later = category_of(strength(hand)) if known else UNSTATED
        for scoring in range(MAX_DRAWS - 2, -1, -1):
            later = UNSTATED if public.drawn[seat, scoring + 1] > 0 else later
            claim = public.announced[scoring, seat] + 0
            if claim > 0 and later not in (UNSTATED, claim):
                return True
            later = claim if claim > 0 else later
    return False
