"""The part of an outline that guesses how the asker came by their hand."""

from chicago_env.cards import core
from chicago_env.cards.hands import category_of, strength
from chicago_env.cards.sets import DECK, JACK, random_card, ranks_held
from chicago_env.cards.state import HAND_SIZE, MAX_DRAWS, Knowledge
from chicago_env.hidden.history import UNSTATED
from chicago_env.jit import compiled, inlined
from chicago_env.jit.intrinsics import count_bits, highest_bit, lowest_bit
from chicago_lab.analysis.facts import Question
from chicago_lab.analysis.guesses import Outline, any_count, coin, next_key, roll, unnamed_card

_LOW_CARDS = (1 << 4 * JACK) - 1
_USUAL_DISCARDS = 2
_UNKNOWN_CARD = -1


@compiled
def _guess_own_counts(question: Question, usual: bool, outline: Outline) -> int:
    """How many cards the asker drew, and which open cards they refused. Gives how many went."""
    public, seat, made = outline.know.public, question.seat, question.draws_made
    from_the_list = question.has_all_discards and question.drawn[seat, 0] == UNSTATED
    total = 0
    for draw in range(made):
        count, left = question.drawn[seat, draw], question.discard_count - total
        if from_the_list:
            even = usual or draw == made - 1
            count = -(-left // (made - draw)) if even else roll(outline, min(left, HAND_SIZE) + 1)
        elif count == UNSTATED:
            count = 0 if public.locked[seat] else _USUAL_DISCARDS if usual else any_count(outline)
        # A refused open card is listed among the discards, but not counted as drawn.
        may_refuse = question.rules.open_card and count == 1 + from_the_list
        refused = may_refuse and (question.has_all_discards or not usual) and coin(outline)
        count -= refused and from_the_list
        if count > HAND_SIZE:
            return -1
        public.drawn[seat, draw], public.refused[draw] = count, refused << seat
        total += count + refused
    return total


@inlined
def came_back(question: Question) -> int:
    """The asker's discards that were seen again, which only a reshuffle explains."""
    elsewhere, back = question.hand | question.seen, 0
    for index in range(question.discard_count):
        back |= elsewhere & 1 << question.discards[index]
        elsewhere |= 1 << question.discards[index]
    return back


@inlined
def _first_place_of(know: Knowledge, draw: int) -> int:
    place = 0
    for earlier in range(draw):
        place += know.public.drawn[know.seat, earlier] + (know.public.refused[earlier] != 0)
    return place


@compiled
def _order_discards(question: Question, total: int, outline: Outline) -> None:
    """Fill `gone` at random, but mostly put a card where the facts suggest that it went.

    One of their own shown hand went right after the show. One that came back went early, unless
    a rival showed it first.
    """
    know, told, back = outline.know, question.discard_count, came_back(question)
    free, waiting, for_refused = (1 << total) - 1, (1 << told) - 1, 0
    for draw in range(question.draws_made):
        for_refused |= (know.public.refused[draw] != 0) << _first_place_of(know, draw)
    for step in range(3):  # the shown cards, those that came back, and the rest
        unvisited = waiting
        while unvisited:
            index = random_card(unvisited, next_key(outline))
            unvisited ^= 1 << index
            card, suggested = question.discards[index], 0
            for scoring in range(MAX_DRAWS - 1 if step == 0 else 0):
                own = question.scorers[scoring] == question.seat
                if own and question.shown[scoring] >> card & 1:
                    suggested = free & ~for_refused & -1 << _first_place_of(know, scoring + 1)
            if step == 1 and back >> card & 1:
                late = (question.shown[0] | question.shown[1]) >> card & 1 and coin(outline)
                suggested, back = 1 << highest_bit(free) if late else free, back ^ 1 << card
            elif step == 1 and came_back(question) >> card & 1:  # its second time
                suggested = 1 << highest_bit(free)
            if suggested and roll(outline, 6):
                place = lowest_bit(suggested)
            elif step == 2:
                place = random_card(free, next_key(outline))
            else:
                continue
            outline.gone[place], free, waiting = card, free ^ 1 << place, waiting ^ 1 << index


@compiled
def guess_own_discards(question: Question, usual: bool, in_order: bool, outline: Outline) -> bool:
    """Share the discards out among the draws. Those not told are low cards, if `usual`."""
    know, gone, seat = outline.know, outline.gone, question.seat
    total, told = _guess_own_counts(question, usual, outline), question.discard_count
    if total < told or (total > told and question.has_all_discards):
        return False
    for place in range(total):
        gone[place] = question.discards[place] if in_order and total == told else _UNKNOWN_CARD
    if not (in_order and total == told):
        _order_discards(question, total, outline)
    for draw in range(MAX_DRAWS):
        know.own.discards[draw] = know.public.opened[draw, seat] = 0
    place, useless = 0, _LOW_CARDS & ~(15 * ranks_held(question.hand))
    for draw in range(question.draws_made):
        refused = know.public.refused[draw] != 0
        for _ in range(know.public.drawn[seat, draw] + refused):
            card, place = gone[place], place + 1
            if card == _UNKNOWN_CARD and (usual or refused):
                card = unnamed_card(question, useless if usual else DECK, outline)
            if card != _UNKNOWN_CARD:
                if (know.own.discards[draw] >> card) & 1:
                    return False
                know.own.discards[draw] |= 1 << card
        if refused:
            cards = know.own.discards[draw]
            unshown = cards & ~(question.shown[0] | question.shown[1])
            face_up = random_card(
                unshown if unshown and roll(outline, 6) else cards, next_key(outline)
            )
            know.public.opened[draw, seat] = face_up + 1
    return True


@compiled
def guess_own_hands(question: Question, outline: Outline) -> bool:
    """Work back from the hand to the deal. Gives whether those hands make the asker's claims."""
    public, seat = outline.know.public, question.seat
    hand = outline.hands[question.draws_made] = question.hand
    known, fits = question.hand != 0, True
    for draw in range(question.draws_made - 1, -1, -1):
        out = outline.know.own.discards[draw] & ~core.refused_card(public, draw, seat)
        known &= count_bits(out) == public.drawn[seat, draw]
        hand &= ~out
        while count_bits(hand | out) > HAND_SIZE:
            hand ^= 1 << random_card(hand, next_key(outline))
        hand = outline.hands[draw] = hand | out
        if draw and known and public.announced[draw - 1, seat] > 0:
            fits &= category_of(strength(hand)) == public.announced[draw - 1, seat]
        if draw and question.scorers[draw - 1] == seat:
            fits &= out & ~question.shown[draw - 1] == 0
    return fits
