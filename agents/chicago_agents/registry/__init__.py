"""From an agent's name to the agent, and to the files that it refers to."""
