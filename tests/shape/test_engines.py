"""Engines are found wherever they are mounted, and nothing else is taken for one."""

import numpy as np
import pytest
from pytest import approx

from hingeline.shape.engines import SeenEngines, seen_engines
from hingeline.shape.measure import measure
from tests.support import airframes as made
from tests.support.airframes import duct, paired, pod
from tests.support.non_aircraft import block

# For each layout, its pods' intakes, lengths and diameters. Those off the centreline are mirrored.
JETS = {
    "wholly under the wing": [((15.8, 6, -1.9), 3, 2)],
    "four on pylons": [((12, 6, -2), 4.4, 2), ((15, 11, -1.5), 4.4, 2)],
    "one in the fin": [((12, 6, -2), 4.4, 2.2), ((27, 0, 2.8), 8, 2.2)],
    "four at the tail": [((24, 2.5, 0.9), 4.5, 1.5), ((24, 4.1, 0.9), 4.5, 1.5)],
}


def jet(layout, *extras, **changes):
    pods = [paired(duct(*each)) if each[0][1] else duct(*each) for each in JETS[layout]]
    return made.airliner(np.concatenate([*pods, *extras]), **changes)


@pytest.mark.parametrize("layout", JETS)
def test_jet_pods_are_counted_and_measured_and_are_not_wheels(layout):
    shape = measure(jet(layout))
    assert seen_engines(shape) == SeenEngines("jet", sum(2 if each[0][1] else 1 for each in JETS[layout]), True)
    for intake, length, diameter in JETS[layout]:
        found = min(shape.nacelles, key=lambda nacelle: np.linalg.norm(nacelle.intake - intake))
        assert (*found.intake, found.diameter) == approx((*intake, diameter), abs=0.25)
        assert found.length == approx(length, abs=0.7)
    assert shape.gear is None


def test_pods_under_a_straight_wing_are_jets():
    assert seen_engines(measure(made.airliner(paired(duct((13, 6, -1.9), 3, 2)), sweep=0))).kind == "jet"


def test_cowlings_in_the_wing_beside_a_broad_hull_may_be_propeller_engines():
    hull, cowlings = pod((0, 0, -0.5), 8, 1.7, 1.0), paired(duct((1.3, 0.9, 0.8), 1.5, 0.6))
    shape = measure(np.concatenate([hull, made.wing(root=(2, 0, 0.8)), made.tailplane(), made.fin(), cowlings]))
    assert seen_engines(shape) == SeenEngines("prop", 2, False)


@pytest.mark.parametrize("count", [1, 2])
def test_two_ducts_abreast_are_a_fighter_s_engines(count):
    duct_and_glove = np.concatenate([duct((5.5, 0.4, -0.2), 2.7, 0.7), pod((1.6, 1.0, -0.3), 1.5, 0.25)])
    ducts = paired(duct_and_glove) if count == 2 else duct((5.5, 0, 0), 2.7, 0.9)
    shape = measure(made.monoplane(ducts, length=2.8, chord=3, taper=0.3, sweep=35, thickness=0.05))
    assert [nozzle.centre[1:] for nozzle in shape.nozzles] == [approx((0.4, -0.2), abs=0.06)] * (count - 1)
    assert not shape.nacelles


def test_a_fan_named_as_a_propeller_is_none_in_a_pod_or_in_the_fuselage():
    fans = [made.propeller((12.5, side * 6, -2), 1.7) for side in (1, -1)] + [made.propeller((20, 0, 0), 3.2)]
    shape = measure(jet("four on pylons", *fans), fans)
    assert seen_engines(shape) == SeenEngines("jet", 4, True)


def test_a_biplane_s_wheels_are_not_propellers_even_if_they_are_named_so():
    wheels = [made.wheel((1.6, side, -1.6), 0.45) for side in (1, -1)]
    soup = np.concatenate([made.biplane(), *wheels, made.propeller((0, 0, 0), 1.9)])
    for spinning in ([], wheels):
        shape = measure(soup, spinning)
        assert [disc.hub for disc in shape.propellers] == [approx((0, 0, 0), abs=0.05)]
        assert shape.gear.main == approx((1.6, 1, -1.6))


def test_a_lift_rotor_is_not_a_propeller():
    rotor = pod((0, 0, 0), 0.02, 1.5)[..., ::-1] + [1.2, 2, 0]
    shape = measure(made.monoplane(paired(rotor)), [rotor])
    assert not shape.propellers
    assert shape.has_lift_rotors


def test_a_named_propeller_on_one_side_only_is_one_engine():
    blades = made.propeller((1.2, -2, -0.3), 1.6)
    assert seen_engines(measure(made.monoplane(blades), [blades])).count == 1


def test_a_pusher_on_a_shaft_between_booms_is_found():
    booms, fins = paired(pod((1.5, 1.7, 0), 6.4, 0.2)), paired(made.fin(root=(6.7, 1.7, 0)))
    motor = pod((4.8, 0, 0), 0.3, 0.25), made.propeller((5.05, 0, 0), 1.8)
    soup = [pod((0, 0, 0), 4.4, 1.1), made.wing(root=(2, 0, 0)), made.tailplane(taper=1), booms, fins, *motor]
    [disc] = measure(np.concatenate(soup)).propellers
    assert (*disc.hub, disc.diameter) == approx((5.05, 0, 0, 1.8), abs=0.1)


AIRBRAKES = paired(np.concatenate([block((1.85, 3, 0.36), (0.4, 0.05, 0.05)), block((1.8, 3, 0.36), (0.01, 1.2, 0.4))]))
FORWARD_WING = made.wing(root=(0.3, 0, 0.2), length=8, chord=1)
GLIDERS = {
    "open airbrakes": [made.glider(), AIRBRAKES],
    "a wing at the nose": [pod((0, 0, 0), 7.8, 0.6), FORWARD_WING, made.tailplane(), made.fin()],
}


@pytest.mark.parametrize("feature", GLIDERS)
def test_a_glider_has_no_engine(feature):
    assert seen_engines(measure(np.concatenate(GLIDERS[feature]))) is None
