"""Trained networks: their files, and running them in compiled code without torch."""
