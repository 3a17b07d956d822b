"""Record a simulation as it is stepped."""

import os
from multiprocessing.util import Finalize
from typing import Self

from numpy.typing import ArrayLike

from hingeline.common.arrays import Ints
from hingeline.common.files import as_path
from hingeline.record.file_claim import clear_other_file
from hingeline.record.writer import SAMPLE_INTERVAL_S, RecordingWriter
from hingeline.scene.selection import Selection
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation


class Recorder:
    """Writes what `sim` does, twenty times a simulated second, until it is closed or its `with` block ends.

    `mask`, of booleans or indices, chooses up to 16 of a batch, by default the first 4. `force` replaces a file
    that is not a recording.
    """

    def __init__(
        self, sim: Simulation, path: str | os.PathLike[str], mask: ArrayLike | None = None, *, force: bool = False
    ) -> None:
        file, selection = as_path(path, "path"), Selection(sim, mask)
        if force:
            clear_other_file(file)
        self._sampler = _Sampler(sim, selection, RecordingWriter(file, is_live=False))
        self._watchers = core_of(sim).watchers
        self._watchers.add(self._sampler)
        self._at_exit = Finalize(None, self.close, exitpriority=0)  # a worker process runs no atexit functions

    @property
    def failure(self) -> str | None:
        """Why the recording stopped early, if it did: a full disk, say. The simulation goes on regardless."""
        return self._sampler.writer.failure

    def close(self) -> None:
        if self._sampler in self._watchers.members:
            self._at_exit.cancel()
            self._watchers.remove(self._sampler)
            try:
                if self._sampler.writer.is_of_this_process:
                    self._sampler.sample()
            finally:
                self._sampler.writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Sampler:
    """Samples just before a step, so that a sample holds the controls that the step then uses."""

    def __init__(self, sim: Simulation, selection: Selection, writer: RecordingWriter) -> None:
        self.writer, self._selection, self._dt = writer, selection, sim.dt
        self._stride = max(round(SAMPLE_INTERVAL_S / sim.dt), 1)
        self._steps, self._needs_first_sample = 0, True

    def before_steps(self, steps: int) -> int:
        if self._needs_first_sample or self._steps % self._stride == 0:
            self.sample()
        return min(steps, self._stride - self._steps % self._stride)

    def after_steps(self, steps: int) -> None:
        self._steps += steps

    def before_restart(self, which: Ints) -> None:
        if members := self._selection.among(which):
            if not self._needs_first_sample:
                self.sample()  # how the flight ended
            self._needs_first_sample = True
            for member in members:
                member.flight_number += 1

    def sample(self) -> None:
        self._needs_first_sample = False
        self.writer.add(self._steps * self._dt, self._selection.world_visual(), self._selection.members)
