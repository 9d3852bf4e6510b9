"""The environments: PettingZoo's for both games, and many card games stepped together."""
