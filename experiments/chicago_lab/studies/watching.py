"""Playing fresh games with a run's first entrant, to see what it does in them."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from chicago_agents.arena import loop
from chicago_agents.arena.arena import Arena
from chicago_agents.arena.replay import replay
from chicago_agents.base.agent import DECISION_OF_PHASE, DECISIONS, Agent
from chicago_agents.base.batches import Batch
from chicago_agents.base.policy import POINTS, WIN_CHANCE
from chicago_agents.models.agent import ModelAgent
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller
from chicago_env.cards.knowledge import legal_masks
from chicago_env.rng import root_key, subkeys
from chicago_lab.studies import cases
from chicago_lab.studies.cases import Cases, Decisions
from chicago_lab.tournaments.plan import Plan

_GAMES_AT_ONCE = 250
# For each game, the positions that are put to a slow agent.
_ASKED_A_GAME = 2


def _play(arena: Arena, numbers: np.ndarray, seed: int) -> Decisions:
    """The first agent's decisions. It takes each seat in turn, among copies of the second."""
    tables, seats = np.arange(len(numbers)), numbers % arena.players
    lineups = (np.arange(arena.players) != seats[:, None]).astype(int)
    keys = (subkeys(root_key(seed, f"watched {what}"), numbers) for what in ("deals", "agents"))
    arena.start(tables, lineups, *keys)
    playing, ends, places = tables, [], []
    while len(playing):
        arena.advance()
        arena.raise_fault()
        ends.append(arena.games["public"][playing])
        places.append(playing + len(tables) * ends[-1]["round"].astype(int))
        arena.resume(playing := playing[arena.status[playing] == loop.ROUND_ENDED])
    knowledge, actions = replay(arena, tables)
    table = np.repeat(tables, arena.tables["move_count"][tables])
    order = np.argsort(every_place := np.concatenate(places))
    wanted = table + len(tables) * knowledge["public"]["round"].astype(int)
    rounds = order[np.searchsorted(every_place, wanted, sorter=order)]
    won = arena.games["public"]["winner"][table] == seats[table]
    made = Decisions(knowledge, actions, numbers[table], np.concatenate(ends)[rounds], won)
    return made.where(
        (knowledge["seat"] == seats[table]) & (legal_masks(knowledge).sum(axis=1) > 1)
    )


def has_memory(agent: Agent) -> bool:
    """Such an agent cannot be asked about a position out of its game."""
    plugins = (part for part in agent.parts() if isinstance(part, Plugin))
    return any(part.recurrent or part.listens for part in plugins)


def _some(made: Decisions, count: int, rng: np.random.Generator) -> Decisions:
    return made.where(np.sort(rng.permutation(len(made.games))[:count]))


def _calibration(player: Any, made: Decisions, rules: Any) -> Cases:
    values = player.values(Batch(made.knowledge, rules))[np.arange(len(made.games)), made.actions]
    given = ~np.isnan(values)
    sort = cases.win_chances if player.value_unit == WIN_CHANCE else cases.gains
    return sort(made.where(given), values[given])


def _disagreements(player: Any, made: Decisions, rules: Any) -> Iterator[Cases]:
    batch = Batch(made.knowledge, rules)
    moves = player.actions(batch) if player.only_sampled else player.probabilities(batch).argmax(1)
    return cases.disagreements(made, moves)


def watch(
    plan: Plan, games: int, seed: int, calibrate: bool = False, reference: Agent | None = None
) -> Iterator[Cases]:
    """The cases that come up for a tournament's first agent among copies of its second."""
    agent, rng = plan.agents[0], np.random.default_rng(seed)
    own: Any = agent.new_player(seed) if calibrate and not has_memory(agent) else None
    other = reference and reference.new_player(seed)
    is_slow = reference and any(
        part.searches or (isinstance(part, Plugin) and not part.batched)
        for part in reference.parts()
    )
    # By phase. A trained policy's partner is not asked for estimates, and not compared.
    decisions = agent.model.decisions if isinstance(agent, ModelAgent) else DECISIONS
    its_own = np.isin(DECISIONS, decisions)[DECISION_OF_PHASE]
    table = min(games, _GAMES_AT_ONCE), plan.players, plan.rules
    arena = Arena(plan.agents[:2], *table, stop_after_rounds=True, caller=Caller(seeding=True))
    with contextlib.closing(arena):
        for start in range(0, games, _GAMES_AT_ONCE):
            numbers = np.arange(start, min(start + _GAMES_AT_ONCE, games))
            if not len((made := _play(arena, numbers, seed)).games):
                continue
            yield from cases.calls(made)
            yield from cases.discards(made)
            made = made.where(its_own[made.knowledge["public"]["phase"]])
            if not len(made.games):
                continue
            if own and own.value_unit in (WIN_CHANCE, POINTS):
                # A value network's chance of winning takes milliseconds, so it gets few positions.
                yield _calibration(own, _some(made, len(numbers) // 2, rng), plan.rules)
            if other:
                asked = _some(made, _ASKED_A_GAME * len(numbers), rng) if is_slow else made
                yield from _disagreements(other, asked, plan.rules)
