"""The searching best response's games against an agent, in a folder that can be resumed."""

import json
from pathlib import Path
from typing import Any

from chicago_agents.base.versions import CARD_GAME, CHANCE_OF_WINNING
from chicago_agents.bots.best_response import BestResponse
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import as_rules, stored_fields
from chicago_env.checks import whole_number
from chicago_env.events import printable
from chicago_env.files import appending, remove, write_atomically
from chicago_env.records import card_record
from chicago_env.records.record import MAX_NAME_LENGTH
from chicago_lab.attacks.games import Attack, play_game
from chicago_lab.attacks.results import results_of
from chicago_lab.progress import show_progress
from chicago_lab.reports.build import report
from chicago_lab.storage import layout
from chicago_lab.storage.edits import edits
from chicago_lab.storage.folders import claim_folder, read_json, write_json
from chicago_lab.storage.lineage import Lineage, checked_lineage
from chicago_lab.storage.results import read_results
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.run import explaining_stops
from chicago_lab.workers import Workers

ATTACK_FILE, ATTACK_VERSION = "attack.json", 1
GAMES_FILE = "games.jsonl"
MAX_GAMES = 1_000_000


def _lineage(attack: Attack) -> Lineage:
    parts = [CARD_GAME] if attack.rules.rounds else [CARD_GAME, CHANCE_OF_WINNING]
    return Lineage({attack.agent.target.name: attack.agent}, parts)


def _settings(attack: Attack) -> dict[str, Any]:
    agent = attack.agent
    settings = {"agent": agent.target.name, "players": attack.players, "seed": attack.seed}
    settings |= {"rules": stored_fields(attack.rules), "samples": agent.samples}
    return json.loads(json.dumps(settings | {"decisions": agent.decisions}))


def read_attack(folder: Path) -> dict[str, Any]:
    stored = checked_lineage(read_json(folder / ATTACK_FILE, ATTACK_VERSION), folder / ATTACK_FILE)
    if not (isinstance(stored.get("settings"), dict) and type(stored.get("games")) is int):
        raise ValueError(f"{folder / ATTACK_FILE} is damaged: it lacks its settings or its games")
    return stored


def attack_again(original: Path, again: Path, how: Execution) -> tuple[dict[str, Any], list[str]]:
    """The new results, and what has changed since the first. The agent is found by its name."""
    stored = read_attack(original)
    given = [stored["settings"].get(key) for key in ("agent", "samples", "decisions")]
    rules, players, seed = (stored["settings"].get(key) for key in ("rules", "players", "seed"))
    attack = Attack.checked(BestResponse(resolve, *given), as_rules(rules), players, seed)
    return run_attack(attack, stored["games"], again, how), _lineage(attack).changes(stored)


def run_attack(attack: Attack, games: int, path: Path, how: Execution) -> dict[str, Any]:
    """To resume with more games than before goes on from the ones that were played."""
    games = whole_number("games", games, 2, MAX_GAMES)
    # Before there is a folder; it also builds the tables once for all workers.
    target = attack.agent.searcher(attack.rules, attack.players, 0).target
    with target.asking():
        only_sampled = target.only_sampled
    with claim_folder(path, ATTACK_FILE, how.resume) as folder, explaining_stops(folder):
        if _start(attack, games, folder, how.accept_changes):
            played = _play(attack, games, folder, how)
            results = results_of(attack, attack.agent.target.name, played, only_sampled)
            _write_costliest(attack, results["costliest"], played, folder)
            write_json(folder / layout.RESULTS, results)
        report(folder)
        return read_results(folder)


def _start(attack: Attack, games: int, folder: Path, accept_changes: bool) -> bool:
    """Describe the job in its folder, and say whether any of it is still to do."""
    settings, lineage = _settings(attack), _lineage(attack)
    made_with = lineage.describe()
    if (folder / ATTACK_FILE).exists():
        stored = read_attack(folder)
        changes = [*edits(stored["settings"], settings).values()]
        changes += [f"it was asked for {stored['games']:,} games"] * (games < stored["games"])
        finished = games == stored["games"] and (folder / layout.RESULTS).exists()
        if changes := changes or lineage.changed_agents(stored) * finished:
            raise ValueError(
                f"cannot resume {folder}: {'; '.join(changes)}. "
                "Put that back as it was, or start again in another folder"
            )
        if finished:
            return False
        made_with = lineage.carried_on(stored, folder, accept_changes)
        remove(folder / layout.RESULTS)
    described = {"version": ATTACK_VERSION, "settings": settings, "games": games}
    write_json(folder / ATTACK_FILE, described | made_with)
    return True


def _play(attack: Attack, games: int, folder: Path, how: Execution) -> list[dict[str, Any]]:
    with appending(folder / GAMES_FILE) as file:
        file.seek(0)
        *lines, cut_short = file.read().split(b"\n")
        file.truncate(file.tell() - len(cut_short))
        try:
            played = [dict(json.loads(line)) for line in lines]
        except (ValueError, TypeError):
            raise ValueError(f"{file.name} is damaged; delete it to play its games again") from None
        with (
            Workers(how.workers, how.ray, attack) as pool,
            show_progress("games of the search", len(played), games, how.progress) as update,
        ):
            for game in pool.map(play_game, range(len(played), games)):
                file.write(json.dumps(game, separators=(",", ":")).encode() + b"\n")
                file.flush()
                played.append(game)
                update(len(played))
    return played


def _write_costliest(
    attack: Attack, changes: list[dict[str, Any]], played: list[dict[str, Any]], folder: Path
) -> None:
    """The record of each change's game."""
    (folder / layout.RECORDS).mkdir(exist_ok=True)
    target = printable(attack.agent.target.name)[:MAX_NAME_LENGTH]
    for number, seat in {(change["game"], change["seat"]) for change in changes}:
        names = ["best_response" if each == seat else target for each in range(attack.players)]
        key, actions = attack.deal_key(number), played[number]["actions"]
        record = card_record(attack.rules, attack.players, key, actions, names=names)
        write_atomically(folder / layout.RECORDS / layout.record_name(number), record.to_json())
