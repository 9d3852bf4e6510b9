"""All that only stored work of earlier releases needs. Nothing here may change its behaviour."""
