version: 4
seed: 0
game: cards
players:
- 2
rules:
  target: 12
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
  games: 20
  format: auto
  duplicate: true
  sequential: null
  time_limit: null
  forfeit: false
  retries: 0
  fallback: null
  skip_forced: false
  adjust_luck: false
  records: 0
  anchor: null
  agents:
  - agent: heuristic
    label: heuristic
  - agent: basic
    label: basic
  - agent: random
    label: random
  players: null
  seed: null
seeds: 3
grid: null
variants:
  plain: {}
  greedy:
    tournament.agents:
    - agent: heuristic(tricks=greedy)
      label: heuristic(tricks=greedy)
    - agent: basic
      label: basic
    - agent: random
      label: random
tune: null
