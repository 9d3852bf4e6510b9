"""The manual as a site: `sphinx-build -W docs site`."""

import importlib.metadata
import re

project = "Chicago Lab"
release = importlib.metadata.version("chicago-lab")
extensions = ["myst_parser"]
root_doc = "contents"
myst_heading_anchors = 3
html_theme = "furo"
html_show_copyright = False


def caption_files(app, page, source):
    """A block with a `title` is a file. That form also reads well as plain Markdown."""
    titled = r'(?m)^```(\w+) title="(.+)"$'
    source[0] = re.sub(titled, r"```{code-block} \1\n:caption: \2\n", source[0])


def setup(app):
    app.connect("source-read", caption_files)
