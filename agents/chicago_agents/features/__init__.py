"""What a network is shown: one named, versioned schema, and the code that fills it, by topic."""
