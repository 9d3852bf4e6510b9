"""Proving that a game leads to a position, or finding the facts that clash."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from chicago_agents.scripted.random import Random
from chicago_env.cards.hands import CATEGORIES
from chicago_env.cards.notation import CARDS, names_of
from chicago_env.cards.state import CALL, DISCARD, GAME, NOBODY
from chicago_env.hidden.history import UNSTATED
from chicago_env.rng import root_key, subkey
from chicago_lab.analysis.guesses import ANY
from chicago_lab.analysis.own_draws import came_back
from chicago_lab.analysis.witnesses import played_witnesses, sampled_witnesses

_KEY, _RANDOM = root_key(0, "witness"), Random()
# Outlines to try. A search that fails uses them all, so a refusal begins with short ones.
_SEARCHES = (50, 400, 3000, 20_000)
_TRIES_AT_A_CLASH = 2000
_TRIES_AT_A_RESHUFFLE = 10_000  # few ways of drawing bring the very cards back that were seen again


class Fact(NamedTuple):
    field: str  # of a `QUESTION`
    seat: int
    words: str


def fits_random_play(questions: np.ndarray) -> bool:
    """A proof for most simple questions, which takes far less compiling than `witness`."""
    return played_witnesses(questions, _RANDOM.policy, _KEY, _SEARCHES[1], np.zeros(1, GAME)) > 0


def witness(questions: np.ndarray) -> np.ndarray:
    """An array of one game in which all facts hold. A `ValueError` names those that clash."""
    facts = _facts_in(questions[0])
    for tries in _SEARCHES:
        if len(found := _search(questions, facts, tries)):
            return found
        # A few facts are far easier to fit than all, so failing at those is the better evidence.
        clash = _fewest_that_fail(questions, facts, tries)
        reshuffle = came_back(questions[0]) and any(fact.field == "discards" for fact in clash)
        least = _TRIES_AT_A_RESHUFFLE if reshuffle else _TRIES_AT_A_CLASH
        if not len(_search(questions, clash, max(tries, least))):
            raise ValueError(_refusal(questions[0], [fact for fact in facts if fact in clash]))
    raise ValueError(_refusal(questions[0], facts))


def _search(questions: np.ndarray, kept: Collection[Fact], tries: int) -> np.ndarray:
    games, fewer, key = np.zeros(1, GAME), questions.copy(), subkey(_KEY, tries)
    for fact in _facts_in(questions[0]):
        if fact not in kept:
            _forget(fewer, fact)
    return games[: sampled_witnesses(fewer, ANY, _RANDOM.policy, key, tries, games)]


def _fewest_that_fail(questions: np.ndarray, facts: list[Fact], tries: int) -> list[Fact]:
    """Facts are added until a search fails. The last one is in the clash, and the rest go again."""
    clash: list[Fact] = []
    while facts and len(_search(questions, clash, tries)):
        counts = range(1, len(facts))
        failing = (n for n in counts if not len(_search(questions, clash + facts[:n], tries)))
        *facts, last = facts[: next(failing, len(facts))]
        clash.append(last)
    return clash


def _facts_in(question: np.void) -> list[Fact]:
    players, asker = int(question["players"]), int(question["seat"])
    facts = [Fact("hand", asker, f"your hand is {_cards(question['hand'])}")]
    for seat in range(players):
        claims = [c for c in question["announced"][:, seat] if c != UNSTATED]
        if names := ", then ".join(CATEGORIES[c] if c else "pass" for c in claims):
            facts.append(Fact("announced", seat, f"seat {seat} announced {names}"))
    if question["has_scores"]:
        scores = ", ".join(map(str, question["scores"][:players]))
        facts.append(Fact("scores", asker, f"the scores are {scores}"))
    if question["discard_count"] or question["has_all_discards"]:
        gone = " ".join(CARDS[card] for card in question["discards"][: question["discard_count"]])
        facts.append(Fact("discards", asker, f"you discarded {gone or 'nothing'}"))
    for seat, cards in sorted(zip(question["scorers"].tolist(), question["shown"], strict=True)):
        if cards:
            facts.append(Fact("shown", seat, f"seat {seat} has shown {_cards(cards)}"))
    if question["play_count"]:
        plays = " ".join(CARDS[card] for card in question["plays"][: question["play_count"]])
        facts.append(Fact("plays", asker, f"the cards played are {plays}"))
    for seat in range(players):
        if counts := ", then ".join(str(n) for n in question["drawn"][seat] if n != UNSTATED):
            facts.append(Fact("drawn", seat, f"seat {seat} has drawn {counts}"))
    return facts


def _forget(questions: np.ndarray, fact: Fact) -> None:
    match fact.field:
        case "hand":
            questions["hand"] = 0
        case "announced":
            questions["announced"][:, :, fact.seat] = UNSTATED
        case "scores":
            questions["has_scores"] = False
        case "discards":
            questions["discard_count"], questions["has_all_discards"] = 0, False
        case "shown":
            theirs = questions["scorers"] == fact.seat
            questions["shown"][theirs], questions["scorers"][theirs] = 0, UNSTATED
        case "plays":
            questions["play_count"] = 0
        case "drawn":
            questions["drawn"][:, fact.seat] = UNSTATED


def _cards(mask: int) -> str:
    return " ".join(reversed(names_of(mask)))


def _refusal(question: np.void, clash: list[Fact]) -> str:
    moments = {DISCARD: f"your draw {question['draws_made'] + 1}", CALL: "your call"}
    tricks = "the tricks" + f", with seat {question['caller']} calling" * (
        int(question["caller"]) != NOBODY
    )
    moment, words = moments.get(int(question["phase"]), tricks), [fact.words for fact in clash]
    if len(clash) < 2:
        words.append(f"a game to a score of {question['rules']['target']} has come to {moment}")
    where = f" at {moment}" * (len(clash) >= 2)
    text = f"no deal fits these facts together{where}: {'; and '.join(words)}."
    fields, gone = {fact.field for fact in clash}, question["discards"][: question["discard_count"]]
    twice = [CARDS[card] for card in gone if question["hand"] >> card & 1]
    if twice and {"hand", "discards"} <= fields:
        text += f" {twice[0]} is both in the hand and among the discards, which takes a reshuffle."
    if "scores" in fields:
        text += " The scores are as they stand now, with this round's points."
    return (
        f"{text} Check these, the rules, and that you are seat {question['seat']} "
        f"and seat {question['dealer']} deals"
    )
