"""Where a mesh's wheels touch the ground."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.arrays import Floats
from hingeline.shape.body import Body
from hingeline.shape.lifting import LiftingSurface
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


def find_gear(points: Floats, body: Body, wing: LiftingSurface, nacelles: Sequence[Nacelle]) -> Gear | None:
    """None where nothing hangs low enough to stand on. Leave the propeller out of `points`."""
    length = float(np.ptp(points[:, AFT]))
    right, middle = points[:, RIGHT], wing.quarter_chord[AFT]
    belly, clearance = body.bottoms.min(), 0.08 * body.heights.max()
    near_wing = np.abs(points[:, AFT] - middle) < 1.5 * wing.mean_chord
    beside = points[near_wing & (right > 0.3 * body.widths.max()) & (right < 0.6 * wing.span)]
    main = _lowest(beside, length)
    if main is None or main[UP] > belly - clearance:
        return None
    if any(np.linalg.norm((main - nacelle.intake)[1:]) < 0.85 * nacelle.diameter for nacelle in nacelles):
        return None
    central = points[np.abs(right) < 0.25 * body.widths.max()]
    nose = _lowest(central[central[:, AFT] < main[AFT] - 0.1 * length], length)
    if nose is not None and nose[UP] < belly - clearance and abs(nose[UP] - main[UP]) < 0.12 * (main - nose)[AFT]:
        return Gear(main, nose * [1.0, 0.0, 1.0])
    behind = central[central[:, AFT] > main[AFT] + 0.4 * length]
    if main[AFT] > middle + 0.05 * wing.mean_chord or not len(behind):
        return None
    # Rocked back on its main wheels, it rests on whatever meets the ground first.
    tail = behind[np.argmin((behind[:, UP] - main[UP]) / (behind[:, AFT] - main[AFT]))]
    return Gear(main, tail * [1.0, 0.0, 1.0])


def _lowest(points: Floats, length: float) -> Floats | None:
    """The middle of the lowest patch, which on a bogie is several tyres."""
    if not len(points):
        return None
    bottom = points[:, UP].min()
    patch = points[points[:, UP] < bottom + 0.002 * length]
    contact: Floats = 0.5 * (patch.min(axis=0) + patch.max(axis=0))
    contact[UP] = bottom
    return contact
