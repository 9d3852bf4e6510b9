"""Advice on any position: each move's chance of winning, from the champion's play-outs."""

import os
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
    **table: Any,
) -> dict[str, Any]:
    """The moves of a position, best first, with the chance of winning the game after each.

    The position is the end of a `record`, or the `cards` still held at a `Table`. By default that
    is the first draw of a two-player game in which the last seat deals, so seat 0 draws and leads.
    """
    described = Table(**table)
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
    scores = games["public"]["scores"][:, : len(view.scores)]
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
        "scores": scores.min(axis=0).tolist(),
        "scores_known": bool((scores == scores[0]).all()),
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
        "nobody is to move at this record's end; cut it short, as docs/records.md tells"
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
