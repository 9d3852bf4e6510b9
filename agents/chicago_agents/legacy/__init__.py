"""All that only released models and stored work need. Nothing here may change its behaviour."""
