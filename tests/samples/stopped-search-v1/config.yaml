version: 1
seed: 3
game: cards
players: [2]
rules:
  target: 12
  draws: 3
  no_draw_from: 46
  hand_points: [1, 2, 3, 4, 5, 6, 7, 8, 52]
  last_trick_points: 5
  deuce_bonus: 0
  chicago_points: 15
  chicago_minimum: null
  caller_leads: false
  chicago_adds_last_trick: false
  chicago_scores_hand: true
  win_at_round_end: false
  max_rounds: 100
train:
  steps: 256
  decisions: [discard, call, trick]
  partner: basic
  opponents:
  - {agent: basic, weight: 1.0}
  snapshots: 8
  reward: chance
  episode: auto
  network:
    kind: cards
    hidden: [4]
    card_width: 4
    activation: relu
    history: false
  start: null
  imitate: null
  ppo:
    games: 32
    rollout: 8
    minibatch: 128
    epochs: 1
    learning_rate: [0.004, 0.0]
    entropy: [0.015, 0.0]
    call_entropy: 30.0
    clip_range: [0.2]
    gamma: 1.0
    gae_lambda: 0.6
    value_weight: 3.0
    max_grad_norm: 0.5
    target_kl: null
    critic_sees_cards: true
  checkpoints: 1
  selection:
    rivals: [basic]
    games: 16
  device: cpu
  threads: 1
tournament:
  games: 40
  format: auto
  duplicate: true
  sequential: null
  time_limit: null
  forfeit: false
  records: 0
  anchor: null
  agents:
  - {agent: basic, label: basic}
  players: null
  seed: null
seeds: null
grid: null
variants: null
tune:
  trials: 4
  at_once: 2
  space:
    train.ppo.learning_rate: {low: 0.0001, high: 0.01, log: true}
    train.ppo.epochs: {low: 1, high: 3, log: false}
    train.network.hidden:
    - [4]
    - [2, 2]
    - [3]
