"""Runs each batch as a Ray task, which Ray retries if its worker or its node is lost.

If the user has not initialised Ray, a local one is started that listens on loopback and contacts nothing.
"""

import io
import linecache
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from types import FunctionType
from typing import Any, NamedTuple
from unittest.mock import patch

import ray
from ray import cloudpickle
from ray.exceptions import RayError

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.sweeps.runner import WAIT_S, BatchResult, Study, available_cores, run_batch
from hingeline.sweeps.table import Columns

# `loopback_only` patches Ray's private members, and another version may contact something new. Before adding a version
# here and in pyproject.toml, read what its start-up contacts, and then run tests/extras/test_ray.py.
CHECKED_VERSIONS = ("2.61.0",)
# Batches pass through it one by one, and it spills to disk. Ray's default is a third of the memory.
_OBJECT_STORE_BYTES = 200_000_000
RETRIES = 5  # not endless, since it may be the batch that kills its worker


@contextmanager
def loopback_only() -> Iterator[None]:
    """Any Ray that is started inside this keeps to loopback."""
    if ray.__version__ not in CHECKED_VERSIONS:
        raise HingelineError(
            f"Ray {ray.__version__} has not been checked to keep to this computer. Install ray=={CHECKED_VERSIONS[-1]},"
            " or call ray.init() yourself before the sweep."
        )
    environment = {
        # Otherwise Ray takes the address that routes to a public DNS server, even if it is told 127.0.0.1.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
    }
    with ExitStack() as stack:
        try:
            # That variable was read when Ray was imported.
            stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            # With the dashboard and usage reports both off, the dashboard's process still starts, and asks the clouds'
            # metadata addresses where it is. No setting stops that. Ray takes (None, None) for no dashboard.
            stack.enter_context(patch("ray._private.services.start_api_server", return_value=(None, None)))
        except (AttributeError, ImportError):
            raise HingelineError(
                f"Ray {ray.__version__} cannot be kept to this computer. Call ray.init() yourself before the sweep."
            ) from None
        # Under `uv run`, each worker would install the project afresh.
        stack.enter_context(patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False, create=True))
        stack.enter_context(patch.dict(os.environ, environment))
        yield


@contextmanager
def local_ray(workers: int) -> Iterator[None]:
    """Start a Ray on this computer alone. Afterwards, stop it and restore the SIGTERM handler that it replaced."""
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        with loopback_only():
            ray.init(
                address="local",
                num_cpus=workers,
                num_gpus=0,
                resources={"TPU": 0},  # one that is found is looked up at a metadata address
                object_store_memory=_OBJECT_STORE_BYTES,
                include_dashboard=False,
                logging_level=logging.ERROR,
            )
        yield
    finally:
        ray.shutdown()
        if on_terminate is not None and signal.getsignal(signal.SIGTERM) != on_terminate:
            signal.signal(signal.SIGTERM, on_terminate)


class PickledStudy(NamedTuple):
    """A study's function, packed for another process with all that it refers to."""

    pickled: bytes
    """Pickled here, since Ray's own pickling would make the function's arrays read-only."""
    sources: dict[str, list[str]]
    """Lines by file name. Not every hook can be compiled without its source, which a notebook's workers lack."""

    def load(self) -> Study:
        for name, lines in self.sources.items():
            linecache.cache[name] = sum(map(len, lines)), None, lines, name
        function: Study = cloudpickle.loads(self.pickled)
        return function


def pickle_study(function: Study) -> PickledStudy:
    stream, sources = io.BytesIO(), {}

    class SourcePickler(cloudpickle.CloudPickler):
        def reducer_override(self, member: Any) -> Any:
            if isinstance(member, FunctionType) and member.__module__ == "__main__":
                sources[member.__code__.co_filename] = linecache.getlines(member.__code__.co_filename)
            return super().reducer_override(member)  # type: ignore[no-untyped-call]

    try:
        SourcePickler(stream).dump(function)  # type: ignore[no-untyped-call]
    except Exception as error:
        raise HingelineError(
            f"The function cannot be sent to Ray's workers: {error}. Make that object inside the function."
        ) from error
    return PickledStudy(stream.getvalue(), sources)


def _run(study: PickledStudy, inputs: Columns) -> Columns:
    return run_batch(study.load(), inputs)


class RayRunner:
    def __init__(self, study: PickledStudy, workers: int | None) -> None:
        self._study, self._max_running = ray.put(study), workers
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES)(_run)
        self._running: dict[Any, Ints] = {}
        self.workers = workers or _cluster_cpus()

    def has_room(self, running: int) -> bool:
        """More tasks than CPUs are submitted, since it is queued tasks that make an autoscaling cluster grow."""
        return running < (self._max_running or 2 * self.workers)

    def start(self, inputs: Columns) -> None:
        self._running[self._task.remote(self._study, inputs)] = inputs["case"]

    def wait(self) -> BatchResult | None:
        ended, _ = ray.wait(list(self._running), timeout=WAIT_S)
        if not ended:
            self.workers = self._max_running or _cluster_cpus()
            return None
        numbers = self._running.pop(ended[0])
        try:  # copied, to free Ray's object store
            return BatchResult(numbers, {name: values.copy() for name, values in ray.get(ended[0]).items()})
        except RayError as error:
            return BatchResult(numbers, error)

    def cancel(self) -> None:
        for task in self._running:
            ray.cancel(task)


def _cluster_cpus() -> int:
    return max(int(ray.cluster_resources().get("CPU", 0)), 1)


@contextmanager
def open_ray_runner(function: Study, workers: int | None) -> Iterator[RayRunner]:
    study = pickle_study(function)
    with nullcontext() if ray.is_initialized() else local_ray(workers or available_cores()):
        tasks = RayRunner(study, workers)
        try:
            yield tasks
        finally:
            tasks.cancel()
