"""Trains the champion's networks by fitted policy iteration, on one core.

python -m chicago_agents.champion.training OUT.safetensors --steps 2400
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

from chicago_agents.algorithms.policy_iteration import experience
from chicago_agents.models.values.brain import Brain, empty_networks, load_networks, save_networks
from chicago_agents.models.values.inputs import MOVE_TERMS
from chicago_agents.models.values.network import CARD_HEAD, LAYERS
from chicago_agents.scripted.basic import Basic
from chicago_agents.scripted.heuristic.agent import Heuristic
from chicago_env.cards.rules import Rules, rules_record
from chicago_env.chance import root_key, subkey

# Rules, players, rival (None for self-play) and games in each step.
TABLES = (
    ("standard", 2, "basic", 80),
    ("standard", 2, "heuristic", 30),
    ("standard", 2, None, 40),
    ("standard", 3, "basic", 60),
    ("standard", 3, "heuristic", 20),
    ("standard", 3, None, 12),
    ("standard", 4, "basic", 60),
    ("standard", 4, "heuristic", 20),
    ("standard", 4, None, 6),
    ("swedish", 2, None, 5),
    ("swedish", 3, None, 2),
    ("swedish", 4, None, 1),
)
ROOM = 2**15
UPDATES_A_STEP = 8
# Play uses a running average of the weights, which is steadier than the latest ones.
AVERAGING = 0.1


class Network(nn.Module):
    """The network that `network.py` runs, in a form that can be trained."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleDict({name: nn.Linear(*shape) for name, shape in LAYERS.items()})
        with torch.no_grad():  # it starts out as the agent `odds`
            parameters = dict(self.layers.named_parameters())
            parameters["head.weight"][:MOVE_TERMS] = parameters["head.bias"][:] = 0
            parameters["score.weight"][:] = parameters["score.bias"][:] = 0
            parameters["head.bias"][0] = 1

    def trunk(self, cards: torch.Tensor, table: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        layers = self.layers
        embedded = layers["embed"](cards).relu_()
        pooled = (0.5 * cards[..., 0]).unsqueeze(1).bmm(embedded).squeeze(1)  # held cards only
        wide = layers["wide"](torch.cat([table, pooled], dim=1)).relu_()
        return embedded, layers["head"](layers["narrow"](wide).relu_())

    def move_values(self, examples: dict[str, torch.Tensor]) -> torch.Tensor:
        embedded, head = self.trunk(examples["cards"], examples["table"])
        hidden = (self.layers["card"](embedded) + head[:, None, -CARD_HEAD:]).relu_()
        scores = self.layers["score"](hidden).transpose(1, 2)
        return (examples["terms"] * head[:, None, :MOVE_TERMS]).sum(2) + (
            examples["slots"] * scores
        ).sum(2)

    def choice_loss(self, examples: dict[str, torch.Tensor]) -> torch.Tensor:
        """Squared error of the differences between a decision's moves."""
        weights = examples["weights"]
        errors = self.move_values(examples) - examples["targets"]
        common = (weights * errors).sum(1, keepdim=True) / weights.sum(1, keepdim=True)
        return (weights * (errors - common).square()).sum(1).mean()

    def hand_loss(self, examples: dict[str, torch.Tensor]) -> torch.Tensor:
        head = self.trunk(examples["cards"], examples["table"])[1]
        return (
            ((examples["terms"] * head[:, :MOVE_TERMS]).sum(1) - examples["target"]).square().mean()
        )

    def arrays(self) -> dict[str, np.ndarray]:
        """Views of the parameters under the names and shapes of a `NETWORK` record."""
        named = self.layers.named_parameters()
        return {name.replace(".", "_"): value.detach().numpy().T for name, value in named}


class Optimiser:
    """Muon for the hidden layers and Adam for the rest. Torch's Muon needs fast bfloat16."""

    def __init__(self, network: Network) -> None:
        named = dict(network.layers.named_parameters())
        hidden = [named.pop(f"{name}.weight") for name in ("embed", "wide", "narrow", "card")]
        self._momenta = {weight: torch.zeros_like(weight) for weight in hidden}
        self._adam = torch.optim.Adam(named.values(), betas=(0.9, 0.99), fused=True)
        self._network = network

    def step(self, loss: torch.Tensor, rate: float) -> None:
        self._network.zero_grad()
        loss.backward()
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        with torch.no_grad():
            for weight, momentum in self._momenta.items():
                assert weight.grad is not None
                direction = _orthogonalised(
                    weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95)
                )
                weight.mul_(1 - 0.02 * rate).sub_(
                    direction, alpha=0.2 * rate * max(weight.shape) ** 0.5
                )


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps that bring all singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


def batch(examples: np.ndarray, rows: np.ndarray) -> dict[str, torch.Tensor]:
    fields = {name: examples[name] for name in examples.dtype.names or () if name != "inputs"}
    fields |= {name: examples["inputs"][name] for name in ("cards", "table")}
    return {name: torch.from_numpy(values[rows]) for name, values in fields.items()}


def train(out: Path, steps: int, rate: float, seed: int, start: Path | None = None) -> None:
    """The rate holds for the first sixth of the steps and then falls to nothing."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    shuffler, root = np.random.default_rng(seed), root_key(seed, "champion")
    networks = [Network(), Network()]
    weights = empty_networks() if start is None else load_networks(start)
    for network, record in zip(networks, weights, strict=True):
        for name, values in network.arrays().items():
            values[...] = record[name] = values if start is None else record[name]
    (draws, tricks), optimisers = networks, [Optimiser(network) for network in networks]
    rivals = {"basic": Basic(), "heuristic": Heuristic()}
    brains = {(r, players): Brain(weights, Rules.preset(r), players) for r, players, *_ in TABLES}
    discards, plays = np.zeros((2, ROOM), experience.CHOICE)
    hands, counts = np.zeros(ROOM, experience.HAND), np.zeros(1, experience.COUNTS)[0]
    results, started = np.zeros((len(TABLES), 2)), time.process_time()

    for step in range(steps):
        counts["discards"] = counts["tricks"] = counts["hands"] = 0
        for table, (preset, players, rival, games) in enumerate(TABLES):
            counts["games"] = counts["wins"] = 0
            own = brains[preset, players].policy
            others = own if rival is None else rivals[rival].policy
            rules, key = rules_record(Rules.preset(preset)), subkey(subkey(root, step), table)
            experience.play_games(
                rules, players, own, others, key, games, discards, plays, hands, counts
            )
            results[table] += counts["wins"], counts["games"]

        now = rate * min((step + 1) / 10, 1, 1.2 * (1 - step / steps))
        rows = [
            np.array_split(shuffler.permutation(counts[kind]), UPDATES_A_STEP)
            for kind in ("discards", "hands", "tricks")
        ]
        for discard_rows, hand_rows, play_rows in zip(*rows, strict=True):
            loss = draws.choice_loss(batch(discards, discard_rows))
            optimisers[0].step(loss + 0.5 * draws.hand_loss(batch(hands, hand_rows)), now)
            optimisers[1].step(tricks.choice_loss(batch(plays, play_rows)), now)
        for network, record in zip(networks, weights, strict=True):
            for name, values in network.arrays().items():
                record[name] += max(AVERAGING, 10 / (step + 10)) * (values - record[name])

        if (step + 1) % 50 == 0 or step + 1 == steps:
            save_networks(out, weights)
            rates = (
                f"{rival} {players}p {wins / games:.1%}"
                for (_, players, rival, _), (wins, games) in zip(TABLES, results, strict=True)
                if rival
            )
            print(f"step {step + 1}, {time.process_time() - started:.0f} s:", *rates, flush=True)
            results[:] = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=2400)
    parser.add_argument("--rate", type=float, default=1.5e-3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; name a new file")
    train(**vars(arguments))


if __name__ == "__main__":
    main()
