import json
from pathlib import Path

from chicago_lab.configs.fields import all_keys
from chicago_lab.configs.schema import Config

PAGE = Path(__file__).parents[3] / "docs" / "training.md"


def reference():
    rows = ["| key | default | meaning |", "|---|---|---|"]
    for key, field in all_keys(Config).items():
        if field.is_required():
            default = "needed"
        elif field.default_factory or field.default is None:
            default = ""
        else:
            default = f"`{json.dumps(field.default)}`".replace('"', "")
        rows.append(f"| `{key}` | {default} | {field.description} |")
    return "\n".join(rows) + "\n"


def test_the_docs_list_every_key_as_the_schema_has_it():
    assert reference() in PAGE.read_text(encoding="utf-8"), f"put in this table:\n{reference()}"
