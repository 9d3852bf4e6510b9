# A GRU learns against `basic`. Each round is an episode, and its memory lasts for the whole game.
seed: 0
train:
  algorithm: recurrent.py:Recurrent
  steps: 2e6
  opponents: basic
  reward: chance
  episode: round
  checkpoints: 4
  selection: {rivals: basic, games: 1000, keep: last}
tournament:
  agents: [basic]
  games: 4000
