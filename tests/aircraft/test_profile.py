"""A wing 200 chords long flies as its section does."""

import numpy as np
import pytest
from msgspec.structs import replace

from hingeline.aircraft.aerofoil import section_coefficients
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.file import builtin_description
from hingeline.aircraft.planform import reference
from hingeline.aircraft.profile import rough_stall_speed
from hingeline.analysis import stability
from hingeline.analysis.report import evaluator_for
from hingeline.simulation.batch import Batch
from tests.support.aerofoils import wing_file
from tests.support.aircraft_files import read_description


def polar(path, alphas_deg, speed=12.0):
    """CD, CL and Cm at each angle."""
    probe = evaluator_for(assemble(read_description(path)))
    states = np.outer(np.radians(alphas_deg), [1, 0, 0, 0, 0])
    return stability.coefficients(probe, Batch(probe.compiled, 1), 0.0, speed, states).T[::2]


def test_plain_numbers_are_flown_as_written(tmp_path):
    numbers = """{ lift_slope = 5.5, zero_lift_deg = -1, cm0 = 0.03, max_lift = 1.0, stall_deg = [-7, 14], drag = 0.01,
        min_drag_lift = 0.3, drag_rise = 2 }""".replace("\n", "")
    drag, lift, moment = polar(wing_file(tmp_path, numbers), [-1, 3, 11, 14, 20, -7, -13])
    slope = 5.5 / (1 + 5.5 / (np.pi * 200))
    assert lift[:2] == pytest.approx([0, slope * np.radians(4)], abs=0.005)
    assert drag[:2] == pytest.approx(0.01 * (1 + 2 * (lift[:2] - 0.3) ** 2) + lift[:2] ** 2 / (np.pi * 200), rel=0.02)
    assert moment[:2] == pytest.approx(0.03, abs=0.001)
    assert lift[[2, 3, 5]] == pytest.approx([1.0, 1.0, -slope * np.radians(6)], abs=0.02)
    assert lift[4] < 0.9


def test_aerofoils_blend_along_the_span_and_inherit_from_the_surface(tmp_path):
    path = wing_file(tmp_path, "{ zero_lift_deg = -4, cm0 = -0.1 }", tip="{ zero_lift_deg = 0 }")
    _, lift, moment = polar(path, [-2])
    assert (lift[0], moment[0]) == pytest.approx((0, -0.1), abs=0.005)


@pytest.mark.parametrize("aerofoil", ['"NACA 2412"', ""])
def test_a_small_slow_wing_has_more_drag_and_less_lift(tmp_path, aerofoil):
    def figures(chord_m, speed):
        drag, lift, _ = polar(wing_file(tmp_path, aerofoil, "", chord_m, 12 * (chord_m * speed) ** 2), range(16), speed)
        return np.array([drag.min(), lift.max()])

    drag_ratio, lift_ratio = figures(0.2, 12.0) / figures(3.0, 40.0)
    assert 2 < drag_ratio < 3.5
    assert 0.6 < lift_ratio < 0.8


@pytest.mark.parametrize("speed", [8.0, 11.0, 16.0])
def test_drag_follows_the_reynolds_number_in_flight(tmp_path, speed):
    path = wing_file(tmp_path, '"NACA 0012"', chord_m=0.3, mass_kg=50)
    section = section_coefficients(read_description(path).surfaces[0].aerofoil, speed * 0.3 / 1.46e-5)
    assert polar(path, [0], speed)[0, 0] == pytest.approx(section.min_drag, rel=0.06)


def test_camber_takes_from_the_dihedral_effect(tmp_path):
    """Sideslip turns the axis of the sections' moment: Cl_beta = -Cm0 c / b at zero lift."""
    probe = evaluator_for(assemble(read_description(wing_file(tmp_path, "{ cm0 = -0.1, drag = 0 }"))))
    roll = stability.coefficients(probe, Batch(probe.compiled, 1), 0.0, 12.0, np.array([[0, 0.01, 0, 0, 0]]))[0, 3]
    assert roll / 0.01 == pytest.approx(0.1 / 200, rel=0.01)


@pytest.mark.parametrize("speed", [1.0, 12.0, 80.0])
def test_a_highly_cambered_section_has_drag_and_no_jump_in_air_from_any_direction(tmp_path, speed):
    drag, lift, moment = polar(wing_file(tmp_path, '"NACA 9412"'), np.arange(-180, 180.1, 0.25), speed)
    assert drag.min() > 0
    assert np.abs(np.diff([drag, lift, moment])).max() < 0.15


def test_the_stall_speed_is_the_wings_even_if_the_tail_could_lift_more():
    trainer = builtin_description("trainer")
    wing, *tail = trainer.surfaces
    weak = replace(trainer, surfaces=(replace(wing, aerofoil=replace(wing.aerofoil, max_lift=0.8)), *tail))
    lift = trainer.mass.mass_kg * 9.80665 / (0.5 * 1.225 * rough_stall_speed(weak) ** 2 * reference(weak).area_m2)
    assert 0.8 * 0.8 < lift < 0.8
