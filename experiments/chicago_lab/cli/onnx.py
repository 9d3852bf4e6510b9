"""`chicago onnx`"""

from pathlib import Path
from typing import Annotated

import typer

from chicago_lab.cli.output import print_json, stdout_to_stderr


def command(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="champion, ppo, a run folder or a model file.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.onnx", help="The file to write.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the file's metadata.")] = False,
) -> None:
    """Write a trained model as an ONNX file."""
    from chicago_agents.portable.onnx_model import to_onnx
    from chicago_env.files import claim_file, write_atomically

    if (out := out.expanduser()).suffix.lower() != ".onnx":
        raise ValueError(f"name a file that ends in .onnx, not {out}")
    with stdout_to_stderr(), claim_file(out, overwrite):
        content, described = to_onnx(agent)
        write_atomically(out, content)
    if json:
        return print_json({"path": str(out)} | described)
    source = "agent.inputs(batch)" if described["needs_the_lab"] else "any environment"
    print(f"Wrote {out}. Its inputs come from {source}: {', '.join(described['inputs'])}.")
    print(f"It decides: {', '.join(described['decisions'])}.")
