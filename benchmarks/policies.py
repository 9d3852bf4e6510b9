"""What each question to a policy costs in bulk, in microseconds a decision on one core.

python benchmarks/policies.py
"""

import timeit

from chicago_agents import AllSeatsEnv, make

AGENTS = ["random", "basic", "heuristic", "odds", "ppo", "ppo(temperature=1)"]
AGENTS += ["champion", "champion(temperature=0.5)"]


def microseconds(ask, batch, rows, repeats):
    ask(batch)
    return 1e6 * min(timeit.repeat(lambda: ask(batch), number=1, repeat=repeats)) / rows


def main():
    games, bot = AllSeatsEnv(1024, seed=0), make("heuristic")
    step = games.reset()
    for _ in range(200):  # until the games are in all phases
        step = games.step(bot.act_batch(step))[0]
    print("| agent | `act_batch` | `action_probabilities` | ratio | `action_values` |")
    for name in AGENTS:
        agent, timed = make(name, seed=0), (step, games.games)
        moves = microseconds(agent.act_batch, *timed, 100)
        probabilities = microseconds(agent.action_probabilities, *timed, 100)
        values = f"{microseconds(agent.action_values, *timed, 1):,.1f}" if agent.value_unit else ""
        ratio = probabilities / moves
        print(f"| `{name}` | {moves:.3f} | {probabilities:.3f} | {ratio:.2f} | {values} |")


if __name__ == "__main__":
    main()
