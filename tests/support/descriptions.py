"""A Hypothesis strategy for plausible aircraft, from half a metre of span to eighty."""

import math

from hypothesis import strategies as st

from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.description import Control, Description, Fuselage, Mass, Section, Station, Surface, Wheel
from hingeline.aircraft.engines import Jet, Propeller

TAILS = ("conventional", "t_tail", "twin_fins", "v_tail", "canard", "tailless")


def _between(low, high):
    return st.integers(0, 100).map(lambda step: low + (high - low) * step / 100)


def _control(kind, start=0.1, end=0.95, chord=0.3):
    return Control(name=kind, kind=kind, span=(start, end), chord_share=chord)


def _trapezium(name, role, root, length, area, controls, taper=0.6, sweep=10.0, dihedral=0.0, twist=(0, 0), **more):
    """One side has this length and area, and its mean chord's quarter point lies at `root`'s distance aft."""
    chord, (aft, right, up) = 2 * area / length / (1 + taper), root
    run, slope = length * math.tan(math.radians(sweep)), math.radians(dihedral)
    aft -= run * (1 + 2 * taper) / (3 + 3 * taper)
    tip = (aft + run - taper * chord / 4, right + round(length * math.cos(slope), 12), up + length * math.sin(slope))
    sections = (
        Section(leading_edge_m=(aft - chord / 4, right, up), chord_m=chord, twist_deg=twist[0]),
        Section(leading_edge_m=tip, chord_m=taper * chord, twist_deg=twist[1]),
    )
    return Surface(name=name, role=role, sections=sections, controls=tuple(controls), **more)


def _tail(layout, length, wing_area, span, all_moving):
    aft, side = 0.9 * length, 0.1 * wing_area
    reach = min(0.17 * span, math.sqrt(2.2 * side))
    pitch = _control("stabilator", 0.0, 1.0, 1.0) if all_moving else _control("elevator", chord=0.4)
    if layout == "v_tail":
        controls = [_control("ruddervator", chord=0.35)]
        return [_trapezium("tail", "tailplane", (aft, 0, 0), 1.2 * reach, 1.4 * side, controls, dihedral=38)]
    twin, rudder = layout == "twin_fins", [_control("rudder", chord=0.35)]
    root = (aft, 0.5 * reach * twin, 0)
    fin = _trapezium("fin", "fin", root, reach, side, rudder, sweep=25, dihedral=80 if twin else 90, mirrored=twin)
    if layout == "tailless":
        return [fin]
    if layout == "canard":
        controls = [_control("canard", 0.0, 1.0, 1.0 if all_moving else 0.35)]
        return [fin, _trapezium("foreplane", "canard", (0.15 * length, 0, 0), 0.8 * reach, 0.6 * side, controls)]
    root = (aft + 0.25 * reach, 0, 0.98 * reach) if layout == "t_tail" else (aft, 0, 0)
    return [fin, _trapezium("tailplane", "tailplane", root, reach, side, [pitch], twist=(-1, -1))]


@st.composite
def _engines(draw, length, radius, wing, weight_n, size):
    aft, _, up = wing.sections[0].leading_edge_m
    podded = draw(st.booleans())
    match draw(st.sampled_from(["prop", "jet", "none"])):
        case "prop":
            place = (aft - 0.2 * length, 0.2 * size, up) if podded else (-0.01 * length, 0, 0)
            power_kw, rpm = 0.012 * weight_n * math.sqrt(size / 11), 2500 * math.sqrt(11 / size)
            figures = {"power_kw": power_kw / (1 + podded), "max_rpm": rpm, "idle_rpm": 0.3 * rpm}
            figures["rotation"] = draw(st.sampled_from(["clockwise", "anticlockwise"]))
            return (Propeller(name="engine", position_m=place, diameter_m=0.18 * size, mirrored=podded, **figures),)
        case "jet":
            place = (aft + 0.1 * length, 0.17 * size, up - radius) if podded else (1.03 * length, 0, 0)
            thrust_n = 0.35 * weight_n / (1 + podded)
            return (Jet(name="engine", position_m=place, diameter_m=0.7 * radius, mirrored=podded, thrust_n=thrust_n),)
    return ()


@st.composite
def descriptions(draw, spans_m=(0.5, 80.0), tails=TAILS):
    """In proportion and roughly balanced, though not every one is stable. The first surface is the wing."""
    span = math.exp(draw(_between(*map(math.log, spans_m))))
    layout, aspect_ratio = draw(st.sampled_from(tails)), draw(_between(3.0, 16.0))
    area, chord = span**2 / aspect_ratio, span / aspect_ratio
    length = chord * 3.0 + span * draw(_between(0.3, 0.45))
    radius, has_tailplane = length * draw(_between(0.045, 0.07)), layout not in ("canard", "tailless")
    wing_aft = length * (0.35 if has_tailplane else 0.62)
    extras = [_control("le_flap", 0.2, 0.9, 0.12), _control("spoiler", 0.2, 0.45, 0.15)]
    controls = [control for control in extras if draw(st.booleans())]
    if has_tailplane:
        controls += [_control("flap", 0.15, 0.55), _control("aileron", 0.55, draw(_between(0.9, 1.0)), 0.25)]
    else:
        controls += [_control("elevon", 0.2, 0.75, 0.22), _control("drag_rudder", 0.77, 0.95)]
    dihedral = draw(_between(-3.0, 7.0))
    wing = _trapezium(
        "wing", "wing", (wing_aft, 0, radius * draw(_between(-0.7, 0.8))), span / 2 / math.cos(math.radians(dihedral)),
        area / 2, controls, draw(_between(0.25, 1.0)), draw(_between(-20.0, 40.0)), dihedral,
        (1.5, draw(_between(-2.0, 1.5))),
        aerofoil=Aerofoil(thickness=draw(_between(0.05, 0.17)), camber=draw(_between(0.0, 0.03)) * has_tailplane),
    )  # fmt: skip
    mass_kg = area * 6.0 * span * draw(_between(0.7, 1.3))
    centre = wing_aft - chord * {"canard": 0.4, "tailless": 0.08}.get(layout, 0.0)
    roll, pitch = mass_kg * (0.11 * span) ** 2, mass_kg * (0.17 * length) ** 2
    outline = [(0.0, draw(st.sampled_from([0.0, 1.0]))), (0.15, 1.7), (0.3, 2.0), (0.55, 1.8), (1.0, 0.6)]
    ground, tailwheel = -radius - 0.1 * length, has_tailplane and draw(st.booleans())
    single = (0.95 * length, 0, -1.3 * radius) if tailwheel else (0.1 * length, 0, ground)
    pair = (centre + length * (-0.07 if tailwheel else 0.05), 0.13 * span, ground)
    gear = {"radius_m": 0.028 * length, "retracts": draw(st.booleans())}
    return Description(
        name=f"Random {layout}",
        mass=Mass(mass_kg=mass_kg, centre_m=(centre, 0, 0), inertia_kg_m2=(roll, pitch, 0.93 * (roll + pitch))),
        surfaces=(wing, *_tail(layout, length, area, span, all_moving=draw(st.booleans()))),
        fuselage=Fuselage(
            stations=tuple(
                Station(aft_m=along * length, up_m=0, width_m=size * radius, height_m=1.1 * size * radius)
                for along, size in outline
            ),
            drag_area_m2=0.008 * area,
        ),
        engines=draw(_engines(length, radius, wing, 9.81 * mass_kg, span)),
        wheels=(
            Wheel(name="single_wheel", contact_m=single, steer_deg=20, **gear),
            Wheel(name="main_wheel", contact_m=pair, mirrored=True, brakes=True, **gear),
        ),
    )
