"""A Ray on this computer alone: it listens on loopback, and contacts nothing."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import ray

from hingeline.common.errors import HingelineError

# `confined` patches Ray's private members, and another version may contact something new. Before adding a version here
# and in pyproject.toml, read what its start-up contacts, and then run tests/extras/test_ray.py.
CHECKED_VERSIONS = ("2.61.0",)
# Batches pass through it one by one, and it spills to disk. Ray's default is a third of the memory.
_OBJECT_STORE_BYTES = 200_000_000


@contextmanager
def confined() -> Iterator[None]:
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
            # metadata addresses where it is. No setting stops that. This is the answer for one that did not start.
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
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        with confined():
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
