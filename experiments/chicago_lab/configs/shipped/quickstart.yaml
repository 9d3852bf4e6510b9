# Train a policy for every decision against basic, then rank it beside basic and random.
seed: 0
players: 2
train:
  steps: 2e6
  opponents: basic
  checkpoints: 6
  selection: {rivals: basic, games: 1000}
tournament:
  agents: [basic, random]
  games: 4000
