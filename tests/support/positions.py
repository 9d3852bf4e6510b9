"""Views of chosen and of played positions."""

from chicago_agents import make
from chicago_env import cards_env


def dealt(*hands, stock="", rules=None, scores=None, reward="win"):
    """An environment in which seat 0 is first to move and each seat holds its hand."""
    deck = [card for cards in zip(*(hand.split() for hand in hands), strict=True) for card in cards]
    env = cards_env(players=len(hands), rules=rules, reward=reward)
    options = {"dealer": len(hands) - 1, "deck": deck + stock.split(), "scores": scores}
    env.reset(seed=0, options=options)
    return env


def to_move(env):
    return env.view(env.agent_selection)


def first_view(make_env=cards_env, **settings):
    env = make_env(**settings)
    env.reset(seed=0)
    return to_move(env)


def play(env, *moves):
    for move in moves:
        env.step(to_move(env).action(move))
    return to_move(env)


def positions(agent, players, seed, count, rules=None):
    """The environment before each of `count` moves by copies of an agent, and after each game."""
    env, bot = cards_env(players=players, rules=rules), make(agent, seed=seed)
    env.reset(seed=seed)
    for _ in range(count):
        yield env
        if to_move(env).finished:
            env.reset()
        else:
            play(env, bot.act(to_move(env)))


def played_views(count, players=2, rules=None, seed=0):
    """Views of the seat to move, from games of `heuristic` with some random moves."""
    env, views = cards_env(players=players, rules=rules), []
    bots = make("random", seed=seed), *[make("heuristic")] * 4
    env.reset(seed=seed)
    while len(views) < count:
        if to_move(env).finished:
            env.reset()
        else:
            views.append(to_move(env))
            play(env, bots[len(views) % len(bots)].act(views[-1]))
    return views


def every_phase():
    """Views under `swedish-club` that include a call, an open card and four of a kind."""
    env = dealt("9c 9d 9h 9s 2c", "3c 4d 6h 8s Td", rules="swedish-club", scores=[20, 20])
    rare = [play(env, "discard 2c"), play(env, "take", "keep")]
    views = [*rare, *played_views(150, rules="swedish-club")]
    assert {view.phase for view in views} == {"discard", "call", "trick", "open", "choice"}
    return views
