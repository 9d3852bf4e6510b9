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
import urllib.parse
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import psutil

from chicago_lab.workers.back_end import Needs, WorkerDied
from chicago_lab.workers.pickling import pickled

_CONNECT_SECONDS = 5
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
    return function(_received[token], task)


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
    """Never more than one of the nodes has, since Ray would wait for such a node for ever."""
    with_gpu = [node for node in nodes if node.get("GPU", 0) >= 1]
    if needs.device.startswith("cuda") and not with_gpu:
        raise ValueError(f"train.device is {needs.device}, but no node of the cluster has a GPU")
    gpu = bool(with_gpu) and needs.device.startswith(("cuda", "auto"))
    cores = max((int(node.get("CPU", 0)) for node in (with_gpu if gpu else nodes)), default=0)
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
        self._remote = ray.remote(num_cpus=1, max_retries=0, scheduling_strategy="SPREAD")(_run)
        cores = int(ray.cluster_resources().get("CPU", 0))
        # One task waits for each that runs, which hides the trip to the node and back.
        self._slots = most if most > 1 else 2 * max(cores, 1)
        self._references: dict[Future, Any] = {}
        self._nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]

    def slots(self) -> int:
        return self._slots

    def submit(self, function: Callable[[Any, Any], Any], task: Any) -> Future:
        call = pickled((function, task))
        remote = self._remote
        if (needs := getattr(task, "needs", Needs())) != Needs():
            remote = remote.options(**resources(needs, self._nodes))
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
