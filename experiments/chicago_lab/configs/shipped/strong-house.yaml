# Fit champion to your own house rules, by policy iteration against it.
seed: 0
players: 2
rules: {draws: 2, last_trick_points: 2, caller_leads: true, chicago_minimum: null}
train:
  algorithm: policy_iteration
  start: champion
  steps: 1e6
  opponents: champion
  policy_iteration: {learning_rate: [2e-3, 0]}
  checkpoints: 4
  selection: {rivals: champion, games: 400, keep: last}
tournament:
  agents: [champion]
  games: 4000
