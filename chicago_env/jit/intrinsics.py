"""The operations that compiled code gets from its back end. `plain.operations` defines them."""

from typing import TYPE_CHECKING

from chicago_env.jit.addresses import (  # noqa: F401
    address_of,
    call_with,
    floats_at,
    record_at,
    scratch_record,
    value_at,
)
from chicago_env.jit.backend import BACKEND

if TYPE_CHECKING or BACKEND == "plain":
    from chicago_env.jit.plain.calls import *  # noqa: F403
    from chicago_env.jit.plain.operations import *  # noqa: F403
else:
    from chicago_env.jit.tuned.calls import *  # noqa: F403
    from chicago_env.jit.tuned.dense import *  # noqa: F403
    from chicago_env.jit.tuned.operations import *  # noqa: F403
    from chicago_env.jit.tuned.vectors import *  # noqa: F403
