"""Filling in the templates. Every page carries its own styles and scripts."""

import base64
import functools
import hashlib
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from chicago_lab.web.artwork import deck_definitions


@functools.cache
def _assets(*names: str) -> Markup:
    folder = resources.files(__package__) / "assets"
    return Markup("\n".join((folder / name).read_text(encoding="utf-8") for name in names))


def _script_hash(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(assets=_assets, deck=lambda: Markup(deck_definitions()))
    environment.filters["script_hash"] = _script_hash
    return environment


def render(template: str, /, **values: Any) -> str:
    return _templates().get_template(f"{template}.html").render(values)
