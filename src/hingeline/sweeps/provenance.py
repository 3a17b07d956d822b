"""Keeps a function's fingerprint in its checkpoint, and refuses to add another function's results to its own."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from hingeline.common.errors import HingelineError
from hingeline.common.files import atomic_output
from hingeline.sweeps.cases import Study
from hingeline.sweeps.fingerprint import fingerprint
from hingeline.sweeps.results import Results

Accepted = dict[str, set[str]]
"""For each key of a fingerprint, the digests that it has had under this function."""


@contextmanager
def same_function(function: Study, folder: Path, results: Results, keep_finished: bool) -> Iterator[None]:
    """A function may change what it refers to, such as a list of its calls, so the state after a run is accepted too.

    A checkpoint with no fingerprint is taken to be this function's.
    """
    file, digests, finished = folder / "function.json", fingerprint(function), results.done
    accepted: Accepted = {}
    if finished and not keep_finished and file.exists():
        kept = f"pass keep_finished=True to keep its {finished:,} finished case{'s' * (finished > 1)}"
        mend = f"Delete {folder} to run every case again, or {kept}."
        try:
            accepted = msgspec.json.decode(file.read_bytes(), type=Accepted)
        except (OSError, msgspec.DecodeError):
            raise HingelineError(f"{file} cannot be read, so the function may have changed. {mend}") from None
        for key, digest in digests.items():
            if digest not in accepted.get(key, ()):
                changed = key.partition(" ")[2]
                raise HingelineError(f"The function has changed since its checkpoint was written ({changed}). {mend}")
    if finished == results.total:  # nothing will run, and the folder may be read-only
        with suppress(HingelineError):
            _add(file, accepted, digests)
    else:
        _add(file, accepted, digests)
    try:
        yield
    finally:
        with suppress(HingelineError, RuntimeError):  # after Ctrl-C, a batch may still be changing what is read here
            _add(file, accepted, fingerprint(function))


def _add(file: Path, accepted: Accepted, digests: dict[str, str]) -> None:
    if new := {key: digest for key, digest in digests.items() if digest not in accepted.get(key, ())}:
        for key, digest in new.items():
            accepted.setdefault(key, set()).add(digest)
        with atomic_output(file) as stream:
            stream.write(msgspec.json.encode(accepted, order="deterministic"))
