"""What a measured shape shows of its engines' kind and number, and how surely."""

from dataclasses import dataclass
from typing import Literal

from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import RIGHT

_SWEPT_DEG = 20.0


@dataclass(frozen=True)
class SeenEngines:
    kind: Literal["prop", "jet"]
    count: int
    is_sure: bool
    """True for blades, and for pods on pylons. Nozzles, or nacelles with no blades, leave doubt."""


def seen_engines(shape: MeasuredShape) -> SeenEngines | None:
    """None if the mesh shows no engine."""
    if shape.propellers:
        return SeenEngines("prop", sum(2 if disc.hub[RIGHT] else 1 for disc in shape.propellers), True)
    if shape.nacelles:
        mounts = {nacelle.mount for nacelle in shape.nacelles}
        is_jet = mounts != {"wing"} or abs(shape.layout.wing.sweep_deg) > _SWEPT_DEG
        count = sum(2 if nacelle.intake[RIGHT] else 1 for nacelle in shape.nacelles)
        return SeenEngines("jet" if is_jet else "prop", count, "pylon" in mounts)
    return SeenEngines("jet", 2, False) if shape.nozzles else None
