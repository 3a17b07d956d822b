"""A sweep's finished cases, and the checkpoint folder that keeps them with their function's fingerprint."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.common.files import atomic_output
from hingeline.sweeps.fingerprint import fingerprint
from hingeline.sweeps.runner import Study
from hingeline.sweeps.table import Columns, SweepTable, take_rows

FORMAT_VERSION = 1


class FinishedCases:
    """Gathers finished batches. With a checkpoint, it saves each as an .npz file, and starts from those there."""

    def __init__(self, inputs: Columns, checkpoint: Path | None) -> None:
        self._inputs, self._checkpoint = inputs, checkpoint
        self._batches: list[tuple[Ints, Columns]] = []
        self.total, self.done = len(inputs["case"]), 0
        if checkpoint:
            self._resume(checkpoint)

    def unfinished(self) -> Ints:
        return np.delete(np.arange(self.total), self._finished())

    def add(self, numbers: Ints, outputs: Columns) -> None:
        self._append(numbers, outputs)
        if self._checkpoint:
            columns = take_rows(self._inputs, numbers) | outputs
            with atomic_output(self._checkpoint / f"cases-{numbers[0]}.npz") as stream:
                np.savez(
                    stream,
                    *columns.values(),
                    version=FORMAT_VERSION,
                    names=list(columns),
                    input_count=len(self._inputs),
                )

    def table(self) -> SweepTable:
        """Of the cases that have finished."""
        numbers, firsts = np.unique(self._finished(), return_index=True)
        table = SweepTable(take_rows(self._inputs, numbers))
        for name in min(self._batches, key=lambda batch: batch[0][0])[1] if self._batches else ():
            table[name] = np.concatenate([outputs[name] for _, outputs in self._batches])[firsts]
        return table

    def _finished(self) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(numbers for numbers, _ in self._batches)])

    def _append(self, numbers: Ints, outputs: Columns) -> None:
        if self._batches and (layout := _output_layout(outputs)) != (usual := _output_layout(self._batches[0][1])):
            remedy = f", or delete {self._checkpoint} if the function has changed" if self._checkpoint else ""
            raise HingelineError(f"It gave {layout}, but other cases gave {usual}. Return the same from each{remedy}.")
        self._batches.append((numbers, outputs))
        self.done += len(numbers)

    def _resume(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HingelineError(f"Cannot make the checkpoint folder {folder}: {error.strerror}.") from None
        for file in sorted(folder.glob("cases-*.npz")):
            inputs, outputs = _read_batch(file)
            numbers = inputs["case"]
            if numbers.max() >= self.total or _content(inputs) != _content(take_rows(self._inputs, numbers)):
                raise HingelineError(f"{folder} is the checkpoint of other cases. Delete it, or name another folder.")
            self._append(numbers, outputs)


def _read_batch(file: Path) -> tuple[Columns, Columns]:
    try:
        with file.open("rb") as stream, np.load(stream) as saved:
            if saved.get("version", 1) > FORMAT_VERSION:
                raise HingelineError(f"{file} is from a later release. Upgrade Hingeline to use it.")
            columns = [(str(name), saved[f"arr_{place}"]) for place, name in enumerate(saved["names"])]
            inputs = int(saved["input_count"])
    except HingelineError:
        raise
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise HingelineError(f"{file} cannot be read. Delete it, and its cases will be run again.") from None
    return dict(columns[:inputs]), dict(columns[inputs:])


def _content(columns: Columns) -> dict[str, Any]:
    return {name: values.tolist() if values.dtype.kind == "U" else values.tobytes() for name, values in columns.items()}


def _output_layout(outputs: Columns) -> list[str]:
    return sorted(
        name + f" {values.shape[1:]}" * (values.ndim > 1) + " (text)" * (values.dtype.kind == "U")
        for name, values in outputs.items()
    )


AcceptedDigests = dict[str, set[str]]
"""For each key of a fingerprint, the digests that it has had under this function."""


@contextmanager
def require_same_function(function: Study, folder: Path, results: FinishedCases, keep_finished: bool) -> Iterator[None]:
    """Refuse a checkpoint whose cases another function ran, and save this function's fingerprint in it.

    A function may change what it refers to, such as a list of its calls, so its fingerprint after a run is accepted
    too. A checkpoint with no fingerprint is taken to be this function's.
    """
    file, digests, finished = folder / "function.json", fingerprint(function), results.done
    accepted: AcceptedDigests = {}
    if finished and not keep_finished and file.exists():
        kept = f"pass keep_finished=True to keep its {finished:,} finished case{'s' * (finished > 1)}"
        remedy = f"Delete {folder} to run every case again, or {kept}."
        try:
            accepted = msgspec.json.decode(file.read_bytes(), type=AcceptedDigests)
        except (OSError, msgspec.DecodeError):
            raise HingelineError(f"{file} cannot be read, so the function may have changed. {remedy}") from None
        for key, digest in digests.items():
            if digest not in accepted.get(key, ()):
                changed = key.partition(" ")[2]
                raise HingelineError(f"The function has changed since its checkpoint was written ({changed}). {remedy}")
    elif not finished and file.exists():
        try:
            msgspec.json.decode(file.read_bytes(), type=AcceptedDigests)
        except (OSError, msgspec.DecodeError):
            raise HingelineError(f"{file} is not a sweep's, and would be replaced. Name another folder.") from None
    if finished == results.total:  # nothing will run, and the folder may be read-only
        with suppress(HingelineError):
            _accept_digests(file, accepted, digests)
    else:
        _accept_digests(file, accepted, digests)
    try:
        yield
    finally:
        with suppress(HingelineError, RuntimeError):  # after Ctrl-C, a batch may still be changing what is read here
            _accept_digests(file, accepted, fingerprint(function))


def _accept_digests(file: Path, accepted: AcceptedDigests, digests: dict[str, str]) -> None:
    if new := {key: digest for key, digest in digests.items() if digest not in accepted.get(key, ())}:
        for key, digest in new.items():
            accepted.setdefault(key, set()).add(digest)
        with atomic_output(file) as stream:
            stream.write(msgspec.json.encode(accepted, order="deterministic"))
