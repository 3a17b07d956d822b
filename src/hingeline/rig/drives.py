"""Which drive moves each part, and where to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.rig.drive import Drive, DriveFunction, Names, known_names, selector
from hingeline.rig.inputs import finite, simulated_inputs
from hingeline.rig.mixing import Channels, Inputs, Row, channels_from, mixed
from hingeline.rig.part import Part
from hingeline.rig.table import mixing_table


class Order(NamedTuple):
    """What one part is told."""

    target_si: Any
    """A float, or one for each aircraft. For a part that spins and is not held, a rate."""
    drive: Drive | None = None
    is_held: bool = False
    is_left_to_clip: bool = False

    @property
    def is_driven(self) -> bool:
        return self.is_held or self.drive is not None


class Drives:
    """The drives of some parts: a `Rig`'s, or `aircraft.parts`. At first `standard` mixes the inputs on to them all."""

    def __init__(self, parts: Sequence[Part], *, pitch_share: float = 0.6, metres_per_unit: float = 1.0) -> None:
        if not 0.0 <= pitch_share <= 1.0:
            raise HingelineError(f"pitch_share is {pitch_share}. Give a share from 0 to 1.")
        if not 0.0 < metres_per_unit < math.inf:
            raise HingelineError(f"metres_per_unit is {metres_per_unit}. Give a length above zero.")
        self.parts = tuple(parts)
        free = [replace(part, left_to_clip=None) for part in self.parts]
        table = mixing_table(free, pitch_share=pitch_share, metres_per_unit=metres_per_unit)
        fields = table.dtype.names or ()
        self.rows = [cast(Row, SimpleNamespace(**dict(zip(fields, row, strict=True)))) for row in table.tolist()]
        self._held: dict[str, float] = {}  # by part name, in each part's own unit
        self._stack: list[Drive] = []
        self.standard = self.add()

    def add(
        self,
        function: DriveFunction | None = None,
        /,
        *,
        parts: Names = None,
        group: Names = None,
        kinds: Names = None,
        side: str | None = None,
        clips: bool = True,
        **inputs: float,
    ) -> Drive:
        """Drive some parts by `function(part, inputs)`, or by the standard mixing. `inputs` are the drive's own.

        Of the drives that take a part, the most specific moves it: `parts`, then `group`, then `kinds`, each a little
        more with a `side`. Of two as specific, the later wins.
        """
        if function is not None and not callable(function):
            raise HingelineError(f"A drive is a function of a part and the inputs, not {function!r}. Select by parts=.")
        drive = Drive(selector(self.parts, parts, group, kinds, side), function, clips, self._stack)
        drive.set(**inputs)
        self._stack.append(drive)
        return drive

    def hold(self, name: str, value: float) -> None:
        """Set a part by hand, in its own unit and within its limits. That beats every drive until it is released."""
        known_names("part", [name], [part.name for part in self.parts])
        part, value = next(part for part in self.parts if part.name == name), finite(f"The part {name}", value)
        self._held[name] = min(max(value, part.min), part.max)

    def release(self, *names: str) -> None:
        """Give held parts back to their drives: those named, or all."""
        known_names("part", names, [part.name for part in self.parts])
        for name in names or list(self._held):
            self._held.pop(name, None)

    def apply(self, sim: Any) -> None:
        """Write a `Simulation`'s part overrides from its present controls. Call it before each `step`.

        With more than one aircraft, a drive's function gets arrays for inputs, with one value an aircraft.
        """
        columns = {part.name: column for column, part in enumerate(sim.aircraft.parts)}
        known_names("part in this simulation named", [part.name for part in self.parts], list(columns))
        overrides = sim.controls.part_override
        for part, row, order in zip(self.parts, self.rows, self.orders(simulated_inputs(sim)), strict=True):
            drive, target = order.drive, order.target_si
            if order.is_held and row.spins:
                target = 0.0
            elif drive and drive.function is None and not drive.own_inputs and part.left_to_clip is None:
                target = math.nan  # the simulation's own mixing comes after its control law
            overrides[:, columns[part.name]] = target

    def orders(self, inputs: Inputs) -> Iterator[Order]:
        """One for each part."""
        ranked = sorted(self._stack, key=lambda drive: drive.selects.specificity)[::-1]
        winners = [next((drive for drive in ranked if drive.takes(part)), None) for part in self.parts]
        playing = {
            part.clip
            for part, drive in zip(self.parts, winners, strict=True)
            if part.motion == "clip" and (drive or part.name in self._held)
        }
        seen: dict[Drive, tuple[Inputs, Channels]] = {}
        for part, row, drive in zip(self.parts, self.rows, winners, strict=True):
            is_left_to_clip = part.left_to_clip is not None and part.left_to_clip in playing
            if part.name in self._held:
                yield Order(self._held[part.name] * part.si_per_unit, is_held=True)
            elif drive is None or is_left_to_clip:
                yield Order(0.0 if row.spins else part.rest * part.si_per_unit, is_left_to_clip=is_left_to_clip)
            else:
                if drive not in seen:
                    own = inputs._replace(**drive.own_inputs)
                    seen[drive] = own, channels_from(own)
                yield Order(_target_si(drive, part, row, *seen[drive]), drive)


def _target_si(drive: Drive, part: Part, row: Row, inputs: Inputs, channels: Channels) -> Any:
    if drive.function is None:
        return mixed(row, channels[row.first], channels[row.second])
    given = drive.function(part, inputs)
    value = np.asarray(given)
    if (
        value.dtype.kind not in "biuf"
        or value.shape not in ((), np.shape(inputs.pitch))
        or not np.isfinite(value).all()
    ):
        raise HingelineError(f"A drive gave {given!r:.60} for {part.name}. Return a finite number, in its unit.")
    return np.clip(value * part.si_per_unit, row.low, row.high)
