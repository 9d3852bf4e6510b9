# How champion(version=2) was made: self-play from nothing, under two hours with --workers 2.
seed: 0
players: [2, 3, 2, 4]
train:
  algorithm: policy_iteration
  steps: 112e6
  opponents: self
  network: {hidden: [192, 128], card_width: 64}
  policy_iteration:
    batch: 8192
    shards: 8
    learning_rate: [4e-3, 0]
    weight_decay: 0.04
    exploration: [0.2, 0.05]
    temperature: [0.25, 0.05]
    more_rules: [swedish, standard, standard, swedish-club, standard]
  checkpoints: 20
  # These games only draw the curve: the last checkpoint is kept, whatever they show.
  selection: {rivals: champion(version=1), games: 600, keep: last}
tournament:
  agents: [champion(version=1)]
  games: 2000
