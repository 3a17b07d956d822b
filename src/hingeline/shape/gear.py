"""Find the wheels that a mesh stands on: its lowest points, where those are as short as a tyre."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import bounding_box
from hingeline.shape.fuselage import MeasuredFuselage
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.nacelles import Nacelle
from hingeline.shape.propellers import PropellerDisc
from hingeline.shape.slices import AFT, RIGHT, UP, clip_to_range, longest_run

# As fractions of the aircraft's length. A tyre of radius r has a chord of about sqrt(8 r h) at a height h.
_CHORD_HEIGHT, _MIN_CHORD, _MAX_CHORD = 0.005, 0.009, 0.16
_MIN_DROP, _MIN_TAILDRAGGER_DROP = 0.009, 0.02  # of a tyre below the belly
_MIN_LEG = 0.03  # the drop that shows a pair to be wheels, where there is no third
_MAX_GROUND_SLOPE = 0.3


@dataclass(frozen=True, eq=False)
class Gear:
    """The points at which the tyres touch the ground."""

    main: Floats
    """The right one."""
    third: Floats
    """The nose wheel, or the tail wheel or skid."""
    was_stowed: bool = False
    """Whether the model was saved with it up, and had to be posed."""
    has_third: bool = True
    """False if only the main wheels are drawn, and it would not rest on its tail. `third` is then under the nose."""

    @property
    def is_tricycle(self) -> bool:
        return bool(self.third[AFT] < self.main[AFT])


class _Tyre(NamedTuple):
    contact: Floats
    chord: float
    """Its length along the aircraft, just above the ground."""


def find_gear(
    triangles: Floats,
    body: MeasuredFuselage,
    wing: LiftingSurface,
    nacelles: Sequence[Nacelle],
    propellers: Sequence[PropellerDisc],
) -> Gear | None:
    """None if it shows no wheels to stand on. Leave the propellers out of `triangles`."""
    length = float(np.ptp(triangles[..., AFT]))
    middle, width = wing.quarter_chord[AFT], body.widths.max()
    near_wing = clip_to_range(triangles, AFT, middle - 1.5 * wing.mean_chord, middle + 1.5 * wing.mean_chord)
    tyre = _lowest_tyre(clip_to_range(near_wing, RIGHT, 0.3 * width, 0.6 * wing.span), body, length)
    if tyre is None or _is_engine(tyre.contact, nacelles, propellers):
        return None
    main, central = tyre.contact, clip_to_range(triangles, RIGHT, -0.25 * width, 0.25 * width)
    behind_wing = (main[AFT] - middle) / wing.mean_chord
    nose = _lowest_tyre(clip_to_range(central, AFT, end=main[AFT] - 0.1 * length), body, length)
    if nose and nose.chord > 0.35 * min(tyre.chord, 0.035 * length):
        # Main wheels well forward are a taildragger's, unless there is a nose wheel exactly level with them.
        most = _MAX_GROUND_SLOPE if behind_wing > -0.1 else 0.08
        if abs(nose.contact[UP] - main[UP]) < most * (main - nose.contact)[AFT]:
            return Gear(main, nose.contact * [1.0, 0.0, 1.0])
    if (tail := _tail_support(central, main, body, behind_wing, length)) is not None:
        return Gear(main, tail)
    is_on_leg = _drop(main, body) > max(_MIN_LEG * length, tyre.chord)
    return Gear(main, np.array([body.aft[0], 0.0, main[UP]]), has_third=False) if is_on_leg else None


def _tail_support(
    central: Floats, main: Floats, body: MeasuredFuselage, behind_wing: float, length: float
) -> Floats | None:
    """None unless it is a taildragger. `behind_wing` is the main wheels' distance from the quarter chord, in chords."""
    behind = clip_to_range(central, AFT, start=main[AFT] + 0.4 * length).reshape(-1, 3)
    if not len(behind) or _drop(main, body) < _MIN_TAILDRAGGER_DROP * length:
        return None
    # Pitched up about its main wheels, a taildragger rests on the first point that meets the ground.
    tail = behind[np.argmin((behind[:, UP] - main[UP]) / (behind[:, AFT] - main[AFT]))]
    has_tail_wheel = _drop(tail, body) > _MIN_TAILDRAGGER_DROP * length
    return np.array([tail[AFT], 0.0, tail[UP]]) if behind_wing < (0.35 if has_tail_wheel else 0.05) else None


def _is_engine(point: Floats, nacelles: Sequence[Nacelle], propellers: Sequence[PropellerDisc]) -> bool:
    """Whether it is the bottom of a nacelle, or of a radial engine's cylinder close behind a propeller."""
    offsets = [(point - disc.hub) / disc.diameter for disc in propellers]
    return any(np.linalg.norm((point - each.intake)[1:]) < 0.7 * each.diameter for each in nacelles) or any(
        abs(aft) < 0.25 and np.hypot(right, up) < 0.45 for aft, right, up in offsets
    )


def _lowest_tyre(triangles: Floats, body: MeasuredFuselage, length: float) -> _Tyre | None:
    """None if the lowest thing is the belly, a spike such as an aerial, or long as a tank or a fairing is."""
    if not len(triangles):
        return None
    bottom = triangles[..., UP].min()
    # The centre of the lowest patch, which on a bogie spans several tyres.
    contact = bounding_box(clip_to_range(triangles, UP, end=bottom + 0.002 * length)).mean(axis=0)
    contact[UP] = bottom
    chord, drop = (
        longest_run(clip_to_range(triangles, UP, end=bottom + _CHORD_HEIGHT * length), AFT),
        _drop(contact, body),
    )
    is_tyre = drop > _MIN_DROP * length and _MIN_CHORD * length < chord < min(_MAX_CHORD * length, 3 * drop)
    return _Tyre(contact, chord) if is_tyre else None


def _drop(point: Floats, body: MeasuredFuselage) -> float:
    """How far a point is below the belly."""
    return float(np.interp(point[AFT], body.aft, body.bottoms) - point[UP])
