"""Witnesses: games that the core has played from the deal, and in which all that was said holds.

A round is first drafted without regard to the scores, by a policy or the sampler of hidden cards.
That tells what each seat gained, and so the scores at the deal. The core then plays the draft again
from those scores under the real rules, and the result is held against the question.
"""

import numpy as np

from chicago_agents.base.compiled import CompiledPolicy
from chicago_agents.base.playing import next_action
from chicago_env.cards import core
from chicago_env.cards.hands import STRAIGHT, category_of, strength
from chicago_env.cards.sets import DECK, random_card, slots_of_cards
from chicago_env.cards.state import (
    DISCARD,
    GAME,
    HAND_SIZE,
    NOBODY,
    ONLY_POINTS,
    ROUND_OVER,
    Game,
    Public,
)
from chicago_env.hidden.retrace import move_made
from chicago_env.hidden.sampler import CHAIN, next_game, start_chain
from chicago_env.jit import cold, compiled, inlined
from chicago_env.jit.intrinsics import lowest_bit, scratch_record
from chicago_env.rng import subkey
from chicago_lab.analysis.facts import Question, facts_hold, highest
from chicago_lab.analysis.guesses import ANY, LIKELY, OUTLINE, Outline
from chicago_lab.analysis.outlines import (
    begin_outline,
    finish_outline,
    set_up_with_scores,
    set_up_without_scores,
)

_SAMPLES_OF_AN_OUTLINE = 8


@compiled
def _replay(draft: Game, game: Game) -> bool:
    """Deal the draft's cards in a game that is set up, and make its moves if they are legal."""
    public = game.public
    for place in range(draft.taken):
        game.order[place] = draft.order[place]
    game.stacked = draft.taken
    core.deal(game)
    while public.phase < ROUND_OVER:
        action = move_made(draft.public, game, draft.seats[public.turn].discards[public.draw - 1])
        if action == NOBODY:
            game.stacked = game.taken
            return True
        if not core.is_legal(game, action):
            break
        core.apply(game, action)
    return False


@cold
def untold_tie(question: Question, public: Public) -> int:
    """The best category that tied exactly without both announcements being told, or 0."""
    found = 0
    for scoring in range(public.scorings):
        best, told = highest(public.announced[scoring]), 0
        for seat in range(public.players):
            told += question.announced[scoring, seat] == best
        if public.awarded_to[scoring] == NOBODY and told < 2:
            found = max(found, best)
    return found


@cold
def untold_strong_hand(question: Question, public: Public) -> bool:
    """Whether the asker scored with a straight or better that they neither told of nor hold."""
    found, held = False, category_of(strength(question.hand))
    for scoring in range(public.scorings):
        claim = public.announced[scoring, question.seat]
        told = question.announced[scoring, question.seat] == claim or question.shown[scoring] != 0
        if public.awarded_to[scoring] == question.seat and not told:
            found |= claim >= STRAIGHT and claim != held
    return found


@compiled
def _is_witness(question: Question, outline: Outline, draft: Game, key: int, game: Game) -> bool:
    """Fill `game` from a draft, and judge it."""
    set_up_without_scores(question, key, game)
    if not _replay(draft, game):
        return False
    for seat in range(question.players):
        outline.gains[seat] = game.public.scores[seat]
    if not (set_up_with_scores(question, outline, key, game) and _replay(draft, game)):
        return False
    for seat in range(question.players if outline.reach == LIKELY else 0):
        if game.public.locked[seat] != outline.know.public.locked[seat]:
            return False  # it could have drawn, and was given no chance to
    if outline.reach != ANY and untold_strong_hand(question, game.public):
        return False
    # Two royal flushes would explain away any scores, so a tie above a straight has to be told.
    most = STRAIGHT if outline.reach == ANY else 0
    return facts_hold(question, game) and untold_tie(question, game.public) <= most


@inlined
def _deal_draft(question: Question, outline: Outline, key: int, game: Game) -> None:
    """Deal the asker the outline's first hand, and keep their later cards out of the stock."""
    public, stock, own, seat = game.public, DECK, outline.hands[0], question.dealer
    core.set_up(game, question.rules, question.players, key)
    public.dealer, rules = question.dealer, public.rules
    rules.win_at_round_end, rules.open_card, rules.four_of_a_kind = True, False, ONLY_POINTS
    for draw in range(question.draws_made + 1):
        stock &= ~outline.hands[draw]
    for place in range(HAND_SIZE * question.players):
        seat = core.left_of(public, seat)
        public.scores[seat] = rules.no_draw_from if outline.know.public.locked[seat] else -1
        mine = seat == question.seat
        card = lowest_bit(own) if mine else random_card(stock, subkey(key, -1 - place))
        game.order[place], own, stock = card, own & ~(1 << card), stock & ~(1 << card)
    game.stacked = HAND_SIZE * question.players
    core.deal(game)
    game.stock = stock


@compiled
def _play_draft(
    question: Question, outline: Outline, policy: CompiledPolicy, key: int, game: Game
) -> None:
    """The draws up to the question: the asker's from the outline, and the rivals' by `policy`."""
    public = game.public
    _deal_draft(question, outline, key, game)
    while public.phase == DISCARD:
        for seat in range(question.players):
            public.scores[seat] = question.scores[seat]  # for the policy to go by
        if public.turn != question.seat:
            core.apply(game, next_action(game, policy, key))
        elif public.draw > question.draws_made:
            return
        else:
            before, after = outline.hands[public.draw - 1], outline.hands[public.draw]
            coming = after & ~before
            game.stock, game.stacked = game.stock | coming, game.taken
            while coming:
                game.order[game.stacked] = lowest_bit(coming)
                game.stacked += 1
                coming &= coming - 1
            core.apply(game, slots_of_cards(before, ~after))
    public.phase, public.turn = question.phase, question.seat  # a replay passes until then


@compiled
def _sample(question: Question, outline: Outline, key: int, games: np.ndarray) -> int:
    chain, draft, count = scratch_record(CHAIN), scratch_record(GAME), 0
    if start_chain(outline.know, 0, False, False, key, 1, chain):
        for sample in range(_SAMPLES_OF_AN_OUTLINE):
            if count < len(games):
                next_game(outline.know, chain, draft)
                count += _is_witness(question, outline, draft, subkey(key, sample), games[count])
    return count


@cold
def played_witnesses(
    questions: np.ndarray, policy: CompiledPolicy, root: int, tries: int, games: np.ndarray
) -> int:
    """Fill `games` with rounds that fit just as `policy` plays them, and give their number.

    It stands apart from `sampled_witnesses` so that a simple question never compiles the sampler.
    """
    outline, draft, count = scratch_record(OUTLINE), scratch_record(GAME), 0
    for attempt in range(tries):
        question, key = questions[attempt % len(questions)], subkey(root, attempt)
        if count < len(games) and begin_outline(question, LIKELY, subkey(key, 0), outline):
            _play_draft(question, outline, policy, subkey(key, 1), draft)
            count += _is_witness(question, outline, draft, subkey(key, 2), games[count])
    return count


@cold
def sampled_witnesses(
    questions: np.ndarray,
    reach: int,
    policy: CompiledPolicy,
    root: int,
    tries: int,
    games: np.ndarray,
) -> int:
    """Fill `games` by sampling the rivals' cards for random outlines, and give their number.

    Only the reach LIKELY uses `policy`: a round that it plays tells how many cards rivals draw.
    """
    outline, draft, count = scratch_record(OUTLINE), scratch_record(GAME), 0
    for attempt in range(tries):
        question, key = questions[attempt % len(questions)], subkey(root, attempt)
        if count < len(games) and begin_outline(question, reach, subkey(key, 0), outline):
            if reach == LIKELY:
                _play_draft(question, outline, policy, subkey(key, 1), draft)
            if finish_outline(question, draft, outline):
                key = subkey(key, 2 if reach == LIKELY else 1)
                count += _sample(question, outline, key, games[count:])
    return count
