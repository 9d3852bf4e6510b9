"""`chicago serve`: a person plays any agent in a browser."""
