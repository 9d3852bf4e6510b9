# PPO against itself in the smallest game, with exact exploitability as its learning curve.
seed: 0
rules: tiny
train:
  steps: 2e6
  opponents: self
  network: {hidden: [64, 64], history: true}
  ppo: {learning_rate: [2e-3, 0], entropy: [0.2, 0.005], call_entropy: 1, gae_lambda: 1}
  selection: {rivals: random, games: 200, keep: last}
tournament:
  agents: [heuristic, random]
