"""A real Ray cluster of two nodes that talks to nothing but loopback."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import psutil

LOOPBACK_ONLY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Otherwise each process finds its address by routing to a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}

# The `ray` command, with changes that it has no options for. Joining a head needs the setting
# above switched on, so the command is told its address instead. And the head gets no API server,
# which contacts cloud metadata services and Ray's makers even with usage statistics off.
_RAY = """
from unittest.mock import patch
from ray._private import node, ray_constants, services
from ray.scripts import scripts
patch.object(ray_constants, "ENABLE_RAY_CLUSTER", True).start()
patch.object(services, "node_ip_address_from_perspective", return_value="127.0.0.1").start()
patch.object(node.Node, "start_api_server").start()
scripts.main()
"""

_START_SECONDS = 180


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def kill_tree(pid):
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                process.kill()


class RayCluster:
    """Each node is a `ray start --block`, so that stopping it stops no other Ray on the machine."""

    def __enter__(self):
        # Ray's sockets live here, and their paths must be short.
        self._temporary = tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True)
        self.folder, self.nodes = Path(self._temporary.name), []
        # The cluster has a token of its own. Clients started while it is up inherit these settings.
        token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        self._settings = mock.patch.dict(os.environ, LOOPBACK_ONLY | token)
        self._settings.start()
        port = _free_port()
        client_port = next(free for free in iter(_free_port, None) if free != port)
        self.address, self.client_address = f"127.0.0.1:{port}", f"ray://127.0.0.1:{client_port}"
        try:
            head = ["--head", f"--port={port}", "--include-dashboard=false"]
            head.append(f"--ray-client-server-port={client_port}")
            self._start(*head, f"--temp-dir={self.folder}", "--no-monitor")
            self._start(f"--address={self.address}")
        except BaseException:
            self.__exit__()
            raise
        return self

    def _start(self, *options):
        import matplotlib

        from chicago_env.files import cache_folder

        command = [sys.executable, "-c", _RAY, "start", "--block", *options]
        command += ["--node-ip-address=127.0.0.1", "--disable-usage-stats"]
        command += ["--num-cpus=1", "--num-gpus=0", "--object-store-memory=100000000"]
        command += ["--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"]
        home = dict.fromkeys(("HOME", "USERPROFILE", "RAY_TMPDIR"), str(self.folder))
        others = {"CHICAGO_CACHE": str(cache_folder()), "PYTHONUNBUFFERED": "1"}
        others["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # spares listing all fonts again
        # The client server forks for each client, and gRPC's fork handlers may crash that child.
        others["GRPC_ENABLE_FORK_SUPPORT"] = "0"
        log = self.folder / f"node-{len(self.nodes)}.log"
        with log.open("wb") as output:
            node = subprocess.Popen(
                command,
                env=os.environ | home | others,
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )
        self.nodes.append(node)
        deadline = time.monotonic() + _START_SECONDS
        while b"Ray runtime started" not in log.read_bytes():
            if node.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Ray did not start:\n{log.read_text(errors='replace')}")
            time.sleep(0.1)

    def __exit__(self, *_):
        for node in reversed(self.nodes):
            if node.poll() is None:
                kill_tree(node.pid)
                node.wait()
        self._settings.stop()
        self._temporary.cleanup()
