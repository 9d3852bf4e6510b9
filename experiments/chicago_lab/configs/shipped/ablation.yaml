# Which decision matters most? Learn each alone, with basic making the others, over three seeds.
seed: 0
seeds: 3
players: 2
train:
  steps: 5e5
  partner: basic
  opponents: basic
  checkpoints: 2
  selection: {games: 1000}
variants:
  discard: {train.decisions: discard}
  call: {train.decisions: call}
  trick: {train.decisions: trick}
tournament:
  agents: [basic]
  games: 10000
