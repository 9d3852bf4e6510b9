"""Configs: reading their YAML, checking them in full, and those that ship with the lab."""
