"""Runs each batch as a Ray task, which Ray runs again if its worker or its node is lost."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import ray
from ray.exceptions import RayError

from hingeline.common.arrays import Ints
from hingeline.sweeps.cases import Study, outputs_of
from hingeline.sweeps.columns import Columns
from hingeline.sweeps.local_ray import local_ray
from hingeline.sweeps.parcel import Parcel, packed
from hingeline.sweeps.runner import WAIT_S, Outcome, cores

RETRIES = 5  # not endless, since it may be the batch that kills its worker


def _run(parcel: Parcel, inputs: Columns) -> Columns:
    return outputs_of(parcel.opened(), inputs)


class Tasks:
    def __init__(self, parcel: Parcel, workers: int | None) -> None:
        self._parcel, self._most_running = ray.put(parcel), workers
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES)(_run)
        self._running: dict[Any, Ints] = {}
        self.workers = workers or _cluster_cpus()

    def has_room(self, running: int) -> bool:
        """Tasks that are kept waiting are what makes an autoscaling cluster grow."""
        return running < (self._most_running or 2 * self.workers)

    def start(self, inputs: Columns) -> None:
        self._running[self._task.remote(self._parcel, inputs)] = inputs["case"]

    def wait(self) -> Outcome | None:
        ended, _ = ray.wait(list(self._running), timeout=WAIT_S)
        if not ended:
            self.workers = self._most_running or _cluster_cpus()
            return None
        numbers = self._running.pop(ended[0])
        try:  # copied, to free Ray's object store
            return Outcome(numbers, {name: values.copy() for name, values in ray.get(ended[0]).items()})
        except RayError as error:
            return Outcome(numbers, error)

    def cancel(self) -> None:
        for task in self._running:
            ray.cancel(task)


def _cluster_cpus() -> int:
    return max(int(ray.cluster_resources().get("CPU", 0)), 1)


@contextmanager
def ray_tasks(function: Study, workers: int | None) -> Iterator[Tasks]:
    parcel = packed(function)
    with nullcontext() if ray.is_initialized() else local_ray(workers or cores()):
        tasks = Tasks(parcel, workers)
        try:
            yield tasks
        finally:
            tasks.cancel()
