"""The weights that ship. Each version stays for good."""

from pathlib import Path

from chicago_agents.base.names import VERSIONS
from chicago_agents.models.model import Model, load_model
from chicago_env.checks import whole_number


def shipped_file(agent: str, version: int) -> Path:
    version = whole_number("version", version, 1, VERSIONS[agent])
    return Path(__file__).parent / "weights" / f"{agent}-{version}.safetensors"


def shipped_model(agent: str, version: int) -> Model:
    return load_model(shipped_file(agent, version))
