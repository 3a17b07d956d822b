"""The built-in fighters' nozzles, gear, airbrakes and cockpits, measured on their triangles."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from hingeline.aircraft.description import Airbrake
from hingeline.aircraft.file import builtin_description
from hingeline.aircraft.lattice import neutral_point_aft_m
from hingeline.aircraft.planform import reference
from hingeline.common.errors import HingelineError
from hingeline.loft.model import loft
from hingeline.rig.kinds import RATES_DEG_S, SPINNING
from tests.support.layouts import AIRLINER, BIPLANE, V_TAIL_GLIDER
from tests.support.lofts import Posed, shadow, winding_number
from tests.support.rigs import Model

AFT, RIGHT, UP = range(3)
DELTA = builtin_description("delta")
LEGS = ("nose_gear", "main_gear_left", "main_gear_right")
each_side = pytest.mark.parametrize("side", ["left", "right"])
each_fighter = pytest.mark.parametrize("name", ["delta", "jet"])


@cache
def posed(name="delta"):
    return Posed(builtin_description(name))


def doors(model):
    return [name for name in model.nodes if "_door_" in name and not name.startswith("HINGE")]


def skin_below(airframe, point):
    """The lowest height at which the vertical through a point meets the airframe."""
    corners = airframe[..., :2] - point[:2]
    following, opposite = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
    weights = following[..., 0] * opposite[..., 1] - following[..., 1] * opposite[..., 0]
    hit = (weights <= 0).all(axis=1) & (weights.sum(axis=1) < 0)
    return ((weights * airframe[..., UP])[hit].sum(axis=1) / weights[hit].sum(axis=1)).min()


def petal_tips(side, **inputs):
    petals = [posed().points(f"petal_{count}_{side}", **inputs) for count in range(1, 17, 2)]
    return np.array([petal[petal[:, AFT] > petal[:, AFT].max() - 0.2].mean(axis=0) for petal in petals])


def test_every_kind_of_part_is_on_a_built_in_or_a_fixture():
    rigs = [posed().rig, posed("trainer").rig, *(Posed(layout).rig for layout in (AIRLINER, BIPLANE, V_TAIL_GLIDER))]
    with_door = Model()  # the built-ins' doors belong to their gear's clip
    with_door.rigged("CTRL_Gear_Door_R", min=0, max=90, rest=90)
    cockpit = {"stick_pitch", "stick_roll", "pedal", "throttle_lever", "gear_lever"}
    inputs = {"pitch": 0.5, "roll": 1, "yaw": 1, "throttle": 1.1, "flaps": 1, "airbrake": 1, "gear": 0}
    moved = set()
    for rig in [*rigs, with_door.rig()]:
        before = rig.update(**dict.fromkeys(inputs, 0) | {"gear": 1})
        rig.inputs = rig.inputs._replace(spin_left=1.0, spin_right=1.0, rolling_speed=1.0)
        after = rig.update(0.1, **inputs)
        moved |= {part.kind for part in rig.parts if part.nodes and after[part.name] != before[part.name]}
    assert moved == {*RATES_DEG_S, *SPINNING, *cockpit}


def test_the_delta_is_just_stable_and_can_rotate():
    centre, (nose, main) = DELTA.mass.centre_m, (wheel.contact_m for wheel in DELTA.wheels)
    assert (neutral_point_aft_m(DELTA) - centre[AFT]) / reference(DELTA).chord_m == pytest.approx(0.03, abs=0.005)
    assert 0.08 < (main[AFT] - centre[AFT]) / (main[AFT] - nose[AFT]) < 0.15
    assert np.degrees(np.arctan2(main[AFT] - centre[AFT], centre[UP] - main[UP])) > 15, "it would sit on its tail"
    tail = posed().points("aircraft", gear=0, throttle=1.1) - main
    assert np.degrees(np.arctan2(tail[:, UP], tail[:, AFT])).min() > 14, "the tail would strike"


@each_fighter
def test_a_fighter_is_cheap_to_draw_and_to_step(name):
    rig = posed(name).rig
    assert sum(len(mesh["primitives"]) for mesh in rig.document.json["meshes"]) < 60
    assert len(rig.airframe_triangles()) < 30_000
    assert len(rig.parts) <= 32


@each_side
def test_the_exhaust_goes_up_with_the_stick_back_and_right_with_the_right_pedal(side):
    def exhaust(**inputs):
        tips = petal_tips(side, **inputs)
        normal = np.linalg.svd(tips - tips.mean(axis=0))[2][-1]
        return normal * np.sign(normal[AFT])

    sine, cosine = np.sin(np.radians(15)), np.cos(np.radians(15))
    assert exhaust(pitch=1) == pytest.approx([cosine, 0, sine], abs=1e-3)
    assert exhaust(yaw=1) == pytest.approx([cosine, sine, 0], abs=1e-3)
    assert exhaust(pitch=1, yaw=-1) == pytest.approx([cosine, -sine / 2**0.5, sine / 2**0.5], abs=5e-3)


def test_petals_are_open_at_idle_shut_at_full_dry_power_and_widest_in_reheat():
    def exit_width(side, **inputs):
        return np.ptp(petal_tips(side, **inputs)[:, RIGHT])

    idle, dry, reheat = (exit_width("left", throttle=throttle) for throttle in (0, 1, 1.1))
    assert idle > dry + 0.1
    assert (idle - dry) / (reheat - dry) == pytest.approx(0.45, abs=0.02)
    assert (dry + reheat) / 2 == pytest.approx(DELTA.engines[0].diameter_m, rel=0.02)
    assert exit_width("right", throttle_left=1.1, throttle_right=1) == pytest.approx(dry, abs=1e-4)


@each_fighter
def test_the_wheels_are_wholly_inside_the_skin_when_up(name):
    model = posed(name)
    airframe = model.triangles("airframe")
    for leg in LEGS:
        for point in model.points(leg.replace("gear", "wheel"), gear=0)[::31]:
            assert winding_number(airframe, point) > 0.6, leg


@each_fighter
def test_the_doors_lie_on_the_skin_when_the_gear_is_up(name):
    model = posed(name)
    airframe = model.triangles("airframe")
    assert len(doors(model)) >= len(LEGS)
    for door in doors(model):
        for point in model.points(door, gear=0)[::37]:
            assert 0 < skin_below(airframe, point) - point[UP] < 0.04, door


@each_fighter
def test_the_doors_hang_open_for_as_long_as_the_legs_move(name):
    model = posed(name)
    for leg in LEGS:
        assert model.points(leg, gear=0.8) == pytest.approx(model.points(leg, gear=1), abs=1e-5)
        assert model.points(leg, gear=0.2) == pytest.approx(model.points(leg, gear=0), abs=1e-5)
    for door in doors(model):
        shut, hanging = model.points(door, gear=0), model.points(door, gear=0.8)
        assert model.points(door, gear=0.2) == pytest.approx(hanging, abs=1e-5)
        assert hanging[:, UP].mean() < shut[:, UP].mean() - 0.05


def test_the_jets_tailplane_does_not_run_through_its_nozzle():
    jet = builtin_description("jet").engines[0]
    cuts = shadow(posed("jet").triangles("airframe"), RIGHT, 0.3 * jet.diameter_m)
    assert cuts.max() < jet.position_m[AFT] - 0.45 * jet.diameter_m  # the jet pipe's own lip is at 0.5


def test_the_controls_move_as_the_pilots_hands_and_feet_do():
    travel = posed().travel
    assert travel("stick_roll", pitch=1)[AFT] > 0.05
    assert travel("stick_roll", roll=1)[RIGHT] > 0.05
    assert travel("pedal_right", yaw=1)[AFT] < -0.02 < 0.02 < travel("pedal_left", yaw=1)[AFT]
    assert travel("gear_lever", gear=0)[UP] > 0.03
    assert travel("throttle_lever", throttle=1.1)[AFT] < travel("throttle_lever", throttle=1)[AFT] < -0.1
    assert posed().rig.update(throttle=1)["throttle_lever"] == pytest.approx(0.85)


@each_side
def test_the_deltas_surfaces_pitch_it_up_together(side):
    def trailing_edge_rise(name):
        points = posed().points(name)
        return (posed().points(name, pitch=1) - points)[points[:, AFT].argmax(), UP]

    assert min(trailing_edge_rise(f"{place}_elevon_{side}") for place in ("inner", "outer")) > 0.1
    assert trailing_edge_rise(f"canard_{side}") < -0.1


@pytest.mark.parametrize("under", [False, True])
def test_an_airbrake_opens_away_from_the_skin_about_its_front_edge(under):
    airbrake = Airbrake(name="board", aft_m=(8.0, 9.0), right_m=(-0.2, 0.2), under=under, limit_deg=30)
    model = Posed(replace(DELTA, appearance=replace(DELTA.appearance, airbrakes=(airbrake,))))
    shut = model.points("board")
    rise = (model.points("board", airbrake=1) - shut)[:, UP]
    assert (shut[:, UP].mean() < 0) == under
    assert rise[shut[:, AFT].argmin()] == pytest.approx(0, abs=0.01)
    assert rise[shut[:, AFT].argmax()] == pytest.approx(-0.5 if under else 0.5, abs=0.03)


def test_an_airbrake_beside_the_airframe_is_refused():
    airbrake = Airbrake(name="board", aft_m=(1.0, 2.0), right_m=(0.0, 3.0))
    with pytest.raises(HingelineError, match=r"airbrakes\['board'\]: It overhangs"):
        loft(replace(DELTA, appearance=replace(DELTA.appearance, airbrakes=(airbrake,))))
