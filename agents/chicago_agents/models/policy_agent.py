"""The agent of a policy network."""

import dataclasses

import numpy as np

from chicago_agents.base.agent import Agent
from chicago_agents.base.batches import BatchLike, as_batch
from chicago_agents.base.compiled import CompiledAgent, compiled_policy
from chicago_agents.base.customs import answer_of, as_discard, choice_by_lead
from chicago_agents.estimates.forced_wins import candidate_actions
from chicago_agents.models.agent import ModelAgent
from chicago_agents.models.model import Model
from chicago_agents.models.shapes import version_read
from chicago_agents.models.softmax import SCORES, SOFTMAX, softmax_policy, softmax_probabilities
from chicago_agents.networks.compiler import program_for
from chicago_agents.networks.evaluator import PROGRAM, run
from chicago_agents.networks.graph import Tensors, Weights
from chicago_env.cards.knowledge import actions_open
from chicago_env.cards.layout import SIZES
from chicago_env.cards.observation import observe, write_features
from chicago_env.cards.state import ACTIONS, CHOICE, KNOWLEDGE, OPEN, REFUSE, TAKE, Knowledge
from chicago_env.checks import flag
from chicago_env.jit import addressable
from chicago_env.jit.intrinsics import address_of, copy_record, record_at, scratch_record

_SETTINGS = np.dtype(
    [
        ("softmax", SOFTMAX),  # first, since the softmax's functions get this record's address
        ("program", PROGRAM),
        ("inputs", "i8"),
        *((name, "?") for name in ("forced_wins", "knows_open_card", "knows_choice")),
    ],
    align=True,
)
_EVALUATION = np.dtype(
    [("observation", "f4", max(SIZES.values())), ("logits", "f4", ACTIONS)], align=True
)


@addressable
def _write_logits(know: Knowledge, address: int, scores_address: int) -> int:
    """A table custom that the network never met is answered as the scripted bots answer it."""
    settings, scores = record_at(address, _SETTINGS), record_at(scores_address, SCORES)
    work, shown = scratch_record(_EVALUATION), scratch_record(KNOWLEDGE)
    copy_record(shown, know)
    as_draw = know.public.phase == OPEN and not settings.knows_open_card
    refusal = as_discard(know, shown) if as_draw else 0
    write_features(shown, address_of(work), settings.inputs)
    run(settings.program, address_of(work))
    for action in range(ACTIONS):
        scores.by_action[action] = work.logits[action]
    if as_draw:  # each answer is as good as the best discard that agrees with it
        scores.by_action[TAKE] = scores.by_action[REFUSE] = -np.inf
        for discard in range(1 << know.public.rules.hand_size):
            answer = answer_of(discard & refusal != 0)
            scores.by_action[answer] = max(scores.by_action[answer], work.logits[discard])
    scores.candidates = candidate_actions(know, 1) if settings.forced_wins else actions_open(know)
    if know.public.phase == CHOICE and not settings.knows_choice:
        scores.candidates = 1 << choice_by_lead(know)
    return refusal


class PolicyAgent(ModelAgent, CompiledAgent):
    """Its `temperature` divides the logits. With `proofs`, forced wins come before them."""

    function = softmax_policy
    probability_function = softmax_probabilities

    def __init__(
        self,
        model: Model,
        temperature: float = 0,
        partner: Agent | None = None,
        proofs: bool = False,
    ) -> None:
        ModelAgent.__init__(self, model, temperature, partner)
        # Left out when it is off, so that stored fingerprints hold.
        asked = {"proofs": True} if flag("proofs", proofs) else {}
        CompiledAgent.__init__(self, temperature=self.temperature, **asked)
        self._weights = Weights(model.graph, model.tensors)

    def take_weights(self, tensors: Tensors) -> None:
        self.model = dataclasses.replace(self.model, tensors=tensors)
        self._weights.load(tensors)

    def pack_settings(self) -> np.ndarray:
        settings, model = np.zeros(1, _SETTINGS), self.model
        scorer = compiled_policy(_write_logits, settings)
        settings["softmax"] = (scorer, np.float32(self.temperature), False)
        settings["program"] = program_for(self._weights, _EVALUATION, logits=("logits", 0))
        (settings["inputs"],) = model.graph.input_shapes()["observation"]
        settings["forced_wins"] = "proofs" in self.settings
        settings["knows_open_card"] = model.rules.open_card
        settings["knows_choice"] = model.rules.four_of_a_kind == "choice"
        return settings

    def inputs(self, batch: BatchLike) -> dict[str, np.ndarray]:
        """Where the lab chooses in the network's place, the mask leaves only what it may choose."""
        batch, rules = as_batch(batch), self.model.rules
        observations, masks = observe(batch.knowledge, version_read(self.model.shape, rules))
        phases = batch.knowledge["public"]["phase"]
        unknown_card = (phases == OPEN) & (not rules.open_card)
        if self.temperature and unknown_card.any():
            raise ValueError(
                f"{self.name} never met the open card, so its network has no probabilities for "
                "one; use temperature 0, or train it with open_card"
            )
        unknown_choice = (phases == CHOICE) & (rules.four_of_a_kind != "choice")
        if len(rows := np.flatnonzero(unknown_card | unknown_choice | ("proofs" in self.settings))):
            masks[rows] = self.probabilities(batch.rows(rows)) > 0
        return {"observation": observations, "action_mask": masks}
