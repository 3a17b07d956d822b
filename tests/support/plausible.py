"""Random aircraft of every common layout, in the proportions of real ones, and how far a measuring misses them."""

import math
from dataclasses import dataclass, field
from random import Random

import numpy as np
from hypothesis import strategies as st

from hingeline.aircraft.description import Appearance, Description, Strut
from hingeline.aircraft.engines import Jet, Propeller
from hingeline.loft.fuselage import LoftedFuselage
from tests.support.layouts import control, fuselage, mass, surface, wheels

# Ranges of: span in metres, aspect ratio, taper, quarter-chord sweep, dihedral, thickness, length over span.
_LIGHT = (7, 16), (5.5, 10), (0.45, 1), (-3, 6), (0, 7), (0.11, 0.17), (0.68, 0.9)
_TWIN = (11, 32), (7, 12), (0.35, 0.8), (-2, 6), (0, 7), (0.13, 0.18), (0.7, 0.95)
_DELTA = (7, 13), (1.8, 3), (0.04, 0.2), (0, 0), (-4, 1), (0.035, 0.06), (1.45, 1.9)
_PROPORTIONS = {
    "high wing": _LIGHT,
    "low wing": _LIGHT,
    "T-tail": ((12, 30), (6.5, 9.5), (0.25, 0.5), (0, 32), (0, 5), (0.09, 0.13), (0.95, 1.3)),
    "V-tail": _LIGHT,
    "twin fins": _TWIN,
    "twin booms": ((9, 20), (6.5, 10), (0.5, 1), (-2, 4), (0, 5), (0.12, 0.17), (0.7, 0.85)),
    "fighter": ((9, 15), (2.6, 4), (0.2, 0.35), (20, 38), (-4, 1), (0.04, 0.06), (1.35, 1.6)),
    "canard": ((7, 12), (6.5, 9), (0.4, 0.7), (10, 25), (-2, 3), (0.1, 0.15), (0.55, 0.75)),
    "tailless delta": _DELTA,
    "canard delta": _DELTA,
    "flying wing": ((6, 55), (4.5, 9), (0.2, 0.6), (15, 35), (0, 4), (0.1, 0.17), (0, 0)),
    "forward sweep": ((9, 16), (4, 7), (0.3, 0.6), (-32, -10), (0, 6), (0.06, 0.12), (1.1, 1.5)),
    "biplane": ((6, 12), (5.5, 7.5), (0.85, 1), (0, 8), (0, 4), (0.08, 0.13), (0.72, 0.92)),
    "twin": _TWIN,
    "airliner": ((26, 70), (7.5, 10.5), (0.18, 0.32), (22, 36), (3, 7), (0.1, 0.13), (0.92, 1.2)),
    "glider": ((13, 25), (16, 30), (0.35, 0.55), (-4, 1), (1.5, 4.5), (0.12, 0.17), (0.38, 0.48)),
}
KINDS = tuple(_PROPORTIONS)
_FAST = ("fighter", "tailless delta", "canard delta", "forward sweep")
_TAILLESS = ("canard", "tailless delta", "canard delta", "flying wing")


@dataclass
class Plausible:
    kind: str
    description: Description = field(repr=False)
    span: float
    truths: dict
    """For each role, one side's area, sweep and dihedral. A fin's area is what stands clear of the fuselage."""


def aircraft(kinds=KINDS):
    """Each is drawn from a seed, since shrinking would pile every proportion up at the end of its range."""
    return st.builds(lambda kind, seed: plausible(kind, Random(f"{kind}{seed}")), st.sampled_from(kinds), st.integers())


def plausible(kind, random):
    return _Design(kind, random).finished()


def misses(made, shape):
    """In words, whatever is out by more than 1% of span, 8% of area or 2° of sweep or dihedral."""
    layout, found = shape.layout, []
    if abs(shape.span / made.span - 1) > 0.01:
        found.append(f"span {shape.span:.2f}, not {made.span:.2f}")
    wings = sorted(layout.wings, key=lambda wing: -wing.quarter_chord[2])
    measured = {"wing": wings, "tailplane": [layout.tailplane], "canard": [layout.canard], "fin": layout.fins}
    for role, surfaces in measured.items():
        surfaces, truths = [each for each in surfaces if each], made.truths.get(role, [])
        if len(surfaces) != len(truths):
            found.append(f"{len(surfaces)} of {role}, not {len(truths)}")
            continue
        for each, (area, sweep, dihedral) in zip(surfaces, truths, strict=True):
            if abs(each.area / area - 1) > 0.08:
                found.append(f"{role} area {each.area / area - 1:+.0%}")
            if abs(each.sweep_deg - sweep) > 2:
                found.append(f"{role} sweep {each.sweep_deg:.1f}, not {sweep:.1f}")
            if abs(each.dihedral_deg - dihedral) > 2:
                found.append(f"{role} dihedral {each.dihedral_deg:.1f}, not {dihedral:.1f}")
    return found


def _tan(degrees):
    return math.tan(math.radians(degrees))


def _trapezium(root, reach, chord, taper, sweep, lean, upright=False):
    """Sections as (aft, right, up, chord). `reach` runs to the right, or up for a fin."""
    aft, right, up = root
    run, across = reach * _tan(sweep) + chord * (1 - taper) / 4, reach * _tan(lean)
    right_by, up_by = (across, reach) if upright else (reach, across)
    return [(aft, right, up, chord), (aft + run, right + right_by, up + up_by, taper * chord)]


class _Design:
    def __init__(self, kind, random):
        self.kind, self.random, self.between = kind, random, random.uniform
        span, aspect, taper, sweep, dihedral, self.thickness, stretch = (random.uniform(*r) for r in _PROPORTIONS[kind])
        self.span, self.area, self.chord = span, span**2 / aspect, span / aspect
        root_chord = 2 * self.chord / (1 + taper)
        if "delta" in kind:  # its trailing edge is nearly straight
            sweep = math.degrees(math.atan(1.5 * root_chord * (1 - taper) / span + self.between(-0.08, 0.08)))
        self.length = length = max(stretch * span, 1.6 * root_chord * (stretch > 0)) or root_chord
        slim = kind in (*_FAST, "airliner", "T-tail", "glider")
        self.radius = radius = length * (self.between(0.042, 0.058) if slim else self.between(0.058, 0.078))
        self.surfaces, self.truths, self.struts, self.drawn = [], {}, [], []
        self._fuselage()

        lag = span / 2 * _tan(sweep) * (1 + 2 * taper) / (3 + 3 * taper)
        share = (0.42, 0.48) if kind in ("airliner", "T-tail") else (0.52, 0.6) if kind in _FAST else (0.27, 0.34)
        self.middle = length * self.between(*share)
        front = self.middle - lag - root_chord / 4
        if kind in _TAILLESS:
            front = (length - root_chord) * self.between(0.8, 0.95)
            self.middle = front + lag + root_chord / 4
        heights = {"high wing": (0.8, 1.05), "low wing": (-0.85, -0.55), "biplane": (-0.9, -0.7)}
        heights |= dict.fromkeys(["airliner", "T-tail"], (-0.7, -0.45))
        up = radius * self.between(*heights.get(kind, (-0.4, 0.4) if kind in _FAST else (-0.5, 0.8)))
        self.wing = _trapezium((front, 0, up), span / 2, root_chord, taper, sweep, dihedral)
        if kind == "biplane":
            self._upper_wing(root_chord, taper, sweep)
        controls = [control("elevon", 0.3, 0.9, 0.2)] if kind in _TAILLESS else [control("aileron", 0.6, 0.95)]
        self._add("wing", self.wing, sweep, dihedral, controls, self.thickness)
        self._tail()
        self._extras()

    def finished(self):
        engines = self._engines()
        ground = -self.radius - self.length * self.between(0.05, 0.1)
        nose, pair = (0.12 * self.length, 0, ground), (self.middle + 0.06 * self.length, 0.12 * self.span, ground)
        has_gear = self.kind != "glider" and self.random.random() < 0.6
        description = Description(
            name=self.kind,
            mass=mass(6 * self.area * self.span, self.middle, self.span),
            surfaces=tuple(self.surfaces),
            fuselage=self.body,
            engines=engines,
            wheels=wheels(nose, pair, 0.025 * self.length) if has_gear else (),
            appearance=Appearance(boxiness=self.boxiness, struts=tuple(self.struts), surfaces=tuple(self.drawn)),
        )
        return Plausible(self.kind, description, self.span, self.truths)

    def _fuselage(self):
        # Each station is (aft, up, size), in lengths and radii.
        outline = [(0, 0, 0.6), (0.12, 0, 0.9), (0.3, 0, 1), (0.5, 0.05, 0.85), (1, self.between(0, 0.5), 0.18)]
        if self.kind in _FAST:
            outline = [(0, -0.2, 0), (0.15, 0, 0.65), (0.35, 0, 1), (0.75, 0, 1), (1, 0, 0.7)]
        elif self.kind == "glider":
            outline = [(0, -0.2, 0), (0.1, -0.1, 0.7), (0.27, 0, 1), (0.52, 0.2, 0.42), (1, 0.3, 0.17)]
        elif self.kind == "canard":
            outline = [(0, 0, 0), (0.15, 0, 0.7), (0.4, 0, 1), (0.8, 0, 1), (1, 0, 0.4)]
        elif self.kind == "twin booms":
            outline = [(0, -0.2, 0), (0.08, 0, 0.75), (0.2, 0, 1), (0.4, 0, 0.9), (0.58, 0.2, 0.2)]
        elif self.kind in ("airliner", "T-tail", "twin", "twin fins"):
            outline = [(0, -0.25, 0), (0.05, -0.15, 0.6), (0.15, 0, 1), (0.66, 0, 1), (1, 0.55, 0.17)]
        tall, r, self.boxiness = self.between(1, 1.25), self.radius, self.between(0, 0.7)
        stations = [(aft * self.length, up * r, 2 * size * r, 2 * size * r * tall) for aft, up, size in outline]
        self.body = fuselage(*(() if self.kind == "flying wing" else stations))
        self.hull = LoftedFuselage(self.body.stations, self.boxiness) if self.body.stations else None

    def _add(self, role, sections, sweep, lean, controls=(), thickness=None):
        thickness = thickness or min(self.thickness, self.between(0.08, 0.12))
        name, mirrored = f"{role}_{len(self.surfaces)}", sections[1][1] > 0
        self.surfaces.append(surface(name, role, sections, *controls, thickness=thickness, mirrored=mirrored))
        front, right, up, chord = np.linspace(*sections, 200).T[..., None]
        aft, clear = front + chord * np.linspace(0, 1, 50), 1.0
        if role == "fin" and self.hull and right[0, 0] < self.radius:
            clear = (up > self.hull.top(aft, right)) | (aft > self.length)
        area = np.mean(chord * clear) * np.ptp(up if role == "fin" else right)
        self.truths.setdefault(role, []).append((float(area), sweep, lean))

    def _plane(self, role, share, back, up, sweep, dihedral=0.0, aspect=(3, 5), taper=(0.4, 0.9)):
        """Its root ends `back` from the nose."""
        area, taper = self.area * self.between(*share), self.between(*taper)
        reach = math.sqrt(area * self.between(*aspect)) / 2
        reach = max(reach, 2.4 * self.radius)  # or it would be lost in the fuselage and its intakes
        chord = area / reach / (1 + taper)
        sections = _trapezium((back - chord, 0, up), reach, chord, taper, sweep, dihedral)
        self._add(role, sections, sweep, dihedral, [control("elevator", 0.25, 0.95, 0.3)] * (role == "tailplane"))
        return sections

    def _fin(self, share, right=0.0, up=None, back=None, lean=0.0, taper=(0.35, 0.7)):
        area, taper = self.area * self.between(*share), self.between(*taper)
        sweep = self.between(30, 48) if self.kind in (*_FAST, "airliner", "T-tail") else self.between(5, 35)
        reach = math.sqrt(area * self.between(1.0, 1.8))
        chord = 2 * area / reach / (1 + taper)
        front = (back or self.length * self.between(0.95, 1)) - chord
        if up is None:
            up = float(self.hull.top(np.linspace(front, front + chord, 9), right).min()) - 0.03 * reach
        sections = _trapezium((front, right, up), reach, chord, taper, sweep, lean, upright=True)
        self._add("fin", sections, sweep, lean, [control("rudder", 0.25, 0.9, 0.3)])
        self.span = max(self.span, 2 * right + self.surfaces[-1].aerofoil.thickness * chord)
        return sections

    def _tail(self):
        kind, length, between, tip = self.kind, self.length, self.between, self.wing[1]
        axis = self.body.stations[-1].up_m if self.hull else 0.0
        sweep = between(25, 38) if kind in (*_FAST, "airliner", "T-tail") else between(0, 12)
        if kind == "canard" or (kind == "flying wing" and self.random.random() < 0.4):
            self._fin((0.04, 0.06), tip[1], tip[2], tip[0] + 1.1 * tip[3])
        elif kind == "V-tail":
            self._plane("tailplane", (0.16, 0.24), length, axis, sweep, between(30, 45), aspect=(2.5, 4))
        elif kind == "T-tail" or (kind == "glider" and self.random.random() < 0.7):
            front, _, up, chord = self._fin((0.09, 0.16), taper=(0.6, 0.85))[1]
            share = (0.09, 0.13) if kind == "glider" else (0.18, 0.26)
            self._plane("tailplane", share, front + chord * between(1, 1.15), up, sweep, aspect=(4, 5.5))
        elif kind in ("twin fins", "twin booms"):
            up = axis if kind == "twin fins" else self.wing[0][2]
            front, right, up, chord = self._plane("tailplane", (0.18, 0.26), length, up, 0.0, taper=(0.7, 1))[1]
            self._fin((0.05, 0.08), right, up - between(0, 0.4) * chord, front + 1.1 * chord)
            if kind == "twin booms":
                ends = {"from_m": (self.middle, right, up), "to_m": (front + 0.5 * chord, right, up)}
                self.struts.append(Strut(**ends, chord_m=0.9 * self.radius))
        elif kind == "fighter":
            self._fin((0.08, 0.12), 0.7 * self.radius, lean=between(0, 27))
            self._plane(
                "tailplane", (0.22, 0.32), 1.02 * length, -0.3 * self.radius, sweep, between(-10, 0), (2.3, 3.5)
            )
        elif kind != "flying wing":
            self._fin((0.08, 0.16))
            if kind not in _TAILLESS:
                share = (0.1, 0.13) if kind == "glider" else (0.16, 0.27)
                self._plane("tailplane", share, 0.99 * length, axis, sweep, between(0, 7) * (kind == "airliner"))
        if kind == "canard":
            self._plane("canard", (0.12, 0.2), length * between(0.18, 0.25), 0.3 * self.radius, 0.0, aspect=(6, 10))
        elif kind == "canard delta":
            back = self.wing[0][0] + between(-0.05, 0.06) * length
            up, sweep = self.wing[0][2] + 0.45 * self.radius, between(35, 50)
            self._plane("canard", (0.1, 0.16), back, up, sweep, between(0, 8), (2.2, 3.2), (0.2, 0.4))

    def _upper_wing(self, chord, taper, sweep):
        front, _, up, _ = self.wing[0]
        root = (front - self.between(0, 0.45) * chord, 0, max(up + self.between(1, 1.2) * chord, 1.6 * self.radius))
        self.span *= self.between(1, 1.15)
        upper = _trapezium(root, self.span / 2, chord, taper, sweep, 0.0)
        self._add("wing", upper, sweep, 0.0, thickness=self.thickness)
        for along in (0.2, 0.65):
            ends = _on(self.wing, 0.3 * self.span, along), _on(upper, 0.3 * self.span, along)
            self.struts.append(Strut(from_m=ends[0], to_m=ends[1], chord_m=0.08 * chord))
            self.struts.append(Strut(from_m=_on(self.wing, self.radius, along), to_m=ends[1], chord_m=0.01 * chord))

    def _extras(self):
        """What is to be seen and not measured."""
        if self.kind == "high wing":
            foot = (self.middle, 0.6 * self.radius, -0.7 * self.radius)
            self.struts.append(Strut(from_m=foot, to_m=_on(self.wing, 0.23 * self.span, 0.3), chord_m=0.1 * self.chord))
        if self.kind in ("airliner", "T-tail", "glider") and self.random.random() < 0.5:
            *root, chord = self.wing[1]
            lean = self.between(0, 20)
            winglet = _trapezium(root, self.between(0.025, 0.06) * self.span, chord, 0.35, 35, lean, upright=True)
            self.drawn.append(surface("winglet", "fin", winglet, thickness=0.08))
            self.span = 2 * winglet[1][1]

    def _engines(self):
        kind, span, radius, length = self.kind, self.span, self.radius, self.length
        if kind == "glider":
            return ()
        if kind in _FAST:
            place = {"position_m": (1.04 * length, 0, 0), "diameter_m": 1.2 * radius}
            return (Jet(name="jet", thrust_n=5e4, reheat_thrust_n=8e4, **place),)
        if kind in ("airliner", "T-tail"):
            size = radius * self.between(0.6, 0.9)
            aft, right, up = _on(self.wing, span * self.between(0.15, 0.19), 0.15)
            place = (aft, right, up - 0.85 * size) if kind == "airliner" else (0.78 * length, radius + size, 0.4 * size)
            return (Jet(name="fan", position_m=place, diameter_m=size, mirrored=True, thrust_n=1e5, bypass_ratio=5),)
        place, diameter = (-0.03 * length, 0, 0), max(span * self.between(0.16, 0.2), 3.4 * radius)
        if kind in ("twin", "twin fins"):
            diameter = span * self.between(0.12, 0.16)
            aft, right, up = _on(self.wing, radius + 0.62 * diameter, 0)
            place = (aft - diameter * self.between(0.35, 0.6), right, up)
        elif kind in ("canard", "flying wing", "twin booms"):
            back = self.body.stations[-1].aft_m if self.hull else length
            place, diameter = (back + 0.04 * length, 0, 0 if self.hull else self.wing[0][2]), 0.17 * span
        sizes = {"diameter_m": diameter, "power_kw": 150, "blades": self.random.choice([2, 3, 4])}
        return (Propeller(name="engine", position_m=place, mirrored=place[1] > 0, **sizes),)


def _on(sections, right, along):
    """The point of a wing that lies `along` its chord."""
    front, _, up, chord = (
        float(np.interp(right, [s[1] for s in sections], column)) for column in np.transpose(sections)
    )
    return front + along * chord, right, up
