"""On real Rays, which keep to loopback."""

import contextlib
import ipaddress
import os
import queue
import socket
import subprocess
import sys
import threading
import time
import tomllib
from functools import partial
from pathlib import Path

import pytest
import ray
from packaging.requirements import Requirement
from ray.cluster_utils import Cluster

import hingeline
from hingeline import HingelineError, SweepError, sweep
from hingeline.sweeps.ray_runner import CHECKED_VERSIONS, loopback_only
from tests.support.sweeps import GUSTS, bits, ride_gusts

psutil = pytest.importorskip("psutil")  # Ray brings its own
ROOT = Path(__file__).parents[2]


@pytest.fixture
def unserved_address():
    """A loopback port that the test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_a_sweeps_own_ray_keeps_to_loopback_and_is_stopped(monkeypatch, unserved_address):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "1")
    monkeypatch.setenv("RAY_ADDRESS", unserved_address)
    me, environment = psutil.Process(), dict(os.environ)
    earlier, started, sockets, commands = me.children(recursive=True), [], [], []
    open_earlier = me.net_connections()

    def look(done, total):
        if done == total:
            started.extend(process for process in me.children(recursive=True) if process not in earlier)
            sockets.extend(each for each in me.net_connections() if each not in open_earlier)
            for process in started:
                with contextlib.suppress(psutil.NoSuchProcess):
                    sockets.extend(process.net_connections())
                    commands.append(" ".join(process.cmdline()))

    table = sweep(lambda _: {"usage": [os.environ["RAY_USAGE_STATS_ENABLED"]]}, ray=True, workers=1, progress=look)
    assert table["usage"] == ["0"]
    assert sum(each.status == psutil.CONN_LISTEN for each in sockets) >= 4
    for address in (end.ip for each in sockets for end in (each.laddr, each.raddr) if end):
        assert ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    assert any("raylet" in command for command in commands)
    assert not any("dashboard.py" in command for command in commands)  # it would ask for cloud metadata
    assert not ray.is_initialized() and dict(os.environ) == environment
    wait_until(lambda: not any(map(is_alive, started)))


def test_a_notebooks_function_aircraft_and_flight_model_reach_the_workers():
    cell = """
import numpy as np, hingeline
from tests.support.sweeps import bits
class Boosted(hingeline.PropPhysics):
    boost_n: float = 1.0
    axes = ("rocket",)
    def thrust_magnitude(self, craft, engine):
        thrust = super().thrust_magnitude(craft, engine)
        while thrust < self.boost_n * craft.controls.rocket:  # a loop that needs the source
            thrust += self.boost_n
        return thrust
trainer = hingeline.load("trainer")
world = hingeline.World(turbulence=1, terrain=hingeline.HeightField(np.zeros((4, 4)), 50))
def fly(cases):
    sim = cases.simulation(trainer, physics=Boosted(boost_n=3000), world=world)
    sim.controls.rocket = cases["rocket"]
    sim.step(480)
    return {"speed": sim.instruments.airspeed}
here = hingeline.sweep(fly, {"rocket": [0, 1]})
assert here["speed"][1] > here["speed"][0] + 4, here
assert bits(hingeline.sweep(fly, {"rocket": [0, 1]}, ray=True, workers=1, batch_size=1)) == bits(here)
"""
    script = f"""
import linecache
cell = {cell!r}
linecache.cache["cell.py"] = len(cell), None, cell.splitlines(True), "cell.py"  # as IPython keeps it, with no file
exec(compile(cell, "cell.py", "exec"))
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, timeout=900, check=False)
    assert run.returncode == 0, run.stderr.decode()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def stalling_once(function, number, marker):
    """The first worker to get that case writes down which it is, and waits to be killed."""

    def stalling(cases):
        if number in cases["case"] and not marker.exists():
            draft = marker.with_suffix(".part")
            draft.write_text(f"{os.getpid()} {ray.get_runtime_context().get_node_id()}", encoding="utf-8")
            draft.rename(marker)
            time.sleep(600)
        return function(cases)

    return stalling


class TestOnTheUsersCluster:
    @pytest.fixture(scope="class")
    @staticmethod
    def cluster():
        """A head that runs nothing, and a node that does."""
        with loopback_only():
            cluster = Cluster()
            try:
                add_node(cluster, cpus=0, _system_config={"health_check_period_ms": 500})
                add_node(cluster, cpus=1)
                ray.init(address=cluster.address)
                yield cluster
            finally:
                ray.shutdown()
                cluster.shutdown()

    @pytest.mark.parametrize("lost", ["worker", "node"])
    def test_no_case_is_lost_and_results_are_those_of_threads(self, cluster, tmp_path, lost):
        ride, marker = partial(ride_gusts, hingeline.load("trainer")), tmp_path / "stalled"
        expected = sweep(ride, **GUSTS)

        tables = queue.SimpleQueue()  # only the main thread can add a node
        run = partial(sweep, stalling_once(ride, 10, marker), **GUSTS, ray=True, batch_size=7)
        threading.Thread(target=lambda: tables.put(run()), daemon=True).start()

        wait_until(marker.exists)
        pid, node_id = marker.read_text(encoding="utf-8").split()
        if lost == "worker":
            psutil.Process(int(pid)).kill()
        else:
            (node,) = (node for node in cluster.worker_nodes if node.node_id == node_id)
            cluster.remove_node(node, allow_graceful=False)
            add_node(cluster, cpus=1)
        assert bits(tables.get(timeout=180)) == bits(expected)
        assert ray.is_initialized()

    def test_the_functions_error_is_not_retried_and_keeps_what_finished(self, cluster, tmp_path):
        def function(cases):
            if cases["case"][0] == 4:
                (tmp_path / "tried").touch(exist_ok=False)
                raise ZeroDivisionError("no lift")
            return {"y": cases["case"] + 1}

        with pytest.raises(SweepError, match=r"cases 4 to 5 failed. ZeroDivisionError: no lift. 4 of 8") as caught:
            sweep(function, repeats=8, ray=True, workers=1, batch_size=2)
        assert caught.value.table["y"].tolist() == [1, 2, 3, 4]
        assert "in function" in str(caught.value.__cause__)

    def test_a_batch_that_always_kills_its_worker_is_given_up(self, cluster, monkeypatch):
        monkeypatch.setattr("hingeline.sweeps.ray_runner.RETRIES", 1)
        with pytest.raises(SweepError, match=r"Case 0 .* WorkerCrashedError"):
            sweep(lambda _: os._exit(1), ray=True)


def add_node(cluster, cpus, **options):
    cluster.add_node(
        num_cpus=cpus, resources={"TPU": 0}, object_store_memory=80_000_000, include_dashboard=False, **options
    )


def test_a_function_that_cannot_be_sent_is_refused_before_ray_starts():
    lock = threading.Lock()
    with pytest.raises(HingelineError, match=r"cannot be sent .*lock"):
        sweep(lambda _: lock, ray=True)


def test_a_version_that_was_not_checked_is_neither_installed_nor_started(monkeypatch):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    assert {pin.version for pin in Requirement(*extras["ray"]).specifier} == {*CHECKED_VERSIONS}
    monkeypatch.setattr(ray, "__version__", "2.999.0")
    monkeypatch.setattr(ray, "init", lambda **_: pytest.fail("Ray was started"))
    with pytest.raises(HingelineError, match=r"Ray 2.999.0 has not been checked"):
        sweep(lambda _: {}, ray=True)
