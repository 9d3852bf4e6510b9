"""The inputs that tell what each seat has drawn, announced and played."""

from chicago_agents.features.schema import TableInputs
from chicago_env.cards.core import left_of, open_card
from chicago_env.cards.hands import matched_cards
from chicago_env.cards.knowledge import unseen_cards
from chicago_env.cards.sets import ACE
from chicago_env.cards.state import MAX_DRAWS, Knowledge
from chicago_env.jit import inlined
from chicago_env.jit.intrinsics import highest_bit


@inlined
def top_rank(cards: int) -> float:
    """Of the highest card: 1/13 for a deuce to 1 for an ace, or 0 for no cards."""
    return ((highest_bit(cards) >> 2) + 1) / (ACE + 1)


@inlined
def write_seats(know: Knowledge, out: TableInputs) -> int:
    """It returns the open cards that rivals took and may still hold."""
    public, seat = know.public, know.seat
    best_claim = all_taken = 0
    for place in range(public.players):
        played = taken = 0
        for play in range(public.play_count):
            if public.play_seats[play] == seat:
                played |= 1 << public.play_cards[play]
                out.led_last[place] = play % public.players == 0
        out.played_pair[place] = matched_cards(played) != 0
        out.played_top[place] = top_rank(played)
        out.played_bottom[place] = top_rank(played & -played)

        latest = -1  # the cards that it took at its latest draw, if it has had one
        for draw in range(MAX_DRAWS):
            taken |= open_card(public, draw, seat) * (1 - (public.refused[draw] >> seat & 1))
            latest = public.drawn[seat, draw] if public.drawn[seat, draw] >= 0 else latest
        out.stood_pat[place] = latest == 0 and not public.locked[seat]
        out.last_drawn[place], out.drew_one[place] = max(latest, 0) / 3, latest == 1
        out.taken_top[place] = top_rank(taken & ~public.played)
        all_taken |= taken

        if place:
            claim = max(public.announced[0, seat], public.announced[1, seat])
            best_claim = max(best_claim, claim)
            if seat == public.caller:
                out.caller_drew, out.caller_claim = max(latest, 0) / 3, claim / 3
        seat = left_of(public, seat)
    if best_claim:
        out.best_claim[min(best_claim, len(out.best_claim)) - 1] = 1
    return all_taken & unseen_cards(know)
