# Every seat learns from nothing, and no bot is met until the checkpoints are tested.
seed: 0
train:
  algorithm: mirror_descent.py:MirrorDescent
  steps: 3e6
  checkpoints: 4
  selection: {rivals: basic, games: 1000, keep: last}
tournament:
  agents: [heuristic]
  games: 10000
