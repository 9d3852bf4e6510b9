# The null case: equal players at the dice game, on independent rolls, differ only by luck.
seed: 0
game: dice
players: 2
tournament:
  agents: [random, basic]
  games: 100000
  duplicate: false
