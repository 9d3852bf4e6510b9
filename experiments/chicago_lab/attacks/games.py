"""One game of the searching best response, with a price on each move that it changes."""

from typing import Any, NamedTuple

import numpy as np

from chicago_agents.arena import loop
from chicago_agents.arena.arena import Arena
from chicago_agents.base.agent import DECISION_OF_PHASE, DECISIONS, Outside
from chicago_agents.bots.best_response import BestResponse
from chicago_agents.plugins.calling import Caller
from chicago_agents.plugins.generators import borrowed_globals
from chicago_agents.search.pricing import expected_after_round, outcome_now, price
from chicago_env.cards.rules import Rules
from chicago_env.cards.start import checked_players
from chicago_env.checks import whole_number
from chicago_env.rng import game_key, root_key, subkey

# A price needs fewer samples than a choice, since its errors cancel over the games.
_SHARE_FOR_A_PRICE = 0.75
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
    arena = Arena(
        [Outside(), agent.target], 1, players, rules, stop_after_rounds=True, caller=caller
    )
    lineup = (np.arange(players) != seat).astype(np.int64)[None]
    rivals_key = subkey(root_key(seed, "attack rivals"), number)
    arena.start(_ONLY_TABLE, lineup, np.array([attack.deal_key(number)]), np.array([rivals_key]))
    game, changes, sizes, unexplained = arena.games, [], [], 0.0
    # What the target itself would get in this seat, over the scores that this game passes through.
    baseline = expected_after_round(searcher, game, seat, subkey(key, -3))
    while True:
        with borrowed_globals():
            arena.advance()
        arena.raise_fault()
        if arena.status[0] == loop.FINISHED:
            break
        moves = int(arena.tables["move_count"][0])
        move_key = subkey(key, moves)
        if arena.status[0] == loop.ROUND_ENDED:
            baseline += expected_after_round(searcher, game, seat, subkey(move_key, 2))
            baseline -= outcome_now(searcher, game, seat)
            arena.resume(_ONLY_TABLE)
            continue
        knowledge = arena.knowledge(_ONLY_TABLE)
        choice = searcher.choose(knowledge, subkey(move_key, 0))
        if choice.effective_size is not None:
            sizes.append(round(choice.effective_size))
            unexplained += choice.unexplained
        samples = max(round(searcher.samples * _SHARE_FOR_A_PRICE), 1)
        if searcher.searches(knowledge[0]) and (
            prices := price(searcher, game, choice.action, samples, subkey(move_key, 1))
        ):
            public = game["public"][0]
            changes.append(
                {
                    "move": moves,
                    "decision": DECISIONS[DECISION_OF_PHASE[public["phase"]]],
                    "score": int(public["scores"][seat]),
                }
                | prices._asdict()
            )
        arena.submit(_ONLY_TABLE, np.array([choice.action]))
    return {
        "seat": seat,
        "won": bool(game["public"]["winner"][0] == seat),
        "outcome": outcome_now(searcher, game, seat),
        "baseline": baseline,
        "changes": changes,
        "effective_sizes": sizes,
        "unexplained": unexplained,
        "actions": arena.actions(0),
    }
