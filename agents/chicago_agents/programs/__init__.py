"""Bots in any language: processes that read lines of JSON, and answer with moves."""
