"""The rules of the card game, sentence by sentence, on stacked decks."""

import dataclasses
from collections import Counter

import pytest

from chicago_env import Rules, cards_env, hand_category, hand_strength
from chicago_env.cards.notation import CARDS
from support.card_tables import Table

# Hands of no category, with no card in common. WINNER takes every trick from LOSER and THIRD.
WINNER = "Ac Kc Qc Jc 9d"
LOSER = "2c 3c 4d 5d 7h"
THIRD = "2h 3h 4s 6s 8h"
FOURTH = "2s 3s 5h 7s 9h"
PAIR = "8s 8d Kh Js 6h"
TRIPS = "Th Ts Td Qh 2d"
SWEEP = "Ac 2c Kc 3c Qc 4d Jc 7h 9d 5d"


def cards(text):
    return tuple(sorted(text.split(), key=CARDS.index))


def movers(table, count):
    """The seats that make the next moves, when each makes its first legal one."""
    seats = []
    for _ in range(count):
        seats.append(table.view().seat)
        table.move(next(iter(table.view().moves)))
    return seats


class TestTheTable:
    @pytest.mark.parametrize("players", [2, 3, 4])
    def test_the_first_dealer_is_drawn_at_random(self, players):
        env, dealers = cards_env(players), Counter()
        for seed in range(150 * players):
            env.reset(seed=seed)
            dealers[env.view("player_0").dealer] += 1
        assert len(dealers) == players
        assert all(110 < count < 190 for count in dealers.values())

    def test_the_deal_passes_left_and_wraps(self):
        table = Table(WINNER, LOSER, THIRD, target=1000)
        assert [table.finish_round().view().dealer for _ in range(4)] == [0, 1, 2, 0]

    def test_cards_are_dealt_one_at_a_time_from_the_dealers_left(self):
        env = cards_env(3)
        env.reset(options={"dealer": 1, "deck": CARDS})
        hands = [env.view(f"player_{seat}").hand for seat in (2, 0, 1)]
        assert hands == [CARDS[0:15:3], CARDS[1:15:3], CARDS[2:15:3]]

    def test_the_shuffle_is_even(self):
        env, dealt = cards_env(4), Counter()
        env.reset(seed=0)
        for _ in range(1300):
            env.reset()
            dealt.update(env.view("player_3").hand)
        # Chi-squared with 51 degrees of freedom passes 88 once in a thousand times.
        assert sum((dealt[card] - 125) ** 2 / 125 for card in CARDS) < 88

    def test_each_round_is_shuffled_afresh(self):
        table = Table(WINNER, LOSER, target=1000)
        assert len({table.finish_round().view(0).hand for _ in range(4)} | {cards(WINNER)}) == 5


class TestDraws:
    def test_three_draws_go_in_order(self):
        table = Table(WINNER, LOSER, THIRD)
        for draw in (1, 2, 3):
            assert (table.view().phase, table.view().draw) == ("discard", draw)
            assert movers(table, 3) == [0, 1, 2]
        assert table.view().phase == "trick"

    def test_any_0_to_5_cards_may_go(self):
        sizes = Counter(len(move.split()) - 1 for move in Table(WINNER, LOSER).view().moves)
        assert sizes == {0: 1, 1: 5, 2: 10, 3: 10, 4: 5, 5: 1}

    def test_as_many_are_taken_from_the_stock_at_once(self):
        table = Table(WINNER, LOSER, stock="2s 3s 4s").move("discard Ac 9d")
        assert table.view(0).hand == cards("Kc Qc Jc 2s 3s")
        assert table.move("discard 7h").view(1).hand == cards("2c 3c 4d 5d 4s")

    def test_the_best_hand_scores_after_the_first_two_draws_but_not_the_third(self):
        table = Table(PAIR, LOSER)
        assert table.move("keep").scores == (0, 0)
        assert [table.move("keep").scores for _ in range(5)] == [(1, 0)] * 2 + [(2, 0)] * 3

    def test_discards_are_face_down_but_their_number_is_public(self):
        one = Table(WINNER, LOSER).move("discard Ac Kc")
        other = Table(WINNER, LOSER).move("discard Qc 9d")
        assert one.view(1) == other.view(1)
        assert one.view(1).drawn == ((2,), ())
        assert (one.view(0).discarded, one.view(1).discarded) == (("Kc", "Ac"), ())


class TestReshuffles:
    def exhausted(self):
        """Four seats have drawn 30 of the 32 cards in the stock."""
        table = Table(WINNER, LOSER, THIRD, FOURTH, target=1000).move(*[31] * 6)
        views = [table.view(seat) for seat in range(4)]
        pile = {card for view in views for card in view.discarded}
        return table, pile, set(CARDS) - pile - {card for view in views for card in view.hand}

    def test_the_pile_becomes_the_stock_without_the_cards_being_discarded(self):
        table, pile, stock = self.exhausted()
        assert (len(pile), len(stock)) == (30, 2)
        discarding = set(table.view(2).hand)
        hand = set(table.move(31).view(2).hand)
        assert stock < hand < stock | pile
        # The other 27 cards of the old pile come before any that were discarded since.
        for seat in (3, 0, 1, 2, 3):
            assert set(table.move(31).view(seat).hand) <= pile - discarding

    def test_the_cards_being_discarded_start_the_next_pile(self):
        table, _, _ = self.exhausted()
        discarding = table.view(2).hand
        pile = int(table.move(31).env._game["pile"][0])
        assert pile == sum(1 << CARDS.index(card) for card in discarding)

    def test_a_stock_that_just_suffices_is_not_reshuffled(self):
        table, _, stock = self.exhausted()
        assert stock < set(table.move(3).view(2).hand)
        assert not table.env._game["public"]["reshuffled"]

    @pytest.mark.parametrize(("players", "exhausted"), [(2, False), (3, True), (4, True)])
    def test_only_three_or_four_can_exhaust_the_stock(self, players, exhausted):
        table = Table(*(WINNER, LOSER, THIRD, FOURTH)[:players], target=1000)
        table.move(*[31] * 3 * players)
        assert table.env._game["public"]["reshuffled"] == exhausted


class TestPokerHands:
    @pytest.mark.parametrize(
        ("hand", "category", "points"),
        [
            ("As Kd 9s 8s 6h", "high_card", 0),
            ("As Ad 9s 8s 6h", "pair", 1),
            ("As Ad 9s 9h 6h", "two_pair", 2),
            ("As Ad Ah 8s 6h", "three_of_a_kind", 3),
            ("As Kd Qs Js Th", "straight", 4),
            ("As Ks 9s 8s 6s", "flush", 5),
            ("As Ad Ah 8s 8h", "full_house", 6),
            ("As Ad Ah Ac 6h", "four_of_a_kind", 7),
            ("Ks Qs Js Ts 9s", "straight_flush", 8),
            ("As 2s 3s 4s 5s", "straight_flush", 8),
            ("As Ks Qs Js Ts", "royal_flush", 52),
        ],
    )
    def test_points(self, hand, category, points):
        assert hand_category(hand) == category
        assert Table(LOSER, hand).move("keep", "keep").scores == (0, points)

    def test_only_the_best_hand_scores(self):
        assert Table(PAIR, TRIPS).move("keep", "keep").scores == (0, 3)

    def test_the_last_kicker_decides(self):
        assert Table("8s 8d Kh Js 2h", "8c 8h Kd Jd 3c").move("keep", "keep").scores == (0, 1)

    def test_an_exact_tie_scores_nothing_whatever_the_suits(self):
        table = Table("8s 8d Kh Js 6h", "8c 8h Kd Jd 6c", "2s 2d 4h 5s 7s").move(*["keep"] * 3)
        assert (table.scores, table.view().scorers) == ((0, 0, 0), (None,))

    def test_a_tie_below_the_best_hand_does_not_matter(self):
        table = Table("8s 8d Kh Js 6h", "8c 8h Kd Jd 6c", TRIPS).move(*["keep"] * 3)
        assert table.scores == (0, 0, 3)

    def test_the_wheel_is_the_lowest_straight(self):
        wheel = hand_strength("As 2d 3c 4c 5h")
        assert hand_strength("As Ad Ah Ks Qs") < wheel < hand_strength("2d 3c 4c 5h 6h")

    @pytest.mark.parametrize("hand", ["Ks As 2d 3c 4c", "Qh Ks As 2d 3c", "Jh Qh Ks As 2d"])
    def test_straights_do_not_wrap(self, hand):
        assert hand_category(hand) == "high_card"


class TestAnnouncing:
    @pytest.mark.parametrize(
        ("hands", "announced", "scorer"),
        [
            ((LOSER, PAIR, TRIPS), (None, "pair", "three_of_a_kind"), 2),
            ((TRIPS, PAIR, LOSER), ("three_of_a_kind", None, None), 0),
            ((PAIR, "2s 2h 4h 5s 7s", LOSER), ("pair", "pair", None), 0),
            ((WINNER, LOSER, THIRD), (None, None, None), None),
        ],
    )
    def test_a_pair_or_better_is_announced_unless_beaten_already(self, hands, announced, scorer):
        view = Table(*hands).keep_all().view(2)
        assert (view.announced, view.scorers) == ((announced,) * 2, (scorer,) * 2)

    def test_ranks_are_not_public(self):
        eights, aces = Table(PAIR, LOSER), Table("As Ad Kh Js 6h", LOSER)
        assert eights.keep_all().view(1) == aces.keep_all().view(1)

    @pytest.mark.parametrize("draws_kept", [1, 2])
    def test_a_scorer_who_breaks_the_hand_up_shows_all_five_cards(self, draws_kept):
        table = Table(PAIR, LOSER).move(*["keep"] * 2 * draws_kept, "discard 8s")
        assert table.view(1).shown == ((0, cards(PAIR)),)

    @pytest.mark.parametrize(
        ("hand", "discard", "shown"),
        [
            (PAIR, "Kh Js 6h", False),
            ("8s 8d Kh Ks 6h", "6h", False),
            ("8s 8d Kh Ks 6h", "8d", True),
            (TRIPS, "Qh 2d", False),
            ("8s 8d 8h 8c 6h", "6h", False),
            ("8s 8d 8h 6s 6h", "6h", True),
            ("8s 9d Th Js Qh", "8s", True),
            ("2s 6s 9s Js Ks", "2s", True),
        ],
    )
    def test_only_a_kicker_is_free_to_go(self, hand, discard, shown):
        table = Table(hand, LOSER).move("keep", "keep", f"discard {discard}")
        assert bool(table.view(1).shown) == shown

    def test_which_cards_then_go_is_not_shown(self):
        one, other = (Table(PAIR, LOSER).move("keep", "keep", f"discard {c}") for c in ("8s", "8d"))
        assert one.view(1) == other.view(1)

    def test_a_hand_that_did_not_score_is_not_shown(self):
        assert Table(PAIR, TRIPS).move("keep", "keep", "discard 8s").view(1).shown == ()

    def test_only_the_draw_just_after_the_scoring_counts(self):
        table = Table(PAIR, "2c 2h 4d 5d 7h", stock="2s").move("keep", "keep", "keep", "discard 7h")
        assert table.view().scorers == (0, 1)
        assert table.move("discard 8s").view(1).shown == ()


class TestTricks:
    def test_the_dealers_left_leads_first_and_then_each_winner(self):
        table = Table(LOSER, WINNER, THIRD).keep_all()
        assert movers(table, 6) == [0, 1, 2, 1, 2, 0]

    def test_the_led_suit_must_be_followed(self):
        table = Table(WINNER, LOSER).keep_all().play("Ac")
        assert list(table.view().moves) == ["play 2c", "play 3c"]
        with pytest.raises(ValueError, match=r"play 7h.*hold a club and must follow suit"):
            table.play("7h")

    def test_a_seat_without_the_suit_plays_any_card_and_there_are_no_trumps(self):
        table = Table(LOSER, "As Ah Ad Ks Kh").keep_all().play("2c")
        assert len(table.view().moves) == 5
        assert table.play("As").view().seat == 0

    def test_the_ace_is_high(self):
        assert Table("Ks 2c 3c 4d 7h", "As 2d 3d 5h 8h").keep_all().play("Ks As").view().seat == 1

    def test_cards_played_are_public(self):
        view = Table(WINNER, LOSER, THIRD).keep_all().play("Ac 2c").view(2)
        assert view.plays == ((0, "Ac"), (1, "2c"))

    def test_only_the_last_trick_scores(self):
        table = Table("Ac Kc Qc Jc 3d", LOSER).keep_all().play("Ac 2c Kc 3c Qc 7h Jc 4d")
        assert table.scores == (0, 0)
        assert table.play("3d 5d").scores == (0, 5)

    def test_the_hand_held_before_the_tricks_scores_last(self):
        table = Table(WINNER, LOSER, stock="5s").move(*["keep"] * 5, "discard 7h")
        assert table.scores == (0, 0)
        assert table.play("Ac 2c Kc 3c Qc 4d Jc 5s 9d 5d").scores == (5, 1)

    def test_a_forced_card_is_still_asked_for(self):
        table = Table(WINNER, LOSER).keep_all().play("Ac 2c Kc")
        assert dict(table.view(1).moves) == {"play 3c": 32}


class TestWinning:
    def test_the_game_ends_the_instant_that_52_is_reached(self):
        view = Table(LOSER, PAIR, scores=[0, 51], no_draw_from=None).move("keep", "keep").view()
        assert (view.phase, view.winner, view.scores, view.plays) == ("over", 1, (0, 52), ())

    def test_51_is_not_enough(self):
        view = Table(WINNER, LOSER, scores=[46, 0], no_draw_from=None).finish_round().view()
        assert (view.scores, view.finished) == ((51, 0), False)

    def test_the_last_trick_beats_a_final_hand(self):
        table = Table(WINNER, "2c 3c 4d 5d 5s", scores=[47, 51], draws=1).finish_round()
        assert (table.view().winner, table.scores) == (0, (52, 51))


class TestChicago:
    def called(self, *hands, **rules):
        scores = [15] + [0] * (len(hands) - 1)
        return Table(*hands, scores=scores, draws=1, **rules).keep_all().move("chicago")

    def test_only_seats_with_15_are_asked_and_in_order(self):
        table = Table(WINNER, LOSER, THIRD, FOURTH, scores=[14, 15, 0, 30]).keep_all()
        assert (table.view().phase, list(table.view().moves)) == ("call", ["pass", "chicago"])
        assert movers(table, 2) == [1, 3]
        assert (table.view().phase, table.view().caller) == ("trick", None)

    def test_points_won_earlier_in_the_round_count(self):
        assert Table(LOSER, PAIR, scores=[14, 13]).keep_all().view(1).moves.keys() == {
            "pass",
            "chicago",
        }

    def test_the_first_call_ends_the_asking_and_the_lead_does_not_change(self):
        view = (
            Table(LOSER, WINNER, THIRD, scores=[20] * 3).keep_all().move("pass", "chicago").view()
        )
        assert (view.phase, view.caller, view.seat) == ("trick", 1, 0)

    def test_five_tricks_earn_15_in_place_of_5_and_the_final_hand_scores(self):
        table = self.called(WINNER, "2c 3c 4d 5d 5s").finish_round()
        assert table.scores == (30, 1)

    def test_the_first_lost_trick_costs_15_once_everyone_has_played(self):
        table = self.called(LOSER, WINNER, PAIR).play("2c Ac")
        assert (table.scores, table.view().round) == ((15, 0, 0), 1)
        assert (table.play("6h").scores, table.view().round) == ((0, 0, 0), 2)

    def test_losing_the_fifth_trick_gives_nobody_the_trick_or_the_hand(self):
        table = self.called("Ac Kc Qc Jc 3d", "2c 3c 4d 5d 5s")
        assert table.play("Ac 2c Kc 3c Qc 5s Jc 4d 3d 5d").scores == (0, 0)

    def test_caller_leads(self):
        table = Table(LOSER, WINNER, scores=[0, 15], caller_leads=True).keep_all()
        assert table.move("chicago").view().seat == 1

    def test_chicago_points(self):
        assert self.called(WINNER, LOSER, chicago_points=20).play(SWEEP).scores == (35, 0)
        assert self.called(LOSER, WINNER, chicago_points=20).play("2c Ac").scores == (-5, 0)

    @pytest.mark.parametrize(("minimum", "asked"), [(None, [0, 1]), (0, [1]), (3, [1]), (4, [])])
    def test_chicago_minimum(self, minimum, asked):
        table = Table(WINNER, LOSER, scores=[-15, 3], chicago_minimum=minimum).keep_all()
        assert movers(table, len(asked)) == asked
        assert table.view().phase == "trick"

    def test_chicago_adds_last_trick_in_one_award(self):
        table = self.called(WINNER, LOSER, chicago_adds_last_trick=True, target=30).play(SWEEP)
        assert table.view().awards == (("chicago", 0, 20),)

    def test_chicago_scores_hand(self):
        table = self.called(WINNER, "2c 3c 4d 5d 5s", chicago_scores_hand=False).finish_round()
        assert table.scores == (30, 0)

    @pytest.mark.parametrize(("adds", "score"), [(False, 30), (True, 42)])
    def test_the_deuce_bonus_comes_only_with_the_last_tricks_points(self, adds, score):
        table = self.called("Ac Kc Qc Jc 2s", LOSER, deuce_bonus=7, chicago_adds_last_trick=adds)
        assert table.play("Ac 2c Kc 3c Qc 4d Jc 5d 2s 7h").scores == (score, 0)


class TestThe46Rule:
    def test_a_seat_with_46_is_not_asked_to_discard(self):
        table = Table(WINNER, LOSER, THIRD, scores=[45, 46, 0])
        assert table.view().locked == (False, True, False)
        assert movers(table, 6) == [0, 2] * 3
        assert table.view().drawn[1] == (0, 0, 0)

    def test_passing_46_in_mid_round_counts_from_the_next_round(self):
        table = Table(PAIR, WINNER, scores=[45, 0]).move("keep", "keep")
        assert (table.scores, table.view().seat, table.view().phase) == ((46, 0), 0, "discard")
        table = Table(WINNER, LOSER, scores=[41, 0]).finish_round()
        assert table.view().locked == (True, False)

    def test_a_locked_hand_still_scores(self):
        assert Table(PAIR, LOSER, scores=[46, 0]).move("keep").scores == (47, 0)

    def test_a_failed_chicago_gives_the_discards_back(self):
        table = Table(LOSER, WINNER, scores=[46, 0]).keep_all().move("chicago").play("2c Ac")
        assert (table.scores, table.view().locked) == ((31, 0), (False, False))

    @pytest.mark.parametrize(("threshold", "locked"), [(42, (True, False)), (None, (False, False))])
    def test_no_draw_from(self, threshold, locked):
        assert Table(WINNER, LOSER, scores=[51, 41], no_draw_from=threshold).view().locked == locked

    def test_a_game_can_end_without_a_decision(self):
        env = Table(PAIR, LOSER, scores=[50, 46]).env
        assert env.terminations == {"player_0": True, "player_1": True}
        assert env.rewards == {"player_0": 1, "player_1": -1}
        assert env.last()[1] == 1


class TestOtherHouseRules:
    def test_the_defaults(self):
        assert dataclasses.asdict(Rules()) == {
            "target": 52,
            "draws": 3,
            "no_draw_from": 46,
            "hand_points": (1, 2, 3, 4, 5, 6, 7, 8, 52),
            "last_trick_points": 5,
            "deuce_bonus": 0,
            "chicago_points": 15,
            "chicago_minimum": 15,
            "caller_leads": False,
            "chicago_adds_last_trick": False,
            "chicago_scores_hand": True,
            "win_at_round_end": False,
            "max_rounds": 100,
            "open_card": False,
            "four_of_a_kind": "points",
            "ranks": 13,
            "suits": 4,
            "hand_size": 5,
            "rounds": None,
        }

    def test_presets(self):
        assert cards_env(rules="standard").rules == Rules()
        assert cards_env(rules="Swedish").rules == Rules(caller_leads=True, no_draw_from=42)
        assert cards_env(rules={"preset": "swedish", "draws": 2}).rules.draws == 2

    @pytest.mark.parametrize("draws", [1, 2, 3])
    def test_the_best_hand_scores_after_every_draw_but_the_last(self, draws):
        table = Table(PAIR, LOSER, draws=draws).keep_all()
        assert (table.view().drawn[0], table.scores) == ((0,) * draws, (draws - 1, 0))

    def test_target_and_hand_points(self):
        view = Table(TRIPS, LOSER, target=30, hand_points=range(10, 100, 10)).keep_all().view()
        assert (view.winner, view.scores) == (0, (30, 0))

    @pytest.mark.parametrize(("last", "points"), [("2s", 9), ("3s", 2)])
    def test_last_trick_points_and_deuce_bonus(self, last, points):
        table = Table(f"Ac Kc Qc Jc {last}", LOSER, last_trick_points=2, deuce_bonus=7).keep_all()
        assert table.play(f"Ac 2c Kc 3c Qc 4d Jc 5d {last} 7h").scores == (points, 0)

    @pytest.mark.parametrize(("rival", "winner"), [(49, 0), (50, None), (51, 1)])
    def test_win_at_round_end_gives_it_to_the_highest_and_ties_play_on(self, rival, winner):
        table = Table(
            WINNER, "2c 3c 4d 5d 5s", scores=[48, rival], win_at_round_end=True, no_draw_from=None
        ).keep_all()
        assert (table.view().phase, table.scores) == ("call", (48, rival + 2))
        view = table.finish_round().view()
        assert (view.scores, view.winner) == ((53, rival + 3), winner)
        assert view.finished == (winner is not None)

    def test_max_rounds_truncates_with_no_winner(self):
        table = Table(WINNER, LOSER, max_rounds=2, target=1000).finish_round()
        assert not table.view().finished
        view = table.finish_round().view()
        assert (view.finished, view.winner, view.round) == (True, None, 2)

    def test_a_win_in_the_last_round_is_a_win(self):
        table = Table(WINNER, LOSER, max_rounds=1, target=5).finish_round()
        assert table.env.last()[1:4] == (1, True, False)

    @pytest.mark.parametrize(
        ("field", "value"),
        [
            *((field.name, "many") for field in dataclasses.fields(Rules)),
            *((name, -1) for name in ("no_draw_from", "last_trick_points", "deuce_bonus")),
            *((name, -1) for name in ("chicago_points", "chicago_minimum")),
            *(("target", value) for value in (0, 52.5, True, None, 10**30, float("nan"))),
            *(("hand_points", value) for value in ([1] * 8, [-1] * 9, 5, set(range(9)))),
            ("draws", 0),
            ("draws", 4),
            ("max_rounds", 0),
            ("caller_leads", 1),
        ],
    )
    def test_a_bad_value_names_its_field(self, field, value):
        with pytest.raises(ValueError, match=field):
            Rules(**{field: value})

    @pytest.mark.parametrize(
        ("rules", "message"),
        [("sweedish", "mean 'swedish'"), ({"targt": 3}, "mean 'target'"), (5, "must be Rules")],
    )
    def test_unknown_rules_are_refused(self, rules, message):
        with pytest.raises(ValueError, match=message):
            cards_env(rules=rules)
