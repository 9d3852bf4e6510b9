"""Starting and stopping the server."""

import contextlib
import errno
import socket
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path

import filelock
import psutil
import uvicorn

from chicago_agents.models.values import evaluator_address
from chicago_env.checks import whole_number
from chicago_env.events import printable
from chicago_env.jit.helper import meanwhile
from chicago_lab.play.match import Match, new_game
from chicago_lab.web.serve.access import EVERYWHERE, LOOPBACK, Gate, kept_secret
from chicago_lab.web.serve.address import PublicAddress
from chicago_lab.web.serve.app import build_app
from chicago_lab.web.serve.menu import Menu
from chicago_lab.web.serve.room import games_out_of_sight

DEFAULT_PORT = 5252
MAX_CONNECTIONS = 1000
_SHUTDOWN_SECONDS = 1


class Server(uvicorn.Server):
    """It already listens at `address`, and answers once it runs. A browser opens `link`."""

    def __init__(self, app: Gate, listener: socket.socket, address: str, link: str) -> None:
        config = uvicorn.Config(
            app,
            lifespan="on",
            ws="none",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._listener, self.address, self.link = listener, address, link

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        super().run(sockets or [self._listener])

    def stop(self) -> None:
        self.should_exit = True


@contextlib.contextmanager
def listening(
    menu: Menu, folder: Path, host: str | None, port: int | None, public_url: str | None = None
) -> Iterator[Server]:
    """With a `host`, every request needs the secret in the server's link."""
    if host is not None and not (host := host.strip().strip("[]")):
        raise ValueError("--host needs an address of this machine, or 0.0.0.0 for all of them")
    public = None if public_url is None else PublicAddress.read(public_url)
    if public and port is None:  # the proxy would not find another
        port = DEFAULT_PORT
    # This refuses rules that seat nobody, and compiles the core before any visitor waits for it.
    with meanwhile(evaluator_address):  # a start on what the first rival and the hints will need
        Match(new_game(["random"], "cards", 2, next(iter(menu.rules.values())), 0, 0)[0])
    with _listener(host or LOOPBACK, port) as listener, _claimed(folder):
        secret = None if host is None else kept_secret(folder)
        address = f"http://{_public_name(host or LOOPBACK)}:{listener.getsockname()[1]}/"
        link = (public.link if public else address) + (f"?key={secret}" if secret else "")
        gate = Gate(build_app(folder, menu), host or LOOPBACK, secret, public)
        yield Server(gate, listener, address, link)


def serve(
    menu: Menu,
    folder: Path,
    host: str | None,
    port: int | None,
    public_url: str | None,
    browse: bool,
) -> None:
    """Until Ctrl-C."""
    with listening(menu, folder, host, port, public_url) as server:
        print(f"Play at {server.link}")
        if public_url is not None:
            print(f"The proxy must pass that address on to {server.address}")
        if host is not None:
            plain = " It is plain HTTP, so share it with care." * server.link.startswith("http:")
            print(f"Anyone who has this link can play.{plain}")
        elif public_url is not None:
            print(f"Anyone whom it lets in plays as you. --host {LOOPBACK} adds a secret.")
        if others := games_out_of_sight(folder, shared=host is not None):
            print(others)
        print(f"Every move is saved in {printable(str(folder))}. Ctrl-C stops.", flush=True)
        if browse:  # a browser in the terminal would not return
            threading.Thread(target=webbrowser.open, args=[server.link], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.run()


def _listener(host: str, port: int | None) -> socket.socket:
    wanted = DEFAULT_PORT if port is None else whole_number("port", port, 0, 65_535)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, wanted), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise ValueError(f"cannot listen on {host}, port {wanted}: {reason}") from None
        if port is not None:
            raise ValueError(f"port {port} is in use; choose another with --port") from None
        return _listener(host, 0)
    # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextlib.contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; name a folder for the games with --games")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # a saved game gives its cards away
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(
            f"another server keeps its games in {folder}; stop it, or name a folder with --games"
        ) from None
    try:
        for partial in folder.rglob(".*.json.*.partial"):  # left by a server that was killed
            partial.unlink()
        yield
    finally:
        lock.release()


def _public_name(host: str) -> str:
    """What others can reach this host by."""
    if host not in EVERYWHERE:
        return f"[{host}]" if ":" in host else host
    found = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
    addresses = (entry.address for entry in found if entry.family == socket.AF_INET)
    others = (address for address in addresses if not address.startswith(("127.", "169.254.")))
    return socket.gethostname() if ":" in host else next(others, LOOPBACK)
