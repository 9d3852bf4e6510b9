# Imitation, then PPO against a pool at every table size. It makes the agent ppo.
seed: 0
players: [2, 3, 4, 4]  # half of the games have four players, which is the hardest to learn
train:
  imitate:
    agent: champion(version=1)
    steps: 13e6
    minibatch: 2048
    learning_rate: [5e-3, 2.5e-3, 2e-5]
  steps: 1e6
  opponents:
    - {agent: basic, weight: 12}
    - {agent: heuristic, weight: 6}
    - {agent: self, weight: 1}
    - {agent: snapshots, weight: 1}
  snapshots: 1
  network: {hidden: [160, 96], card_width: 64}
  ppo:
    games: 2048
    minibatch: 8192
    learning_rate: [5e-5, 0]
    entropy: 0
    gae_lambda: 0.85
  checkpoints: 2
  selection: {games: 2000, keep: last}
tournament:
  agents: [heuristic]
  games: 2000
