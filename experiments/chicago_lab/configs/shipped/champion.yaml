# Makes the agent champion: self-play on from version 2, for about two hours with --workers 2.
seed: 0
players: [2, 3, 2, 4]
train:
  algorithm: policy_iteration
  steps: 200e6
  opponents: self
  start: champion(version=2)
  network: {hidden: [192, 128], card_width: 64, history: true}
  policy_iteration:
    batch: 16384
    shards: 8
    learning_rate: [3e-3, 0]
    weight_decay: 0.04
    exploration: [0.1, 0.02]
    temperature: [0.15, 0.07, 0.03]
    mixes: true
    more_rules: [swedish, standard, standard, swedish-club, standard]
  checkpoints: 20
  # These games only draw the curve: the last checkpoint is kept, whatever they show.
  selection: {rivals: champion(version=2), games: 600, keep: last}
tournament:
  agents: [champion(version=2)]
  games: 2000
