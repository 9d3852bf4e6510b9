# Policy iteration from nothing against basic: about a minute with --workers 2.
seed: 0
players: 2
train:
  algorithm: policy_iteration
  steps: 2.9e6
  opponents: basic
  network: {hidden: [64]}
  policy_iteration: {learning_rate: [8e-3, 7e-3, 3.5e-3, 0]}
  checkpoints: 4
  selection: {games: 400, keep: last}
tournament:
  agents: [basic]
  games: 4000
