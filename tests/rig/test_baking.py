import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline.gltf.write import to_draft
from hingeline.rig.export import rigged_glb
from tests.support import rigged_models as models
from tests.support.exports import (
    HIGHEST,
    LOWEST,
    NEUTRAL,
    assert_clips_agree,
    assert_same_pose,
    opened,
    played,
    rewritten,
)
from tests.support.rigs import AILERON, Model, complete, mirror, part


@pytest.mark.parametrize("build", models.MODELS.values(), ids=models.MODELS)
def test_each_clip_agrees_with_the_rig_at_and_between_its_keys(build):
    source = build().rig()
    assert_clips_agree(source, rewritten(source), tolerance=1e-5)


def test_a_curved_gear_clip_is_followed_closely():
    source = models.with_gear_clip("CUBICSPLINE").rig()
    assert_clips_agree(source, rewritten(source), shares=np.linspace(0, 1, 24), tolerance=math.radians(0.1))


@pytest.fixture(scope="module")
def delta():
    model = models.with_gear_clip()
    model.rigged("Elevon_R", rest=5)
    model.rigged("Elevon_L", mirror(AILERON), at=(3.2, -4.0, 0.0), positive="trailing_edge_up")
    model.rigged("Ruddervator_R")
    model.rigged("Slat_R")
    return model.rig(), rewritten(model.rig())


@given(st.fixed_dictionaries({control: st.floats(LOWEST[control], HIGHEST[control]) for control in NEUTRAL}))
def test_clips_add_up_to_the_mixing(delta, inputs):
    source, copy = delta
    source.update(**inputs)
    times = {control: value - LOWEST[control] for control, value in inputs.items()}
    assert_same_pose(source, source.node_transforms(), copy, played(copy, **times), tolerance=1e-5)


@pytest.mark.parametrize("turns", [0.0, 0.1, 0.5, 0.62, 1.0])
def test_propellers_and_wheels_turn_once_a_second(turns):
    source = complete().rig()
    copy = rewritten(source)
    source.update(turns, spin=math.tau, rolling_speed=math.tau * part(source, "Wheel_L").radius)
    baked = played(copy, spin_propellers=turns, spin_wheels=turns)
    assert_same_pose(source, source.node_transforms(), copy, baked, tolerance=1e-5)


def test_only_controls_that_move_something_get_a_clip_and_each_says_its_range():
    clips = {
        each["name"]: each["extras"]["hingeline"] for each in rewritten(complete().rig()).document.json["animations"]
    }
    assert list(clips) == ["neutral", "pitch", "roll", "yaw", "flaps", "airbrake", "spin_propellers", "spin_wheels"]
    assert clips["roll"] == {"control": "roll", "min": -1, "max": 1}
    assert rewritten(Model().rig()).clips == rewritten(complete().rig(), clips=False).clips == []


def test_an_authored_clip_keeps_its_name():
    assert rigged_glb(models.saved_deflected().rig(), clips=True)[1].clips == ("neutral", "pitch_baked")


def test_baking_after_an_edit_replaces_the_clips():
    copy = rewritten(complete().rig())
    draft = to_draft(copy.document)
    draft.json["nodes"][part(copy, "Flap_L").nodes[0]]["extras"]["max"] = 15
    del draft.json["nodes"][part(copy, "Rudder").nodes[0]]["extras"]
    edited = opened(draft.glb())
    again = rewritten(edited, clips=False)
    assert [clip.name for clip in again.clips] == [clip.name for clip in copy.clips if clip.name != "yaw"]
    assert_clips_agree(edited, again)
