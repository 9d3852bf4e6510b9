"""Training a best response to an agent, beside the replies that are known without training."""

import contextlib
import dataclasses
import itertools
import sys
from pathlib import Path
from typing import Any

from chicago_agents.base.agent import DECISIONS
from chicago_agents.models.agent import ModelAgent
from chicago_agents.registry.resolve import resolve
from chicago_env.cards.rules import RulesLike, as_rules, has_full_size
from chicago_env.rng import root_key
from chicago_lab.configs.draft import CONFIG_FILE, Draft
from chicago_lab.configs.experiment import Experiment, Overrides, checked, drafted, overridden
from chicago_lab.configs.learners.policy_iteration import POLICY_ITERATION
from chicago_lab.configs.learners.ppo import PPO
from chicago_lab.configs.schema import TRAINED
from chicago_lab.runs.folder import RUN_FILE, as_meant_in
from chicago_lab.runs.replies import BUILT_INS, COPY, Match
from chicago_lab.runs.run import run_experiment
from chicago_lab.statistics.measures import estimates, measure_of, merit
from chicago_lab.storage import layout
from chicago_lab.storage.folders import read_json, write_json
from chicago_lab.tournaments.execution import Execution
from chicago_lab.tournaments.findings import first_entrant

NAME, BEST_KNOWN = "exploit", "best"
BEST_RESPONSE_FILE, _WITHOUT_SEARCH = "best-response.json", "without_search"
# From a strong policy, small steps find its rival's leaks without unlearning the game.
_FROM_A_MODEL: dict[str, dict[str, Any]] = {
    POLICY_ITERATION: {"batch": 8192, "shards": 8, "learning_rate": [1e-3, 0]}
    | {"weight_decay": 0.04, "exploration": 0.05, "detours": 0},
    PPO: {"learning_rate": [2e-4, 0], "entropy": 0, "rollout": 16, "minibatch": 4096},
}


def _stored_replies(folder: Path) -> dict[str, Any]:
    """As they were before any search was added to them."""
    path = folder / BEST_RESPONSE_FILE
    stored = read_json(path, layout.VERSION)
    try:
        best = stored.get(_WITHOUT_SEARCH) or stored["best_response"]
        found = {"best_response": best, "known_replies": stored["known_replies"]}
        for row in (best, *found["known_replies"]):
            _standing(row)
    except (KeyError, TypeError):
        raise ValueError(f"{path} is damaged; delete it to play the replies again") from None
    return found


def with_search(
    trained: dict[str, Any], searched: dict[str, Any], label: str, folder: Path
) -> dict[str, Any]:
    """Both methods' results. A search plays few games, so the better is the one whose interval
    starts higher."""
    other, row = trained["best_response"], searched["best_response"]
    reply = {key: value for key, value in row.items() if key not in ("agent", "wins")}
    best = reply if row["adjusted"]["ci95"][0] > measure_of(other).bounds(other)[0] else other
    added = {"best_response": best, "known_replies": trained["known_replies"]}
    write_json(
        folder / BEST_RESPONSE_FILE, {"version": layout.VERSION, _WITHOUT_SEARCH: other} | added
    )
    rows = [one for one in trained["standings"] if one["agent"] != "best_response"]
    both = trained | {"standings": [*rows, row | {"agent": label}], "search": searched}
    return _with_replies(both, added)


def _standing(reply: dict[str, Any]) -> dict[str, Any]:
    return {"agent": "best_response", "wins": round(reply["win_rate"] * reply["games"])} | reply


def _with_replies(results: dict[str, Any], replies: dict[str, Any]) -> dict[str, Any]:
    standings = [*results["standings"], _standing(replies["best_response"])]
    return results | replies | {"standings": sorted(standings, key=merit, reverse=True)}


@dataclasses.dataclass(frozen=True)
class Hunt:
    """The arguments of `exploit` that say what to train."""

    agent: Any
    players: int
    rules: RulesLike
    steps: float
    games: int
    start: str | None
    seed: int
    overrides: Overrides
    decisions: tuple[str, ...]

    def run(self, folder: Path, how: Execution) -> dict[str, Any]:
        # Mistakes show before the replies are played.
        first = self._experiment([None if self.start == BEST_KNOWN else self.start])
        if (folder / RUN_FILE).exists() and not how.resume:
            return run_experiment(first, folder, how)  # which refuses it
        started = self._as_started(folder) if (folder / CONFIG_FILE).exists() else None
        if started and all((folder / n).exists() for n in (layout.RESULTS, BEST_RESPONSE_FILE)):
            return _with_replies(run_experiment(started, folder, how), _stored_replies(folder))
        first = as_meant_in(folder, first)
        config, closing = first.config, first.config.tournament
        match = Match(
            first.agent(closing.agents[0].agent),
            as_rules(config.rules),
            config.table_size,
            how.workers,
            first.agent,
            self.decisions,
            how.ray,
        )
        games = first.tournament(trained="basic").games_wanted
        if how.progress:
            print("Playing the known replies", file=sys.stderr)
        trial_seed = root_key(config.seed, "known replies") % 2**32
        known = match.known_replies(max(games // 5, 1), trial_seed)
        experiment = started or self._experiment(self._starts(match, known))
        results = run_experiment(experiment, folder, how)

        # Of several seeds or variants, the best comes first.
        row = results["standings"][0] if "kind" in results else first_entrant(results)
        found = [{"reply": TRAINED, "games": row["games"]} | estimates(row)]
        replies = dict.fromkeys([known[0]["reply"], COPY])
        found += [match.result(reply, games, config.seed) for reply in replies]
        added = {"best_response": max(found, key=merit), "known_replies": known}
        write_json(folder / BEST_RESPONSE_FILE, {"version": layout.VERSION} | added)
        return _with_replies(results, added)

    def _as_started(self, folder: Path) -> Experiment:
        """With the folder's own start, learner and settings, whatever would be chosen today."""
        train = Draft.of(folder / CONFIG_FILE).data.get("train") or {}
        start, algorithm = train.get("start"), train.get("algorithm")
        if self.start != BEST_KNOWN:
            starts = [self.start]
        elif start is None or start in BUILT_INS:
            starts = [start]
        else:  # the folder's copy of the agent itself
            starts = [self.agent, None]
        learners = [name for name in _FROM_A_MODEL if name == algorithm] or list(_FROM_A_MODEL)
        return self._experiment(starts, {n: train.get(n, _FROM_A_MODEL[n]) for n in learners})

    def _starts(self, match: Match, known: list[dict[str, Any]]) -> list[Any]:
        """In the order of preference: models for policy iteration, models for PPO, and nothing."""
        if self.start != BEST_KNOWN:
            return [self.start]
        named = [self.agent if row["reply"] == COPY else row["reply"] for row in known]
        agents = [match.agent if row["reply"] == COPY else resolve(row["reply"]) for row in known]
        kinds = [
            agent.model.shape.kind if isinstance(agent, ModelAgent) and not agent.partner else None
            for agent in agents
        ]
        by_kind = (
            n
            for kind in ("values", "policy")
            for n, its in zip(named, kinds, strict=True)
            if its == kind
        )
        return [*by_kind, None]

    def _experiment(self, starts: list[Any], tuning: dict[str, Any] = _FROM_A_MODEL) -> Experiment:
        """With the first start and learner that the rules and the user's own settings allow."""
        *earlier, (last_start, last_algorithm) = itertools.product(starts, tuning)
        rules = as_rules(self.rules)
        for start, algorithm in earlier:
            if start is None and (rules.rounds or not has_full_size(rules)):
                continue  # a reply from nothing has always been PPO's there
            with contextlib.suppress(ValueError):
                return self._checked(start, algorithm, tuning)
        return self._checked(last_start, last_algorithm, tuning)

    def _checked(self, start: Any, algorithm: str, tuning: dict[str, Any]) -> Experiment:
        draft = drafted({"seed": self.seed, "players": self.players, "rules": self.rules})
        rival, games = draft.plain(self.agent), self.games
        train = {
            "algorithm": algorithm,
            "steps": self.steps,
            "checkpoints": 4,
            "opponents": rival,
            "start": draft.plain(start),
            algorithm: tuning[algorithm] if start else {},
            "selection": {
                "rivals": rival,
                "games": max(1, games // 5) if type(games) is int else 1,
            },
        }
        if self.decisions != DECISIONS:
            train |= {"decisions": list(self.decisions), "partner": rival}
        data = draft.data | {"train": train, "tournament": {"agents": rival, "games": games}}
        draft = dataclasses.replace(draft, name=NAME, data=data, origins={(): NAME})
        return checked(overridden(draft, self.overrides))
