"""The table of real types, against physics, against itself and against the FAA's database."""

import csv
import math

import numpy as np
import pytest

from hingeline.estimate.categories import category_of
from hingeline.estimate.real_types.table import real_types

GRAVITY = 9.80665


def density(altitude_m):
    """The standard atmosphere's."""
    troposphere = 1.225 * (1 - 2.2558e-5 * min(altitude_m, 11_000)) ** 4.2559
    return troposphere * math.exp(-max(altitude_m - 11_000, 0) / 6342)


def outside(low, high, figure, among=lambda real: True):
    return {real.name: figure(real) for real in real_types() if among(real) and not low <= figure(real) <= high}


def lift_coefficient(real, speed_m_s, altitude_m=0):
    return 2 * real.mass_kg * GRAVITY / (density(altitude_m) * real.area_m2 * speed_m_s**2)


def test_every_type_is_whole_and_has_its_own_name():
    assert len({real.name for real in real_types()}) == len(real_types()) >= 680
    for real in real_types():
        assert category_of(real, real).name == real.category
        assert all(alias.isalnum() and alias == alias.lower() for alias in real.aliases.split())
        assert bool(real.engines) == bool(real.motor) == bool(real.top_speed_m_s) == (real.engine != "none")
        assert (real.engine == "jet") == (real.motor in ("turbojet", "turbofan"))
        assert not real.reheat_thrust_n or 1.15 < real.reheat_thrust_n / real.thrust_n < 2


def test_wing_loadings_follow_the_square_cube_law():
    """Tennekes's great flight diagram: wing loading goes as the cube root of weight, within a band."""
    assert not outside(1.0, 45, lambda real: real.mass_kg / real.area_m2 / real.mass_kg ** (1 / 3))
    assert not outside(1.6, 40, lambda real: real.span_m**2 / real.area_m2)


def test_stall_speeds_need_lift_that_wings_have():
    assert not outside(1.0, 2.1, lambda real: lift_coefficient(real, real.stall_m_s), lambda real: real.stall_m_s)
    assert not outside(1.7, 3.1, lambda r: lift_coefficient(r, r.stall_flaps_m_s), lambda real: real.stall_flaps_m_s)


def test_power_and_top_speed_imply_a_drag_that_aircraft_have():
    def cd0(real):
        """With a propeller efficiency of 0.8 and a span efficiency of 0.8."""
        speed, rho = real.top_speed_m_s, density(real.top_speed_altitude_m)
        lapse = min(1.0, rho / density(real.critical_altitude_m or 0))
        cd = 800 * real.engines * real.power_kw * lapse / (0.5 * rho * speed**3 * real.area_m2)
        cl = lift_coefficient(real, speed, real.top_speed_altitude_m)
        return cd - cl**2 * real.area_m2 / (0.8 * math.pi * real.span_m**2)

    assert not outside(0.012, 0.18, cd0, lambda real: real.engine == "prop" and not real.is_model)


def test_jets_have_thrust_to_climb_and_fly_above_their_stall():
    def thrust_over_weight(real):
        return real.engines * real.thrust_n / (real.mass_kg * GRAVITY)

    assert not outside(0.18, 1.15, thrust_over_weight, lambda real: real.engine == "jet")
    assert not outside(
        0, 1.1, lambda r: lift_coefficient(r, r.top_speed_m_s, r.top_speed_altitude_m), lambda r: r.thrust_n
    )


def test_glide_ratios_suit_the_aspect_ratio():
    def cd0(real):
        return math.pi * 0.9 * real.span_m**2 / real.area_m2 / (2 * real.glide_ratio) ** 2

    assert not outside(0.006, 0.04, cd0, lambda real: real.glide_ratio)


def test_figures_that_are_marked_as_the_faas_are(shared):
    with (shared / "reference/faa_aircraft.csv").open(encoding="utf-8") as stream:
        rows = {row["icao"].lower(): row for row in csv.DictReader(stream)}
    marked = [real for real in real_types() if real.from_faa]
    assert len(marked) > 200
    for real in marked:
        row = rows[real.aliases.split()[0]]
        theirs = {key: float(row[key] or "nan") for key in ("span_m", "length_m", "approach_m_s", "max_landing_kg")}
        theirs["mass_kg"] = float(row["max_takeoff_kg"] or "nan")
        theirs["stall_flaps_m_s"] = theirs["approach_m_s"] / 1.23 * np.sqrt(real.mass_kg / theirs["max_landing_kg"])
        for key in real.from_faa.split():
            assert getattr(real, key) == pytest.approx(theirs[key], rel=0.002), real.name
