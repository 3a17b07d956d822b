"""Geometry for an aircraft whose file gives only coefficients: something to draw, to mount controls on and to land on.

Lengths are from the centre of mass. The proportions are those of a light aircraft.
"""

import math

from msgspec import structs

from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.description import Control, Description, Section, Station, Surface, Wheel
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.aircraft.own_coefficients import clean_polar, own_coefficients
from hingeline.common.arrays import Triple

PLACEHOLDER_NOTE = (
    "The file gives no geometry, so the aircraft is drawn, and meets the ground, as a plain one of its size."
)

_USUAL_KINDS = {"aileron": "aileron", "elevator": "elevator", "rudder": "rudder", "flap": "flap", "slat": "le_flap"}
_ON_TAILPLANE, _ON_FIN = ("elevator", "stabilator", "ruddervator"), ("rudder",)
_WING_SPANS = {
    "flap": (0.14, 0.5),
    "spoiler": (0.2, 0.5),
    "airbrake": (0.2, 0.4),
    "le_flap": (0.2, 0.95),
    "elevon": (0.3, 0.9),
}
# From nose to tail: the fraction of the length, and of the greatest width.
_OUTLINE = ((0.0, 0.25), (0.05, 0.62), (0.16, 0.9), (0.3, 1.0), (0.48, 0.92), (0.75, 0.5), (1.0, 0.16))
_DRONE_MASS_KG = 25.0  # below it there are no wheels and no windows


def needs_geometry(description: Description) -> bool:
    return description.has_own_tables and not description.surfaces


def with_geometry(description: Description) -> Description:
    """Its wing has the coefficients' area, span, greatest lift and least drag. Its tail suits its controls."""
    model = own_coefficients(description)
    (area, span, _), (_, lift, drag) = model.sizes, clean_polar(model)
    controls = description.controls or tuple(
        Control(name=name, kind=kind)  # type: ignore[arg-type]
        for name, kind in _USUAL_KINDS.items()
        if name in model.variables
    )
    kinds, chord = {control.kind for control in controls}, area / span
    has_tail, is_slender = "elevon" not in kinds or bool(kinds & {*_ON_TAILPLANE}), span < 4.5 * chord
    arm = (1.7 if is_slender else 3.1 if has_tail else 1.2) * max(chord, span / 10)
    sweep = 0.8 if is_slender else 0.05 if has_tail else 0.4
    nose, tail, width = -(1.3 if is_slender else 0.55) * arm, 1.1 * arm, (0.27 if is_slender else 0.24) * arm

    def point(aft: float, right: float, up: float) -> Triple:
        centre = description.mass.centre_m
        return centre[0] + aft, centre[1] + right, centre[2] + up

    def surface(role: str, aft: float, up: float, length: float, mean_chord: float, on_it: list[Control]) -> Surface:
        """Its mean chord's quarter point is `aft`."""
        root, tip = (mean_chord * share for share in ((1.6, 0.4) if is_slender else (1.25, 0.75)))
        slant = length * (max(sweep, 0.5) if role == "fin" else sweep + 0.1 * (role != "wing"))
        start = aft - 0.25 * mean_chord - 0.45 * slant
        end = (start + slant, 0.0, up + length) if role == "fin" else (start + slant, length, up + 0.05 * length)
        return Surface(
            name=role,
            role=role,  # type: ignore[arg-type]
            mirrored=role != "fin",
            aerofoil=Aerofoil(
                thickness=0.06 if is_slender else 0.12,
                max_lift=min(max(float(lift.max()) / 0.88, 0.1), 4.0),
                drag=min(max(float(drag.min()) / 1.4, 1e-3), 1.0),
            ),
            sections=(
                Section(leading_edge_m=point(start, 0.0, up), chord_m=root),
                Section(leading_edge_m=point(*end), chord_m=tip),
            ),
            controls=tuple(_placed(control, role) for control in on_it),
        )

    on_tailplane, on_fin, on_canard = (
        [c for c in controls if c.kind in group] for group in (_ON_TAILPLANE, _ON_FIN, ("canard",))
    )
    on_wing = [control for control in controls if control not in (*on_tailplane, *on_fin, *on_canard)]
    surfaces = [
        surface("wing", 0.05 * chord, -0.25 * width, span / 2, chord, on_wing),
        surface("fin", 0.88 * arm, 0.0, 0.38 * arm, 0.24 * arm, on_fin),
        *[surface("tailplane", 0.93 * arm, 0.0, 0.42 * arm, 0.22 * arm, on_tailplane)] * has_tail,
        *[surface("canard", 0.7 * nose, 0.0, 0.18 * span, 0.35 * chord, on_canard)] * bool(on_canard),
    ]
    stations = description.fuselage.stations or tuple(
        Station(aft_m=aft, up_m=up, width_m=share * width, height_m=1.1 * share * width)
        for along, share in _OUTLINE
        for aft, _, up in [point(nose + along * (tail - nose), 0.0, 0.0)]
    )
    propellers = [engine.diameter_m for engine in description.engines if isinstance(engine, Propeller)]
    height = max(1.25 * width, 0.65 * max(propellers, default=0.0))
    retracts = "gear" in model.variables or is_slender
    wheel = Wheel(
        name="nose_wheel", contact_m=point(0.7 * nose, 0.0, -height), radius_m=0.16 * height, retracts=retracts
    )
    main_contact = point(0.25 * height, 0.14 * span, -height)
    wheels = (
        structs.replace(wheel, steer_deg=20.0),
        structs.replace(wheel, name="main_wheel", contact_m=main_contact, mirrored=True, brakes=True),
    )
    is_drone = description.mass.mass_kg < _DRONE_MASS_KG
    stands_otherwise = description.wheels or description.skids or description.launch
    return structs.replace(
        description,
        controls=None,
        appearance=structs.replace(description.appearance, windows=()) if is_drone else description.appearance,
        surfaces=tuple(surfaces),
        fuselage=structs.replace(description.fuselage, stations=stations, drag_area_m2=0.0),
        engines=tuple(_in_view(engine, stations, description) for engine in description.engines),
        wheels=description.wheels if stands_otherwise or is_drone else wheels,
    )


def _placed(control: Control, role: str) -> Control:
    if control.span != (0.0, 1.0) or control.kind == "stabilator":
        return structs.replace(control, chord_share=1.0) if control.kind == "stabilator" else control
    if role == "wing":
        return structs.replace(control, span=_WING_SPANS.get(control.kind, (0.55, 0.95)))
    return structs.replace(control, span=(0.2, 1.0), chord_share=0.35)


def _in_view(engine: Propeller | Jet, stations: tuple[Station, ...], description: Description) -> Propeller | Jet:
    """One on the centreline is moved along its thrust line, which changes no moment, to the nose or the tail."""
    aft, right, up = engine.position_m
    if (
        description.fuselage.stations
        or engine.yaw_deg
        or abs(engine.tilt_deg) > 20
        or right != description.mass.centre_m[1]
    ):
        return engine
    is_behind = isinstance(engine, Jet) or aft > description.mass.centre_m[0]
    end = stations[-1].aft_m + 0.1 * engine.diameter_m if is_behind else stations[0].aft_m - 0.04 * engine.diameter_m
    return structs.replace(engine, position_m=(end, right, up - (end - aft) * math.tan(math.radians(engine.tilt_deg))))
