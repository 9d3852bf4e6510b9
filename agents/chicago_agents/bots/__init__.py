"""The built-in agents that rest on estimates, models or other agents."""
