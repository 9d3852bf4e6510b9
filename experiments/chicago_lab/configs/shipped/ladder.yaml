# A round robin of all the built-in agents.
seed: 0
players: 2
tournament:
  agents: [random, basic, heuristic, odds, search(version=1), ppo, champion]
  games: 1000
  anchor: basic
