"""A real server on loopback, and a visitor who talks to it as the pages do."""

import contextlib
import http.client
import itertools
import json
import threading
import time
from http.cookies import SimpleCookie
from typing import NamedTuple
from urllib.parse import urlsplit

from chicago_lab.play.saved import SavedGame
from chicago_lab.web.serve.menu import Menu
from chicago_lab.web.serve.server import listening

PATIENCE_SECONDS = 300
_numbers = itertools.count()


@contextlib.contextmanager
def running(folder, agents=("basic",), hint="basic", host=None, port=0, public_url=None):
    """Yields its link, or behind a proxy the address that it listens at."""
    with listening(Menu(agents, hint, None), folder, host, port, public_url) as server:
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield server.address if public_url else server.link
        finally:
            server.stop()
            thread.join()


def planted(folder, record, seed=0, name=None):
    """The name of a game that goes on from this record, with the person at seat 0."""
    name = name or f"planted-{next(_numbers)}"
    saved = SavedGame(record, seed, 0, record.names[1:], str(folder))
    (folder / f"{name}.json").write_text(saved.to_json(), encoding="utf-8")
    return name


class Answer(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def data(self):
        return json.loads(self.text)


class Visitor:
    def __init__(self, link):
        self.address, self.cookies, self.answers = urlsplit(link).netloc, SimpleCookie(), []

    def ask(self, path, body=None, **headers):
        """A POST if there is a body. Headers are written as `content_type=`."""
        sent = {"cookie": "; ".join(f"{n}={m.value}" for n, m in self.cookies.items())}
        sent |= {} if body is None else {"content-type": "application/json"}
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            connection.request("GET" if body is None else "POST", path, body, sent)
            response = connection.getresponse()
            answer = Answer(response.status, dict(response.headers), response.read().decode())
        for cookie in response.headers.get_all("set-cookie", []):
            self.cookies.load(cookie)
        self.answers.append(answer)
        return answer

    def start(self, *rivals, **choices):
        answer = self.ask("/api/games", {"rivals": rivals, **choices})
        assert answer.status == 201, answer.text
        return answer.data["name"]

    def send(self, game, what, **fields):
        return self.ask(f"/api/games/{game}/{what}", fields)

    def state(self, game):
        """Once the rivals have moved, or have failed to."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            state = self.ask(f"/api/games/{game}").data
            if state["question"] or state["over"] or state["problem"]:
                return state
            time.sleep(0.01)
        raise TimeoutError("the rivals never moved")

    def play(self, game, moves=10**6):
        """Makes the first move on offer each time, and returns the last state."""
        state = self.state(game)
        for _ in range(moves):
            if not state["question"]:
                break
            move = state["question"]["moves"][0]["move"]
            assert self.send(game, "move", at=state["at"], move=move).status == 200
            state = self.state(game)
        return state
