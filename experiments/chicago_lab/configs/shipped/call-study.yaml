# How does the call change with its stake, and with whether the caller gets the lead?
seed: 0
seeds: 3
players: 2
train:
  algorithm: policy_iteration
  steps: 3e5
  decisions: [call]
  partner: heuristic
  opponents: heuristic
  network: {hidden: [64]}
  policy_iteration: {learning_rate: [8e-3, 0]}
  checkpoints: 1
  selection: {rivals: heuristic, games: 500, keep: last}
grid:
  rules.chicago_points: [5, 15, 25]
  rules.caller_leads: [false, true]
tournament:
  agents: [heuristic]
  games: 20000
