"""A stock Firefox, behind those methods of Playwright's page that the shared tests use.

Playwright itself needs its own build, or commands that Firefox ESR 140 lacks, so this speaks
WebDriver BiDi. Clicks and keys are real input, as Playwright's are.
"""

import contextlib
import itertools
import json
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest

PATIENCE_SECONDS = 120
_KEYS = dict(zip(["Enter", "PageUp", "PageDown", "End"], "\ue006\ue00e\ue00f\ue010", strict=True))
_KEYS |= {"Home": "\ue011", "Space": " ", "ArrowLeft": "\ue012", "ArrowUp": "\ue013"}
_KEYS |= {"ArrowRight": "\ue014", "ArrowDown": "\ue015"}
# It looks up no host, and starts few processes.
_PREFERENCES = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.processPrelaunch.enabled": False,
}


@contextlib.contextmanager
def firefox():
    """Without one, the test is skipped."""
    client = pytest.importorskip("websockets.sync.client")
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.skip("there is no Firefox on PATH")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items())
        Path(profile, "user.js").write_text("".join(lines))
        log = Path(profile, "output.txt")
        command = [path, "--headless", "--no-remote", "--remote-debugging-port=0"]
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, "--profile", profile], stderr=output, stdout=output
            )
        try:
            address = _once(lambda: re.search(r"(ws://\S+)\n", log.read_text()), "a port")[1]
            with client.connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            with contextlib.suppress(psutil.Error):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.wait()


def _once(found, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := found()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Firefox never showed {what}")
        time.sleep(0.05)
    return value


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, itertools.count(), []
        self.ask("session.new", capabilities={})
        self.ask("session.subscribe", events=["log.entryAdded"])

    def ask(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (answer := json.loads(self._socket.recv(PATIENCE_SECONDS))).get("id") != number:
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        if answer["type"] == "error":
            raise RuntimeError(f"{method}: {answer['message']}")
        return answer["result"]

    def new_page(self):
        return Page(self)


class Page:
    """It has storage of its own."""

    def __init__(self, browser):
        self._browser, self.keyboard = browser, self
        self._user = browser.ask("browser.createUserContext")
        self._tab = browser.ask("browsingContext.create", type="tab", **self._user)["context"]
        self.set_viewport_size({"width": 1280, "height": 720})

    def _ask(self, method, **parameters):
        return self._browser.ask(method, context=self._tab, **parameters)

    def _act(self, kind, *actions):
        self._ask("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def close(self):
        self._browser.ask("browser.removeUserContext", **self._user)

    def add_init_script(self, script):
        function = f"() => {{ {script} }}"
        self._browser.ask(
            "script.addPreloadScript", functionDeclaration=function, contexts=[self._tab]
        )

    def set_viewport_size(self, size):
        self._ask("browsingContext.setViewport", viewport=size)

    def goto(self, url):
        self._ask("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self._ask("browsingContext.reload", wait="complete")

    def evaluate(self, script, argument=None):
        called = f"typeof it === 'function' ? it({json.dumps(argument)}) : it"
        whole = f"(async (it) => JSON.stringify((await ({called})) ?? null))({script})"
        answer = self._browser.ask(
            "script.evaluate", expression=whole, target={"context": self._tab}, awaitPromise=True
        )
        if answer["type"] == "exception":
            raise RuntimeError(answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])

    def wait_for_function(self, script):
        def holds():
            with contextlib.suppress(RuntimeError):  # as while one page gives way to the next
                return self.evaluate(script)

        _once(holds, script)

    def wait_for_selector(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        self.wait_for_function(f"{found}?.getClientRects().length")

    def eval_on_selector_all(self, selector, script):
        return self.evaluate(f"(s) => ({script})([...document.querySelectorAll(s)])", selector)

    def _of(self, selector, expression):
        script = f"(s) => {{ const node = document.querySelector(s); return {expression} }}"
        return self.evaluate(script, selector)

    def inner_text(self, selector):
        return self._of(selector, "node.innerText")

    def input_value(self, selector):
        return self._of(selector, "node.value")

    def get_attribute(self, selector, name):
        return self._of(selector, f"node.getAttribute({json.dumps(name)})")

    def is_visible(self, selector):
        return self._of(selector, "Boolean(node?.getClientRects().length)")

    def focus(self, selector):
        self._of(selector, "node.focus()")

    def select_option(self, selector, value):
        change = "node.dispatchEvent(new Event('change', { bubbles: true }))"
        self._of(selector, f"(node.value = {json.dumps(value)}, {change})")

    def click(self, selector):
        self.wait_for_selector(selector)
        box = self._of(
            selector, "(node.scrollIntoView({ block: 'nearest' }), node.getBoundingClientRect())"
        )
        middle = {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        presses = ({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))
        self._act("pointer", {"type": "pointerMove", **middle}, *presses)
        self._ask("input.releaseActions")  # or the next click here would count as a double one

    def press(self, key):
        value = _KEYS.get(key, key)
        self._act("key", {"type": "keyDown", "value": value}, {"type": "keyUp", "value": value})
