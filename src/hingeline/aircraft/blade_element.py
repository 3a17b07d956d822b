"""A propeller's thrust and power coefficients from its blades, by blade-element momentum theory.

The induced velocity is square to each element's own flow, as in Drela's QPROP, so one equation in the inflow angle
holds from the static case to a stopped blade. Prandtl's factor gives the loss at the tip.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY

PITCH_STATION = 0.75
"""The share of the radius at which pitch and blade angle are quoted."""

_HUB = 0.15
_EDGES = _HUB + (1.0 - _HUB) * np.sin(np.linspace(0.0, math.pi / 2, 13))  # closer together toward the tip
_RADII, _WIDTHS = (_EDGES[1:] + _EDGES[:-1]) / 2, np.diff(_EDGES)
_USUAL_CHORDS = np.interp(_RADII, (0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.0), (0.7, 0.95, 1.05, 1.0, 0.85, 0.6, 0.3))
_VISCOSITY = 1.79e-5
_BISECTIONS = 16

# One family of cambered sections stands for all. Its constants suit the propellers in docs/validation.md.
_LIFT_SLOPE = 5.5
_CAMBER_CHORDS, _ZERO_LIFT_DEG = (0.15, 0.2), (-3.9, -6.7)  # by c/R at the pitch station: wide blades are more curved
_STALL_WIDTH = 0.075  # radians past the stall, over which the leading edge loses its suction
_MIN_LIFT, _MAX_LIFT, _LIFT_OF_LEAST_DRAG = -0.7, 1.3, 0.45
_DRAG_PER_LIFT_SQUARED, _FLAT_PLATE_DRAG = 0.04, 1.3
_LEAST_DRAG, _LAMINAR_DRAG, _LAMINAR_REYNOLDS = 0.015, 0.021, 1e5
_SHANK_DRAG = np.interp(_RADII, (_HUB, 0.4), (0.08, 0.0))  # the sections thicken toward the hub


class Blades(NamedTuple):
    """Each element's chord over the radius, and its chord's angle to the disc in radians."""

    number: int
    chords: Floats
    angles: Floats
    """A row for each setting, if there are several."""

    @classmethod
    def usual(cls, number: int, activity_factor: float) -> "Blades":
        """A common outline, with the same geometric pitch at every radius."""
        shape = cls(number, _USUAL_CHORDS, np.zeros(0))
        return shape._replace(chords=_USUAL_CHORDS * activity_factor / shape.activity_factor)

    @classmethod
    def measured(cls, number: int, rows: ArrayLike) -> "Blades":
        """From rows of r/R, c/R and degrees."""
        radii, chords, degrees = np.array(sorted(np.asarray(rows).tolist())).T
        return cls(number, np.interp(_RADII, radii, chords), np.radians(np.interp(_RADII, radii, degrees)))

    @property
    def activity_factor(self) -> float:
        """Each blade's: 100,000 / 16 times the integral of (c / D) x³ dx."""
        return float(1e5 / 32 * np.sum(self.chords * _RADII**3 * _WIDTHS))

    @property
    def pitch_ratio(self) -> float:
        return math.pi * PITCH_STATION * math.tan(np.interp(PITCH_STATION, _RADII, self.angles))

    def set_to(self, pitch_ratio: ArrayLike) -> "Blades":
        """At that pitch over diameter. A blade with a twist of its own is turned as a whole."""
        ratio = np.asarray(pitch_ratio)[..., None]
        if not self.angles.size:
            return self._replace(angles=np.arctan(ratio / (math.pi * _RADII)))
        turn = np.arctan(ratio / (math.pi * PITCH_STATION)) - np.interp(PITCH_STATION, _RADII, self.angles)
        return self._replace(angles=self.angles + turn)


def blade_coefficients(blades: Blades, advance_ratio: ArrayLike, diameter: float, rpm: float) -> tuple[Floats, Floats]:
    """CT and CP at advance ratios of 0 or more. The size and rpm set the Reynolds number, at sea level."""
    axial = np.asarray(advance_ratio)[..., None] / math.pi  # speeds are over the tip's
    free_angle, free_speed = np.arctan2(axial, _RADII), np.hypot(axial, _RADII)
    speed_m_s = _RADII * math.pi * diameter * rpm / 60
    reynolds = SEA_LEVEL_DENSITY * speed_m_s * blades.chords * diameter / 2 / _VISCOSITY
    chord = np.interp(PITCH_STATION, _RADII, blades.chords)
    no_lift = blades.angles - math.radians(np.interp(chord, _CAMBER_CHORDS, _ZERO_LIFT_DEG))

    def excess_circulation(inflow: Floats) -> Floats:
        """What the wake's swirl implies, less what the section's lift gives. It rises with the inflow angle."""
        sine = np.abs(np.sin(inflow)) + 1e-9
        tip_loss = 2 / math.pi * np.arccos(np.exp(-blades.number / 2 * (1 - _RADII) / (_RADII * sine)))
        wake = 4 * math.pi * _RADII / blades.number * tip_loss * sine * np.tan(inflow - free_angle)
        return np.asarray(wake - 0.5 * blades.chords * _section_lift(no_lift - inflow)[0])

    low, high = np.minimum(free_angle, no_lift), np.maximum(free_angle, no_lift)
    for _ in range(_BISECTIONS):
        inflow = (low + high) / 2
        is_above = excess_circulation(inflow) > 0
        low, high = np.where(is_above, low, inflow), np.where(is_above, inflow, high)
    lift, past_stall = _section_lift(no_lift - inflow)
    drag = np.hypot(_LEAST_DRAG, _LAMINAR_DRAG * np.sqrt(_LAMINAR_REYNOLDS / np.maximum(reynolds, 3e3)))
    drag = drag + _SHANK_DRAG + _DRAG_PER_LIFT_SQUARED * (lift - _LIFT_OF_LEAST_DRAG) ** 2
    separated = past_stall**2 / (past_stall**2 + _STALL_WIDTH**2)
    sine = np.abs(np.sin(blades.angles - inflow))
    drag = drag + separated * sine * np.maximum(np.abs(lift), _FLAT_PLATE_DRAG * sine)
    load = math.pi**2 / 8 * blades.number * (free_speed * np.cos(inflow - free_angle)) ** 2 * blades.chords * _WIDTHS
    thrust = load * (lift * np.cos(inflow) - drag * np.sin(inflow))
    power = math.pi * _RADII * load * (lift * np.sin(inflow) + drag * np.cos(inflow))
    return thrust.sum(axis=-1), power.sum(axis=-1)


def _section_lift(above_zero_lift: Floats) -> tuple[Floats, Floats]:
    """The lift coefficient, and the angle past the stall. Rotation keeps a stalled blade's lift from collapsing."""
    attached = np.clip(above_zero_lift, _MIN_LIFT / _LIFT_SLOPE, _MAX_LIFT / _LIFT_SLOPE)
    past_stall = above_zero_lift - attached
    return _LIFT_SLOPE * attached * np.cos(past_stall) ** 2 + 0.25 * np.sin(2 * past_stall), past_stall
