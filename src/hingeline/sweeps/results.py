"""Gathers finished batches, and keeps them in a checkpoint folder if there is one."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.common.files import atomic_output
from hingeline.sweeps.columns import Columns, rows_of
from hingeline.sweeps.table import SweepTable


class Results:
    def __init__(self, inputs: Columns, checkpoint: Path | None) -> None:
        self._inputs, self._checkpoint = inputs, checkpoint
        self._batches: list[tuple[Ints, Columns]] = []
        self.total, self.done = len(inputs["case"]), 0
        if checkpoint:
            self._resume(checkpoint)

    def unfinished(self) -> Ints:
        return np.delete(np.arange(self.total), self._finished())

    def add(self, numbers: Ints, outputs: Columns) -> None:
        self._take(numbers, outputs)
        if self._checkpoint:
            columns = rows_of(self._inputs, numbers) | outputs
            with atomic_output(self._checkpoint / f"cases-{numbers[0]}.npz") as stream:
                np.savez(stream, *columns.values(), names=list(columns), input_count=len(self._inputs))

    def table(self) -> SweepTable:
        """Of the cases that have finished."""
        numbers, firsts = np.unique(self._finished(), return_index=True)
        table = SweepTable(rows_of(self._inputs, numbers))
        for name in min(self._batches, key=lambda batch: batch[0][0])[1] if self._batches else ():
            table[name] = np.concatenate([outputs[name] for _, outputs in self._batches])[firsts]
        return table

    def _finished(self) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *(numbers for numbers, _ in self._batches)])

    def _take(self, numbers: Ints, outputs: Columns) -> None:
        if self._batches and (form := _form(outputs)) != (usual := _form(self._batches[0][1])):
            mend = f", or delete {self._checkpoint} if the function has changed" if self._checkpoint else ""
            raise HingelineError(f"It gave {form}, but other cases gave {usual}. Return the same from each{mend}.")
        self._batches.append((numbers, outputs))
        self.done += len(numbers)

    def _resume(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HingelineError(f"Cannot make the checkpoint folder {folder}: {error.strerror}.") from None
        for file in sorted(folder.glob("cases-*.npz")):
            inputs, outputs = _read(file)
            numbers = inputs["case"]
            if numbers.max() >= self.total or _content(inputs) != _content(rows_of(self._inputs, numbers)):
                raise HingelineError(f"{folder} is the checkpoint of other cases. Delete it, or name another folder.")
            self._take(numbers, outputs)


def _read(file: Path) -> tuple[Columns, Columns]:
    try:
        with file.open("rb") as stream, np.load(stream) as saved:
            columns = [(str(name), saved[f"arr_{place}"]) for place, name in enumerate(saved["names"])]
            inputs = int(saved["input_count"])
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise HingelineError(f"{file} cannot be read. Delete it, and its cases will be run again.") from None
    return dict(columns[:inputs]), dict(columns[inputs:])


def _content(columns: Columns) -> dict[str, Any]:
    return {name: values.tolist() if values.dtype.kind == "U" else values.tobytes() for name, values in columns.items()}


def _form(outputs: Columns) -> list[str]:
    return sorted(
        name + f" {values.shape[1:]}" * (values.ndim > 1) + " (text)" * (values.dtype.kind == "U")
        for name, values in outputs.items()
    )
