# Policy iteration from nothing against itself alone, then matches against the first champion and basic.
seed: 0
players: 2
train:
  algorithm: policy_iteration
  steps: 4.8e6
  opponents: self
  network: {hidden: [96, 64]}
  checkpoints: 4
  selection: {games: 400, keep: last}
tournament:
  agents: [champion(version=1), basic]
  format: challenger
  games: 2000
