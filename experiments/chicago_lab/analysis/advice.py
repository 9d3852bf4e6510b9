"""Advice on any position: each move's chance of winning, from the champion's play-outs."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.bots.champion import Champion
from chicago_agents.estimates.draws.exact import draw_odds
from chicago_agents.estimates.draws.tables import odds_tables
from chicago_agents.models.values import SeatedValues
from chicago_env.cards.hands import hand_category
from chicago_env.cards.notation import CARDS, names_of
from chicago_env.cards.rules import Rules, RulesLike, as_rules, has_full_size
from chicago_env.cards.state import GAME, HAND_SIZE
from chicago_env.cards.view import View, knowledge_in, view_of
from chicago_env.jit.helper import meanwhile
from chicago_env.records import Record
from chicago_env.rng import root_key
from chicago_lab.analysis.chances import chances_of_discards, outcomes_of_moves
from chicago_lab.analysis.games import assumption, believed, witnesses
from chicago_lab.analysis.playouts import OUTCOME, judge_discards, play_out
from chicago_lab.analysis.proof import fits_random_play, witness
from chicago_lab.analysis.question import Cards, Table, questions_of
from chicago_lab.analysis.reasons import (
    keeping_discards,
    natural_moves,
    reasons,
    seen_elsewhere,
    surprise,
)
from chicago_lab.play.saved import SavedGame, load_game

_GAMES = 4000
_KEY = root_key(0, "advice")


def _compile_the_champion() -> None:
    """All that advice needs once it has found games that fit."""
    champion, no_games = Champion().seated(Rules(), 2), np.zeros(0, GAME)
    play_out(no_games, 0, champion.policy, 0, 0, np.zeros(0, OUTCOME))
    judge_discards(no_games, champion.policy, 0, np.zeros(0))
    draw_odds(CARDS[:HAND_SIZE])


@meanwhile(_compile_the_champion)
def advise(
    cards: Cards | None = None,
    *,
    record: Record | str | os.PathLike[str] | None = None,
    rules: RulesLike = None,
    draw: int | None = None,
    call: bool = False,
    players: int | None = None,
    seat: int = 0,
    dealer: int | None = None,
    scores: Sequence[int] | None = None,
    discarded: Cards | None = None,
    drawn: Mapping[int, Sequence[int]] | None = None,
    announced: Mapping[int, Sequence[str | None]] | None = None,
    shown: Mapping[int, Cards] | None = None,
    caller: int | None = None,
    played: Cards | None = None,
) -> dict[str, Any]:
    """Rank the moves of a position by the chance of winning the game after each.

    Give either `cards`, with any arguments that describe the table, or a `record` alone. By default
    the position is the first draw of a two-player game in which you draw first and lead.

    - `cards`: the cards that you still hold.
    - `record`: a `Record`, or the file of a record or a saved game. The advice is for the seat to
      move at its end. The questions of the table customs can only be asked in this way.
    - `rules`: as for `chicago_env.cards_env`. A small deck and the rule `rounds` are refused; see
      `chicago_lab.solve` for those.
    - `draw`: which draw this is; by default, the earliest that the other arguments allow.
    - `call`: ask whether to call Chicago.
    - `players`: by default 2, or as many as there are `scores`.
    - `seat`, `dealer`: your seat, and the dealer's, which is by default the last.
    - `scores`: by seat, as they stand now. By default all had 0 at the deal, or with a call the
      least that allows one, and this round's points are added.
    - `discarded`: all your earlier discards of this round, with any open card that you refused; you
      may leave some out if your own `drawn` counts them. By default they are low cards that leave
      the odds as they are.
    - `drawn`: by seat, how many cards it took at each draw so far; by default, as `champion` would.
    - `announced`: by seat, its announcements from the first on, as in `{1: ["pass", "two_pair"]}`.
      You may give your own too.
    - `shown`: by seat, the scoring hand that it broke up. A rival whose announcements you give is
      taken to have shown none, if that fits.
    - `caller`: the seat that called Chicago.
    - `played`: all the cards played so far, in order, yours included. This or `caller` asks which
      card to play, and `""` asks for the first lead.

    It returns a dictionary that describes the position, with these keys among others:

    - `moves`: best first, each with its `move` and `win_chance`. A discard also has the exact
      `odds` of its draw, the same as `fractions`, and its `worth`, which is 0 for the best and
      otherwise about how many points it lies behind, as a negative number. The move `chicago` has
      the chance of `all_five_tricks`.
    - `why`: the reasons for the best move, as sentences.
    - `reason`: `None`, unless the best move looks wrong. It then says what does, and repeats `why`.
    - `scores`, `scores_known`: without given scores, the announcements may not tell who scored. The
      chances then average over who may have, `scores` has the least that each seat can have, and
      `scores_known` is false.
    - `assumption`: says so if the facts fit only with an exact tie, a shown hand that you did not
      give, or a strong hand of yours that you broke up. A tie above a straight needs both
      announcements.

    ```python
    import chicago_lab

    advice = chicago_lab.advise("As Kd 7c 7h 2s")
    print(advice["moves"][0]["move"], advice["why"])
    ```

    ### Which positions are answered

    It answers only if it finds a game, played from the deal under the rules in force, in which all
    that you said comes true. Otherwise a `ValueError` names the facts that clash. The 46 rule goes
    by the scores at the deal, which are yours less this round's points. A described position is in
    round 1, while a record knows its round.

    That game is found by a random search, so a refusal can take a few seconds, and a very rare real
    position can be refused too. It helps to list your discards in the order that they went. A
    record is never refused for this reason.

    ### How the chances are estimated

    After each move, `champion` plays the round out for all seats, in up to 4,000 games that fit
    what you said. Their hidden cards are those with which rivals who play roughly as `champion`
    does would have drawn, called and played as yours did. The scores after the round give its
    estimate of the chance of winning, which is then corrected by playing games on for up to eight
    more rounds. Discards start from its networks' estimates, which rank close ones more steadily,
    and give way where the played games disagree. Differences in `worth` of under about 0.1 points
    are noise.

    A game that `max_rounds` stops is not a win. Where that may happen within 300 rounds, the games
    are played to their end, which takes longer.

    An answer takes a few seconds, on up to four threads, and longest for a discard near the end of
    a game. The first question ever also compiles `champion`, and the first for each set of rules
    and number of players builds its tables.
    """
    described = Table(
        draw=draw,
        call=call,
        players=players,
        seat=seat,
        dealer=dealer,
        scores=scores,
        discarded=discarded,
        drawn=drawn,
        announced=announced,
        shown=shown,
        caller=caller,
        played=played,
    )
    if (record is None) == (cards is None) or (
        record is not None and (rules or described != Table())
    ):
        raise ValueError(
            "give either your cards, with any options about the table, or a record alone"
        )
    view = None if record is None else _view_at_the_end(record)
    game_rules = view.rules if view else as_rules(rules)
    if game_rules.rounds or not has_full_size(game_rules):
        raise ValueError(
            "advice needs 52 cards, hands of five and no 'rounds'; try 'chicago solve'"
        )
    if view:
        champion = Champion().seated(game_rules, len(view.scores))
        games = believed(knowledge_in(view), champion.probabilities(), _KEY, _GAMES)
        gone = view.discarded
    else:
        questions = questions_of(cards or (), described, game_rules)
        question = questions[0]
        if described.tells_of_rivals or not fits_random_play(questions):
            witness(questions)  # a refusal need not wait for the champion's tables
        odds_tables(game_rules, int(question["players"]))  # while the network is being compiled
        champion = Champion().seated(game_rules, int(question["players"]))
        games = games_that_fit(questions, described, champion)
        view = view_of(games, 0, question["seat"], game_rules)
        gone = tuple(CARDS[n] for n in sorted(question["discards"][: question["discard_count"]]))
    possible_scores = games["public"]["scores"][:, : len(view.scores)]
    seen = names_of(question["seen"]) if record is None else seen_elsewhere(view)
    moves, outcomes = (
        _discards(view, games, champion, (*gone, *seen))
        if view.phase == "discard"
        else _others(view, games, champion)
    )
    moves.sort(key=lambda move: -move["win_chance"])
    ranked = [move["move"] for move in moves]
    for move in moves:
        move["win_chance"] = round(min(max(move["win_chance"], 0.0), 1.0), 4)
    return {
        "hand": list(view.hand),
        "category": hand_category(names_of(knowledge_in(view)["own"]["poker_hand"][0])),
        "phase": view.phase,
        "open_card": view.opened[-1][2] if view.phase == "open" else None,
        "draw": view.draw if view.phase in ("discard", "open") else None,
        "players": len(view.scores),
        "seat": view.seat,
        "dealer": view.dealer,
        "scores": possible_scores.min(axis=0).tolist(),
        "scores_known": bool((possible_scores == possible_scores[0]).all()),
        "assumption": assumption(question, games) if record is None else None,
        "discarded": list(gone),
        "moves": moves,
    } | _explained(view, ranked if moves[0]["win_chance"] else [], games, outcomes, (*gone, *seen))


def _explained(
    view: View,
    ranked: list[str],
    games: np.ndarray,
    outcomes: dict[str, np.ndarray],
    gone: tuple[str, ...],
) -> dict[str, Any]:
    """`why` compares the best move with the next, or with the best natural one if it is none."""
    if len(ranked) < 2:
        return {"why": [], "reason": None}
    odd, natural = surprise(view, ranked[0], outcomes), natural_moves(view)
    other = next(move for move in ranked[1:] if not odd or move in natural)
    why = reasons(view, ranked[0], other, games, outcomes, gone)
    return {"why": why, "reason": odd and " ".join([odd, *why])}


def _view_at_the_end(source: Record | str | os.PathLike[str]) -> View:
    game = source if isinstance(source, Record) else load_game(Path(source).expanduser())
    record = game.record if isinstance(game, SavedGame) else game
    if record.game != "cards":
        raise ValueError("the dice game has no decisions, so there is nothing to advise")
    for view in (view for view in record.views if view.moves):
        return view
    raise ValueError(
        "nobody is to move at this record's end; cut it short, as help(chicago_env.Record) tells"
    )


def games_that_fit(
    questions: np.ndarray, table: Table, champion: SeatedValues, key: int = _KEY
) -> np.ndarray:
    policies = champion.policy, champion.probabilities()
    return witnesses(questions, not table.tells_of_rivals, *policies, key, _GAMES)


def _others(
    view: View, games: np.ndarray, champion: SeatedValues
) -> tuple[list[Any], dict[str, np.ndarray]]:
    played = outcomes_of_moves(games, list(view.moves.values()), champion)
    outcomes = dict(zip(view.moves, played, strict=True))
    moves: list[Any] = [
        {"move": m, "win_chance": float(o["chance"].mean())} for m, o in outcomes.items()
    ]
    if view.phase == "call":
        moves[1]["all_five_tricks"] = round(float(outcomes["chicago"]["own_call_made"].mean()), 4)
    return moves, outcomes


def _discards(
    view: View, games: np.ndarray, champion: SeatedValues, gone: tuple[str, ...]
) -> tuple[list[Any], dict[str, np.ndarray]]:
    # A reason may compare with the best of the natural moves, so that is played in full too.
    chances, unit, outcomes = chances_of_discards(games, keeping_discards(view), champion)
    odds = draw_odds(view.hand, sorted({*gone} - {*view.hand}))
    moves = [
        {
            "move": name,
            "win_chance": float(chance),
            "worth": round(float((chance - chances.max()) / unit), 2) + 0.0,
            "odds": {category: float(share) for category, share in odds[name].items()},
            "fractions": {category: str(share) for category, share in odds[name].items()},
        }
        for name, chance in zip(view.moves, chances, strict=True)
    ]
    return moves, dict(zip(view.moves, outcomes, strict=True))
