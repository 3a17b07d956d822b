"""A study's function, packed for another process with all that it refers to."""

import io
import linecache
from types import FunctionType
from typing import Any, NamedTuple

from ray import cloudpickle

from hingeline.common.errors import HingelineError
from hingeline.sweeps.cases import Study


class Parcel(NamedTuple):
    pickled: bytes
    """By us, since Ray's own pickling would make the function's arrays read-only."""
    sources: dict[str, list[str]]
    """A hook that calls super() is compiled from its source, and a worker has neither the notebook nor the script."""

    def opened(self) -> Study:
        for name, lines in self.sources.items():
            linecache.cache[name] = sum(map(len, lines)), None, lines, name
        function: Study = cloudpickle.loads(self.pickled)
        return function


def packed(function: Study) -> Parcel:
    stream, sources = io.BytesIO(), {}

    class Packer(cloudpickle.CloudPickler):
        def reducer_override(self, member: Any) -> Any:
            if isinstance(member, FunctionType) and "super" in (code := member.__code__).co_names:
                sources[code.co_filename] = linecache.getlines(code.co_filename)
            return super().reducer_override(member)  # type: ignore[no-untyped-call]

    try:
        Packer(stream).dump(function)  # type: ignore[no-untyped-call]
    except Exception as error:
        raise HingelineError(
            f"The function cannot be sent to Ray's workers: {error}. Make that object inside the function."
        ) from error
    return Parcel(stream.getvalue(), sources)
