# For 'chicago tune': search PPO's settings for a short run against basic.
seed: 0
train:
  steps: 3e5
  ppo: {learning_rate: [4e-3, 0]}
  checkpoints: 1
  selection: {games: 200}
tournament:
  agents: [basic]
  games: 4000
tune:
  trials: 16
  space:
    train.ppo.learning_rate.0: {low: 5e-4, high: 2e-2, log: true}
    train.ppo.gae_lambda: {low: 0, high: 1}
    train.ppo.minibatch: [256, 512, 1024]
