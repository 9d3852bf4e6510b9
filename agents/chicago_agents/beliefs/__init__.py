"""Which guesses at the hidden cards are likely, given how rivals tend to move."""
