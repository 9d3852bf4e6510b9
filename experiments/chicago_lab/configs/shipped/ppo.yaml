# The run that made the built-in agent ppo.
seed: 0
players: [2, 3, 4]
train:
  steps: 8e6
  opponents:
    - {agent: basic, weight: 3}
    - {agent: heuristic, weight: 2}
    - {agent: self, weight: 1}
  network: {hidden: [128, 96], card_width: 48}
  ppo:
    games: 1536
    minibatch: 2048
    learning_rate: [4e-3, 0]
  checkpoints: 4
  selection: {games: 2000}
tournament:
  agents: [basic, heuristic]
  games: 4000
