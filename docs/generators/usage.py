"""The pages on the commands, the config's keys and the built-in agents."""

import importlib
import inspect
import json

import typer

from chicago_agents.registry import resolve
from chicago_agents.registry.stored import stored_agent
from chicago_lab.cli import app
from chicago_lab.configs import draft
from chicago_lab.configs.fields import all_keys
from chicago_lab.configs.schema import Config
from generators.markdown import blocks, table


def _option(parameter):
    name = ", ".join(parameter.opts + parameter.secondary_opts)
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or name).upper() + "..." * (parameter.nargs == -1)
    elif not parameter.is_flag:
        name += f" {parameter.metavar or parameter.name.upper()}"
    meaning, _, stated = (parameter.help or "").partition("  [default: ")
    default = stated.removesuffix("]") or parameter.default
    return f"`{name}`", "" if default is None or default is False else default, meaning


def commands():
    parts = [
        "# Commands",
        "`chicago COMMAND --help` prints the same options, and `chicago --version` the release. "
        "A mistake in the input exits with 2 and one message.",
    ]
    for name, command in sorted(typer.main.get_command(app).commands.items()):
        options = [_option(one) for one in command.params if not one.hidden]
        details = importlib.import_module(f"chicago_lab.cli.{name}").__doc__.partition("\n\n")[2]
        header = ("argument", "default", "meaning")
        parts += [f"## `chicago {name}`", command.help, table(header, options), details]
    return blocks(*parts)


def _key(key, field):
    if field.is_required():
        default = "needed"
    elif field.default_factory or field.default is None:
        default = ""
    else:
        default = f"`{json.dumps(field.default)}`".replace('"', "")
    return f"`{key}`", default, field.description


def config():
    shipped = [
        (f"`{name}`", path.read_text(encoding="utf-8").splitlines()[0].removeprefix("# "))
        for name, path in sorted(draft.shipped_configs().items())
    ]
    return blocks(
        "# Config keys",
        "A config is a YAML file, or in Python a mapping. Letter case in keys does not matter, and "
        "`3e-4`, `1e6` and `1_000_000` are numbers. An agent is a name, or a mapping of `agent` "
        "and its settings. Keys that the algorithm cannot act on are refused, so to compare "
        "algorithms, put each one's keys in a variant of its own.",
        "Repeated keys and Python tags are refused. So is a file of over 256 KB, or with over "
        "20,000 values or 24 levels once its aliases are expanded.",
        "## Keys",
        table(("key", "default", "meaning"), [_key(*item) for item in all_keys(Config).items()]),
        "## Shipped configs",
        "`chicago run NAME` runs one, and `chicago configs NAME` prints it.",
        table(("name", "what it does"), shipped),
    )


def agents():
    parts = [
        "# Built-in agents",
        "`chicago agents` prints this list. An agent with a `version` may get stronger in a later "
        "release, and its earlier versions stay, so name the version in a result that you publish.",
        "The built-ins treat an open card as a draw with that card in hand, and refuse it if they "
        "would discard it. With four of a kind, `champion` and `search` choose by the chance of "
        "winning. The others score if that wins, and else take what leaves the greater lead. A "
        "model from PPO that was trained with a table custom answers for itself.",
    ]
    for agent in resolve.built_ins():
        name = agent["name"]
        settings = (f"{key}={one['default']!r}" for key, one in agent["settings"].items())
        usage = f"```text\n{name}({', '.join(settings)})\n```" if agent["settings"] else ""
        parts += [f"## `{name}`", usage, inspect.getdoc(resolve.built_in_class(name))]
    return blocks(*parts, "## Models", inspect.getdoc(stored_agent))
