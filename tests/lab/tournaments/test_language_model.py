"""The example that seats a language model, on a mock of OpenAI's API."""

import http.server
import json
import shutil
import threading
from pathlib import Path

import pytest

import chicago_lab

pytest.importorskip("openai")
EXAMPLE = Path(__file__).parents[3] / "examples/language_model.py"
KEY = "sk-a-key-for-the-mock"


class Model(http.server.BaseHTTPRequestHandler):
    """Names the first legal move, except that it first rambles when it is asked to call."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, position, *retry = (message["content"] for message in request["messages"])
        self.server.retries += retry[1:]
        move = position.rpartition("Legal moves: ")[2].split(",")[0]
        reply = "Hard to say." if move == "pass" and not retry else f"Let me see.\n**{move}**"
        status, answer = 200, {"choices": [{"message": {"role": "assistant", "content": reply}}]}
        if request["model"] == "locked" or "first to reach 20" not in system:
            status, answer = 401, {"error": {"message": f"bad {self.headers['Authorization']}"}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.mark.slow
def test_it_plays_is_asked_again_and_keeps_its_key_out_of_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, "llm.py")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.retries = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        settings = {"rules": {"target": 20, "chicago_minimum": 0}, "games": 4, "concurrency": 4}
        results, refused = (
            chicago_lab.tournament(
                [f"llm.py:LanguageModel(model={model})", "basic"],
                **settings | {"retries": 1, "forfeit": True, "skip_forced": True, "out": model},
            )
            for model in ("mock", "locked")
        )
        monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r")  # as from a file with CRLF
        shutil.copy(EXAMPLE, "again.py")
        agents = ["again.py:LanguageModel(model=mock)", "basic"]
        assert chicago_lab.tournament(agents, games=2, concurrency=2, forfeit=True, out="crlf")[
            "forfeited"
        ]
        server.shutdown()
    row = next(row for row in results["standings"] if row["entrant"] == 0)
    assert (results["forfeited"], row["retries"]) == (0, len(server.retries))
    assert "illegal move 'Hard to say'" in server.retries[0] and refused["forfeited"] == 4
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"AuthenticationError" in stored and KEY.encode() not in stored
