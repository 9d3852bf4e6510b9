version: 4
seed: 3
game: cards
players:
- 2
rules:
  target: 20
  draws: 3
  no_draw_from: 46
  hand_points:
  - 1
  - 2
  - 3
  - 4
  - 5
  - 6
  - 7
  - 8
  - 52
  last_trick_points: 5
  deuce_bonus: 0
  chicago_points: 15
  chicago_minimum: 15
  caller_leads: false
  chicago_adds_last_trick: false
  chicago_scores_hand: true
  win_at_round_end: false
  max_rounds: 100
train: null
tournament:
  games: 6
  format: auto
  duplicate: true
  sequential: null
  time_limit: null
  forfeit: false
  records: 0
  anchor: null
  agents:
  - agent: search(samples=8)
    label: search(samples=8)
  - agent: mixed(trick=search(samples=4))
    label: mixed(trick=search(samples=4))
  players: null
  seed: null
seeds: null
grid: null
variants: null
tune: null
