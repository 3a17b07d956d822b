"""Aircraft simple enough to have closed forms."""

from functools import cache

import msgspec

import hingeline
from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.description import Description, Mass, Section, Surface

G = 9.80665
builtin = cache(hingeline.load)


def brick(mass=2.0, inertia=(1.0, 2.0, 2.5), products=(0.0, 0.0, 0.0)):
    figures = Mass(mass_kg=mass, centre_m=(0, 0, 0), inertia_kg_m2=inertia, products_kg_m2=products)
    return assemble(Description(name="brick", mass=figures))


def surface(sections, role="wing", mirrored=True, controls=(), **aerofoil):
    """Sections are ((aft, right, up), chord)."""
    return Surface(
        name=role,
        role=role,
        mirrored=mirrored,
        aerofoil=Aerofoil(**aerofoil),
        sections=tuple(Section(leading_edge_m=tuple(edge), chord_m=chord) for edge, chord in sections),
        controls=controls,
    )


def glider(*surfaces, centre=(0.25, 0, 0), mass=300.0):
    figures = Mass(mass_kg=mass, centre_m=tuple(centre), inertia_kg_m2=(4 * mass, 2 * mass, 5 * mass))
    return assemble(Description(name="toy", mass=figures, surfaces=surfaces))


def plank(aspect_ratio=7.0, **aerofoil):
    return glider(surface([((0, 0, 0), 1.0), ((0, aspect_ratio / 2, 0), 1.0)], **aerofoil))


def simulation(name="trainer", **options):
    return hingeline.Simulation(builtin(name), **options)


def part_index(sim, name):
    return [part.name for part in sim.aircraft.parts].index(name)


def scaled(aircraft, mass):
    """A dynamically similar copy (Froude scaling): lengths by the cube root of the mass."""
    ratio = (mass / aircraft.description.mass.mass_kg) ** (1 / 3)
    powers = {"_m": 1, "_m2": 2, "_kg": 3, "_kg_m2": 5, "_kw": 3.5, "_rpm": -0.5}

    def resized(value, power=0):
        if isinstance(value, dict):
            ends = {key: max((end for end in powers if key.endswith(end)), key=len, default=None) for key in value}
            return {key: resized(member, powers.get(ends[key], 0)) for key, member in value.items()}
        if isinstance(value, list | tuple):
            return [resized(member, power) for member in value]
        return value * ratio**power if power and value is not None else value

    return assemble(msgspec.convert(resized(msgspec.to_builtins(aircraft.description)), Description))
