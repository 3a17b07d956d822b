"""Shapes that only fly with stability augmentation."""

import numpy as np
import pytest
from msgspec.structs import replace

from hingeline import Autopilot, Simulation, load
from hingeline.aircraft.lattice import neutral_point_aft_m
from hingeline.aircraft.planform import reference
from hingeline.analysis.report import report, report_text
from hingeline.analysis.report_page import report_page
from tests.support import airframes as made
from tests.support.bare_models import AXES, saved


def meshed(tmp_path, *soups, **options):
    return load(saved(tmp_path / "a.glb", plane=np.concatenate(soups)), **AXES, **options)


def tail_heavy(aircraft):
    """Its centre of mass is a tenth of the chord behind the neutral point, and its wheels have moved with it."""
    plane = aircraft.description
    shift = neutral_point_aft_m(plane) + 0.1 * reference(plane).chord_m - plane.mass.centre_m[0]
    wheels = tuple(replace(w, contact_m=(w.contact_m[0] + shift, *w.contact_m[1:])) for w in plane.wheels)
    centre = (plane.mass.centre_m[0] + shift, *plane.mass.centre_m[1:])
    return load(replace(plane, mass=replace(plane.mass, centre_m=centre), wheels=wheels))


UNSTABLE = {
    "jet wing": ("yaw", lambda folder: meshed(folder, made.flying_wing())),
    "short wing": ("yaw", lambda folder: meshed(folder, made.wing(taper=0.6, sweep=12), engine="prop")),
    "finless": ("yaw", lambda folder: meshed(folder, made.fuselage(), made.wing(), made.tailplane())),
    "tail-heavy": ("pitch", lambda folder: tail_heavy(meshed(folder, made.monoplane()))),
    "tail-heavy jet": ("pitch", lambda folder: tail_heavy(meshed(folder, made.airliner()))),
}


@pytest.mark.parametrize("name", UNSTABLE)
def test_it_says_so_survives_a_keyboard_and_takes_off(tmp_path, name):
    axis, make = UNSTABLE[name]
    aircraft = make(tmp_path)
    assert f"unstable in {axis}, so it flies with stability augmentation" in aircraft.notes[-1]
    assert axis == "pitch" or all(surface.role != "fin" for surface in aircraft.description.surfaces)

    sim, random = Simulation(aircraft, count=16), np.random.default_rng(1)
    sim.reset(altitude=3000)
    assert np.linalg.eigvals(sim.linearise().A).real.max() < 0.05  # at worst a slow spiral
    for second in range(30):
        sim.controls.pitch, sim.controls.roll, sim.controls.yaw = random.integers(-1, 2, (3, 16)) * (second < 15)
        sim.step(120)
    assert np.degrees(np.abs(sim.instruments.alpha)).max() < 20
    assert np.degrees(np.abs(sim.instruments.beta)).max() < 5

    sim = Simulation(aircraft)
    sim.reset(parked=True)
    Autopilot(sim, altitude=300).fly(60)
    assert sim.state.health[0] == 1
    assert sim.instruments.height[0] > 50


def test_the_report_tells_augmented_modes_from_the_bare_airframes(tmp_path):
    aircraft = tail_heavy(meshed(tmp_path, made.monoplane()))
    found = report(aircraft)
    assert found.unstable_axes == ("pitch",)
    assert found.modes.short_period.damping > 0.4
    assert found.bare_modes != found.modes
    for text in (report_text(found), report_page(aircraft, found)):
        assert "unstable in pitch. It flies with stability augmentation" in text
        assert "Modes of the bare airframe" in text


def test_an_airliners_own_phugoid_is_near_lanchesters(tmp_path):
    found = report(meshed(tmp_path, made.airliner()))
    assert not found.unstable_axes
    assert 0.65 < found.bare_modes.phugoid.frequency_rad_s / (2**0.5 * 9.81 / found.condition.airspeed_m_s) < 1.1


@pytest.mark.parametrize("dihedral", [38, -38])
def test_right_pedal_yaws_a_v_tail_right_whichever_way_up_it_is(tmp_path, dihedral):
    sim = Simulation(meshed(tmp_path, made.fuselage(), made.wing(), made.tailplane(dihedral=dihedral, length=2.0)))
    sim.reset(altitude=500)
    sim.controls.yaw = 1
    sim.step(60)
    assert sim.state.rates_body[0, 2] > 0.05
