"""Runs the examples of the README and the docs, and follows their links.

`python` blocks run in one namespace a page, and each `chicago` line of an `sh` block is run. A
block with a `title` is written to that file. `console` blocks are too long or interactive to run.
"""

import re
import shlex
import sys
from pathlib import Path

import pytest

from support.command import chicago

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]
QUICK_PAGES = {"bots", "chicago_env", "programs", "rules", "small-games"}
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def runnable(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block[1] or block[0] in ("python", "sh")]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def with_its_marks(page):
    return pytest.param(
        page, id=name_of(page), marks=[pytest.mark.slow] * (page.stem not in QUICK_PAGES)
    )


@pytest.mark.parametrize("page", [with_its_marks(page) for page in PAGES if runnable(page)])
def test_the_examples_run(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    namespace = {"__name__": "__main__"}
    for language, title, text in runnable(page):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        else:
            for line in text.replace("\\\n", " ").splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "chicago", f"only commands that are run belong in sh: {line}"
                outcome = chicago(capfd, *arguments)
                assert outcome.code == 0, f"{line}\n{outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", target.read_text("utf-8")))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_index_lists_every_page():
    index = (DOCS / "index.md").read_text(encoding="utf-8")
    names = [page.relative_to(DOCS).as_posix() for page in PAGES if DOCS in page.parents]
    assert [name for name in names if f"({name})" not in index] == ["index.md"]


def test_the_hand_written_pages_stay_short():
    texts = [page.read_text(encoding="utf-8") for page in PAGES]
    assert sum(len(t.split()) for t in texts if not t.startswith("<!-- Generated")) <= 22_000
