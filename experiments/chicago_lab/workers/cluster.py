"""Workers on a Ray cluster that the user has started."""

import contextlib
import importlib.util
import ipaddress
import logging
import os
import pickle
import re
import secrets
import socket
import sys
import time
import urllib.parse
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import psutil

from chicago_agents.plugins.pulse import watched
from chicago_lab.workers.back_end import Needs, WorkerDied
from chicago_lab.workers.pickling import pickled

_CONNECT_SECONDS = 5
_RECOUNT_SECONDS = 2  # how often the nodes are listed again, since a cluster may grow
_HEAD_PORT, _CLIENT_PORT = 6379, 10001  # Ray's defaults
# Ray speaks gRPC. An HTTP/2 client's greeting, and the type of the frame that must answer it.
_SETTINGS_FRAME = 4
_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, _SETTINGS_FRAME, 0, 0, 0, 0, 0])

_received: dict[str, Any] = {}  # in a worker


def _run(token: str, folder: str, shared: bytes, call: bytes) -> Any:
    with contextlib.suppress(OSError):  # where nodes share a disk, relative paths work as at home
        os.chdir(folder)
    if token not in _received:
        _received.clear()
        _received[token] = pickle.loads(shared)
    function, task = pickle.loads(call)
    with watched(None, replays=True):
        return function(_received[token], task)


def _run_on_gpu(*arguments: Any) -> Any:
    """Ray keeps `max_calls` with the function, so another value needs another function."""
    return _run(*arguments)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _host_and_port(address: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError, TypeError):
        parts = urllib.parse.urlsplit(address if "://" in address else f"//{address}")
        bare = address.removeprefix("ray://") == parts.netloc and "@" not in address
        if bare and parts.hostname and parts.port and parts.hostname.encode("idna"):
            return parts.hostname, parts.port
    raise ValueError(
        f"give the Ray cluster's address as HOST:PORT, ray://HOST:PORT or auto, not {address!r}"
    )


def _is_on_a_node(port: int | None = None) -> bool:
    """Whether a node runs on this machine, of a cluster whose head is at this port or at any."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        return True
    for process in psutil.process_iter(["name"]):
        with contextlib.suppress(psutil.Error):
            if (process.info["name"] or "").startswith("raylet"):
                head = re.search(r"--gcs-address=\S*:(\d+)", " ".join(process.cmdline()))
                if port is None or head is None or int(head[1]) == port:
                    return True
    return False


def _no_node(host: str, port: int) -> ValueError:
    return ValueError(
        "this machine runs no node of that Ray cluster; reach it from outside as "
        f"ray://{host}:{_CLIENT_PORT}, or join it with `ray start --address {host}:{port}`"
    )


def _speaks_grpc(connection: socket.socket) -> bool:
    if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
        return True  # only Ray, with its certificates, can tell
    try:
        connection.sendall(_GREETING)
        with connection.makefile("rb") as answer:
            return answer.read(4)[3:] == bytes([_SETTINGS_FRAME])
    except OSError:
        return False


def check_cluster(address: str) -> None:
    """Fail in seconds where Ray would retry for minutes; keep a local cluster on loopback."""
    if importlib.util.find_spec("ray") is None:
        raise ValueError("Ray is not installed; install this project with its `ray` extra")
    if address == "auto":
        if not (os.environ.get("RAY_ADDRESS") or _is_on_a_node()):
            raise _no_node("HOST", _HEAD_PORT)
        return
    host, port = _host_and_port(address)
    try:
        connection = socket.create_connection((host, port), _CONNECT_SECONDS)
    except OSError as error:
        raise ValueError(
            f"no Ray cluster answers at {address} ({error}); "
            "check the address, or start one with `ray start --head`"
        ) from None
    with connection:
        if not _speaks_grpc(connection):
            raise ValueError(
                f"{address} is open, but does not answer as a Ray cluster does; give the port "
                "that `ray start --head` printed (6379 by default), not the dashboard's"
            )
    if not address.startswith("ray://") and not _is_on_a_node(port):
        raise _no_node(host, port)
    if _is_loopback(host):
        # Otherwise Ray finds this machine's outward address by routing to a public DNS server.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")


def resources(needs: Needs, nodes: list[dict[str, float]]) -> dict[str, int]:
    """No more cores than one of the nodes has, since Ray would wait for such a node for ever.

    If no node will do, the task asks for the least that it can, and an autoscaler may start one.
    """
    with_gpu = [node for node in nodes if node.get("GPU", 0) >= 1]
    gpu = needs.device.startswith("cuda") or (needs.device == "auto" and bool(with_gpu))
    cores = max((int(node.get("CPU", 0)) for node in (with_gpu if gpu else nodes)), default=0)
    if not cores:
        lacking, cure = ("a GPU", "set train.device=cpu") if gpu else ("a CPU", "add a node")
        warnings.warn(
            f"no node of the cluster has {lacking} yet, so the work waits for one; "
            f"if the cluster does not scale up by itself, press Ctrl-C and {cure}",
            stacklevel=1,
        )
    return {"num_cpus": max(1, min(needs.threads, cores)), "num_gpus": int(gpu)}


class Cluster:
    def __init__(self, address: str, shared: Any, most: int) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        import ray

        self._ray, self._connected_here = ray, not ray.is_initialized()
        payload = pickled(shared)
        if self._connected_here:
            try:
                ray.init(address=address, logging_level=logging.ERROR)
            except (ray.exceptions.RayError, RuntimeError, ConnectionError) as error:
                reason = " ".join(str(error).split())
                raise ValueError(f"cannot join the Ray cluster at {address}: {reason}") from None
        self._token, self._shared = secrets.token_hex(8), ray.put(payload)
        usual: dict[str, Any] = {"num_cpus": 1, "max_retries": 0, "scheduling_strategy": "SPREAD"}
        self._remote = ray.remote(**usual)(_run)
        # A process holds on to its GPU's memory, so it ends with its task.
        self._remote_on_gpu = ray.remote(**usual, max_calls=1)(_run_on_gpu)
        self._most = most
        self._references: dict[Future, Any] = {}
        self._listed: list[dict[str, float]] = []
        self._listed_until = 0.0

    def _nodes(self) -> list[dict[str, float]]:
        """The resources of each node that is up."""
        if time.monotonic() >= self._listed_until:
            self._listed = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
            self._listed_until = time.monotonic() + _RECOUNT_SECONDS
        return self._listed

    def slots(self) -> int:
        if self._most > 1:
            return self._most
        # One task waits for each that runs, which hides the trip to the node and back.
        return 2 * max(int(sum(node.get("CPU", 0) for node in self._nodes())), 1)

    def submit(self, function: Callable[[Any, Any], Any], task: Any) -> Future:
        call = pickled((function, task))
        asked = resources(getattr(task, "needs", Needs()), self._nodes())
        remote = (self._remote_on_gpu if asked["num_gpus"] else self._remote).options(**asked)
        reference = remote.remote(self._token, str(Path.cwd()), self._shared, call)
        future = reference.future()
        self._references[future] = reference
        return future

    def result(self, future: Future) -> Any:
        try:
            return self._ray.get(self._references.pop(future))
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except self._ray.exceptions.RayError as error:
            raise WorkerDied from error

    def close(self) -> None:
        for reference in self._references.values():
            self._ray.cancel(reference, force=not self._connected_here)
        if self._connected_here:
            self._ray.shutdown()
