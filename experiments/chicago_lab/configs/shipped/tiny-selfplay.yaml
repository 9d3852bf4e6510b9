# Policy iteration towards the smallest game's equilibrium: under a minute with --workers 2.
seed: 0
rules: tiny
train:
  algorithm: policy_iteration
  steps: 6e5
  opponents: self
  network: {hidden: [64], card_width: 16, history: true}
  policy_iteration:
    exploration: [0.2, 0.02]
    temperature: [0.8, 0.2, 0.04]
    mixes: true
  selection: {rivals: random, games: 200, keep: last}
tournament:
  agents: [heuristic, random]
