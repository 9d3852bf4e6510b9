"""The rules of the card game, as compiled functions on a `GAME` record.

Nothing here checks its input: callers make sure of `is_legal` before they `apply` an action.
"""

from chicago_env.cards.hands import FOUR_OF_A_KIND, PAIR, category_of, combination, strength
from chicago_env.cards.sets import cards_in_slots, random_card, slots_of_cards, suit_of
from chicago_env.cards.state import (
    ACTIONS,
    ALWAYS,
    CALL,
    CALL_STAKE,
    CHICAGO,
    CHOICE,
    DISCARD,
    FINAL_HAND,
    GAME_OVER,
    HAND_SIZE,
    HOLDERS_CHOICE,
    LAST_TRICK,
    MAX_DRAWS,
    MAX_PLAYERS,
    NOBODY,
    OPEN,
    PASS,
    PLAY,
    POINTS_AND_RESET,
    REFUSE,
    RESET,
    ROUND_OVER,
    SOURCES,
    TRICK,
    Game,
    Public,
    RulesRecord,
)
from chicago_env.jit import Struct, compiled, inlined
from chicago_env.jit.intrinsics import clear_record, copy_record, count_bits, lowest_bit
from chicago_env.rng import below, subkey

_SOURCE_COUNT = len(SOURCES)


@inlined
def left_of(public: Public, seat: int) -> int:
    return (seat + 1) * (seat + 1 != public.players)


@inlined
def may_call(public: Public, seat: int) -> bool:
    return public.scores[seat] >= public.rules.chicago_minimum


@inlined
def first_leader(public: Public, caller: int) -> int:
    """Who leads the first trick, given who called (or NOBODY)."""
    if caller != NOBODY and public.rules.caller_leads:
        return caller
    return left_of(public, public.dealer)


@inlined
def playable(public: Public, hand: int) -> int:
    following = hand & suit_of(public.best_card) * (public.on_table != 0)
    return following | hand * (following == 0)


@inlined
def beating(public: Public, cards: int) -> int:
    """Those of `cards` that would top the trick on the table."""
    return cards & suit_of(public.best_card) & -(2 << public.best_card)


@inlined
def legal_actions(public: Public, hand: int) -> int:
    """A bit for each action open to the seat to move, which holds `hand`."""
    if public.phase == DISCARD:
        return (1 << (1 << public.rules.hand_size)) - 1
    if public.phase == TRICK:
        return slots_of_cards(hand, playable(public, hand)) << PLAY
    return 1 << PASS | 1 << CHICAGO if public.phase < ROUND_OVER else 0


@inlined
def play_action(hand: int, card: int) -> int:
    return PLAY + count_bits(hand & ((1 << card) - 1))


@inlined
def open_card(public: Public, draw: int, seat: int) -> int:
    """The card that a seat got face up at a draw, counted from 0, as a set of one or none."""
    return (1 << public.opened[draw, seat]) >> 1


@inlined
def refused_card(public: Public, draw: int, seat: int) -> int:
    return open_card(public, draw, seat) * ((public.refused[draw] >> seat) & 1)


@inlined
def source_to_choose(public: Public) -> int:
    """In the choice phase, the scoring that four of a kind has won."""
    return FINAL_HAND if public.trick else public.scorings - 1


@inlined
def is_legal(game: Game, action: int) -> bool:
    legal = legal_actions(game.public, game.seats[game.public.turn].hand)
    return 0 <= action < ACTIONS and (legal >> action) & 1 == 1


@compiled
def set_up(game: Game, rules: RulesRecord, players: int, key: int) -> None:
    """A game before its first deal. Its dealer, scores and stacked cards may still be changed."""
    clear_record(game)
    copy_record(game.public.rules, rules)
    game.key = key
    game.public.players = players
    game.public.dealer = below(subkey(key, 0), players)
    game.public.phase = ROUND_OVER
    game.public.turn = game.public.winner = NOBODY


@compiled
def deal(game: Game) -> None:
    """Start the next round, and go on to its first decision."""
    public = game.public
    if public.round:
        public.dealer = left_of(public, public.dealer)
    public.round += 1
    clear_table(public)
    game.round_key = subkey(game.key, public.round)
    game.stock, game.pile, game.taken = public.rules.deck, 0, 0
    for seat in range(public.players):
        clear_record(game.seats[seat])
        public.locked[seat] = public.scores[seat] >= public.rules.no_draw_from

    seat = public.dealer
    for _ in range(public.rules.hand_size * public.players):
        seat = left_of(public, seat)
        own = game.seats[seat]
        own.hand = own.poker_hand = own.hand | _take_card(game)
    public.turn = left_of(public, public.dealer)
    _find_discarder(game)


@compiled
def apply(game: Game, action: int) -> None:
    """Make a legal move, and go on to the next decision or to the end of the round."""
    public = game.public
    if public.phase == TRICK:
        _play(game, action - PLAY)
    elif public.phase == DISCARD:
        exchange(game, action)
        if public.phase == DISCARD:
            _pass_the_draw(game)
            _find_discarder(game)
    elif public.phase != CALL:
        _follow_custom(game, action)
    elif action == CHICAGO:
        public.caller = public.turn
        _start_tricks(public)
    elif public.turn == public.dealer:
        _start_tricks(public)
    else:
        _find_caller(public, left_of(public, public.turn))


@compiled
def step(game: Game, action: int) -> None:
    """`apply`, and deal again if that ended the round."""
    apply(game, action)
    if game.public.phase == ROUND_OVER:
        deal(game)


@inlined
def clear_table(public: Public) -> None:
    public.phase, public.draw, public.scorings, public.reshuffled = DISCARD, 1, 0, 0
    public.caller, public.resets = NOBODY, 0
    public.played = public.trick = public.on_table = public.play_count = 0
    public.best_card = public.best_seat = 0
    for source in range(_SOURCE_COUNT):
        public.awards[source], public.awarded_to[source] = 0, NOBODY
    for seat in range(MAX_PLAYERS):
        public.voids[seat] = public.wiped[seat] = 0
        for draw in range(MAX_DRAWS):
            public.drawn[seat, draw] = -1
            public.opened[draw, seat] = public.refused[draw] = 0
        for scoring in range(MAX_DRAWS - 1):
            public.announced[scoring, seat] = public.shown[scoring] = 0
    for play in range(MAX_PLAYERS * HAND_SIZE):
        public.play_cards[play] = public.play_seats[play] = 0


@inlined
def _take_card(game: Game) -> int:
    """The top card of the stock, as a mask. Picking it only now is the same as a shuffle."""
    if game.stock == 0:
        game.stock, game.pile = game.pile, 0
        game.public.reshuffled += 1
        for seat in range(MAX_PLAYERS):
            game.seats[seat].dead = 0
    card = game.order[game.taken]
    game.first_lot = game.stock if game.taken == game.stacked else game.first_lot
    if game.taken >= game.stacked or not (game.stock >> card) & 1:
        card = random_card(game.stock, subkey(game.round_key, game.taken))
    game.order[game.taken] = card
    game.taken += 1
    game.stock ^= 1 << card
    return 1 << card


@inlined
def exchange(game: Game, slots: int) -> None:
    """The seat to move discards these slots and draws. An open card awaits its answer."""
    public = game.public
    seat, draw = public.turn, public.draw - 1
    own = game.seats[seat]
    discards = cards_in_slots(own.hand, slots)
    just_scored = draw > 0 and public.awarded_to[draw - 1] == seat
    if just_scored and discards & combination(own.hand, public.announced[draw - 1, seat]):
        public.shown[draw - 1] = own.hand

    taken, count = 0, count_bits(slots)
    for _ in range(count):
        taken |= _take_card(game)
    own.hand ^= discards
    own.poker_hand, own.discards[draw] = own.hand | taken, discards
    own.dead |= discards
    own.filled[draw], public.drawn[seat, draw] = slots_of_cards(own.poker_hand, taken), count
    if public.rules.open_card and count == 1:
        public.phase, public.opened[draw, seat] = OPEN, lowest_bit(taken) + 1
        _mark_dead(game, taken, True)
    else:
        _end_exchange(game, own, draw)


@inlined
def _end_exchange(game: Game, own: Struct, draw: int) -> None:
    own.hand = own.poker_hand
    # Only now do the discards join the pile, which keeps them out of a reshuffle.
    game.pile |= own.discards[draw]


@inlined
def _mark_dead(game: Game, card: int, dead: bool) -> None:
    for seat in range(game.public.players):
        game.seats[seat].dead = game.seats[seat].dead & ~card | card * dead


@compiled
def answer_open_card(game: Game, refuse: bool) -> None:
    """End an exchange that stopped at an open card. The turn does not pass."""
    public = game.public
    seat, draw = public.turn, public.draw - 1
    own, offered = game.seats[seat], open_card(public, draw, seat)
    if refuse:
        taken = _take_card(game)
        public.refused[draw] |= 1 << seat
        own.poker_hand = own.hand | taken
        own.filled[draw] = slots_of_cards(own.poker_hand, taken)
        own.discards[draw] |= offered
        own.dead |= own.discards[draw]
    _mark_dead(game, offered, refuse)
    _end_exchange(game, own, draw)
    public.phase = DISCARD


@compiled
def _pass_the_draw(game: Game) -> None:
    """Give the turn to the next seat, with all that happens once the dealer has drawn."""
    public = game.public
    dealer_drew = public.turn == public.dealer
    public.turn = left_of(public, public.turn)
    if not dealer_drew:
        return
    if public.draw == public.rules.draws:
        _find_caller(public, public.turn)
        return
    _score_best_hand(game, public.draw - 1)
    if public.phase == DISCARD:
        public.draw += 1


@inlined
def _find_discarder(game: Game) -> None:
    public = game.public
    while public.phase == DISCARD and public.locked[public.turn]:
        public.drawn[public.turn, public.draw - 1] = 0
        _pass_the_draw(game)


@inlined
def _find_caller(public: Public, seat: int) -> None:
    while not may_call(public, seat):
        if seat == public.dealer:
            _start_tricks(public)
            return
        seat = left_of(public, seat)
    public.phase, public.turn = CALL, seat


@inlined
def _start_tricks(public: Public) -> None:
    public.phase, public.turn = TRICK, first_leader(public, public.caller)


@inlined
def _play(game: Game, slot: int) -> None:
    public = game.public
    seat = public.turn
    own = game.seats[seat]
    played = cards_in_slots(own.hand, 1 << slot)
    card = lowest_bit(played)
    own.hand ^= played
    public.played |= played
    public.play_cards[public.play_count], public.play_seats[public.play_count] = card, seat
    public.play_count += 1
    # Written without branches, which a processor cannot predict here.
    leads, led = public.on_table == 0, public.best_card
    public.voids[seat] |= ((played & suit_of(led) == 0) & (not leads)) << (led & 3)
    tops = leads | (beating(public, played) != 0)
    public.best_card += tops * (card - led)
    public.best_seat += tops * (seat - public.best_seat)
    public.on_table += 1
    if public.on_table < public.players:
        public.turn = left_of(public, seat)
        return

    public.on_table, public.turn = 0, public.best_seat
    public.trick += 1
    if public.caller != NOBODY and public.caller != public.best_seat:
        _award(public, CALL_STAKE, public.caller, -public.rules.chicago_points)
        _end_round(game)
    elif public.trick == public.rules.hand_size:
        _score_last_trick(game)
        _end_round(game)


@compiled
def _score_last_trick(game: Game) -> None:
    public, rules = game.public, game.public.rules
    points = rules.last_trick_points + (rules.deuce_bonus if public.best_card < 4 else 0)
    if public.caller == NOBODY:
        _award(public, LAST_TRICK, public.best_seat, points)
    else:
        extra = points if rules.chicago_adds_last_trick else 0
        _award(public, CALL_STAKE, public.caller, rules.chicago_points + extra)
    if public.phase != GAME_OVER and (public.caller == NOBODY or rules.chicago_scores_hand):
        _score_best_hand(game, FINAL_HAND)


@compiled
def _score_best_hand(game: Game, source: int) -> None:
    public = game.public
    best, scorer, seat = 0, NOBODY, public.dealer
    for _ in range(public.players):
        seat = left_of(public, seat)
        value = strength(game.seats[seat].poker_hand)
        if source != FINAL_HAND and category_of(value) >= category_of(best):
            public.announced[source, seat] = category_of(value)
        if value >= best:
            best, scorer = value, seat if value > best else NOBODY
    if source != FINAL_HAND:
        public.scorings += 1
    if scorer == NOBODY or category_of(best) < PAIR:
        return
    four = category_of(best) == FOUR_OF_A_KIND
    if four and public.rules.four_of_a_kind == HOLDERS_CHOICE:
        public.phase, public.turn, public.awarded_to[source] = CHOICE, scorer, scorer
        return
    if four and public.rules.four_of_a_kind == POINTS_AND_RESET:
        _reset_rivals(public, source, scorer)
    _award(public, source, scorer, public.rules.hand_points[category_of(best)])


@inlined
def _reset_rivals(public: Public, source: int, scorer: int) -> None:
    public.resets |= 1 << source
    for seat in range(public.players):
        if seat != scorer and public.scores[seat] > 0:
            public.wiped[seat] += public.scores[seat]
            public.scores[seat] = 0


@compiled
def settle_choice(public: Public, reset: bool) -> None:
    """Give four of a kind the effect that its holder chose, and no more."""
    source, seat = source_to_choose(public), public.turn + 0
    public.phase, public.turn = DISCARD, left_of(public, public.dealer)
    if reset:
        _reset_rivals(public, source, seat)
    else:
        _award(public, source, seat, public.rules.hand_points[FOUR_OF_A_KIND])


@compiled
def _follow_custom(game: Game, action: int) -> None:
    public = game.public
    if public.phase == OPEN:
        answer_open_card(game, action == REFUSE)
        _pass_the_draw(game)
    else:
        settle_choice(public, action == RESET)
        if public.trick:
            _end_round(game)
        public.draw += public.phase == DISCARD
    _find_discarder(game)


@inlined
def _award(public: Public, source: int, seat: int, points: int) -> None:
    public.awards[source], public.awarded_to[source] = points, seat
    public.scores[seat] += points
    if public.scores[seat] >= public.rules.target and not public.rules.win_at_round_end:
        public.phase, public.turn, public.winner = GAME_OVER, NOBODY, seat


@compiled
def _end_round(game: Game) -> None:
    public = game.public
    if public.phase in (GAME_OVER, CHOICE):
        return
    last = public.round == public.rules.rounds
    if last or public.rules.win_at_round_end:
        best = ALWAYS if last else public.rules.target - 1
        for seat in range(public.players):
            if public.scores[seat] >= best:
                public.winner = seat if public.scores[seat] > best else NOBODY
                best = public.scores[seat]
    decided = last or public.winner != NOBODY
    public.truncated = not decided and public.round >= public.rules.max_rounds
    public.phase, public.turn = GAME_OVER if decided or public.truncated else ROUND_OVER, NOBODY
    game.stacked = 0
