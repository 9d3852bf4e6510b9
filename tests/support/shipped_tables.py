"""Fits the presets' tables that come with the package: `python tests/support/shipped_tables.py`.

Run it when `test_the_shipped_tables_are_those_that_the_code_fits` fails after a change that was
meant to alter them. With a file's name, it writes there instead.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np

from chicago_agents.estimates import cache
from chicago_agents.estimates.draws.tables import fit_statistics, one_round
from chicago_agents.estimates.winning import fit_weights
from chicago_agents.legacy.opponent_model import fit_tables
from chicago_env.cards.rules import PRESETS, Rules, has_full_size
from chicago_env.cards.state import MAX_PLAYERS
from chicago_env.files import write_atomically


def shipped_fits():
    """Each as its function and its arguments."""
    for players in range(2, MAX_PLAYERS + 1):
        for rules in filter(has_full_size, map(Rules.preset, PRESETS)):
            yield fit_statistics, one_round(rules), players
            yield fit_weights, rules, players
        yield fit_tables, players


def main(target):
    with tempfile.TemporaryDirectory() as folder:
        cache.SHIPPED = Path(folder, "empty.npz")  # so that nothing rests on the old ones
        np.savez(cache.SHIPPED)
        arrays = {
            f"{cache.table_name(*fit)}/{name}": array
            for fit in shipped_fits()
            for name, array in cache.cached_arrays("shipped tables", *fit).items()
        }
    np.savez_compressed(packed := io.BytesIO(), **arrays)
    write_atomically(target, packed.getvalue())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else cache.SHIPPED)
