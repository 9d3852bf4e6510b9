"""Advice on any position: each move's chance of winning, from the champion's play-outs."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.bots.champion import Champion
from chicago_agents.estimates.beliefs.tendencies import habits_for
from chicago_agents.estimates.draws.exact import draw_odds
from chicago_agents.models.values.brain import Brain
from chicago_agents.models.values.counsel import OUTCOME, judge_discards, play_out
from chicago_agents.models.values.questions import fit_tables, set_tables
from chicago_env.cards.hands import hand_category
from chicago_env.cards.notation import names_of
from chicago_env.cards.rules import Rules, RulesLike, as_rules, has_full_size
from chicago_env.cards.state import DISCARD, GAME, PLAY
from chicago_env.cards.view import View, knowledge_in, view_of
from chicago_env.chance import root_key
from chicago_env.hidden.sampler import sampled_games
from chicago_env.records import Record
from chicago_lab.analysis.question import Cards, Table, questions_of
from chicago_lab.analysis.reasons import keeping_discards, reason
from chicago_lab.play.saved import SavedGame, load_game

_GAMES, _GAMES_FOR_A_DISCARD = 4000, 800
_TABLES = 600  # made up, from which those games are sampled where the rivals are described
# Every discard is played out in a few games, and those that look best in all.
_FIRST_GAMES, _BEST_OF_EACH = 100, 3
# The standard errors by which play-outs must differ from the networks before they count.
_DOUBT = 2.5
_ALMOST_SURE = 0.999  # the most for a discard that did not win in every play-out
_KEY = root_key(0, "advice")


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
        brain, players = Champion().brain(game_rules, len(view.scores)), len(view.scores)
        count = _GAMES_FOR_A_DISCARD if view.phase == "discard" else _GAMES
        games, gone = (
            sampled_games(view, count, _KEY, habits_for(game_rules, players)),
            view.discarded,
        )
    else:
        questions = questions_of(cards or (), described, game_rules)
        question = questions[0]
        brain = Champion().brain(game_rules, int(question["players"]))
        games = games_that_fit(questions, described, game_rules, brain)
        view, gone = (
            view_of(games, 0, question["seat"], game_rules),
            names_of(question["discarded"]),
        )
    seen = names_of(question["seen"]) if record is None else _seen_elsewhere(view)
    moves, outcomes = (
        _discards(view, games, brain, (*gone, *seen))
        if view.phase == "discard"
        else _others(view, games, brain)
    )
    moves.sort(key=lambda move: -move["win_chance"])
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
        "scores": list(view.scores),
        "discarded": list(gone),
        "moves": moves,
        "reason": reason(view, [move["move"] for move in moves], outcomes),
    }


def _seen_elsewhere(view: View) -> tuple[str, ...]:
    shown = (card for _, cards in view.shown for card in cards)
    return (*shown, *(card for _, _, card, _ in view.opened))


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
    questions: np.ndarray, table: Table, rules: Rules, brain: Brain, key: int = _KEY
) -> np.ndarray:
    games = np.zeros(_GAMES_FOR_A_DISCARD if table.phase == DISCARD else _GAMES, GAME)
    if not table.tells_of_rivals:
        set_tables(questions[0], brain.policy, key, games)
        return games
    tables, habits = np.zeros(_TABLES, GAME), habits_for(rules, int(questions[0]["players"]))
    for question in questions:
        set_tables(question, brain.policy, key, tables)
        if found := fit_tables(question, habits, key, tables, games):
            return games[:found]
    raise ValueError(
        "no deal fits all of that; check the announcements against the cards, and give any hand "
        "that a rival broke up as shown"
    )


def _played(games: np.ndarray, actions: list[int], brain: Brain) -> np.ndarray:
    outcomes = np.zeros((len(games), len(actions)), OUTCOME)
    play_out(games, np.array(actions), brain.policy, _KEY, outcomes)
    return outcomes.T


def _others(view: View, games: np.ndarray, brain: Brain) -> tuple[list[Any], dict[str, np.ndarray]]:
    outcomes = dict(zip(view.moves, _played(games, list(view.moves.values()), brain), strict=True))
    moves: list[Any] = [
        {"move": m, "win_chance": float(o["chance"].mean())} for m, o in outcomes.items()
    ]
    if view.phase == "call":
        moves[1]["all_five_tricks"] = round(float(outcomes["chicago"]["call_made"].mean()), 4)
    return moves, outcomes


def _discards(
    view: View, games: np.ndarray, brain: Brain, gone: tuple[str, ...]
) -> tuple[list[Any], dict[str, np.ndarray]]:
    """The networks rank close discards more steadily, and play-outs correct them where they err."""
    judged = np.zeros(PLAY)
    unit = judge_discards(games, brain.policy, _KEY, judged)
    stride = max(len(games) // _FIRST_GAMES, 1)
    outcomes = list(_played(np.ascontiguousarray(games[::stride]), list(range(PLAY)), brain))
    guesses = judged, np.array([one["chance"].mean() for one in outcomes])
    best = sorted({int(a) for g in guesses for a in np.argsort(-g, kind="stable")[:_BEST_OF_EACH]})
    # A reason may compare with the best of the natural moves, so that is played in full too.
    best = sorted({*best, max(keeping_discards(view), key=judged.__getitem__)})
    played = _played(games, best, brain)
    # Each is measured from the best ones' mean in the same games, which cancels much of the luck.
    level = played["chance"].mean(axis=0)
    gaps = [one["chance"] - level[::stride] for one in outcomes]
    for action, one in zip(best, played, strict=True):
        outcomes[action], gaps[action] = one, one["chance"] - level
    means = np.array([level.mean() + gap.mean() for gap in gaps])
    doubts = np.array([_DOUBT * gap.std() / len(gap) ** 0.5 for gap in gaps])
    expected = judged + np.median((means - judged)[best])
    chances = np.clip(expected, means - doubts, means + doubts)
    chances = np.where(abs(expected - means) > 2 * doubts, means, chances)
    sure = np.array([one["chance"].min() == 1 for one in outcomes])
    chances = np.where(sure, 1, np.minimum(chances, _ALMOST_SURE))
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
