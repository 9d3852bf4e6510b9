"""`chicago configs`"""

from typing import Annotated

import typer

from chicago_lab.cli.output import print_json


def command(
    name: Annotated[str | None, typer.Argument(help="Print this shipped config, to edit.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema.")] = False,
) -> None:
    """List the shipped configs, or print one to edit."""
    from chicago_env.checks import one_of
    from chicago_lab.configs.draft import shipped_configs
    from chicago_lab.configs.schema import json_schema

    texts = {key: path.read_text(encoding="utf-8") for key, path in shipped_configs().items()}
    if schema:
        print_json(json_schema())
    elif name is not None:
        print(texts[one_of("config", name, texts)], end="")
    else:
        for key, text in texts.items():
            print(f"{key:<17}{text.splitlines()[0].removeprefix('# ')}")
