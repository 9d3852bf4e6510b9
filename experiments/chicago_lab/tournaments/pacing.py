"""Cutting the games into blocks that each take a moment, however slow the agents are.

That keeps progress smooth, workers evenly loaded and Ctrl-C prompt. No result depends on the cuts.
"""

from collections.abc import Iterator

from chicago_lab.tournaments.block import Block

MAX_BLOCK = 1 << 15

_BLOCK_SECONDS = 0.25
_GROWTH = 3
_MEMORY = 0.8


class Pacer:
    def __init__(self, size: int | None) -> None:
        """With a `size`, every block starts at a multiple of it."""
        self._fixed, self._size = size, size or 1
        self._games = self._seconds = 0.0

    def blocks(self, start: int, stop: int) -> Iterator[range]:
        start -= start % (self._fixed or 1)
        while start < stop:
            games = range(start, min(start + self._size, stop))
            yield games
            start = games.stop

    def observe(self, block: Block) -> None:
        if self._fixed is None:
            self._games = _MEMORY * self._games + len(block.games)
            self._seconds = _MEMORY * self._seconds + block.seconds
            fitting = int(_BLOCK_SECONDS * self._games / max(self._seconds, 1e-9))
            self._size = max(1, min(fitting, _GROWTH * len(block.games), MAX_BLOCK))
