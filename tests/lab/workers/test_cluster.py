"""Tournaments and runs on a real Ray cluster of two nodes."""

import contextlib
import json
import pickle
import socket
import subprocess
import sys
import threading
import types
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import chicago_lab
from chicago_agents.networks.shapes import PolicyShape
from chicago_agents.registry.resolve import resolve
from chicago_env import Rules
from chicago_lab.configs.reader import as_yaml
from chicago_lab.runs import batch
from chicago_lab.workers import cluster as ray_back_end
from chicago_lab.workers.back_end import Needs
from support import models
from support.bots import BOTS
from support.ray_cluster import RayCluster
from support.runs import outputs, tiny, tiny_iteration, wins

pytest.importorskip("ray", reason="Ray is an optional extra")

# Ray never lets go of a process that has used it, so the driver is another one.
DRIVER = """
import json, pickle, shutil, sys, time
import ray
from chicago_lab import tournament
from chicago_lab.workers import Workers

address, folder = sys.argv[1:]
agents = pickle.loads(open("agents.pickle", "rb").read())

def node(shared, task):
    time.sleep(0.1)
    return ray.get_runtime_context().get_node_id()

class Vanishing:
    # Unpickled on a node, this takes the plug-in's files away, as if that were another machine.
    def __reduce__(self):
        return shutil.rmtree, (folder, True)

agents[0].code.vanishing = Vanishing()
with Workers(ray=address) as pool:
    nodes = set(pool.map(node, range(8)))
    results = tournament(agents, games=24, rules={"target": 15}, ray=address)
print(json.dumps({"nodes": len(nodes), "results": results}))
"""

CLIENT = """
import json, sys, types
import ray
from chicago_lab import tournament
from chicago_lab.workers import Workers
from chicago_lab.workers.back_end import Needs

def granted(shared, task):
    if task.fails:
        raise ValueError("its own")
    return ray.get_runtime_context().get_assigned_resources()

with Workers(ray=sys.argv[1]) as pool:
    tasks = [types.SimpleNamespace(needs=Needs(4, "auto"), fails=fails) for fails in (False, True)]
    answers = pool.map(granted, tasks)
    found = [next(answers)]
    try:
        next(answers)
    except ValueError as error:
        found.append(str(error))
    found.append(tournament(["basic", "random"], games=24, ray=sys.argv[1]))
print(json.dumps({"found": found}))
"""

RUNS = """
import json, sys
from chicago_lab import run

configs = json.loads(sys.argv[2])
print(json.dumps({name: run(config, name, ray=sys.argv[1]) for name, config in configs.items()}))
"""

BOT = """
import numpy, helper
class Bot:
    def __init__(self):
        self.place = helper.OFFSET + int(numpy.load("mine/weights.npy"))
    def act(self, view):
        return list(view.moves)[self.place % len(view.moves)]
"""


def random_model(path):
    models.random_model(PolicyShape((8,)), 1, rules=Rules(target=15)).save(path)
    return resolve(path)


@pytest.fixture(scope="module")
def cluster():
    with RayCluster() as started:
        yield started


def drive(*arguments):
    command = [sys.executable, "-c", *arguments]
    driver = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert driver.returncode == 0, driver.stderr
    return json.loads(next(line for line in driver.stdout.splitlines() if line.startswith("{")))


@pytest.mark.slow
def test_two_nodes_give_the_local_result_although_a_worker_dies(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder, marker = tmp_path / "mine", tmp_path / "died"
    folder.mkdir()
    (folder / "bot.py").write_text(BOT)
    (folder / "helper.py").write_text("OFFSET = 2")
    np.save(folder / "weights.npy", 3)
    model = random_model(folder / "model.safetensors")
    agents = [resolve("mine/bot.py:Bot"), resolve(f"{BOTS}:DiesOnce", marker=str(marker)), model]
    marker.touch()
    expected = chicago_lab.tournament(agents, games=24, rules={"target": 15})
    marker.unlink()
    (tmp_path / "agents.pickle").write_bytes(pickle.dumps(agents))

    assert drive(DRIVER, cluster.address, str(folder)) == {"nodes": 2, "results": expected}
    assert marker.exists()
    assert not folder.exists()


@pytest.mark.slow
def test_a_client_outside_the_cluster_gets_the_same(cluster):
    expected = chicago_lab.tournament(["basic", "random"], games=24)
    assert drive(CLIENT, cluster.client_address) == {"found": [{"CPU": 1}, "its own", expected]}


@pytest.mark.slow
def test_a_run_and_a_sweep_on_ray_give_the_same_bits(cluster, tmp_path, monkeypatch, no_reports):
    monkeypatch.chdir(tmp_path)
    config = tiny_iteration(opponents=["self", "basic"])
    configs = {"run": config, "sweep": config | {"seeds": [config["seed"]]}}
    here = chicago_lab.run(config, "here")
    found = drive(RUNS, cluster.address, json.dumps(configs))
    assert found["run"] == here and wins(here) == found["sweep"]["standings"][0]["win_rate"]
    assert outputs(Path("run")) == outputs(Path("here"))
    assert outputs(next(Path("sweep").glob("*/seed-3")))[0] == outputs(Path("here"))[0]


def test_a_machine_with_no_node_is_pointed_to_the_client_address(tmp_path, monkeypatch):
    monkeypatch.setattr(ray_back_end, "_speaks_grpc", lambda connection: True)
    with socket.create_server(("127.0.0.1", 0)) as head:
        address = f"127.0.0.1:{head.getsockname()[1]}"
        with pytest.raises(ValueError, match=r"no node .* ray://127\.0\.0\.1:10001"):
            chicago_lab.tournament(["basic", "random"], ray=address, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_sweeps_runs_ask_for_their_threads_and_gpu(tmp_path, monkeypatch):
    nodes, asked = [{"CPU": 16}, {"CPU": 8, "GPU": 1}], []

    class Cluster(contextlib.nullcontext):
        def __init__(self, *_):
            super().__init__(self)

        def map(self, function, tasks):
            asked.extend(ray_back_end.resources(task.needs, nodes) for task in tasks)
            raise KeyboardInterrupt

    monkeypatch.setattr("chicago_lab.workers.pool.check_cluster", lambda address: None)
    monkeypatch.setattr(batch, "Workers", Cluster)
    grid = {"train.device": ["cpu", "cuda", "auto"], "train.threads": [4, 12]}
    with pytest.raises(KeyboardInterrupt):
        chicago_lab.run(tiny() | {"grid": grid}, tmp_path, ray="127.0.0.1:1")
    pairs = [(one["num_cpus"], one["num_gpus"]) for one in asked]
    assert pairs == [(4, 0), (12, 0), (4, 1), (8, 1), (4, 1), (8, 1)]


@pytest.fixture
def mocked_ray(monkeypatch):
    """Records how each task is asked for. Its `up` lists the nodes' resources."""
    ray = mock.MagicMock(up=[], asked=[])
    ray.nodes = lambda: [{"Alive": True, "Resources": node} for node in ray.up]

    def remote(**fixed):
        def options(**more):
            ray.asked.append(fixed | more)
            return mock.MagicMock()

        return lambda function: types.SimpleNamespace(options=options)

    ray.remote = remote
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setattr(ray_back_end, "_RECOUNT_SECONDS", 0)
    return ray


def test_a_process_that_had_a_gpu_ends_with_its_task(mocked_ray):
    mocked_ray.up.append({"CPU": 8, "GPU": 2})
    back_end = ray_back_end.Cluster("127.0.0.1:1", None, 1)
    for device in ("cuda:1", "auto", "cpu"):
        back_end.submit(max, types.SimpleNamespace(needs=Needs(1, device)))
    found = [(one["num_gpus"], one.get("max_calls")) for one in mocked_ray.asked]
    assert found == [(1, 1), (1, 1), (0, None)]


@pytest.mark.parametrize(("device", "lacking"), [("cuda", "a GPU"), ("cpu", "a CPU")])
def test_a_cluster_that_scales_from_zero_is_waited_for_and_then_filled(mocked_ray, device, lacking):
    mocked_ray.up.append({"memory": 1e9})  # a head that takes no work
    back_end = ray_back_end.Cluster("127.0.0.1:1", None, 1)
    task = types.SimpleNamespace(needs=Needs(4, device))
    with pytest.warns(UserWarning, match=f"has {lacking} yet, so the work waits"):
        back_end.submit(max, task)
    assert back_end.slots() == 2
    mocked_ray.up.append({"CPU": 8, "GPU": 1})
    back_end.submit(max, task)
    assert back_end.slots() == 16
    asked = [(one["num_cpus"], one["num_gpus"]) for one in mocked_ray.asked]
    assert asked == [(1, device == "cuda"), (4, device == "cuda")]


@pytest.mark.parametrize(("device", "used"), [("cuda:1", "cuda"), ("cuda", "cuda"), ("mps", "mps")])
def test_a_numbered_gpu_means_the_one_that_ray_gave(monkeypatch, device, used):
    devices, config = [], as_yaml(tiny(device=device)).encode()
    monkeypatch.setattr(
        batch, "run_single", lambda one, *_: devices.append(one.config.train.device)
    )
    task = batch._Task(Path("run"), {"config.yaml": config}, Needs(1, device))
    assert batch._make_run(({}, None), task) == {"config.yaml": config}
    assert devices == [used]


@pytest.mark.parametrize(
    "address",
    [
        "local",
        "127.0.0.1",
        "127.0.0.1:port",
        "",
        "127.0.0.1:99999",
        "127.0..1:1",
        "127.0.0.1:1/",
        "http://127.0.0.1:1",
        "me@127.0.0.1:1",
        6379,
    ],
)
def test_an_address_needs_a_host_and_a_port(address):
    with pytest.raises(ValueError, match="HOST:PORT"):
        chicago_lab.tournament(["basic", "random"], ray=address)


def test_a_silent_address_is_refused_before_a_folder_is_made(tmp_path):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound.getsockname()[1]}"
        with pytest.raises(ValueError, match="no Ray cluster answers"):
            chicago_lab.tournament(["basic", "random"], ray=address, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("reply", [b"HTTP/1.0 400 Bad Request\r\n\r\n", b"", None])
def test_a_port_of_some_other_server_is_refused(monkeypatch, reply):
    """It answers as a dashboard would, hangs up, or says nothing."""

    def answer():
        with server.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(reply)

    monkeypatch.delenv("RAY_USE_TLS", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as server:
        if reply is None:
            monkeypatch.setattr(ray_back_end, "_CONNECT_SECONDS", 0.5)
        else:
            threading.Thread(target=answer, daemon=True).start()
        with pytest.raises(ValueError, match="does not answer as a Ray cluster"):
            ray_back_end.check_cluster(f"127.0.0.1:{server.getsockname()[1]}")


@pytest.mark.slow
def test_a_searching_best_response_gives_the_local_result(cluster, tmp_path):
    settings = {"method": "search", "rules": "tiny", "samples": 32, "games": 6}
    driver = (
        "import json, sys, chicago_lab\n"
        f"found = chicago_lab.exploit('random', sys.argv[2], ray=sys.argv[1], **{settings})\n"
        "print(json.dumps(found))"
    )
    expected = chicago_lab.exploit("random", tmp_path / "local", **settings)
    assert drive(driver, cluster.address, str(tmp_path / "remote")) == expected
