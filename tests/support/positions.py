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
