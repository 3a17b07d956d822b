"""A pure function's kernels, which run it over a batch: its value, its Jacobian, and its reverse pass."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.compiler import control
from hingeline.compiler.arguments import Signature
from hingeline.compiler.derivatives import Linearisation
from hingeline.compiler.kernel import Call, Kernel
from hingeline.compiler.memory import Items, Place, items_at
from hingeline.compiler.pure_function import PureFunction
from hingeline.compiler.values import select

_WIDTH = 4  # the code is one long block, which has work enough to overlap, and a wider tile only spills more
_LEAST_A_THREAD = 256


class FunctionKernels:
    """Each is compiled when it is first used. Arrays have a row for each number and a column for each item."""

    def __init__(self, function: PureFunction, variables: int, heights: Floats, threads: int) -> None:
        """Slopes are taken by the first so many `variables` of the function's inputs."""
        self._function, self._variables, self._heights, self._threads = function, variables, heights, threads
        self._kernels: dict[str, Kernel] = {}

    def value(self, inputs: Floats) -> Floats:
        return self._run(self._trace_value, inputs, len(self._function.outputs))

    def jacobian(self, inputs: Floats, first: int, count: int) -> Floats:
        """(count, outputs, items), by that run of the variables."""
        outputs = len(self._function.outputs)
        return self._run(self._trace_jacobian, inputs, count * outputs, first, count).reshape(count, outputs, -1)

    def reverse(self, inputs_and_adjoints: Floats) -> Floats:
        return self._run(self._trace_reverse, inputs_and_adjoints, self._variables)

    def _run(self, trace: Callable[..., None], given: Floats, rows: int, first: int = 0, count: int = 0) -> Floats:
        if trace.__name__ not in self._kernels:
            self._kernels[trace.__name__] = Kernel(partial(_with_arguments, trace))
        items = given.shape[1]
        padded = np.pad(given, ((0, 0), (0, -items % _WIDTH)), "edge") if items % _WIDTH else given
        padded, results = np.ascontiguousarray(padded), np.empty((rows, padded.shape[1]))
        call = Call(self._kernels[trace.__name__], _WIDTH, items, [self._heights, padded, results, first, count])
        call.run_on_threads(threads) if (threads := min(self._threads, items // _LEAST_A_THREAD)) > 1 else call.run()
        return results[:, :items]

    def _linearised(self, given: Items) -> Linearisation:
        inputs = [given.get(n) for n in range(len(self._function.inputs))]
        return Linearisation(inputs[: self._variables], self._function(inputs))

    def _trace_value(self, given: Items, results: Items, *_: Any) -> None:
        for n, output in enumerate(self._function([given.get(n) for n in range(len(self._function.inputs))])):
            results[n] = output

    def _trace_jacobian(self, given: Items, results: Items, first: Any, count: Any) -> None:
        """One forward pass for each column, after the values and the operations' own slopes are found once."""
        linear = self._linearised(given)

        def column(variables: control.Variables) -> tuple[control.Variables, Any]:
            done = variables["done"]
            slopes = linear.forward([select(first + done == n, 1.0, 0.0) for n in range(self._variables)])
            for n, slope in enumerate(slopes):
                results[done * len(slopes) + n] = slope
            return {"done": done + 1}, done + 1 < count

        control.loop(column, {"done": 0}, column, set())

    def _trace_reverse(self, given: Items, results: Items, *_: Any) -> None:
        linear, first = self._linearised(given), len(self._function.inputs)
        for n, adjoint in enumerate(linear.reverse([given.get(first + n) for n in range(len(self._function.outputs))])):
            results[n] = adjoint


def _with_arguments(trace: Callable[..., None], signature: Signature) -> None:
    signature.array(np.dtype(float), 1, is_constant=True)  # `HEIGHTS`
    given, results = (items_at(Place(signature.rows()), float, 0) for _ in range(2))
    trace(given, results, signature.number(int), signature.number(int))
