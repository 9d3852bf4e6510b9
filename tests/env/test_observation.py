import hashlib
import itertools
import pickle
import random

import numpy as np
import pytest

from chicago_env import BatchEnv, hand_category
from chicago_env.cards.hands import CATEGORIES
from chicago_env.cards.layout import OBSERVATION
from chicago_env.cards.notation import CARDS, RANKS, SUITS, mask_of, names_of
from chicago_env.cards.view import knowledge_in
from support.card_tables import Table, random_positions

STRAIGHTS = [set("A23456789TJQKA"[low : low + 5]) for low in range(10)]


def rank(card):
    return RANKS.index(card[0])


def some_views(seed, games, every):
    for env in itertools.islice(random_positions(seed, games), 0, None, every):
        yield from map(env.view, env.possible_agents)


def expected_slots(view, poker_hand, combination, unseen):
    others = [(seat, card) for seat, card in view.plays if seat != view.seat]
    for card in view.hand:
        mates, hidden = ([c for c in cs if c[1] == card[1]] for cs in (view.hand, unseen))
        higher = [c for c in hidden if rank(c) > rank(card)]
        led = [c for _, c in view.trick if c[1] == view.trick[0][1][1]]
        near = [s for s in STRAIGHTS if len(s & {c[0] for c in poker_hand}) >= 4]
        void = {seat for seat, suit in voids(view) if suit == card[1] and seat != view.seat}
        yield {
            "held": 1,
            "rank": rank(card) / 12,
            "suit": SUITS.index(card[1]) / 3,
            "rank_mates": (sum(c[0] == card[0] for c in view.hand) - 1) / 2,
            "in_combination": card in combination,
            "rank_unseen": sum(c[0] == card[0] for c in unseen) / 3,
            "suit_mates": (len(mates) - 1) / 4,
            "flush_draw": len(mates) >= 4,
            "straight_draw": sum(card[0] in straight for straight in near) / 2,
            "higher_held": sum(rank(c) > rank(card) for c in mates) / 2,
            "higher_unseen": len(higher) / 6,
            "lower_unseen": (len(hidden) - len(higher)) / 6,
            "unbeatable": not higher,
            "suit_topped": all(rank(c) < rank(mates[-1]) for c in hidden),
            "playable": f"play {card}" in view.moves,
            "beats_trick": bool(led) and all(c[1] == card[1] and rank(c) < rank(card) for c in led),
            "rivals_void": len(void) / (len(view.scores) - 1),
            "suit_played": sum(c[1] == card[1] for _, c in others) / 2,
        }


def voids(view):
    players = len(view.scores)
    led = [view.plays[index - index % players][1][1] for index in range(len(view.plays))]
    return {(seat, suit) for (seat, c), suit in zip(view.plays, led, strict=True) if c[1] != suit}


def expected_seats(view, best):
    rules, players = view.rules, len(view.scores)
    for seat in [(view.seat + place) % players for place in range(players)]:
        score, played = view.scores[seat], [card for s, card in view.plays if s == seat]
        lock, minimum = rules.no_draw_from, rules.chicago_minimum
        yield {
            "seated": 1,
            "score": np.clip(score / rules.target, -8, 8),
            "near_target": np.clip(1 - (rules.target - score) / 20, 0, 1),
            "near_lock": 0 if lock is None else np.clip(1 - (lock - score) / 10, 0, 1),
            "may_call": minimum is None or score >= minimum,
            "locked": view.locked[seat],
            "dealer": seat == view.dealer,
            "caller": seat == view.caller,
            "winning": best is not None and seat == best[0],
            "voids": sum(s == seat for s, _ in voids(view)) / 2,
            "last_rank": (rank(played[-1]) + 1) / 13 if played else 0,
        }


def test_each_feature_means_what_the_layout_says():
    for view in some_views(seed=0, games=60, every=5):
        got, rules, players = view.observation.view(OBSERVATION)[0], view.rules, len(view.scores)
        poker_hand = [*view.hand, *(card for seat, card in view.plays if seat == view.seat)]
        level = CATEGORIES.index(hand_category(poker_hand))
        paired = [c for c in poker_hand if sum(d[0] == c[0] for d in poker_hand) > 1]
        combination = poker_hand if level and not paired else paired
        dead = names_of(knowledge_in(view)["own"]["dead"][0])
        assert set(dead) <= set(view.discarded)
        assert got["reshuffled"] or len(dead) == len(view.discarded)
        unseen = set(CARDS) - {*view.hand, *dead, *(card for _, card in view.plays)}
        followed = [play for play in view.trick if play[1][1] == view.trick[0][1][1]]
        best = max(followed, key=lambda play: rank(play[1]), default=None)

        expected = np.zeros((), OBSERVATION)
        for rows in (
            expected_slots(view, poker_hand, combination, unseen),
            expected_seats(view, best),
        ):
            for index, row in enumerate(rows):
                for name, value in row.items():
                    expected[name][index] = value
        in_tricks = view.phase == "trick"
        expected["phase"] = [view.phase == phase for phase in ("discard", "call", "trick")]
        expected["draws_left"][rules.draws - view.draw] = view.phase == "discard"
        expected["trick"][len(view.plays) // players % 5] = in_tricks
        expected["players"][players - 2] = expected["category"][min(level, 5)] = 1
        if view.announced:
            claims = [c for seat, c in enumerate(view.announced[-1]) if c and seat != view.seat]
            claimed = max(map(CATEGORIES.index, claims), default=0)
            expected["standing"][1 + np.sign(level - claimed)] = 1
        expected["hand_points"] = min((0, *rules.hand_points)[level] / 8, 2)
        expected["combination_rank"] = (max(map(rank, combination), default=-1) + 1) / 13
        caller = view.seat if view.phase in ("discard", "call") else view.caller
        first = caller if rules.caller_leads and caller is not None else (view.dealer + 1) % players
        expected["leads_first"] = first == view.seat
        expected["leading"] = in_tricks and not view.trick
        expected["to_follow"] = in_tricks * (players - 1 - len(view.trick)) / 3
        expected["best_rank"] = (rank(best[1]) + 1) / 13 if best else 0
        expected["called"] = view.caller is not None
        rival = max(score for seat, score in enumerate(view.scores) if seat != view.seat)
        expected["lead"] = np.clip(2 * (view.scores[view.seat] - rival) / rules.target, -8, 8)
        expected["round"] = view.round / rules.max_rounds
        expected["scorings"] = len(view.announced) / 2
        # The next test reads these.
        for name in ("drawn", "announced", "scored", "plays", "discards", "shown", "reshuffled"):
            expected[name] = got[name]
        close = np.isclose(expected.reshape(1).view(np.float32), view.observation, atol=1e-6)
        assert close.all(), [n for n in OBSERVATION.names if not np.allclose(expected[n], got[n])]


def decode(observation, seat, rules):
    """The view's fields, from the array alone."""
    got = observation.view(OBSERVATION)[0]
    players = int(got["seated"].sum())

    def counts(name, unit):
        return np.rint(got[name] * unit).astype(int)

    def by_seat(values):
        return np.roll(values[..., :players], seat, axis=-1)

    def flagged(values):
        return next(iter(np.flatnonzero(by_seat(values)).tolist()), None)

    def cards(numbers):
        return tuple(CARDS[number - 1] for number in numbers if number)

    scorings = counts("scorings", 2)
    scorers = tuple(map(flagged, got["scored"][:scorings]))
    dealer, caller = flagged(got["dealer"]), flagged(got["caller"])
    plays, leader = [], caller if caller is not None and rules.caller_leads else dealer + 1
    for numbers in by_seat(counts("plays", 52).T):
        order = [(leader + offset) % players for offset in range(players)]
        trick = [(s, CARDS[numbers[s] - 1]) for s in order if numbers[s]]
        following = [(rank(card), s) for s, card in trick if card[1] == trick[0][1][1]]
        plays, leader = plays + trick, max(following, default=(0, 0))[1]
    return {
        "phase": ("over", "discard", "call", "trick")[int(got["phase"] @ [1, 2, 3])],
        "round": counts("round", rules.max_rounds),
        "dealer": dealer,
        "caller": caller,
        "hand": cards((4 * counts("rank", 12) + counts("suit", 3) + 1) * counts("held", 1)),
        "locked": tuple(by_seat(got["locked"]) == 1),
        "discarded": cards(counts("discards", 52).flat),
        "drawn": tuple(tuple(row[row > 0] - 1) for row in by_seat(counts("drawn", 4)).T),
        "announced": tuple(
            tuple(CATEGORIES[level] if level else None for level in row)
            for row in by_seat(counts("announced", 3))[:scorings]
        ),
        "scorers": scorers,
        "shown": tuple(
            (scorers[line], cards(row)) for line, row in enumerate(counts("shown", 52)) if row.any()
        ),
        "plays": tuple(plays),
        "scores": tuple(by_seat(counts("score", rules.target))),
        "draw": rules.draws - got["draws_left"].argmax() if got["phase"][0] else None,
    }


def test_the_observation_loses_nothing_that_the_view_holds_about_the_round():
    for view in some_views(seed=1, games=60, every=5):
        decoded = decode(view.observation, view.seat, view.rules)
        expected = {name: getattr(view, name) for name in decoded}
        limit = 8 * view.rules.target
        expected["scores"] = tuple(np.clip(view.scores, -limit, limit))
        expected["draw"] = view.draw if view.phase == "discard" else None
        assert decoded == expected


def test_cards_that_a_seat_cannot_see_change_nothing_that_it_is_given():
    rng = random.Random(0)
    for env in itertools.islice(random_positions(seed=2, games=40), 0, None, 5):
        seat = rng.randrange(env.players)
        agent, game, saved = f"player_{seat}", env._game[0], env._game.tobytes()

        def given(agent=agent, env=env):
            return pickle.dumps((env.view(agent), env.observe(agent), env.infos[agent]))

        before = given()
        rivals = [game["seats"][other] for other in range(env.players) if other != seat]
        places = [(game, "stock"), (game, "pile"), *((rival, "hand") for rival in rivals)]
        hidden = [CARDS.index(card) for holder, name in places for card in names_of(holder[name])]
        rng.shuffle(hidden)
        for holder, name in places:
            holder[name] = mask_of(hidden.pop() for _ in names_of(holder[name]))
        for rival in rivals:
            rival["poker_hand"] = rival["dead"] = rival["discards"] = rng.getrandbits(52)
        game["key"], game["round_key"], game["order"] = rng.getrandbits(63), rng.getrandbits(63), 0
        assert given() == before
        env._game.view(np.uint8)[:] = np.frombuffer(saved, np.uint8)


def test_the_observation_is_relative_to_the_seat():
    def observations(dealer):
        table = Table("2c 3c 4d 5d 7h", "8s 8d Kh Js 6h", "Th Ts Td Qh 2d")
        scores = np.roll([20, 0, 46], dealer)
        table.env.reset(options={"dealer": dealer, "scores": scores, "deck": CARDS[::-1]})
        table.move(3, 7, 1, 0, 31, 2, "pass", "chicago", 32)
        return [table.view((dealer + place) % 3).observation for place in range(3)]

    assert np.array_equal(observations(0), observations(1))
    assert np.array_equal(observations(0), observations(2))


def digest(players, rules):
    batch, hashed = BatchEnv(48, players, rules, seed=7), hashlib.sha256()
    batch.reset()
    for _ in range(400):
        for array in batch.step(batch.sample_actions()):
            hashed.update(array.tobytes())
    return hashed.hexdigest()[:16]


@pytest.mark.parametrize(
    ("players", "rules", "expected"),
    [
        (2, "standard", "ed9b877d5d2bfe16"),
        (3, {"target": 20, "draws": 2}, "0abbf148f9b8c38b"),
        (4, "swedish", "1d0384e29c24f7bc"),
    ],
)
def test_version_1_and_the_deals_of_a_seed_never_change(players, rules, expected):
    assert digest(players, rules) == expected
