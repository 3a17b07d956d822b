"""One aircraft of each unusual layout, for tests that must hold for them all."""

from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.description import (
    Appearance,
    Canopy,
    Control,
    Description,
    Fuselage,
    Mass,
    Section,
    Station,
    Strut,
    Surface,
    Wheel,
)
from hingeline.aircraft.engines import Jet, Propeller


def surface(name, role, sections, *controls, thickness=0.1, mirrored=True):
    """Each section is (aft, right, up, chord)."""
    sections = tuple(Section(leading_edge_m=section[:3], chord_m=section[3]) for section in sections)
    aerofoil = Aerofoil(thickness=thickness)
    return Surface(name=name, role=role, sections=sections, controls=controls, aerofoil=aerofoil, mirrored=mirrored)


def control(kind, start=0.0, end=1.0, chord=0.25):
    return Control(name=kind, kind=kind, span=(start, end), chord_share=chord)


def fuselage(*stations):
    """Each station is (aft, up, width, height)."""
    return Fuselage(stations=tuple(Station(aft_m=a, up_m=u, width_m=w, height_m=h) for a, u, w, h in stations))


def mass(kg, aft, size):
    return Mass(
        mass_kg=kg, centre_m=(aft, 0, 0), inertia_kg_m2=tuple(kg * (size * k) ** 2 for k in (0.11, 0.13, 0.165))
    )


def wheels(single, pair, radius, retracts=False):
    return (
        Wheel(name="single_wheel", contact_m=single, radius_m=0.7 * radius, steer_deg=20, retracts=retracts),
        Wheel(name="main_wheel", contact_m=pair, radius_m=radius, mirrored=True, brakes=True, retracts=retracts),
    )


CANARD_DELTA = Description(
    name="Canard delta",
    mass=mass(12000, 9.0, 13),
    surfaces=(
        surface(
            "wing",
            "wing",
            [(5.6, 0, -0.3, 8.0), (11.8, 5.4, -0.4, 1.4)],
            control("elevon", 0.22, 0.72, 0.17),
            control("drag_rudder", 0.74, 0.95, 0.3),
            control("le_flap", 0.3, 0.92, 0.1),
            control("airbrake", 0.25, 0.4, 0.15),
            thickness=0.045,
        ),
        surface(
            "canard", "canard", [(3.7, 0.6, 0.2, 1.9), (5.2, 2.3, 0.3, 0.6)], control("canard", chord=1), thickness=0.05
        ),
        surface(
            "fins",
            "fin",
            [(10.6, 0.75, 0.2, 3.0), (13.0, 1.6, 2.8, 1.1)],
            control("rudder", 0.15, 0.85),
            thickness=0.05,
        ),
    ),
    fuselage=fuselage(
        (0, -0.2, 0, 0), (2.2, 0, 0.95, 0.95), (5, 0.1, 1.4, 1.4), (9, 0.05, 2.1, 1.3), (13.6, 0, 1.9, 0.8)
    ),
    engines=(
        Jet(name="jet", position_m=(14.5, 0.52, 0), diameter_m=0.8, mirrored=True, thrust_n=5e4, reheat_thrust_n=8e4),
    ),
    wheels=wheels((4.0, 0, -2.0), (9.8, 1.6, -2.0), 0.38, retracts=True),
)

AIRLINER = Description(
    name="Airliner",
    mass=mass(60000, 17, 35),
    surfaces=(
        surface(
            "wing",
            "wing",
            [(12, 0, -1.2, 7.6), (15, 5.8, -0.7, 4.4), (20.5, 16.5, 0.3, 1.5), (22, 17, 2.3, 0.5)],
            control("flap", 0.32, 0.62),
            control("aileron", 0.65, 0.85),
            control("spoiler", 0.34, 0.6, 0.18),
            control("le_flap", 0.36, 0.85, 0.12),
            thickness=0.12,
        ),
        surface("fin", "fin", [(29, 0, 1.2, 6), (34.5, 0, 7.5, 3.2)], control("rudder", 0.15, 0.9), mirrored=False),
        surface("tailplane", "tailplane", [(34.5, 0, 7.4, 3.4), (38, 6, 7.4, 1.3)], control("elevator", 0.06, 0.95)),
    ),
    fuselage=fuselage((0, -0.5, 0, 0), (1.8, -0.35, 2.4, 2.2), (5.5, 0, 3.9, 4), (25, 0, 3.9, 4), (36, 1.1, 0.6, 0.7)),
    engines=(
        Jet(name="fan", position_m=(15, 5.6, -2.2), diameter_m=1.3, mirrored=True, thrust_n=1.1e5, bypass_ratio=5),
    ),
    wheels=wheels((5, 0, -3.9), (18, 3.4, -3.9), 0.6, retracts=True),
)

V_TAIL_GLIDER = Description(
    name="V-tail glider",
    mass=mass(350, 2.3, 12),
    surfaces=(
        surface(
            "wing",
            "wing",
            [(2.0, 0, 0.2, 0.95), (2.05, 4, 0.4, 0.8), (2.2, 7.5, 0.6, 0.36)],
            control("aileron", 0.56, 0.95),
            control("airbrake", 0.25, 0.42, 0.2),
            thickness=0.15,
        ),
        surface(
            "tail", "tailplane", [(5.9, 0, 0.15, 0.7), (6.2, 1.2, 1.1, 0.4)], control("ruddervator", 0.08, 1, 0.35)
        ),
    ),
    fuselage=fuselage(
        (0, -0.1, 0, 0), (0.7, -0.05, 0.5, 0.52), (1.8, 0, 0.62, 0.8), (3.6, 0.1, 0.3, 0.34), (6.6, 0.15, 0.12, 0.14)
    ),
    wheels=(Wheel(name="wheel", contact_m=(2.2, 0, -0.58), radius_m=0.17),),
)

BIPLANE = Description(
    name="Biplane",
    mass=mass(700, 1.8, 7),
    surfaces=(
        surface("upper", "wing", [(1.0, 0, 1.0, 1.2), (1.3, 3.6, 1.0, 1.2)]),
        surface("lower", "wing", [(1.6, 0, -0.42, 1.1), (1.6, 3.4, -0.25, 1.1)], control("aileron", 0.45, 0.95)),
        surface(
            "tailplane", "tailplane", [(4.7, 0, 0.15, 0.9), (4.95, 1.3, 0.15, 0.6)], control("stabilator", 0, 1, 1)
        ),
        surface("fin", "fin", [(4.8, 0, 0.1, 1.1), (5.25, 0, 1.2, 0.6)], control("rudder", chord=0.45), mirrored=False),
    ),
    fuselage=fuselage((0.3, 0, 0.75, 0.75), (1.2, -0.03, 0.85, 0.98), (2.8, 0, 0.75, 0.95), (5.4, 0.1, 0.08, 0.3)),
    engines=(Propeller(name="engine", position_m=(0.1, 0, 0), diameter_m=1.9, power_kw=150, blades=3),),
    wheels=wheels((5.2, 0, -0.45), (1.3, 0.9, -1.4), 0.2),
    appearance=Appearance(
        colour="#f2c230",
        stripe_colour="#222222",
        accent_colour="#c0201c",
        struts=(
            Strut(from_m=(2.0, 2.5, -0.3), to_m=(1.7, 2.5, 1.0), chord_m=0.22),
            Strut(from_m=(1.3, 0.25, 0.3), to_m=(1.45, 0.5, 1.0), chord_m=0.1),
        ),
    ),
)

FLYING_WING = Description(
    name="Flying wing",
    mass=mass(1800, 2.2, 10),
    surfaces=(
        surface(
            "wing",
            "wing",
            [(0, 0, 0, 4.2), (3.6, 8, 0.2, 1.0)],
            control("elevon", 0.36, 0.72),
            control("drag_rudder", 0.74, 0.95, 0.3),
            thickness=0.15,
        ),
    ),
    engines=(Propeller(name="engine", position_m=(4.8, 1.8, 0.25), diameter_m=1.9, power_kw=150, mirrored=True),),
    wheels=wheels((0.7, 0, -1.3), (2.8, 1.8, -1.3), 0.25, retracts=True),
    appearance=Appearance(canopy=Canopy(aft_m=(0.5, 3.0), width_m=0.8, top_m=0.75)),
)

TWIN = Description(
    name="Twin",
    mass=mass(5000, 5.5, 16),
    surfaces=(
        surface(
            "wing",
            "wing",
            [(5, -9.5, 1.2, 1.4), (4.8, 0, 0.95, 2.2), (5, 9.5, 1.2, 1.4)],
            thickness=0.15,
            mirrored=False,
        ),
        surface(
            "tailplane", "tailplane", [(12.6, 0, 0.7, 1.6), (12.9, 3, 0.7, 1.2)], control("elevator", 0.1, 0.9, 0.4)
        ),
        surface("fins", "fin", [(12.9, 2.95, 2.2, 1.0), (12.7, 2.95, 0, 1.5)], control("rudder", 0.1, 0.9, 0.35)),
    ),
    fuselage=fuselage((0, -0.4, 0, 0), (1.4, -0.3, 1.3, 1.15), (3.2, 0, 1.8, 2), (9, 0, 1.8, 2), (14, 0.6, 0.3, 0.4)),
    engines=(
        Propeller(name="engine", position_m=(3.5, 2.7, 0.85), diameter_m=2.6, power_kw=460, mirrored=True, blades=4),
    ),
    wheels=wheels((1.6, 0, -1.8), (6.1, 1.9, -1.8), 0.38),
)

BARE_MASS = Description(name="Bare mass", mass=Mass(mass_kg=10, centre_m=(0, 0, 0), inertia_kg_m2=(1, 2.5, 3)))

LAYOUTS = (CANARD_DELTA, AIRLINER, V_TAIL_GLIDER, BIPLANE, FLYING_WING, TWIN, BARE_MASS)
