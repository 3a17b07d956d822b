"""Drives, which set each part's target from the pilot's inputs: by the standard mixing or a user's function."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, NamedTuple, cast, get_args

import numpy as np

from hingeline.common.errors import HingelineError, suggestion
from hingeline.rig.kinds import KINDS
from hingeline.rig.mixing import FULL_REHEAT, Channels, Inputs, Row, channels_from, mixed
from hingeline.rig.part import Part, Side
from hingeline.rig.table import mixing_table

_ANY = (-math.inf, math.inf)
RANGES = {
    **dict.fromkeys(["pitch", "roll", "yaw"], (-1.0, 1.0)),
    **dict.fromkeys(["throttle", "throttle_left", "throttle_right"], (0.0, FULL_REHEAT)),
    **dict.fromkeys(["flaps", "airbrake", "gear"], (0.0, 1.0)),
    **dict.fromkeys(["alpha", "alpha_deg", "spin", "spin_left", "spin_right", "rolling_speed"], _ANY),
}

DriveFunction = Callable[[Part, Inputs], Any]
"""Returns a part's value in its own unit, or for a spinning part that unit per second."""
Names = str | Iterable[str] | None


def updated_inputs(inputs: Inputs, given: Mapping[str, float]) -> Inputs:
    return inputs._replace(**checked_inputs(given))


def checked_inputs(given: Mapping[str, float]) -> dict[str, float]:
    """Each is clamped to its range. `throttle` and `spin` set both sides, unless a side is given too."""
    values = {name: _checked_input(name, value) for name, value in given.items()}
    for shared in ("throttle", "spin"):
        if shared in values:
            values = dict.fromkeys([f"{shared}_left", f"{shared}_right"], values.pop(shared)) | values
    if "alpha_deg" in values:
        values["alpha"] = math.radians(values.pop("alpha_deg"))
    return values


def simulated_inputs(simulation: Any) -> Inputs:
    """A simulation's inputs: floats for one aircraft, so that a drive may branch on them, else arrays."""
    controls, state = simulation.controls, simulation.state
    values = {name: getattr(controls, name) for name in ("pitch", "roll", "yaw", "flaps", "airbrake", "gear")}
    values |= {"alpha": simulation.instruments.alpha, "rolling_speed": state.rolling_speed}
    engines = simulation.aircraft.description.engines
    rights = np.array([way * each.position_m[1] for each in engines for way in ((-1, 1) if each.mirrored else (1,))])
    throttles = np.where(np.isnan(controls.engine_throttle), controls.throttle[:, None], controls.engine_throttle)
    for side, on_side in (("left", rights < -1e-6), ("right", rights > 1e-6)):
        own = np.flatnonzero(on_side if on_side.any() else ~on_side)
        values[f"throttle_{side}"] = throttles[:, own].mean(axis=1) if len(own) else controls.throttle
        values[f"spin_{side}"] = state.rpm[:, own].sum(axis=1) * (math.tau / 60.0 / max(len(own), 1))
    held: dict[str, Any] = {name: np.clip(np.nan_to_num(value), *RANGES[name]) for name, value in values.items()}
    return Inputs(**{name: value.item() if simulation.count == 1 else value for name, value in held.items()})


def require_finite(what: str, value: float) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise HingelineError(f"{what} is {value!r}. Give it a finite number.")
    return number


def _checked_input(name: str, value: float) -> float:
    if name not in RANGES:
        raise HingelineError(f"There is no control named {name!r}. {suggestion(name, RANGES)}")
    low, high = RANGES[name]
    return min(max(require_finite(f"The control {name}", value), low), high)


@dataclass(frozen=True)
class Selector:
    """Selects the parts that meet every condition given."""

    parts: frozenset[str] | None = None
    group: frozenset[str] | None = None
    kinds: frozenset[str] | None = None
    side: str | None = None

    @property
    def specificity(self) -> float:
        ranks = ((3.0, self.parts), (2.0, self.group), (1.0, self.kinds))
        return next((rank for rank, names in ranks if names is not None), 0.0) + (0.5 if self.side else 0.0)

    def takes(self, part: Part) -> bool:
        conditions = ((part.name, self.parts), (part.group, self.group), (part.kind, self.kinds))
        return self.side in (None, part.side) and all(names is None or own in names for own, names in conditions)


def make_selector(among: Sequence[Part], parts: Names, group: Names, kinds: Names, side: str | None) -> Selector:
    """Unknown names are refused. A kind that this model lacks is allowed, so that drives can serve many models."""
    side = "centre" if side == "center" else side
    known_names("side", side, get_args(Side))
    return Selector(
        known_names("part", parts, [part.name for part in among]),
        known_names("group", group, sorted({part.group for part in among} - {""})),
        known_names("kind", kinds, sorted({*KINDS, *(part.kind for part in among)})),
        side,
    )


def with_rates(parts: Sequence[Part], rates: Mapping[str, float]) -> tuple[Part, ...]:
    """Give each part the rate for its name, or else its group's, or else its kind's."""
    own = [(part.name, part.group, part.kind) for part in parts]
    known_names("part, group or kind", rates, [*(name for names in own for name in names if name), *KINDS])
    for name, rate in rates.items():
        if not require_finite(f"The rate of {name}", rate) > 0.0:
            raise HingelineError(f"The rate of {name} is {rate!r}. Give more than 0, in the part's unit a second.")
    found = (next((float(rates[name]) for name in names if name in rates), None) for names in own)
    return tuple(replace(part, rate=rate or part.rate) for part, rate in zip(parts, found, strict=True))


def known_names(what: str, given: Names, known: Sequence[str]) -> frozenset[str] | None:
    """The given names as a set, or an error for the first that is not `known`."""
    if given is None:
        return None
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if name not in known:
            raise HingelineError(f"There is no {what} {name!r}. {name_suggestion(str(name), known)}")
    return frozenset(names)


def name_suggestion(typed: str, known: Iterable[str]) -> str:
    """A "Did you mean" that ignores letter case, or else a list of the first few known names."""
    spelt = {name.lower(): name for name in known if name}
    mend = suggestion(typed[:200], spelt)
    if mend.startswith("Did you mean '"):
        return f"Did you mean {spelt[mend[len('Did you mean ') + 1 : -2]]!r}?"
    listed = ", ".join(map(repr, list(spelt.values())[:12])) + (" and more" if len(spelt) > 12 else "")
    return f"Choose from: {listed}." if spelt else mend


class Drive:
    """Made by `Drives.add`. Use it in a `with` block to dispose of it at the end."""

    def __init__(self, selects: Selector, function: DriveFunction | None, clips: bool, stack: list["Drive"]) -> None:
        self.selects, self.function, self._stack = selects, function, stack
        self.clips = clips
        """Whether it plays the clips among the parts that it selects."""
        self.own_inputs: dict[str, float] = {}

    def set(self, **inputs: float) -> None:
        """Give this drive inputs of its own. For the others it follows the pilot."""
        self.own_inputs |= checked_inputs(inputs)

    def dispose(self) -> None:
        """Hand its parts to the next drive that takes them, or back to rest."""
        if self in self._stack:
            self._stack.remove(self)

    def takes(self, part: Part) -> bool:
        return (self.clips or part.motion != "clip") and self.selects.takes(part)

    def __enter__(self) -> "Drive":
        return self

    def __exit__(self, *_: object) -> None:
        self.dispose()


class PartCommand(NamedTuple):
    """One part's target, and what set it."""

    target_si: Any
    """A float, or one for each aircraft. It is a rate for a spinning part that is not held."""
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
        drive = Drive(make_selector(self.parts, parts, group, kinds, side), function, clips, self._stack)
        drive.set(**inputs)
        self._stack.append(drive)
        return drive

    def hold(self, name: str, value: float) -> None:
        """Set a part by hand, in its own unit and within its limits. That beats every drive until it is released."""
        known_names("part", [name], [part.name for part in self.parts])
        part, value = next(part for part in self.parts if part.name == name), require_finite(f"The part {name}", value)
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

    def orders(self, inputs: Inputs) -> Iterator[PartCommand]:
        """The command for each part, from the drive that wins it."""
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
                yield PartCommand(self._held[part.name] * part.si_per_unit, is_held=True)
            elif drive is None or is_left_to_clip:
                yield PartCommand(0.0 if row.spins else part.rest * part.si_per_unit, is_left_to_clip=is_left_to_clip)
            else:
                if drive not in seen:
                    own = inputs._replace(**drive.own_inputs)
                    seen[drive] = own, channels_from(own)
                yield PartCommand(_target_si(drive, part, row, *seen[drive]), drive)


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
