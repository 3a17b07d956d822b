"""The factors that bring an aircraft to its handbook's figures."""

from dataclasses import dataclass

from msgspec.structs import replace

from hingeline.aircraft.description import Description, Propeller

BOUNDS = {"max_lift": (0.7, 1.4), "drag": (0.5, 2.0), "propeller_efficiency": (0.75, 1.15)}


@dataclass(frozen=True)
class Fit:
    """Each factor multiplies what the description says."""

    max_lift: float = 1.0
    drag: float = 1.0
    propeller_efficiency: float = 1.0
    figures: tuple[str, ...] = ()
    """The handbook's figures that it was fitted to."""
    not_fitted: tuple[tuple[str, str], ...] = ()
    """Each figure of the handbook that could not be fitted, or was missed, and why."""

    def applied_to(self, description: Description) -> Description:
        surfaces = tuple(
            replace(
                s,
                aerofoil=replace(
                    s.aerofoil, max_lift=s.aerofoil.max_lift * self.max_lift, drag=s.aerofoil.drag * self.drag
                ),
            )
            for s in description.surfaces
        )
        engines = tuple(
            replace(e, efficiency=min(e.efficiency * self.propeller_efficiency, 1.0)) if isinstance(e, Propeller) else e
            for e in description.engines
        )
        fuselage = replace(description.fuselage, drag_area_m2=description.fuselage.drag_area_m2 * self.drag)
        return replace(description, surfaces=surfaces, engines=engines, fuselage=fuselage)
