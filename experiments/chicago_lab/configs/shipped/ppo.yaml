# The run that made the built-in agent ppo: imitation, then PPO against a pool at every table size.
seed: 0
players: [2, 3, 4]
train:
  imitate:
    agent: champion(samples=0)
    steps: 5e6
    minibatch: 1024
    learning_rate: [5e-3, 3e-3, 1e-4]
  steps: 2.5e6
  opponents:
    - {agent: basic, weight: 4}
    - {agent: heuristic, weight: 3}
    - {agent: self, weight: 0.5}
    - {agent: snapshots, weight: 0.5}
  snapshots: 1
  network: {hidden: [160, 96], card_width: 64}
  ppo:
    games: 1536
    minibatch: 4096
    learning_rate: [3e-4, 0]
    entropy: 0
  checkpoints: 3
  selection: {games: 4000}
tournament:
  agents: [heuristic]
  games: 20000
