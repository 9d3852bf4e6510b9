"""The card game for OpenSpiel. Importing `chicago_env.openspiel` registers it as `chicago`.

The extra `openspiel` installs OpenSpiel, whose tools run on the game unchanged. The tests use its
simulation test, playthroughs, serialisation, transforms, tabular policies, CFR+, MCCFR, MCTS and
Python IS-MCTS, and its torch DQN, NFSP, policy gradient, PPO, Deep CFR, ESCHER and RCFR.

These parts of OpenSpiel 2.0.2 fail because of faults of its own:

| part | fault |
|---|---|
| C++ `MCTSBot.step` | crashes on a game written in Python; it works through `BotPlayer` |
| C++ `ISMCTSBot` | crashes, or through `BotPlayer` raises; use the Python one |
| torch EVA and NeuRD, and `BoltzmannDQN`'s evaluation | raise, as on its own Leduc poker |
| torch Deep CFR without batch sizes | gives NaN losses, as on Leduc poker |
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from chicago_env.cards.layout import SIZES, version_for
from chicago_env.cards.notation import CARDS
from chicago_env.cards.rules import Rules, as_rules
from chicago_env.cards.state import ACTIONS, MAX_PLAYERS
from chicago_env.tree.information import MAX_TENSOR_SIZE, as_text, layout_for, round_of
from chicago_env.tree.state import State, initial_state, sampled_history, views_so_far

try:
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "OpenSpiel is not installed; in a clone of chicago-lab, run: pip install '.[openspiel]'"
    ) from error

__all__ = ["ChicagoGame", "ChicagoState", "rules_parameter"]

_DEFAULTS: dict[str, Any] = {"players": 2, "rules": "standard"}


def _game_type(has_information_state_tensor: bool = True) -> pyspiel.GameType:
    return pyspiel.GameType(
        short_name="chicago",
        long_name="Chicago",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=MAX_PLAYERS,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=has_information_state_tensor,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


def rules_parameter(rules: Any) -> str:
    """Return any rules as the text of the OpenSpiel game's parameter `rules`.

    The text has no `=` or `,`, since OpenSpiel's own syntax uses those.

    ```python
    from chicago_env.openspiel import rules_parameter

    assert rules_parameter({"target": 30}) == "standard target:30"
    ```
    """
    changed = {n: v for n, v in vars(as_rules(rules)).items() if v != getattr(Rules, n)}
    words = (f"{n}:{json.dumps(v, separators=('/', ':'))}" for n, v in changed.items())
    return " ".join(["standard", *words]).translate(str.maketrans("", "", '[]"'))


def _rules_of(parameter: str) -> Rules:
    """From a preset's name and changes, as in `tiny draws:2 no_draw_from:null`."""
    fields: dict[str, Any] = {}
    for word in parameter.split():
        name, _, value = word.rpartition(":")
        try:
            fields[name or "preset"] = json.loads(
                f"[{value.replace('/', ',')}]" if "/" in value else value.lower()
            )
        except ValueError:
            fields[name or "preset"] = value
    return as_rules(fields)


class ChicagoGame(pyspiel.Game):
    """The card game as a `pyspiel.Game`, which `pyspiel.load_game("chicago", params)` returns.

    - `params`: `players` is 2 by default. `rules` is a preset's name followed by any changes, as in
      `tiny draws:2 no_draw_from:null`; `rules_parameter` writes it for any rules.

    The last seat deals first. The attribute `root` is the `State` at which the game starts. The
    observation tensor is that of the environments. If the information state would take over 10
    million numbers, the game's type says that it has no such tensor.

    ```python
    import pyspiel

    import chicago_env.openspiel  # registers the game

    game = pyspiel.load_game("chicago", {"players": 2, "rules": "tiny"})
    assert game.new_initial_state().is_chance_node()
    ```
    """

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = _DEFAULTS | (params or {})
        self.root = initial_state(params["players"], _rules_of(params["rules"]))
        rules, players = self.root.rules, self.root.players
        rounds = min(rules.rounds or rules.max_rounds, rules.max_rounds)
        hands = rules.hand_points[-1:] * (rules.hand_size == 5) + rules.hand_points[:-1]
        trick = rules.chicago_points + rules.last_trick_points + rules.deuce_bonus
        # A reset takes no more than was won, so no lead grows faster than this.
        most = float(rounds * (rules.draws * max(hands) + trick)) if rules.rounds else 1.0
        moves = players * (2 * rules.draws + 1 + rules.hand_size) + rules.draws
        cards = players * (1 + rules.draws) * rules.hand_size
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=len(CARDS),
            num_players=players,
            min_utility=-most if rules.rounds else -1 / (players - 1),
            max_utility=most,
            utility_sum=0.0,
            # OpenSpiel takes this as the limit on chance nodes too, and doubles it in 32 bits.
            max_game_length=min(rounds * max(moves, cards), 2**30 - 1),
        )
        fits = layout_for(rules, players).size <= MAX_TENSOR_SIZE
        super().__init__(_game_type(has_information_state_tensor=fits), info, params)

    def __reduce__(self) -> tuple[Any, ...]:
        return ChicagoGame, (self.get_parameters(),)

    def new_initial_state(self) -> "ChicagoState":
        """Return the state before the first card is dealt."""
        return ChicagoState(self)

    def state_after(self, history: list[int]) -> "ChicagoState":
        """Return the state that these cards and actions lead to from the start."""
        state = ChicagoState(self)
        for action in history:
            state.apply_action(action)
        return state

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer | None":
        """Return an observer of what one seat knows, with perfect recall or without.

        For any other kind of observer it returns `None`, and so does OpenSpiel's
        `make_observation`.
        """
        if isinstance(iig_obs_type, dict):  # without a type, C++ passes the parameters first
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise ValueError(f"chicago's observers take no parameters, not {params!r}")
        single = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if iig_obs_type and not (iig_obs_type.public_info and iig_obs_type.private_info == single):
            return None
        return _Observer(self.root, bool(iig_obs_type and iig_obs_type.perfect_recall))


class ChicagoState(pyspiel.State):
    """A `pyspiel.State` of the card game. Its `node` is the `State`, with each seat's view."""

    def __init__(self, game: ChicagoGame) -> None:
        super().__init__(game)
        self.node = game.root

    def __str__(self) -> str:
        return str(self.node)

    def current_player(self) -> int:
        """Return the seat to move, or OpenSpiel's number for chance or the end."""
        return self.node.current_player()

    def is_terminal(self) -> bool:
        """Return whether the game is over."""
        return self.node.is_terminal()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Return `(card, probability)` for each card that can leave the stock next."""
        return self.node.chance_outcomes()

    def returns(self) -> list[float]:
        """Return each seat's result, as `State.returns` does."""
        return self.node.returns()

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal_actions()

    def _apply_action(self, action: int) -> None:
        self.node = self.node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE and 0 <= action < len(CARDS):
            return CARDS[action]
        legal = player == self.current_player() and action in self.node.legal_actions()
        return self.node.action_to_string(action) if legal else f"action {action}"

    def resample_from_infostate(self, player_id: int, sampler: Callable[[], float]) -> Any:
        """Return a state drawn evenly from those that this seat cannot tell from this one.

        The draw comes from a Markov chain of card swaps. A chance node raises `ValueError`.
        """
        if self.node.is_chance_node():
            raise ValueError("resample where a seat is to move, not while cards are coming")
        views = views_so_far(self.node, player_id)
        return self.get_game().state_after(sampled_history(views, int(sampler() * 2**53)))


class _Observer:
    """The information state with perfect recall, or else the environments' observation."""

    def __init__(self, root: State, recall: bool) -> None:
        self._recall = recall
        size = (
            layout_for(root.rules, root.players).size if recall else SIZES[version_for(root.rules)]
        )
        self.tensor: Any = np.zeros(size, np.float32) if size <= MAX_TENSOR_SIZE else None
        name = "information_state" if recall else "observation"
        self.dict = {} if self.tensor is None else {name: self.tensor}

    def set_from(self, state: ChicagoState, player: int) -> None:
        node = state.node
        self.tensor[:] = (
            node.information_state_tensor(player) if self._recall else node.view(player).observation
        )

    def string_from(self, state: ChicagoState, player: int) -> str:
        if self._recall:
            return state.node.information_state_string(player)
        scores, facts, _ = round_of(state.node.view(player))
        return as_text(
            [("scores", (), scores), *(f for f in facts if f[0] not in ("dealt", "got"))]
        )


pyspiel.register_game(_game_type(), ChicagoGame)
