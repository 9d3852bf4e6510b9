# Learn only the discards, by policy iteration against odds, whose other moves are heuristic's too.
seed: 0
players: 2
train:
  algorithm: policy_iteration
  steps: 4.2e6
  decisions: [discard]
  partner: heuristic
  opponents: odds
  network: {hidden: [96, 64]}
  policy_iteration: {learning_rate: [5e-3, 0]}
  checkpoints: 4
  selection: {rivals: odds, games: 1000, keep: last}
tournament:
  agents: [odds]
  games: 10000
