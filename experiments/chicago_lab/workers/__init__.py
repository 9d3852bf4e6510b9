"""Mapping tasks over this process, a pool of processes or a Ray cluster."""

from chicago_lab.workers.pool import Workers

__all__ = ["Workers"]
