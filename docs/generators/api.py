"""The Python API's pages, from the signatures and docstrings of the public names."""

import ast
import dataclasses
import importlib
import inspect
import textwrap

from generators.markdown import blocks

# By page, its modules. With each go the classes that users only get back from its functions.
PAGES = {
    "chicago_env": {"chicago_env": ["envs.cards:CardsEnv", "envs.dice:DiceEnv"]},
    "chicago_agents": {
        "chicago_agents": [
            "base.policy:Policy",
            "envs.gymnasium_env:SingleSeatEnv",
            "envs.gymnasium_env:SingleSeatVectorEnv",
            "base.batches:Decisions",
            "envs.all_seats:Transitions",
            "sampling:Samples",
            "sampling:SampledGame",
        ]
    },
    "chicago_lab": {"chicago_lab": []},
    "openspiel": {"chicago_env.openspiel": [], "chicago_agents.openspiel": []},
}
LINE = 88


def documented(name, returned):
    """A module's public objects by name, and then the classes that it returns."""
    module = importlib.import_module(name)
    found = {public: getattr(module, public) for public in sorted(module.__all__, key=str.lower)}
    for home, kind in (path.split(":") for path in returned):
        found[kind] = getattr(importlib.import_module(f"{name}.{home}"), kind)
    return found


def members(kind):
    """The public methods and properties that the lab gives a class, each with its docstring."""
    found = {}
    for base in reversed(kind.__mro__):
        for name, member in vars(base).items() if base.__module__.startswith("chicago_") else ():
            if type(member).__name__ in ("property", "cached_property"):
                shown, text = name, member.__doc__
            elif inspect.isfunction(function := getattr(member, "__func__", member)):
                shown, text = None, function.__doc__
            else:
                continue
            if not name.startswith("_"):
                shown = shown or f"{name}({', '.join(_arguments(function))})"
                found[name] = shown, inspect.cleandoc(text or found.get(name, ("", ""))[1])
    return {shown: text for shown, text in found.values() if not text.startswith("Internal:")}


def _arguments(function):
    """As the source spells them, which keeps the names of its types."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0].args
    named = [*node.posonlyargs, *node.args]
    defaults = [None] * (len(named) - len(node.defaults)) + node.defaults

    def spelt(argument, default=None):
        return ast.unparse(argument) + (f" = {ast.unparse(default)}" if default else "")

    listed = [*map(spelt, named, defaults)]
    if node.posonlyargs:
        listed.insert(len(node.posonlyargs), "/")
    if node.vararg or node.kwonlyargs:
        listed.append(f"*{spelt(node.vararg) if node.vararg else ''}")
    listed += map(spelt, node.kwonlyargs, node.kw_defaults)
    if node.kwarg and node.kwarg.arg != "unknown":  # which is there to suggest the right spelling
        listed.append(f"**{spelt(node.kwarg)}")
    return [argument for argument in listed if argument not in ("self", "cls")]


def _signature(name, thing):
    """Empty for a class that only the lab builds."""
    if not inspect.isclass(thing):
        arguments = _arguments(thing)
    elif dataclasses.is_dataclass(thing) and name.endswith("Rules"):
        arguments = ["*", *(f"{key} = {value!r}" for key, value in vars(thing()).items())]
    elif name.endswith(("Env", "Player", "Bot")) or name in ("AgentPolicy", "ChicagoGame"):
        if name in ("CardsEnv", "DiceEnv"):
            return ""
        arguments = _arguments(thing.__init__)
    else:
        return ""
    inside = ", ".join(arguments)
    if len(name + inside) > LINE:
        inside = "".join(f"\n    {argument}," for argument in arguments) + "\n"
    return f"```text\n{name}({inside})\n```"


def _entry(name, thing):
    listed = members(thing).items() if inspect.isclass(thing) else ()
    items = [f"- **`{shown}`**: {textwrap.indent(text, '  ').lstrip()}" for shown, text in listed]
    return blocks(
        f"## `{name}`",
        _signature(name, thing),
        inspect.cleandoc(thing.__doc__),
        f"### Members of `{name}`" if items else "",
        "\n".join(items),
    )


def pages():
    found = {}
    for page, modules in PAGES.items():
        title = " and ".join(f"`{module}`" for module in modules)
        introductions = [importlib.import_module(module).__doc__ for module in modules]
        entries = [_entry(*item) for pair in modules.items() for item in documented(*pair).items()]
        found[page] = blocks(f"# {title}", *introductions, *entries)
    return found
