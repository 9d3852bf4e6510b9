"""The address at which a proxy shows the server, and links that hold under any prefix."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from starlette.responses import RedirectResponse, Response
from starlette.types import Scope

HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::(\d{1,5}))?")

_ADDRESS = re.compile(r"(https?)://([^/]+)(/[^?#\s]*)?", re.IGNORECASE)
_USUAL_PORTS = {"http": ":80", "https": ":443"}
_OWN_PATHS = ("/games/", "/api/")


class PublicAddress(NamedTuple):
    name: str
    origin: str  # as a browser writes it
    prefix: str  # it starts and ends with a slash

    @classmethod
    def read(cls, text: str) -> "PublicAddress":
        parts = _ADDRESS.fullmatch(text.strip())
        host = parts and HOST.fullmatch(parts[2].lower())
        if not (parts and host) or int(host[3] or 0) > 65_535:
            raise ValueError(
                "--public-url needs the address that a browser will open, with no query, "
                f"such as https://example.org/chicago/, not {text!r:.80}"
            )
        scheme = parts[1].lower()
        origin = f"{scheme}://{host[0].removesuffix(_USUAL_PORTS[scheme])}"
        return cls(host[1] or host[2], origin, (parts[3] or "").rstrip("/") + "/")

    @property
    def link(self) -> str:
        return self.origin + self.prefix

    def inner_path(self, path: str) -> str:
        """Some proxies take the prefix off, and some pass it on. It is empty if a slash is due."""
        prefix = unquote(self.prefix)
        if prefix.startswith(_OWN_PATHS) or not f"{path}/".startswith(prefix):
            return path
        return path[len(prefix) - 1 :]


def way_to_root(path: str) -> str:
    """The relative link from the page at `path` to the start page."""
    return "../" * (path.count("/") - 1) or "./"


def mended_slash(scope: Scope, path: str) -> Response | None:
    """A redirect to the page with or without a last slash, as its relative links need."""
    if path == "/" or (path and not path.endswith("/")):
        return None
    last = quote(scope["path"][:-1].rpartition("/")[2] if path else scope["path"].split("/")[-1])
    query = scope["query_string"].decode("latin-1")
    return RedirectResponse((f"../{last}" if path else f"./{last}/") + f"?{query}" * bool(query))
