"""Users' own code: loading it, calling it, and reporting its failures."""
