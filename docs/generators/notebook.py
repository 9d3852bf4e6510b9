"""A page as a Jupyter notebook."""

import base64
import re

import jupytext


def from_page(page):
    text = page.read_text(encoding="utf-8")
    # A notebook is often copied out alone, where links to the other pages would lead nowhere.
    text = re.sub(r"(?<!!)\[([^]]+)\]\(([\w/-]+\.md)[^)]*\)", r"\1 (`docs/\2`)", text)
    text = text.replace("[the notebook](tutorial.ipynb)", "the notebook")
    notebook = jupytext.reads(text, "md")
    notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number}", {}
        for picture in re.findall(r"!\[[^]]*\]\((.+\.jpg)\)", cell.source):
            path = page.parent / picture
            data = base64.b64encode(path.read_bytes()).decode()
            cell.attachments = {path.name: {"image/jpeg": data}}
            cell.source = cell.source.replace(picture, f"attachment:{path.name}")
    return jupytext.writes(notebook, "ipynb") + "\n"
