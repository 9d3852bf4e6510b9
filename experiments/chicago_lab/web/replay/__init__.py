"""A web page that steps through a recorded game."""

from chicago_lab.web.replay.page import write_replay

__all__ = ["write_replay"]
