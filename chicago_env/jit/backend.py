"""Which back end compiles: `tuned` or `plain`."""

import os
import warnings

import numba

from chicago_env.checks import one_of

_TESTED_NUMBA = "0.68."


def _chosen() -> str:
    if wanted := os.environ.get("CHICAGO_BACKEND"):
        return one_of("CHICAGO_BACKEND", wanted, ("tuned", "plain"))
    if numba.__version__.startswith(_TESTED_NUMBA):
        return "tuned"
    warnings.warn(
        f"Numba {numba.__version__} is untested, so the slower plain back end is used; "
        f"for full speed, install numba=={_TESTED_NUMBA}*",
        stacklevel=1,
    )
    os.environ["CHICAGO_BACKEND"] = "plain"  # so that workers do not say it again
    return "plain"


BACKEND = _chosen()
