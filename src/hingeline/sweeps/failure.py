"""What is said when a study stops short."""

from hingeline.common.errors import HingelineError
from hingeline.sweeps.columns import Columns
from hingeline.sweeps.results import Results
from hingeline.sweeps.table import SweepTable


class SweepError(HingelineError):
    """A batch failed. `table` holds the cases that finished."""

    def __init__(self, message: str, table: SweepTable | None = None) -> None:
        super().__init__(message)
        self.table = SweepTable() if table is None else table


def failure_of(inputs: Columns, error: BaseException) -> str:
    numbers = inputs["case"]
    if len(numbers) == 1:
        values = (f"{name}={values[0]}" for name, values in inputs.items() if name != "case")
        which = f"Case {numbers[0]} ({', '.join(values)})"
    else:
        which = f"The batch of cases {numbers[0]} to {numbers[-1]}"
    if type(error).__module__.startswith("ray."):  # which wraps the function's own error
        error = getattr(error, "cause", None) or error
    reason = str(error) if isinstance(error, HingelineError) else f"{type(error).__name__}: {error}"
    return " ".join(f"{which} failed. {reason.rstrip('.: ')}.".split())


def what_is_kept(results: Results, checkpoint: object) -> str:
    if not results.done:
        return "No case finished."
    resuming = f", and the same call carries on from {checkpoint}" if checkpoint else ""
    return f"{results.done:,} of {results.total:,} cases finished: they are in this error's .table{resuming}."
