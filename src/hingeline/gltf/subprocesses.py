"""Run a decoder in a process of its own, since damaged data can crash it, hang it or exhaust the memory."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def run_script(script: Path, request: object, seconds: float) -> bytes:
    """Send a Python script the pickled request, and return its output, which is cut short if it crashed.

    Raises `subprocess.TimeoutExpired`, or `OSError` if it cannot start.
    """
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(
        [sys.executable, "-P", str(script)],
        input=pickle.dumps(request),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
        timeout=seconds,
        check=False,
    ).stdout


def limit_memory(output_bytes: int) -> None:
    """Called by the script: allow it enough memory for an output of that size."""
    if sys.platform == "linux":
        import resource

        size = 4 * output_bytes + (1 << 30)
        with suppress(ValueError, OSError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_AS, (size, size))
