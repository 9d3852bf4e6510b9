"""`chicago dataset`: games in, a Parquet file out, a few hundred games at a time."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from chicago_agents.arena.arena import Arena
from chicago_agents.arena.replay import replay
from chicago_agents.base.agent import Agent
from chicago_agents.base.batches import Batch
from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.calling import Caller
from chicago_agents.plugins.errors import PluginError
from chicago_agents.plugins.generators import borrowed_globals
from chicago_env.cards.layout import version_for
from chicago_env.cards.moves import move_name
from chicago_env.cards.notation import CARDS
from chicago_env.cards.observation import observe
from chicago_env.cards.rules import RulesLike, stored_fields
from chicago_env.cards.state import ACTIONS, HAND_SIZE, PASS, PHASES, PLAY
from chicago_env.checks import flag, listed
from chicago_env.files import claim_file, replacing
from chicago_lab.datasets.parquet import DATASET_VERSION, METADATA_KEY, arrow
from chicago_lab.progress import show_progress
from chicago_lab.tournaments.plan import Plan
from chicago_lab.tournaments.settings import checked_settings

_GAMES_AT_ONCE = 256
_ROWS_A_GROUP = 32_768
# Dictionaries and statistics for the observations would take longer than all the rest.
_LABELS = ["game", "round", "seat", "agent", "phase", "action", "move", "won"]
_LAYOUT = {"compression": "zstd", "use_dictionary": _LABELS, "write_statistics": _LABELS}
# By phase and action, its word; by action, a bit for each slot of the hand that it names.
_WORDS = [move_name(CARDS, a, phase).split()[0] for phase in PHASES for a in range(ACTIONS)]
_SLOTS = np.array([a if a < PLAY else 1 << (a - PLAY) if a < PASS else 0 for a in range(ACTIONS)])


def dataset(
    agents: Sequence[Any],
    out: str | os.PathLike[str],
    *,
    games: int = 1000,
    players: int = 2,
    rules: RulesLike = None,
    seed: int = 0,
    probabilities: bool = False,
    values: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> dict[str, Any]:
    """Play card games, and write a Parquet file with a row for each decision.

    It needs pyarrow, which the extra `dataset` installs.

    - `agents`: one agent for every seat, or several, which take turns in the line-ups of a
      tournament without duplicate deals.
    - `out`: the file, whose name must end in `.parquet`.
    - `games`: how many games in all.
    - `players`, `rules`, `seed`: as for `chicago_lab.tournament`.
    - `probabilities`, `values`: add the column of that name. Values can be slow to compute, as
      `champion`'s are.
    - `overwrite`: replace an existing file.

    It returns the `path`, and the numbers of `games` and `rows`.

    | column | holds |
    |---|---|
    | `game`, `round` | their numbers, both from 1 |
    | `seat`, `agent` | who decided |
    | `phase` | `discard`, `call`, `trick`, `open` or `choice`; a forced card has a row too |
    | `observation` | what the seat was given: 241 floats, or 285 under the table customs |
    | `action_mask` | a flag for each of the 39 actions |
    | `action`, `move` | what the seat did, as a number and as text |
    | `won` | whether that seat won the game |
    | `probabilities` | the agent's probability of each action |
    | `values` | the agent's estimate of each action, or NaN |

    Under the key `chicago`, the file's metadata has JSON with the format's version, the agents, the
    rules, the seed and the observation version. With `values` it also has each agent's
    `value_units`.

    ```python
    import pyarrow.parquet

    import chicago_lab

    chicago_lab.dataset(["basic"], "games.parquet", games=2)
    table = pyarrow.parquet.read_table("games.parquet", filters=[("phase", "=", "discard")])
    print(table.select(["seat", "move", "won"]).slice(0, 3).to_pylist())
    ```
    """
    path, agents = Path(out).expanduser(), listed("agents", agents, '["heuristic"]')
    if path.suffix.lower() != ".parquet" or path.is_dir():
        raise ValueError(f"name a file that ends in .parquet, not {path}")
    table = {"players": players, "rules": rules, "games": games, "seed": seed, "duplicate": False}
    wanted = {"probabilities": probabilities, "values": values}
    asked = [name for name, given in wanted.items() if flag(name, given)]
    with claim_file(path, overwrite):
        return _write(path, agents, table, asked, progress)


def _write(
    path: Path, agents: Sequence[Any], table: dict[str, Any], asked: list[str], progress: bool
) -> dict[str, Any]:
    pa, entrants = arrow(), [*agents] * 2 if len(agents) == 1 else agents
    plan = Plan(checked_settings(agents=entrants, **table))
    labels = plan.labels[:1] * 2 if len(agents) == 1 else plan.labels
    games, rows = plan.settings.games_wanted, 0
    described = (
        {
            "version": DATASET_VERSION,
            "observation_version": version_for(plan.rules),
            "agents": labels[: len(agents)],
        }
        | table
        | {"games": games, "rules": stored_fields(plan.rules)}
    )
    players = [_asked_player(agent, asked, table["seed"]) for agent in plan.agents if asked]
    if "values" in asked:
        if not any(units := [player.value_unit for player in players[: len(agents)]]):
            raise ValueError("none of these agents estimates values; champion, odds and search do")
        described["value_units"] = units
    with contextlib.ExitStack() as stack:
        update = stack.enter_context(show_progress("games", 0, games, progress))
        file, writer, written = stack.enter_context(replacing(path)), None, None
        for played, batch, columns in _blocks(plan, games):
            columns |= {name: _answers(name, players, batch, columns["agent"]) for name in asked}
            if "probabilities" in asked:
                made = np.take_along_axis(columns["probabilities"], columns["action"][:, None], 1)
                for entrant in columns["agent"][made[:, 0] == 0]:
                    raise ValueError(
                        f"{labels[entrant]} made a move to which it gives no probability"
                    )
            block = _table(columns, labels)
            if writer is None:
                schema = block.schema.with_metadata({METADATA_KEY: json.dumps(described)})
                writer = stack.enter_context(pa.parquet.ParquetWriter(file, schema, **_LAYOUT))
                # Encoding takes longer than playing, so the next rows are made meanwhile.
                thread = stack.enter_context(ThreadPoolExecutor(1))
            if written is not None:
                written.result()
            written, rows = thread.submit(writer.write_table, block), rows + len(block)
            update(played)
        if written is None:
            raise ValueError("under these rules no game had a decision in it")
        written.result()
    return {"path": str(path), "games": games, "rows": rows}


def _asked_player(agent: Agent, asked: list[str], seed: int) -> Any:
    """It is asked once the games are over, so what it remembered in them would be missing."""
    if any(isinstance(part, Plugin) and part.recurrent for part in agent.parts()):
        raise ValueError(f"{agent.name} has a memory, so leave out the {' and '.join(asked)}")
    player: Any = agent.new_player(seed)
    if "probabilities" in asked and player.only_sampled:
        raise ValueError(f"{agent.name} can only be sampled, so leave out the probabilities")
    return player


def _answers(question: str, players: list[Any], batch: Batch, entrants: np.ndarray) -> np.ndarray:
    answers = np.empty((len(entrants), ACTIONS), np.float32)
    for entrant in np.unique(entrants):
        rows = np.flatnonzero(entrants == entrant)
        answers[rows] = getattr(players[entrant], question)(batch.rows(rows))
    return answers


def _blocks(plan: Plan, games: int) -> Iterator[tuple[int, Batch, dict[str, np.ndarray]]]:
    """How many games have been played, and the next decisions with their columns."""
    caller = Caller(seeding=True)
    arena = Arena(plan.agents, _GAMES_AT_ONCE, plan.players, plan.rules, caller=caller)
    for start in range(0, games, _GAMES_AT_ONCE):
        numbers = np.arange(start, min(start + _GAMES_AT_ONCE, games))
        tables, entrants = numbers - start, plan.schedule.seats(numbers)
        with borrowed_globals() if plan.plugins else contextlib.nullcontext():
            arena.start(tables, entrants, plan.deal_keys(numbers), plan.agent_keys(numbers))
            arena.advance()
        for row, fault in arena.faults.items():
            where = f"seat {fault.seat} of game {start + row + 1:,}"
            raise PluginError(f"{fault.agent} {fault.reason} ({where})") from fault.error
        counts = arena.tables["move_count"][tables]
        groups = (np.cumsum(counts) - 1) // _ROWS_A_GROUP
        for group in np.unique(groups[counts > 0]):
            knowledge, actions = replay(arena, tables[groups == group])
            table, seats = np.repeat(tables, counts * (groups == group)), knowledge["seat"]
            observations, masks = observe(knowledge, version_for(plan.rules))
            yield (
                start + int(table[-1]) + 1,
                Batch(knowledge, plan.rules),
                {
                    "game": numbers[table] + 1,
                    "round": knowledge["public"]["round"],
                    "seat": seats.astype(np.int8),
                    "agent": entrants[table, seats],
                    "phase": knowledge["public"]["phase"],
                    "observation": observations,
                    "action_mask": masks,
                    "action": actions,
                    "move": knowledge["own"]["hand"],
                    "won": arena.games["public"]["winner"][table] == seats,
                },
            )


def _table(columns: dict[str, Any], labels: list[str]) -> Any:
    pa = arrow()
    columns["move"] = _moves(columns["move"], columns["phase"], columns["action"])
    for name, words in (("agent", labels), ("phase", PHASES)):
        columns[name] = pa.array(words).take(np.ascontiguousarray(columns[name]))
    for name in [name for name, column in columns.items() if getattr(column, "ndim", 1) == 2]:
        values = pa.array(columns[name].ravel())
        item = pa.field("element", values.type, nullable=False)
        kind = pa.list_(item, columns[name].shape[1])
        columns[name] = pa.FixedSizeListArray.from_arrays(values, type=kind)
    table = pa.table(columns)
    return table.cast(pa.schema(field.with_nullable(False) for field in table.schema))


def _moves(hands: np.ndarray, phases: np.ndarray, actions: np.ndarray) -> Any:
    """`move_name` for whole columns."""
    pa, slots = arrow(), _SLOTS[actions]
    words = [pa.array(_WORDS).take(ACTIONS * phases.astype(int) + actions)]
    for slot in range(HAND_SIZE):
        lowest = hands & -hands
        cards = pa.array(np.bitwise_count(lowest - 1), mask=(slots >> slot) & 1 == 0)
        words.append(pa.array(CARDS).take(cards))
        hands = hands ^ lowest
    return pa.compute.binary_join_element_wise(*words, " ", null_handling="skip")
