"""Playing a set of a tournament's games at once, for each of the two games."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from chicago_agents.arena.arena import Arena
from chicago_agents.arena.leniency import Leniency
from chicago_agents.arena.loop import count_unfinished_round
from chicago_agents.arena.timing import time_compiled_moves
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller, Failure, Fault
from chicago_agents.plugins.player import PluginPlayer
from chicago_env.dice.game import DiceGame, play_games
from chicago_env.records import Record, card_record, dice_record
from chicago_env.rng import root_key, subkey, subkeys
from chicago_lab.tournaments.block import COUNTS, TIMES, blank_games
from chicago_lab.tournaments.luck import UNIT, Judges
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.returns import counted_scores, whole_returns

# Compiled agents are timed on one game in so many, and on only a few of any one set.
_TIMED_ONE_IN, _MOST_TIMED = 64, 2


class Played(NamedTuple):
    games: np.ndarray
    times: np.ndarray  # by game and seat
    faults: dict[int, Fault]  # by index into `games`


class CardGames:
    def __init__(self, plan: Plan, caller: Caller, size: int) -> None:
        self._plan = plan
        halt = not plan.settings.forfeit
        leniency = Leniency(plan.settings.retries, plan.fallback, plan.settings.skip_forced)
        game = plan.agents, size, plan.players, plan.rules
        self._arena = Arena(*game, caller=caller, halt_on_fault=halt, leniency=leniency)
        self._judges = Judges(plan.agents, plan.rules)
        self._arena.advance()  # with no games, this only loads or builds what the agents need

    def play(self, numbers: np.ndarray) -> Played:
        plan, arena, players = self._plan, self._arena, self._plan.players
        rows, seats = np.arange(len(numbers)), plan.schedule.seats(numbers)
        arena.start(rows, seats, plan.deal_keys(numbers), plan.agent_keys(numbers))
        arena.advance()
        for row in arena.faults:
            count_unfinished_round(arena.games, arena.tables, row)
        public, tables = arena.games["public"][: len(rows)], arena.tables[: len(rows)]
        games = blank_games(len(rows), players, plan.settings.adjust_luck)
        games["winner"], games["rounds"] = public["winner"], public["round"]
        for name in ("points", *COUNTS):
            games[name] = (public["scores"] if name == "score" else tables[name])[:, :players]

        times = np.zeros((len(rows), players), TIMES)
        times["plugin_seconds"] = tables["plugin_seconds"][:, :players]
        drawn = np.flatnonzero(subkeys(0, numbers) % _TIMED_ONE_IN == 0)[:_MOST_TIMED]
        for row in {*drawn, *np.flatnonzero(numbers < len(plan.schedule.lineups))}:
            times["sampled_seconds"][row] = time_compiled_moves(arena, row)
            times["sampled_moves"][row] = games["moves"][row]
        return Played(games, times, {row: f for row, f in arena.faults.items() if row < len(rows)})

    def take_luck_out(self, numbers: np.ndarray, games: np.ndarray) -> None:
        """Of the games just played, once their forfeits have been settled."""
        plan, arena = self._plan, self._arena
        real = (games["winner"][:, None] == np.arange(plan.players)).astype(float)
        if plan.stakes:
            scores = counted_scores(games["score"], games["winner"], games["offender"], plan.stakes)
            real = whole_returns(scores) / (plan.players - 1)
        for row, number in enumerate(numbers[: len(games)].tolist()):
            seating = plan.schedule.seats(np.array(number)).tolist()
            seat = seating.index(plan.measured[number % len(plan.measured)])
            deal = int(arena.games["key"][row])
            record = card_record(plan.rules, plan.players, deal, arena.actions(row))
            settled = None if record.finished and games["offender"][row] < 0 else real[row]
            key = subkey(root_key(plan.settings.seed, "luck"), number)
            found = self._judges.without_luck(record, seating, seat, settled, key)
            games["adjusted"][row] = np.round(found.results / UNIT)
            games["losses"][row, seat] = np.round(found.losses / UNIT)

    def close(self) -> None:
        self._arena.close()

    def lengths(self, count: int) -> np.ndarray:
        """The moves of each game just played."""
        return self._arena.tables["move_count"][:count]

    def record(self, index: int, *, names: list[str], note: str) -> Record:
        """One of the games just played."""
        plan, arena = self._plan, self._arena
        key, actions = int(arena.games["key"][index]), arena.actions(index)
        if len(actions) < (moves := arena.tables["move_count"][index]):
            note += f" This record holds the first {len(actions):,} of its {moves:,} moves."
            warnings.warn(
                f"a record holds only a game's first {len(actions):,} moves", stacklevel=1
            )
        return card_record(plan.rules, plan.players, key, actions, names=names, note=note)


class DiceGames:
    """There is nothing to decide. Plug-ins with `act` are still asked to roll, and can fail."""

    def __init__(self, plan: Plan, caller: Caller, size: int) -> None:
        self._plan, self._caller = plan, caller
        rollers = (agent.parts()[0] for agent in plan.agents)
        self._asked = [p if isinstance(p, Plugin) and not p.batched else None for p in rollers]
        self._keys = np.zeros(0, np.int64)
        self._stopped: dict[int, DiceGame] = {}

    def play(self, numbers: np.ndarray) -> Played:
        plan = self._plan
        self._keys, self._stopped = plan.deal_keys(numbers), {}
        results = play_games(plan.rules, plan.players, self._keys)
        games = blank_games(len(numbers), plan.players)
        games["winner"], games["score"] = results.winners, results.scores
        games["rounds"] = len(plan.rules.targets) * plan.rules.games
        played = Played(games, np.zeros((len(numbers), plan.players), TIMES), {})
        if any(self._asked):
            seats, keys = plan.schedule.seats(numbers).tolist(), plan.agent_keys(numbers).tolist()
            for index in range(len(numbers)):
                self._ask_to_roll(index, seats[index], keys[index], played)
                if played.faults and not plan.settings.forfeit:
                    break
        return played

    def lengths(self, count: int) -> np.ndarray:
        """The rolls of each game just played, without its opening and roll-off."""
        rules = self._plan.rules
        return np.full(count, len(rules.targets) * rules.games * rules.rolls * self._plan.players)

    def _new_game(self, index: int) -> DiceGame:
        return DiceGame(self._plan.rules, self._plan.players, key=int(self._keys[index]))

    def _ask_to_roll(self, index: int, entrants: list[int], key: int, played: Played) -> None:
        game, players = self._new_game(index), {}
        while (seat := game.turn) is not None:
            if plugin := self._asked[entrants[seat]]:
                try:
                    if seat not in players:
                        seat_key = subkey(key, -2 - seat)
                        players[seat] = PluginPlayer.built(plugin, self._caller, seat_key)
                    players[seat].move(game.view(seat), subkey(key, len(game.history)))
                except Failure as failure:
                    played.faults[index] = failure.at(seat)
                    played.games["score"][index], self._stopped[index] = game.scores, game
                    return
                played.times["plugin_seconds"][index, seat] += players[seat].last_seconds
                played.games["moves"][index, seat] += 1
            game.roll()

    def record(self, index: int, **described: Any) -> Record:
        game = self._stopped.get(index) or self._new_game(index)
        while index not in self._stopped and game.turn is not None:
            game.roll()
        rolls = [roll.faces for roll in game.history]
        return dice_record(self._plan.rules, self._plan.players, rolls, **described)
