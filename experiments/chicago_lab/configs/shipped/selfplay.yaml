# Learn from nothing against the current policy and its snapshots, never meeting a bot in training.
seed: 0
players: 2
train:
  steps: 2e6
  opponents:
    - {agent: self, weight: 2}
    - {agent: snapshots, weight: 1}
  snapshots: 4
  checkpoints: 6
  selection: {rivals: basic, games: 1000}
tournament:
  agents: [basic, heuristic]
  games: 6000
