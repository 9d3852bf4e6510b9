"""Discounted CFR with alternating updates, on the cells that stand for their suits' twins."""

import numpy as np

from chicago_agents.algorithms.cfr import passes
from chicago_agents.algorithms.cfr.form import Form
from chicago_agents.algorithms.cfr.tables import table_of
from chicago_agents.algorithms.protocol import Arrays
from chicago_agents.models.model import Model

# The exponents of the discounts on positive regrets, negative ones and the average plan.
_GAINS, _LOSSES, _AVERAGE = 1.5, 0.0, 3.0
# A sequence that the average plays less often than this is dropped, which keeps the table small.
_NEGLIGIBLE = 1e-7


class Solver:
    def __init__(self, form: Form) -> None:
        self._form, self.iterations = form, 0
        self._regrets = [np.zeros(side.leading, np.float32) for side in form.sides]
        self._averages = [np.zeros(side.leading, np.float32) for side in form.sides]
        self._plans = [np.zeros(side.cells) for side in form.sides]
        self._follow_regrets()

    def iterate(self) -> None:
        self.iterations = number = self.iterations + 1
        keeps = [number**power / (number**power + 1) for power in (_GAINS, _LOSSES)]
        for seat, side in enumerate(self._form.sides):
            regrets, values = (
                self._regrets[seat],
                self._form.payoffs(seat, self._plans[1 - seat], True),
            )
            side.gather(passes.add_regrets, True, values, regrets, *keeps)
            passes.mirror(regrets, side.originals)  # rounding must not tell the suits apart
            side.follow(regrets, True, self._plans[seat])
            passes.blend(
                self._averages[seat], self._plans[seat], (_AVERAGE + 1) / (number + _AVERAGE)
            )

    def measure(self) -> dict[str, float]:
        """The exploitability of `model`, and its value to seat 0 against itself."""
        form, plans = self._form, self._solution()
        best = [form.best_response(seat, plans[1 - seat], True)[0] for seat in range(2)]
        value = np.einsum("i,i", form.payoffs(0, plans[1], False), plans[0])
        return {"exploitability": sum(best) / 2, "value": float(value)}

    def model(self) -> Model:
        return table_of(self._form, self._solution(), True)

    def state_dict(self) -> Arrays:
        kept = {"regrets": self._regrets, "average": self._averages}
        return {f"{name}.{seat}": pair[seat] for name, pair in kept.items() for seat in range(2)}

    def load_state_dict(self, state: Arrays, iterations: int) -> None:
        for name, array in self.state_dict().items():
            array[:] = state[name]
        self.iterations = iterations
        self._follow_regrets()

    def _follow_regrets(self) -> None:
        for side, regrets, plan in zip(self._form.sides, self._regrets, self._plans, strict=True):
            side.follow(regrets, True, plan)

    def _solution(self) -> list[np.ndarray]:
        return [
            side.follow(average * (average >= _NEGLIGIBLE), True, np.zeros(side.cells))
            for side, average in zip(self._form.sides, self._averages, strict=True)
        ]
