"""Aircraft simple enough to have closed forms."""

from functools import cache

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.description import Aerofoil, Description, Mass, Section, Surface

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
