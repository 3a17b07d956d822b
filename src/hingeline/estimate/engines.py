"""Engines: as many and as strong as the type's, placed where the mesh shows them or else where the type has them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs

from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats
from hingeline.estimate.identity import Identity
from hingeline.estimate.options import ModelOptions
from hingeline.estimate.real_types.proportions import usual_propeller_m
from hingeline.estimate.real_types.table import AircraftType, Mount
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.slices import AFT, RIGHT, UP

_USUAL_ASPECT = 5.5
_CONSTANT_SPEED_FROM_KW = 150.0
_MORE_BLADES_FROM_KW = (200.0, 1200.0, 2500.0, 3000.0, 6000.0, 7000.0)  # from two blades to eight


class EnginePlace(NamedTuple):
    position: Floats
    """A propeller's hub or a jet's nozzle. One right of the centreline stands for a mirrored pair."""
    is_seen: bool = False
    """Whether the mesh shows that propeller or jet."""
    propeller_m: float | None = None

    @property
    def engines(self) -> int:
        return 2 if self.position[RIGHT] > 0 else 1


def engine_places(
    airframe: Description, shape: MeasuredShape, identity: Identity, options: ModelOptions
) -> dict[str, EnginePlace]:
    """By the engine's name. For their number, believe the user, then a known type, then the mesh, then the nearest."""
    figures = identity.figures
    if figures.engine == "none":
        return {}
    places, up = _places_on_mesh(shape, figures.engine), airframe.mass.centre_m[UP]
    seen = sum(place.engines for place in places)
    known = figures.engines if identity.like and identity.like.engine == figures.engine else 0
    buried = 2 * (figures.mount == "buried" and _has_twin_tail_pipes(shape))
    is_partial = figures.engine == "jet" and seen == 1 and bool(shape.nacelles)  # only a trijet's middle one
    count = options.engines or known or (0 if is_partial else seen) or max(buried, figures.engines)
    if count != seen:
        places = _completed(places, count, figures, shape, up)
    return {f"engine_{index + 1}" if index else "engine": place for index, place in enumerate(places)}


def estimate_engines(
    airframe: Description, places: dict[str, EnginePlace], identity: Identity, options: ModelOptions
) -> tuple[Propeller | Jet, ...]:
    figures, count = identity.figures, sum(place.engines for place in places.values())
    if not places:
        return ()
    if not identity.is_full_size:
        figures = figures.with_strength(_strength_share(airframe, figures))
    figures = figures.with_engines(count)
    if figures.engine == "jet":
        figures = figures.with_strength((options.thrust or figures.thrust_n) / figures.thrust_n)
        return tuple(_jet(name, place, figures) for name, place in places.items())
    figures = structs.replace(figures, power_kw=options.power or figures.power_kw)
    return tuple(_propeller(name, place, figures) for name, place in places.items())


def _strength_share(airframe: Description, figures: AircraftType) -> float:
    """The power or thrust that suits its mass, over that for the estimated mass."""
    mass_share, (area_m2, span_m, _) = airframe.mass.mass_kg / figures.mass_kg, reference(airframe)
    if figures.engine == "jet":
        return mass_share
    # The power to climb goes with the root of the wing loading, as speed does, and a short span needs more of it.
    wings = sum(surface.role == "wing" for surface in airframe.surfaces)
    return mass_share * math.sqrt(max(1.0, mass_share) * max(1.0, _USUAL_ASPECT * area_m2 / wings / span_m**2))


def _propeller(name: str, place: EnginePlace, figures: AircraftType) -> Propeller:
    usual_m = usual_propeller_m(figures.power_kw, figures.span_m)
    return Propeller(
        name=name,
        position_m=round_point(place.position),
        diameter_m=round_figures(np.clip(place.propeller_m or usual_m, 0.8 * usual_m, 1.5 * usual_m)),
        mirrored=place.engines == 2,
        motor=figures.motor if figures.motor in ("turboprop", "electric") else "piston",
        power_kw=round_figures(figures.power_kw),
        critical_altitude_m=figures.critical_altitude_m,
        constant_speed=figures.power_kw > _CONSTANT_SPEED_FROM_KW or figures.motor == "turboprop",
        blades=2 + int(np.searchsorted(_MORE_BLADES_FROM_KW, figures.power_kw)),
    )


def _jet(name: str, place: EnginePlace, figures: AircraftType) -> Jet:
    is_turbofan = figures.motor == "turbofan"
    return Jet(
        name=name,
        position_m=round_point(place.position),
        diameter_m=round_figures(math.sqrt(figures.thrust_n) / (190 if is_turbofan else 280)),  # a CFM56's, an F100's
        mirrored=place.engines == 2,
        thrust_n=round_figures(figures.thrust_n),
        reheat_thrust_n=round_figures(figures.reheat_thrust_n) or None,
        bypass_ratio=5.0 if is_turbofan else 0.7,
    )


def _places_on_mesh(shape: MeasuredShape, kind: str) -> list[EnginePlace]:
    if kind == "jet":
        nozzles = [nacelle.intake + np.eye(3)[AFT] * nacelle.length for nacelle in shape.nacelles]
        return [EnginePlace(nozzle, True) for nozzle in nozzles or [each.centre for each in shape.nozzles]]
    discs = [EnginePlace(disc.hub, True, disc.diameter) for disc in shape.propellers]
    return discs or [EnginePlace(nacelle.intake) for nacelle in shape.nacelles if nacelle.intake[RIGHT] > 0]


def _completed(
    places: Sequence[EnginePlace], count: int, figures: AircraftType, shape: MeasuredShape, up: float
) -> list[EnginePlace]:
    """The type's usual places for so many engines, each replaced by the nearest that the mesh shows."""
    usual = [EnginePlace(point) for point in _usual_positions(count, figures, shape, up)]
    free = list(range(len(usual)))
    for place in places:
        if alike := [index for index in free if usual[index].engines == place.engines]:
            nearest = alike[np.argmin([np.linalg.norm(usual[index].position - place.position) for index in alike])]
            usual[nearest] = place
            free.remove(nearest)
    return usual


def _usual_positions(count: int, figures: AircraftType, shape: MeasuredShape, up: float) -> list[Floats]:
    """`up` is the height of the centre of mass."""
    body, wing = shape.body, shape.layout.wing
    nose = np.array([shape.nose, 0.0, body.up[0] if body else up])
    behind_wing = np.array([wing.leading_edges[0, AFT] + wing.chords[0], 0.0, up])
    tail = np.array([body.aft[-1] if body else shape.tail, 0.0, up])
    if figures.mount == "nose" and count == figures.engines == 2:  # one pulls, and one pushes
        return [nose, behind_wing]
    is_pusher = figures.mount == "pusher" or bool(shape.booms)  # twin booms are there to make room for one
    central = tail if figures.engine == "jet" else behind_wing if is_pusher else nose
    return [*_usual_pairs(count // 2, figures.mount, shape, tail), *[central] * (count % 2)]


def _usual_pairs(pairs: int, mount: Mount, shape: MeasuredShape, tail: Floats) -> list[Floats]:
    wing, outward = shape.layout.wing, np.arange(pairs)
    if mount in ("tail", "buried"):
        first, aft = (0.08, -0.15) if mount == "tail" else (0.035, 0.0)
        return [tail + shape.length * np.array([aft, first + 0.04 * index, 0.0]) for index in outward]
    edges, chords = wing.at(wing.span * (0.28 + 0.5 * outward / max(pairs, 1)))
    return [edge - [0.3 * chord, 0.0, 0.0] for edge, chord in zip(edges, chords, strict=True)]


def _has_twin_tail_pipes(shape: MeasuredShape) -> bool:
    """A fuselage that ends broad and flat holds two jets, side by side."""
    if (body := shape.body) is None:
        return False
    near_end = body.aft[-1] - 0.05 * shape.length
    width, height = (np.interp(near_end, body.aft, sizes) for sizes in (body.widths, body.heights))
    return bool(width > max(2 * height, 0.1 * shape.length))
