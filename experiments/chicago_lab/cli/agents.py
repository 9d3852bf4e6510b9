"""`chicago agents`."""

import textwrap
from typing import Annotated

import typer

from chicago_lab.cli.output import print_json

_OTHER_NAMES = """
An agent may also be a run folder, a model file, file.py:Class or package.module:Class.
Settings go in brackets, quoted for the shell: "mixed(call=heuristic(boldness=2))"."""


def command(
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """List the built-in agents and their settings."""
    from chicago_agents.registry.resolve import built_ins

    agents = built_ins()
    if json:
        print_json({"agents": agents})
        return
    for agent in agents:
        print(_wrapped(agent["description"], f"{agent['name']:<10} ", 11))
        for name, setting in agent["settings"].items():
            meaning = f": {setting['meaning']}" if setting["meaning"] else ""
            default = "none" if setting["default"] is None else setting["default"]
            print(_wrapped(f"{name}={default}{meaning}", " " * 13, 15))
    print(_OTHER_NAMES)


def _wrapped(text: str, start: str, indent: int) -> str:
    return textwrap.fill(text, 80, initial_indent=start, subsequent_indent=" " * indent)
