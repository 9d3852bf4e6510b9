"""The dice game: pure luck, and so the null case for every statistic."""
