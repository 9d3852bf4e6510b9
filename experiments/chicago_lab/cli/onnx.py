"""`chicago onnx`.

It needs the extra `onnx`. The file holds the module of `chicago_agents.to_torch`, and has the same
limits. It takes the same inputs by name, for any number of rows, and its output is `probabilities`:

```console
chicago onnx "champion(temperature=0.5)" --out champion.onnx
```

`onnxruntime.InferenceSession("champion.onnx").run(None, agent.inputs(batch))[0]` then gives what
`agent.action_probabilities(batch)` does, apart from rounding.

The file's metadata has a JSON value for each of these keys:

- `version`: that of the metadata's format.
- `rules`, `players`, `decisions`, `observation_version`: what the model was trained for.
- `temperature`: the one that the probabilities are for.
- `inputs`: each input's type, and the shape of a row.
- `needs_the_lab`: whether the inputs must come from `agent.inputs`, and not from an environment.
- `origin`: the agent's name, a checksum of its weights, and the lab's version.
"""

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
