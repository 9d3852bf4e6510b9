"""One game between a person and agents, whatever shows it."""
