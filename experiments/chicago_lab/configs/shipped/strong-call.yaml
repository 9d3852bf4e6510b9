# Learn only when to call Chicago, by policy iteration; heuristic makes the seat's other moves.
seed: 0
players: 2
train:
  algorithm: policy_iteration
  steps: 2e6
  decisions: [call]
  partner: heuristic
  opponents: heuristic
  network: {hidden: [64]}
  policy_iteration: {learning_rate: [5e-3, 0]}
  checkpoints: 4
  selection: {rivals: heuristic, games: 10000, keep: last}
tournament:
  agents: [heuristic]
  games: 100000
