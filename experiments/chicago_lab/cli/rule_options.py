"""The options `--rules` and `--rule`, for every command that takes house rules."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from chicago_lab.cli.output import stdout_to_stderr

Preset = Annotated[
    str | None,
    typer.Option(
        "--rules", metavar="PRESET", help="standard, swedish, swedish-club, tiny or mini."
    ),
]
HouseRules = Annotated[
    list[str] | None,
    typer.Option(
        "--rule", metavar="FIELD=VALUE", help="A house rule, as in target=30. Repeatable."
    ),
]


def chosen_rules(
    preset: str | None, changes: list[str] | None, agents: Sequence[str] | None = None
) -> dict[str, Any] | None:
    """A mapping that either game's rules are read from, or `None` if no option was given.

    `agents` are those of a card game. A model among them may stand in for the preset.
    """
    from chicago_agents.base.names import split_name

    if preset is not None and "=" in preset:
        changes = [preset, *(changes or [])]
        preset = None
    rules: dict[str, Any] = {} if preset is None else {"preset": preset}
    for change in changes or []:
        field, _, value = change.partition("=")
        field = field.strip().lower().replace("-", "_")
        if not field.isidentifier() or not value.strip():
            raise ValueError(f"write a rule as field=value, such as target=30, not {change!r}")
        if "," in value and not set(value) & set("=["):
            value = f"[{value}]"
        try:
            read = split_name(f"rules({field}={value})")[1]
        except ValueError:
            read = {}
        if field not in read:
            raise ValueError(f"cannot read the rule {change!r}; write one as in target=30")
        for name, new in read.items():
            if rules.setdefault(name, new) != new:
                raise ValueError(f"{name} is given twice, as {rules[name]} and as {new}")
    if rules and agents:
        from chicago_lab.runs.model_rules import with_model_as_base

        with stdout_to_stderr():  # a plug-in may print as it is loaded
            return with_model_as_base(rules, agents)
    return rules or None
