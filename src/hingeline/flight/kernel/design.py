"""What batches of one aircraft and one flight model share: their rows, their constants and their kernels."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from hingeline.arrays import Bools, Floats, Ints
from hingeline.flight.airframe.tables import Airframe
from hingeline.flight.kernel.build import Kernel, kernel_for
from hingeline.flight.kernel.view import SCRATCH_SCHEMAS
from hingeline.flight.models.base import Physics
from hingeline.physics.compiled.columns import Field, is_fine, is_list, layout
from hingeline.physics.compiled.constants import pack
from hingeline.rig.mixing import Channels


class Stepper(NamedTuple):
    """The kernel of one precision, and the constants that it takes."""

    step_tiles: Callable[..., bool]
    row_table: Ints
    parameters: Floats
    airframe: Floats


class Design:
    def __init__(self, airframe: Airframe, physics: Physics, longest_step: float) -> None:
        self.airframe, self.physics, self.longest_step = airframe, physics, longest_step
        self.kernel: Kernel = kernel_for(type(physics))
        self.stances: dict[float, tuple[Floats, float]] = {}  # how it stands when parked, for each gravity
        self._steppers: dict[int, Stepper] = {}
        sizes = {name: len(getattr(airframe, name)) for name in ("parts", "engines", "contacts", "deflections")}
        sizes |= {"panels": 4 * len(airframe.induced), "channels": len(Channels._fields)}
        self.groups = list(_stacked(self.kernel.schemas[1:], sizes))
        """The rows and fields of the controls, the state and the external values."""
        self.scratch_groups = list(_stacked(SCRATCH_SCHEMAS, sizes))
        self.may_be_single: Bools = np.array(
            [
                field.kind not in (bool, int) and not is_fine(schema, field.name)
                for schema, (_, fields) in zip(self.kernel.schemas[1:], self.groups, strict=True)
                for field in fields
                for _ in range(field.rows)
            ]
        )
        """Whether a float32 batch keeps each row in float32."""

    def stepper(self, bits: int) -> Stepper:
        if bits not in self._steppers:
            kernel, table = self.kernel if bits == 64 else kernel_for(type(self.physics), bits), []
            for rows, fields in self.groups + self.scratch_groups:
                table += [rows.start, *(field.first_row for field in fields if is_list(field.kind))]
            row_table = np.array([*table, *(self.may_be_single & (bits == 32))], np.int64)
            constants = pack(kernel.schemas.parameters, self.physics), pack(Airframe, self.airframe, bits)
            self._steppers[bits] = Stepper(kernel.step_tiles, row_table, *constants)
        return self._steppers[bits]

    def __reduce__(self) -> tuple[Any, ...]:
        return Design, (self.airframe, self.physics, self.longest_step)


def _stacked(schemas: tuple[type, ...], sizes: dict[str, int]) -> Iterator[tuple[slice, list[Field]]]:
    start = 0
    for schema in schemas:
        fields = list(layout(schema, sizes))
        rows = slice(start, start := start + sum(field.rows for field in fields))
        yield rows, fields
