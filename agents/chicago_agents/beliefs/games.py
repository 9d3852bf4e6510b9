"""Full games that a seat cannot tell from the one that it is in."""

from chicago_agents.beliefs.opponent_model import opponent_model_for
from chicago_env.cards import core
from chicago_env.cards.state import ROUND_OVER
from chicago_env.cards.view import View
from chicago_env.checks import flag, whole_number
from chicago_env.hidden.sampler import sampled_games
from chicago_env.rng import root_key
from chicago_env.tree.state import State

MAX_SAMPLES = 1_000_000


class SampledGame(State):
    """One guess at the whole game, hidden cards included: a state of the game tree."""

    __slots__ = ()

    @property
    def hands(self) -> tuple[tuple[str, ...], ...]:
        """By seat, the cards still held."""
        return tuple(self.view(seat).hand for seat in range(self.players))

    def after(self, move: str | int) -> "SampledGame":
        """The game once the seat to move has made this move, and any cards have been drawn."""
        game, earlier = self._games().copy(), self._earlier
        core.apply(game[0], self.view(max(self.current_player(), 0)).action(move))
        if game["public"]["phase"][0] == ROUND_OVER:
            earlier = (*earlier, game.copy())
            core.deal(game[0])
        return SampledGame.of(game, self.rules, earlier)


def sample_games(
    view: View, count: int, *, seed: int | None = None, weighted: bool = True
) -> list[SampledGame]:
    """Games that each give back this very view, drawn from the view alone.

    `weighted` favours hidden cards with which rivals would likely have drawn and played as they
    did. Without it, all histories that fit the view are equally likely.
    """
    if not isinstance(view, View):
        raise ValueError(f"sample_games needs a view of the card game, not {type(view).__name__}")
    count = whole_number("count", count, 1, MAX_SAMPLES)
    opponent_model = (
        opponent_model_for(view.rules, len(view.scores)) if flag("weighted", weighted) else 0
    )
    games = sampled_games(view, count, root_key(seed, "beliefs"), opponent_model)
    return [SampledGame.of(games[row : row + 1], view.rules) for row in range(count)]
