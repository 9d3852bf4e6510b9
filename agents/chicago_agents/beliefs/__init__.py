"""The hidden cards' posterior, given one seat's knowledge and the rivals' policy."""
