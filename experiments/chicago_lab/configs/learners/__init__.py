"""The values of `train.algorithm`. A module here adds one by defining a subclass of `Learner`."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
