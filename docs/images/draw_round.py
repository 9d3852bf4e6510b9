"""Draws the tutorial's round.jpg again: `python docs/images/draw_round.py`."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import chicago_agents
import chicago_env

# By the number of moves made so far.
CAPTIONS = {
    0: "1. South (player_0) draws first, against North.",
    4: "2. After two draws, North has scored a flush.",
    6: "3. South has drawn for the tricks, and will call.",
    16: "4. North cannot follow suit, so even a three wins.",
}
WIDTH, STRIP = 520, 30


def frames():
    env = chicago_env.cards_env(render_mode="rgb_array")
    env.reset(seed=3, options={"dealer": 1, "scores": [20, 24]})
    bot = chicago_agents.make("heuristic")
    for moves in range(max(CAPTIONS) + 1):
        if moves in CAPTIONS:
            frame = Image.fromarray(env.render())
            frame.thumbnail((WIDTH, WIDTH))
            yield frame, CAPTIONS[moves]
        env.step(bot.act(env.unwrapped.view(env.agent_selection)))


def sheet():
    shown = list(frames())
    width, height = shown[0][0].width + 8, shown[0][0].height + STRIP
    page = Image.new("RGB", (2 * width, 2 * height), "white")
    for number, (frame, caption) in enumerate(shown):
        left, top = number % 2 * width, number // 2 * height
        page.paste(frame, (left, top + STRIP))
        font = ImageFont.load_default(18)
        ImageDraw.Draw(page).text((left, top + 6), caption, fill="black", font=font)
    return page


if __name__ == "__main__":
    sheet().save(Path(__file__).with_name("round.jpg"), quality=85)
