"""Packing agents and tasks for another process."""

import copyreg
import io
import pickle
import sys
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from chicago_agents.plugins.agents import Plugin
from chicago_agents.plugins.imports import MODULE_PREFIX, file_of, is_recent, is_users


class _Pickler(cloudpickle.Pickler):
    """Sends a user's code along where a worker might not import it, or would find it edited."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Plugin) and obj.is_live and is_users(obj.module):
            cloudpickle.register_pickle_by_value(obj.module)
            # In one pickle with the code, these stay the very generators that it draws on.
            state = vars(obj) | {"sent_generators": obj.module_generators()}
            return copyreg.__newobj__, (type(obj),), state  # type: ignore[attr-defined]
        if isinstance(obj, type | FunctionType | ModuleType):
            name = obj.__name__ if isinstance(obj, ModuleType) else obj.__module__
            module = sys.modules.get(name)
            file = file_of(module)
            if file and is_users(module) and (name.startswith(MODULE_PREFIX) or is_recent(file)):
                cloudpickle.register_pickle_by_value(module)
        return super().reducer_override(obj)


def pickled(shared: Any) -> bytes:
    file, registered = io.BytesIO(), cloudpickle.list_registry_pickle_by_value()
    try:
        _Pickler(file).dump(shared)
        return file.getvalue()
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(
            f"an agent cannot be sent to another process ({error}); name it as file.py:Class"
        ) from None
    finally:
        for name in cloudpickle.list_registry_pickle_by_value() - registered:
            cloudpickle.unregister_pickle_by_value(sys.modules[name])
