"""A Ray on this computer alone: it listens on loopback, and contacts nothing."""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import ray

from hingeline.errors import HingelineError

# Batches pass through it one by one, and it spills to disk. Ray's default is a third of the memory.
_OBJECT_STORE_BYTES = 200_000_000


@contextmanager
def confined() -> Iterator[None]:
    """Any Ray that is started inside this keeps to loopback."""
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
