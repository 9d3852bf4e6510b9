"""Three players make random legal moves in the PettingZoo environment; then the game is told."""

import chicago_env

env = chicago_env.cards_env(players=3, rules=chicago_env.Rules(target=15))
env.reset(seed=1)
for seat, agent in enumerate(env.agents):
    env.action_space(agent).seed(seat)

for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{agent} gets a reward of {reward:+}")
        env.step(None)
    else:
        env.step(env.action_space(agent).sample(observation["action_mask"]))

for event in env.unwrapped.record().events():
    print(event)
