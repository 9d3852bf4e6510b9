"""Chromium, for tests of pages, and the mark that runs one in Firefox too."""

import contextlib
import shutil

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# For a test that uses the fixture `page`, and no more of it than `support/firefox.py` has.
in_both = pytest.mark.parametrize(
    "page", ["chromium", pytest.param("firefox", marks=pytest.mark.slow)], indirect=True
)


@contextlib.contextmanager
def chromium():
    """A Playwright browser. Without one, the test is skipped."""
    sync_api = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        pytest.skip("there is no Chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE, timeout=120_000)
