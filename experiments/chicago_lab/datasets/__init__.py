"""Games as a table with a row for each decision: writing one, and learning from one."""
