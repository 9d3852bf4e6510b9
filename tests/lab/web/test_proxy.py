"""The server behind a proxy, by another name and under a prefix."""

import contextlib
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin, urlsplit

import pytest

from support.web_server import Visitor, running

PREFIX = "/proxy/5252"


class Forwarding(BaseHTTPRequestHandler):
    """It takes the prefix off and puts the server's own address in `Host`, as many proxies do."""

    def forward(self):
        if not self.path.startswith(f"{PREFIX}/"):
            return self.send_error(404)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
        with contextlib.closing(http.client.HTTPConnection(self.server.target)) as connection:
            connection.request(self.command, self.path.removeprefix(PREFIX), body, headers)
            answer = connection.getresponse()
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(answer.read())

    do_GET = do_POST = forward


@pytest.mark.slow
def test_a_game_goes_from_the_secret_link_to_its_review_and_back_under_a_prefix(page, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarding) as proxy:
        public = f"http://127.0.0.1:{proxy.server_port}{PREFIX}/"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        with running(tmp_path, host="127.0.0.1", public_url=public) as address:
            proxy.target = urlsplit(address).netloc
            page.goto(f"{public}?key={(tmp_path / 'secret').read_text()}")
            for control in ["#deal", "#give-up", "#giving-up [value=yes]", "#review"]:
                page.click(control)
            page.click("[aria-label='New game']")
            for text in ["Your record and past games", "Review"]:
                page.get_by_role("link", name=text).click()
            page.wait_for_selector("#summary")
            assert page.url.startswith(f"{public}games/")
            page.goto(f"{public}games/none/review")
            page.click("text=Your games")
            page.wait_for_selector("#deal")
            assert page.url == public
        proxy.shutdown()


def test_the_public_name_is_heard_with_its_prefix_or_without_and_no_other_is(tmp_path):
    with running(tmp_path, public_url="https://Lab.example:443/chicago") as address:
        visitor, rules = Visitor(address), {"rules": "tiny"}
        for path in ("/api/guide", "/chicago/api/guide"):
            for host in ("lab.example", visitor.address):
                for origin, status in [("https://lab.example", 200), ("https://x.example", 403)]:
                    assert visitor.ask(path, rules, host=host, origin=origin).status == status
        refused = visitor.ask("/", host="x.example")
        assert (refused.status, "--public-url" in refused.text) == (403, True)
        for path, wanted in [("/chicago?a", "/chicago/?a"), ("/chicago/games/", "/chicago/games")]:
            assert urljoin(path, visitor.ask(path).headers["location"]) == wanted
