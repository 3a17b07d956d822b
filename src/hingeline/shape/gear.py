"""Where a mesh's wheels touch the ground."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.body import Body
from hingeline.shape.clipping import within
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.moments import box
from hingeline.shape.powerplant import Nacelle
from hingeline.shape.slices import AFT, RIGHT, UP


@dataclass(frozen=True, eq=False)
class Gear:
    """The bottoms of the tyres."""

    main: Floats
    """The right one."""
    third: Floats
    """The nose wheel, or the tail wheel or skid."""

    @property
    def is_tricycle(self) -> bool:
        return bool(self.third[AFT] < self.main[AFT])


def find_gear(triangles: Floats, body: Body, wing: LiftingSurface, nacelles: Sequence[Nacelle]) -> Gear | None:
    """None where nothing hangs low enough to stand on. Leave the propeller out of `triangles`."""
    length = float(np.ptp(triangles[..., AFT]))
    middle, width = wing.quarter_chord[AFT], body.widths.max()
    belly, clearance = body.bottoms.min(), 0.08 * body.heights.max()
    near_wing = within(triangles, AFT, middle - 1.5 * wing.mean_chord, middle + 1.5 * wing.mean_chord)
    main = _lowest(within(near_wing, RIGHT, 0.3 * width, 0.6 * wing.span), length)
    if main is None or main[UP] > belly - clearance:
        return None
    if any(np.linalg.norm((main - nacelle.intake)[1:]) < 0.85 * nacelle.diameter for nacelle in nacelles):
        return None
    central = within(triangles, RIGHT, -0.25 * width, 0.25 * width)
    nose = _lowest(within(central, AFT, end=main[AFT] - 0.1 * length), length)
    if nose is not None and nose[UP] < belly - clearance and abs(nose[UP] - main[UP]) < 0.12 * (main - nose)[AFT]:
        return Gear(main, nose * [1.0, 0.0, 1.0])
    behind = within(central, AFT, start=main[AFT] + 0.4 * length).reshape(-1, 3)
    if main[AFT] > middle + 0.05 * wing.mean_chord or not len(behind):
        return None
    # Rocked back on its main wheels, it rests on whatever meets the ground first.
    tail = behind[np.argmin((behind[:, UP] - main[UP]) / (behind[:, AFT] - main[AFT]))]
    return Gear(main, tail * [1.0, 0.0, 1.0])


def _lowest(triangles: Floats, length: float) -> Floats | None:
    """The middle of the lowest patch, which on a bogie is several tyres."""
    if not len(triangles):
        return None
    bottom = triangles[..., UP].min()
    contact: Floats = box(within(triangles, UP, end=bottom + 0.002 * length)).mean(axis=0)
    contact[UP] = bottom
    return contact
