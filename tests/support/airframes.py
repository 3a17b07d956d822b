"""Bare triangle soups of aircraft with known measurements. Points are [aft, right, up]."""

import math

import numpy as np

_ALONG = (1 - np.cos(np.linspace(0, np.pi, 13))) / 2


def _skin(rings):
    rings = np.asarray(rings)
    a, b, c, d = rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def paired(triangles):
    return np.concatenate([triangles, triangles[:, ::-1] * [1, -1, 1]])


def panel(
    root, length, chord, taper=1.0, sweep=0.0, dihedral=0.0, incidence=0.0, thickness=0.12, camber=0.0, over=(0, 1)
):
    """An open-ended trapezoid. `sweep` is of the quarter chord; `over` is the part of the chord to make."""
    along = over[0] + _ALONG * (over[1] - over[0])
    half = 1.3 * thickness * np.sqrt(along) * (1 - along)
    mean = 4 * camber * along * (1 - along) - along * math.tan(math.radians(incidence))
    aft, rise = np.r_[along[::-1], along], np.r_[(mean + half)[::-1], mean - half]
    cos, sin = math.cos(math.radians(dihedral)), math.sin(math.radians(dihedral))
    run = length * (cos if abs(dihedral) < 55 else sin)
    tip = np.add(root, [run * math.tan(math.radians(sweep)) + chord * (1 - taper) / 4, length * cos, length * sin])
    section = np.c_[aft, -rise * sin, rise * cos]
    return _skin([root + chord * section, tip + chord * taper * section])


def pod(nose, length, width, height=None):
    """A body of revolution that is blunt in front and tapers behind."""
    shares = np.linspace(0, 1, 15)
    radii = np.interp(shares, [0, 0.08, 0.25, 0.55, 1], [0.05, 0.65, 1, 1, 0.15])
    turn = np.linspace(0, 2 * np.pi, 17)
    oval = np.c_[0 * turn, width * np.sin(turn), (height or width) * np.cos(turn)] / 2
    return _skin([np.add(nose, [share * length, 0, 0]) + r * oval for share, r in zip(shares, radii, strict=True)])


def duct(intake, length, diameter):
    """A jet's pod: open in front, with a fan's face a little way inside."""
    turn = np.linspace(0, 2 * np.pi, 17)
    ring = np.c_[0 * turn, np.sin(turn), np.cos(turn)] * diameter / 2
    outline = [(0.2, 0), (0.2, 0.8), (0, 0.88), (0.15, 1), (0.6, 1), (1, 0.7), (1, 0)]
    return _skin([np.add(intake, [share * length, 0, 0]) + r * ring for share, r in outline])


def wheel(contact, radius=0.25):
    turn = np.linspace(0, 2 * np.pi, 13)
    rim = radius * np.c_[np.sin(turn), 0 * turn, -np.cos(turn)]
    hub = np.add(contact, [0, 0, radius])
    return _skin([hub + [0, side * 0.06, 0] + size * rim for side, size in ((-1, 0), (-1, 1), (1, 1), (1, 0))])


def propeller(hub, diameter):
    blade = np.array([[0, -0.06, 0], [0.04, 0.06, 0], [0.02, 0, diameter / 2]])
    return np.array([blade, blade * [1, -1, -1]]) + hub


def fuselage():
    return pod((0, 0, 0), 8, 1.1, 1.3)


def wing(**changes):
    """10 m of span and 15 m² of area, until changed."""
    return paired(panel(**{"root": (2, 0, -0.3), "length": 5, "chord": 1.5} | changes))


def tailplane(**changes):
    return paired(panel(**{"root": (6.9, 0, 0.1), "length": 1.7, "chord": 1.0, "taper": 0.7} | changes))


def fin(**changes):
    return panel(
        **{"root": (6.7, 0, 0), "length": 1.7, "chord": 1.3, "taper": 0.5, "sweep": 25, "dihedral": 90} | changes
    )


def tricycle():
    return np.concatenate([wheel((0.9, 0, -1.3)), paired(wheel((2.9, 1.2, -1.3)))])


def monoplane(*extras, **wing_changes):
    return np.concatenate([fuselage(), wing(**wing_changes), tailplane(), fin(), *extras])


def flying_wing():
    return paired(panel((0, 0, 0), 10, 6, taper=0.3, sweep=30))


def v_tail():
    return np.concatenate([fuselage(), wing(), tailplane(dihedral=38, length=2.0)])


def canard():
    front, fins = tailplane(root=(0.8, 0, 0.1), chord=0.6), paired(fin(root=(6.6, 2.5, -0.3), length=1.3, chord=1.1))
    return np.concatenate([fuselage(), wing(root=(5, 0, -0.3), sweep=15), front, fins])


def biplane():
    return monoplane(wing(root=(1.7, 0, 1.3)), paired(panel((2.3, 3.5, -0.3), 1.6, 0.12, dihedral=90)))


def glider():
    long_wing = wing(root=(2, 0, 0.2), length=8, chord=0.95, taper=0.45, dihedral=3)
    return np.concatenate([pod((0, 0, 0), 7.8, 0.62, 0.8), long_wing, tailplane(root=(7.6, 0, 1.7), chord=0.6), fin()])


def airliner(engines=None, sweep=27):
    swept = wing(root=(12, 0, -1), length=17, chord=6, taper=0.25, sweep=sweep, dihedral=5)
    tail = tailplane(root=(30, 0, 0.3), length=6, chord=3.8, taper=0.35, sweep=30)
    nacelles = paired(pod((12, 6, -1.7), 4.5, 2.2)) if engines is None else engines
    return np.concatenate([pod((0, 0, 0), 36, 4), swept, tail, fin(root=(28, 0, 0), length=7.5, chord=6), nacelles])
