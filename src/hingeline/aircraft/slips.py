"""Figures that no aircraft of that size has, and that were most likely written in another unit."""

import math
from collections.abc import Iterator

from hingeline.aircraft.description import Description, Jet, Propeller
from hingeline.aircraft.planform import reference
from hingeline.physics.air import STANDARD_GRAVITY

# Mass over wing area to the power of 1.5 hardly changes with size: about 0.3 kg/m³ for a pedalled aircraft, 17 for a
# Cessna 172 and 120 for an F-104.
_CUBIC_LOADING_KG_M3 = (0.2, 400.0)
_GYRATION_SHARE = (0.02, 0.6)  # the radius of gyration over the span or length, which is usually near 0.15
_THRUST_OVER_WEIGHT = (0.01, 5.0)
_POWER_W_KG = (2.0, 6000.0)


def slip_notes(description: Description) -> tuple[str, ...]:
    """Only notes, since an odd aircraft may be meant. The rest is judged by the mass, so a wrong mass comes alone."""
    if not any(surface.role == "wing" for surface in description.surfaces):
        return ()
    return tuple(_mass_notes(description)) or (*_inertia_notes(description), *_engine_notes(description))


def _mass_notes(description: Description) -> Iterator[str]:
    mass_kg, (area_m2, span_m, _) = description.mass.mass_kg, reference(description)
    if odd := _oddness(mass_kg / area_m2 / math.sqrt(area_m2), _CUBIC_LOADING_KG_M3):
        yield (
            f"mass.mass_kg, {mass_kg:,.7g}, is far too {odd} for a wing of {area_m2:,.4g} m² and {span_m:,.4g} m. "
            "Check that it is in kilograms, and that lengths are in metres."
        )


def _inertia_notes(description: Description) -> Iterator[str]:
    mass = description.mass
    aft_m = [section.leading_edge_m[0] for surface in description.surfaces for section in surface.sections]
    aft_m += [station.aft_m for station in description.fuselage.stations]
    size_m = max(reference(description).span_m, max(aft_m) - min(aft_m))
    if odd := _oddness(math.sqrt(max(mass.inertia_kg_m2) / mass.mass_kg) / size_m, _GYRATION_SHARE):
        yield f"mass.inertia_kg_m2 is far too {odd} for {mass.mass_kg:,.7g} kg and {size_m:,.3g} m. Check its unit."


def _engine_notes(description: Description) -> Iterator[str]:
    mass_kg = description.mass.mass_kg
    each = [engine for engine in description.engines for _ in range(1 + engine.mirrored)]
    jets = [engine for engine in each if isinstance(engine, Jet)]
    power_kw = sum(engine.power_kw for engine in each if isinstance(engine, Propeller))
    if power_kw and (odd := _oddness(1000.0 * power_kw / mass_kg, _POWER_W_KG)):
        yield f"power_kw, {power_kw:,.7g} in all, is far too {odd} for {mass_kg:,.7g} kg. Check that it is in kW."
    dry_n, wet_n = sum(jet.thrust_n for jet in jets), sum(jet.reheat_thrust_n or jet.thrust_n for jet in jets)
    for key, thrust_n in (("thrust_n", dry_n), ("reheat_thrust_n", wet_n)):
        if jets and (odd := _oddness(thrust_n / (mass_kg * STANDARD_GRAVITY), _THRUST_OVER_WEIGHT)):
            yield f"{key}, {thrust_n:,.7g} in all, is far too {odd} for {mass_kg:,.7g} kg. Check that it is in newtons."
            return


def _oddness(value: float, usual: tuple[float, float]) -> str:
    return "small" if value < usual[0] else "large" if value > usual[1] else ""
