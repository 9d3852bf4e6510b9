"""Statistics, as pure functions of results. Nothing here plays a game or touches a file."""
