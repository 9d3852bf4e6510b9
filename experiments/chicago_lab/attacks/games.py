"""One game of the searching best response, with a price on each move that it changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from chicago_agents.arena import loop
from chicago_agents.arena.arena import Arena
from chicago_agents.base.agent import DECISIONS, Outside
from chicago_agents.bots.best_response import BestResponse
from chicago_agents.plugins.calling import Caller
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.search.luck import Judge, decision_of
from chicago_agents.search.playing_on import outcomes
from chicago_env.cards.rules import Rules
from chicago_env.cards.start import checked_players
from chicago_env.checks import whole_number
from chicago_env.records import Record, card_record
from chicago_env.rng import game_key, root_key, subkey

_ONLY_TABLE = np.zeros(1, np.int64)


class Attack(NamedTuple):
    agent: BestResponse
    rules: Rules
    players: int
    seed: int

    @classmethod
    def checked(cls, agent: BestResponse, rules: Rules, players: Any, seed: Any) -> "Attack":
        attack = cls(agent, rules, checked_players(players, rules), whole_number("seed", seed, 0))
        agent.check_game(rules, attack.players)
        return attack

    def deal_key(self, number: int) -> int:
        return game_key(root_key(self.seed, "attack deals"), 0, number)


def play_game(attack: Attack, number: int) -> dict[str, Any]:
    """It depends only on the attack and the game's number."""
    agent, rules, players, seed = attack
    seat, key = number % players, subkey(root_key(seed, "attack"), number)
    searcher = agent.searcher(rules, players, subkey(key, -1) % 2**32)
    caller = Caller(seeding=True, key=subkey(key, -2))
    arena = Arena([Outside(), agent.target], 1, players, rules, caller=caller)
    lineup = (np.arange(players) != seat).astype(np.int64)[None]
    rivals_key = subkey(root_key(seed, "attack rivals"), number)
    arena.start(_ONLY_TABLE, lineup, np.array([attack.deal_key(number)]), np.array([rivals_key]))
    sizes, unexplained = [], 0.0
    while True:
        with borrowed_globals():
            arena.advance()
        arena.raise_fault()
        if arena.status[0] == loop.FINISHED:
            break
        move_key = subkey(key, int(arena.tables["move_count"][0]))
        choice = searcher.choose(arena.knowledge(_ONLY_TABLE), subkey(move_key, 0))
        if choice.effective_size is not None:
            sizes.append(round(choice.effective_size))
            unexplained += choice.unexplained
        arena.submit(_ONLY_TABLE, np.array([choice.action]))
    record = card_record(rules, players, attack.deal_key(number), arena.actions(0))
    judge = Judge(searcher.target, seat, searcher.winning)
    return {
        "seat": seat,
        "won": bool(arena.games["public"]["winner"][0] == seat),
        "outcome": float(outcomes(arena.games, seat, searcher.winning)[0]),
        **_priced(record, judge, seat, agent.decisions, subkey(key, -3)),
        "effective_sizes": sizes,
        "unexplained": unexplained,
        "actions": arena.actions(0),
    }


def _priced(
    record: Record, judge: Judge, seat: int, searched: Sequence[str], key: int
) -> dict[str, Any]:
    """What the target would get in this seat over the game's scores, and each change's gain."""
    baseline, changes, moves, views = 0.0, [], 0, record.views
    for number, (asked, move, after) in enumerate(record.moments()):
        own_key = subkey(key, number)
        if asked is None:
            baseline += float(judge.expected_of_round(after[0], own_key)[seat])
        elif asked.seat == seat and (decision := DECISIONS[decision_of(asked)]) in searched:
            action, usual = asked.moves[move], judge.usual(asked)
            if usual[action] < 1:
                gain, real = (judge.price(views, action, own_key, real) for real in (False, True))
                usual[action] = -1
                changes.append(
                    {"move": moves, "decision": decision, "score": asked.scores[seat]}
                    | {"gain": float(gain[seat]), "gain_on_real_cards": float(real[seat])}
                    | {"usual": int(usual.argmax())}
                )
        moves, views = moves + (asked is not None), after
    return {"baseline": baseline, "changes": changes}
