"""The agent `champion`."""

import hashlib

import numpy as np

from chicago_agents.champion.brain import SHIPPED, Brain, load_networks
from chicago_agents.champion.network import BRAIN, THOUGHT, best_action, think, value_after_draw
from chicago_agents.search.agent import search_values
from chicago_agents.search.lookahead import (
    BLOCK,
    LOOKAHEAD,
    MAX_SAMPLES,
    TALLY,
    contenders,
    count_sample,
    estimate,
    leader,
    look_ahead,
)
from chicago_agents.search.tendencies import tendencies
from chicago_agents.tabled import Prepared, TabledAgent, settings_for
from chicago_env.cards.knowledge import actions_open, unseen_cards
from chicago_env.cards.rules import Rules
from chicago_env.cards.state import ACTIONS, DISCARD
from chicago_env.cards.view import View, knowledge_in
from chicago_env.chance import subkey
from chicago_env.checks import whole_number
from chicago_env.jit import Record, addressable, compiled
from chicago_env.jit.intrinsics import clear_record, lowest_bit, record_at, scratch_record

_SETTINGS = np.dtype(
    [
        ("search", LOOKAHEAD),
        ("brain", BRAIN),
        ("draws", "i8"),
        ("prior", "f8"),
        ("margin", "f8"),
        ("draw_prior", "f8"),
        ("draw_margin", "f8"),
    ],
    align=True,
)


@compiled
def try_draws(
    know: Record, brain: Record, actions: int, draws: int, key: int, drop: bool, tally: Record
) -> int:
    """`look_ahead` for discards: each is judged by the value of the hands that it brings."""
    work, pool = scratch_record(THOUGHT), unseen_cards(know)
    for sample in range(draws):
        rest = actions
        while rest:
            action = lowest_bit(rest)
            rest &= rest - 1
            value = value_after_draw(know, brain, action, pool, subkey(key, sample), work)
            tally.latest[action] = work.inputs.base + work.inputs.unit * value
        count_sample(tally, actions)
        if drop and (sample + 1) % BLOCK == 0:
            actions = contenders(tally, actions)
            if actions & (actions - 1) == 0:
                break
    return actions


@addressable
def champion_policy(know: Record, directory: int, key: int) -> int:
    settings = record_at(settings_for(directory, know.public), _SETTINGS)
    work, legal, drawing = scratch_record(THOUGHT), actions_open(know), know.public.phase == DISCARD
    best, close = think(know, settings.brain, work), 0
    margin = settings.draw_margin if drawing else settings.margin
    for action in range(ACTIONS):
        if (legal >> action) & 1 and work.values[action] >= work.values[best] - margin:
            close |= 1 << action
    if close == 1 << best or (settings.draws if drawing else settings.search.samples) == 0:
        return best
    tally = scratch_record(TALLY)
    clear_record(tally)
    tally.prior_count = settings.draw_prior if drawing else settings.prior
    for action in range(ACTIONS):
        tally.prior[action] = work.inputs.unit * work.values[action] if (close >> action) & 1 else 0
    if drawing:
        return leader(
            tally, try_draws(know, settings.brain, close, settings.draws, key, True, tally)
        )
    return leader(tally, look_ahead(know, settings.search, close, key, True, tally))


class Champion(TabledAgent):
    """Learned networks over the exact odds, with a search wherever their best moves are close.

    samples: the most games that it samples for one call or card; 0 trusts the networks alone
    """

    name = "champion"
    function = champion_policy
    value_unit = "win chance"

    def __init__(
        self,
        samples: int = 100,
        draws=0,
        prior=100,
        margin=1.0,
        draw_prior=200,
        draw_margin=0.3,
        weights=None,
        rivals=None,
        beliefs=True,
    ) -> None:
        super().__init__(
            samples=whole_number("samples", samples, 0, MAX_SAMPLES),
            draws=draws,
            prior=prior,
            margin=margin,
            draw_prior=draw_prior,
            draw_margin=draw_margin,
            weights=weights,
            rivals=rivals,
            beliefs=beliefs,
        )

    def fingerprint(self) -> str:
        return hashlib.sha256(super().fingerprint().encode() + SHIPPED.read_bytes()).hexdigest()

    def prepare(self, rules: Rules, players: int) -> Prepared:
        from pathlib import Path
        from chicago_agents.registry import resolve

        brain, settings = (
            Brain(load_networks(Path(self.settings["weights"] or SHIPPED)), rules, players),
            np.zeros(1, _SETTINGS),
        )
        settings["brain"] = brain.record
        search = settings["search"]
        search["winning"] = brain.record["context"]["winning"]
        search["own"] = search["rivals"] = brain.policy
        search["samples"] = self.settings["samples"]
        if self.settings["samples"] and self.settings["beliefs"]:
            search["habits"] = tendencies(players).ctypes.data
        r = None
        if self.settings["rivals"]:
            r = resolve(self.settings["rivals"])
            search["rivals"] = r.policy
        for k in "draws prior margin draw_prior draw_margin".split():
            settings[k] = self.settings[k]
        return settings, (brain, r)

    def move_values(self, view: View) -> dict[str, float]:
        """The chance of winning the game after each legal move."""
        settings = self.prepared(view.rules, len(view.scores))[0]
        if view.phase != "discard":
            return search_values(view, settings["search"], self.next_key())
        tally = np.zeros(1, TALLY)[0]
        try_draws(
            knowledge_in(view)[0],
            settings["brain"],
            2**32 - 1,
            400,
            self.next_key(),
            False,
            tally,
        )
        return {move: estimate(tally, action) for move, action in view.moves.items()}
