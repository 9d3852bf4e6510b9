"""Draws table.png again: `python docs/images/draw_table.py [FILE]`."""

import sys
from pathlib import Path

from PIL import Image

import chicago_agents
import chicago_env

SEED, ROUND, CARDS_PLAYED = 0, 6, 7


def draw_table(path: Path) -> None:
    env = chicago_env.cards_env(players=4, render_mode="rgb_array")
    env.reset(seed=SEED)
    bot = chicago_agents.make("basic")
    for agent in env.agent_iter():
        view = env.unwrapped.view(agent)
        if (view.round, len(view.plays)) == (ROUND, CARDS_PLAYED):
            break
        env.step(bot.act(view))
    Image.fromarray(env.render()).save(path, optimize=True)


if __name__ == "__main__":
    draw_table(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("table.png"))
