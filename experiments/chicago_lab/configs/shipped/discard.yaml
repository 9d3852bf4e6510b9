# Learn only the discards; basic makes the seat's calls and plays its tricks.
seed: 0
players: 2
train:
  steps: 1.5e6
  decisions: [discard]
  partner: basic
  opponents: basic
  checkpoints: 4
  selection: {games: 4000}
tournament:
  agents: [basic]
  games: 20000
