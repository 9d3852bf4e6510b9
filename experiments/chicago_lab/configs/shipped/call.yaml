# Learn only when to call Chicago, and meet basic's calling and never calling.
seed: 0
players: 2
train:
  steps: 1e6
  decisions: [call]
  partner: basic
  opponents: basic
  checkpoints: 4
  selection: {games: 20000}
tournament:
  agents:
    - basic
    - {agent: mixed, call: heuristic(boldness=0), label: never calls}
  games: 100000
