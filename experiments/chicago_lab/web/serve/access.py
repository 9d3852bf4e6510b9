"""Who may talk to the server, and whose games they see."""

import hashlib
import hmac
import ipaddress
import os
import re
import secrets
import socket
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chicago_env.files import replacing
from chicago_lab.web.serve.address import HOST, PublicAddress, mended_slash, way_to_root

LOOPBACK = "127.0.0.1"
EVERYWHERE = ("0.0.0.0", "::")
SECRET_FILE = "secret"

_VISITOR_COOKIE = "chicago-visitor"
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers keep one
_TOKEN = re.compile(r"[\w-]{32}", re.ASCII)
_USE_THE_LINK = "Use the address that the server printed. Behind a proxy, name it by --public-url."
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def _new_token() -> str:
    return secrets.token_urlsafe(24)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()[:24]


def kept_secret(folder: Path) -> str:
    """It is kept with the games, so that the link outlives the server."""
    path = folder / SECRET_FILE
    if path.is_file() and _TOKEN.fullmatch(kept := path.read_bytes().decode("latin-1").strip()):
        return kept
    secret = _new_token()
    with replacing(path) as file:
        Path(os.fsdecode(file.name)).chmod(0o600)
        file.write(secret.encode())
    return secret


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Gate:
    """Lets a request through, with `state.visitor` set: to `None` where there is no secret."""

    def __init__(
        self, app: ASGIApp, host: str, secret: str | None, public: PublicAddress | None = None
    ) -> None:
        self._app, self._secret, self._everywhere = app, secret, host in EVERYWHERE
        self._public = public
        self._names = {host.lower(), LOOPBACK, "localhost", *([public.name] if public else [])}
        if self._everywhere:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}
        # Browsers share cookies among the ports of a host, which may run several servers.
        self._key_cookie = f"chicago-key-{_digest(secret or '')[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        path = self._public.inner_path(scope["path"]) if self._public else scope["path"]
        request = Request(inner := {**scope, "path": path})
        answer = self._refusal(request) or mended_slash(scope, path) or self._admit(request)
        await (answer or self._app)(inner, receive, send_with_headers)

    def _knows(self, host: str) -> bool:
        """Another site can point its own name at this machine, but cannot own its address."""
        name = (found := HOST.fullmatch(host)) and (found[1] or found[2])
        return bool(name and (name in self._names or (self._everywhere and _is_address(name))))

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._knows(host):
            return PlainTextResponse(_USE_THE_LINK, 403)
        # A proxy may put the server's own address in Host, and leaves Origin as it is.
        origin = request.headers.get("origin", f"http://{host}").lower()
        if origin.partition("://")[2] != host and origin != (self._public and self._public.origin):
            return PlainTextResponse(f"Only this server's pages may ask it. {_USE_THE_LINK}", 403)
        # No other site's form can send JSON, even from a browser that names no origin.
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if request.method == "POST" and kind != "application/json":
            return PlainTextResponse("Send application/json.", 415)
        return None

    def _is_secret(self, text: str) -> bool:
        return bool(_TOKEN.fullmatch(text)) and hmac.compare_digest(text, self._secret or "")

    def _admit(self, request: Request) -> Response | None:
        request.state.visitor = None
        if self._secret is None:
            return None
        visitor = request.cookies.get(_VISITOR_COOKIE, "")
        known = _TOKEN.fullmatch(visitor)
        if self._is_secret(request.query_params.get("key", "")):
            # The redirect takes the secret out of the address bar.
            answer = RedirectResponse(way_to_root(request.scope["path"]), 303)
            visitor = visitor if known else _new_token()
            for name, value in {self._key_cookie: self._secret, _VISITOR_COOKIE: visitor}.items():
                answer.set_cookie(name, value, _COOKIE_SECONDS, httponly=True, samesite="lax")
            return answer
        if not (known and self._is_secret(request.cookies.get(self._key_cookie, ""))):
            need = "Open the whole link that the server printed, in a browser that keeps cookies."
            return PlainTextResponse(need, 403)
        request.state.visitor = _digest(visitor)
        return None
