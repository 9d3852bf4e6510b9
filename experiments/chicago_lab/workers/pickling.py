"""Packing agents and tasks for another process."""

import io
import pickle
import sys
from pathlib import Path
from typing import Any

import cloudpickle

from chicago_agents.plugins.agents import ObjectPlugin
from chicago_agents.plugins.classes import UserClass
from chicago_agents.plugins.sources import MODULE_PREFIX, is_installed


class _Pickler(cloudpickle.Pickler):
    """Sends the code of a user's classes along, since a worker may be unable to import it."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, ObjectPlugin) or (isinstance(obj, UserClass) and not obj.carries_code):
            module = sys.modules.get(
                obj.cls.__module__ if isinstance(obj, UserClass) else obj.module
            )
            file = getattr(module, "__file__", None)
            if file and not is_installed(Path(file).resolve()):
                cloudpickle.register_pickle_by_value(module)
        elif isinstance(obj, type) and obj.__module__.startswith(MODULE_PREFIX):
            cloudpickle.register_pickle_by_value(sys.modules[obj.__module__])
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
