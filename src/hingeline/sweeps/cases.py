"""The batch of cases that a study's function is given, and the call of that function."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from hingeline.common.errors import HingelineError, suggestion
from hingeline.sweeps.columns import Columns, column, named

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft
    from hingeline.simulation.simulation import Simulation


class SweepCases:
    """Some of a study's cases. `cases[name]` is an input, "case" or "seed", with a row for each of `len(cases)`."""

    __iter__ = None

    def __init__(self, inputs: Columns) -> None:
        self._inputs = inputs

    def __len__(self) -> int:
        return len(self._inputs["case"])

    def __contains__(self, name: str) -> bool:
        return name in self._inputs

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._inputs:
            raise HingelineError(f"There is no input {name!r}. {suggestion(str(name), self._inputs)}")
        return self._inputs[name]

    def __repr__(self) -> str:
        return f"<{len(self):,} cases of {', '.join(self._inputs)}>"

    def simulation(self, aircraft: "Aircraft", **options: Any) -> "Simulation":
        """An aircraft for each case, with that case's own turbulence. The options are `Simulation`'s.

        It steps on one thread, since the sweep has a batch on every core already.
        """
        from hingeline.simulation.simulation import Simulation

        for name in options.keys() & {"count", "seed"}:
            raise HingelineError(f"The cases decide their simulation's {name}. Leave it out.")
        options.setdefault("threads", 1)
        sim = Simulation(aircraft, count=len(self), **options)
        sim.reset(seed=self["seed"])
        return sim


Study = Callable[[SweepCases], Any]


def outputs_of(function: Study, inputs: Columns) -> Columns:
    cases = SweepCases({name: values.copy() for name, values in inputs.items()})  # Ray's arrays are read-only
    outputs = named("The function's result", function(cases))
    for name in outputs:
        if name in inputs:
            raise HingelineError(f"The output {name!r} has an input's name. The table has the inputs: rename it.")
    return {name: column(f"The output {name!r}", values, len(cases)) for name, values in outputs.items()}
