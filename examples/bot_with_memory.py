"""A bot that remembers, from round to round, how its rivals' hands turned out.

The lab builds a fresh one for each game and seat, so its memory never reaches another game:

    chicago tournament examples/bot_with_memory.py:Watcher basic
"""

import chicago_agents

RANKS = "23456789TJQKA"


class Watcher:
    """Plays like `basic`, but calls Chicago on a near-certain hand if rivals keep few top cards."""

    def __init__(self, nerve=0.5, seed=None):
        self.nerve = nerve
        self.basic = chicago_agents.make("basic", seed=seed)
        # How many cards rivals have played in this game, and how many were jacks or better.
        self.cards_seen = self.high_cards_seen = 0

    def round_over(self, view):
        """Called when a round has ended, before the next deal clears the table."""
        played = [card for seat, card in view.plays if seat != view.seat]
        self.cards_seen += len(played)
        self.high_cards_seen += sum(card[0] in "JQKA" for card in played)

    def act(self, view):
        if view.phase == "call" and self.cards_seen and self.risk(view) < self.nerve:
            return "chicago"
        return self.basic.act(view)

    def risk(self, view):
        """Roughly how many cards that beat ours we expect the rivals to hold."""
        players = len(view.scores)
        if not (view.rules.caller_leads or view.seat == (view.dealer + 1) % players):
            return float("inf")
        higher = {r + suit for rank, suit in view.hand for r in RANKS[RANKS.index(rank) :]}
        threats = higher - {*view.hand, *view.discarded}
        high_share = self.high_cards_seen / self.cards_seen
        # The deck has 16 cards from the jack up, and 36 below.
        chances = (high_share / 16 if c[0] in "JQKA" else (1 - high_share) / 36 for c in threats)
        return 5 * (players - 1) * sum(chances)


if __name__ == "__main__":
    import chicago_lab

    results = chicago_lab.tournament([f"{__file__}:Watcher", "basic"], games=40, seed=0)
    for row in results["standings"]:
        low, high = row["ci95"]
        print(f"{row['agent']} won {row['win_rate']:.0%} ({low:.0%} to {high:.0%})")
