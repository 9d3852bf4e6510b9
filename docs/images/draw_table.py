"""Draws table.png again: `python docs/images/draw_table.py`."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

import chicago_agents
import chicago_env

SEED, ROUND, CARDS_PLAYED = 0, 6, 7


def table() -> Image.Image:
    env = chicago_env.cards_env(players=4, render_mode="rgb_array")
    env.reset(seed=SEED)
    bot = chicago_agents.make("basic")
    for agent in env.agent_iter():
        view = env.unwrapped.view(agent)
        if (view.round, len(view.plays)) == (ROUND, CARDS_PLAYED):
            break
        env.step(bot.act(view))
    return Image.fromarray(env.render())


def in_256_colours(picture: Image.Image) -> Image.Image:
    """A small file. One part of the palette suits the cards, and the other the felt's shading."""
    varied = picture.quantize(170, Image.Quantize.MAXCOVERAGE, kmeans=20).getpalette()
    palette = varied + picture.quantize(86).getpalette()
    _, nearest = KDTree(np.reshape(palette, (-1, 3))).query(np.array(picture))
    small = Image.fromarray(nearest.astype(np.uint8))
    small.putpalette(palette)
    return small


if __name__ == "__main__":
    in_256_colours(table()).save(Path(__file__).with_name("table.png"), optimize=True)
