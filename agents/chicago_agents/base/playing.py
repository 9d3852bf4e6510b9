"""Playing a game on with a compiled policy, each seat deciding from its own knowledge."""

from chicago_agents.base.compiled import CompiledPolicy
from chicago_env.cards import core
from chicago_env.cards.knowledge import copy_knowledge
from chicago_env.cards.state import KNOWLEDGE, ROUND_OVER, Game
from chicago_env.jit import compiled
from chicago_env.jit.intrinsics import call_policy, lowest_bit, scratch_record
from chicago_env.rng import subkey


@compiled
def next_action(game: Game, policy: CompiledPolicy, key: int) -> int:
    legal = core.legal_actions(game.public, game.seats[game.public.turn].hand)
    if legal & (legal - 1) == 0:  # which spares copying the knowledge
        return lowest_bit(legal)
    know = scratch_record(KNOWLEDGE)
    copy_knowledge(game, game.public.turn, know)
    return call_policy(policy.function, know, policy.settings, key)


@compiled
def finish_round(
    game: Game, seat: int, own: CompiledPolicy, rivals: CompiledPolicy, key: int
) -> None:
    """Play to the end of the round, with one policy for `seat` and one for all others."""
    while game.public.phase < ROUND_OVER:
        key = subkey(key, 0)
        core.apply(game, next_action(game, own if game.public.turn == seat else rivals, key))
