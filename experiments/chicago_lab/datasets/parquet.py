"""What writing and reading a dataset have in common."""

from typing import Any

DATASET_VERSION = 1
METADATA_KEY = b"chicago"


def arrow() -> Any:
    try:
        import pyarrow.compute
        import pyarrow.parquet
    except ModuleNotFoundError:
        raise ValueError("datasets need pyarrow: pip install pyarrow") from None
    return pyarrow
