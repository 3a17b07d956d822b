from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline.common.errors import HingelineError
from hingeline.gltf.write import to_draft
from hingeline.rig.export import rigged_glb
from hingeline.rig.kinds import RATES_DEG_S
from hingeline.rig.rig import Rig
from tests.support import rigged_models as models
from tests.support.exports import assert_same_pose, assert_same_rig, opened, rewritten, validator_errors
from tests.support.rigs import AILERON, BODY, FLAP, ORIENTATIONS, Model, complete, part

every_model = pytest.mark.parametrize("build", models.MODELS.values(), ids=models.MODELS)


@every_model
@pytest.mark.parametrize("clips", [False, True])
def test_it_reads_back_the_same_and_rigging_again_changes_nothing(build, clips):
    source = build().rig()
    glb, written = rigged_glb(source, clips=clips)
    assert written.parts == source.parts != ()
    assert_same_rig(source, opened(glb))
    assert rigged_glb(opened(glb), clips=clips)[0] == glb
    assert rigged_glb(opened(glb))[0] == glb


def test_the_validator_finds_no_error(tmp_path):
    for name, build in models.MODELS.items():
        (tmp_path / f"{name}.glb").write_bytes(rigged_glb(build().rig(), clips=True)[0])
    broken = complete()
    broken.builder.json["nodes"][1]["rotation"] = [0, 0, 0, 0.5]
    (tmp_path / "broken").write_bytes(broken.builder.glb())
    control, *errors = validator_errors(tmp_path / "broken", *tmp_path.glob("*.glb"))
    assert "ROTATION_NON_UNIT" in control
    assert errors == [{}] * len(models.MODELS)


@given(st.tuples(*[st.floats(0.05, 20) | st.floats(-20, -0.05) | st.just(1.0)] * 3), st.tuples(*[st.floats(-3, 3)] * 3))
@pytest.mark.slow
def test_any_parent_transform_will_do(scale, turn):
    source = models.below_scaled_parents(scale, turn).rig(forward="-Z", up="+Y")
    assert_same_rig(source, rewritten(source))


def test_a_pivot_sits_on_the_hinge_with_its_x_along_it():
    source = models.below_scaled_parents().rig()
    copy = rewritten(source, clips=False)
    (node,) = part(copy, "Aileron_R").nodes
    control, hinge = copy.document.nodes[node], copy.document.nodes[copy.scene.parent[node]]
    assert (hinge.name, control.name) == ("HINGE_Aileron_R", "CTRL_Aileron_R")
    expected = {"ctrl_type": "rotation", "axis": "X", "min": -25, "max": 25, "positive": "trailing_edge_down"}
    assert expected.items() <= control.extras.items()
    assert copy.scene.local[node] == pytest.approx(np.eye(4))
    axes, origin = copy.scene.world[node][:3, :3], copy.scene.world[node][:3, 3]
    assert axes / np.linalg.norm(axes[:, 0]) == pytest.approx(np.eye(3), abs=1e-3)
    assert origin[1:] == pytest.approx([0.0, 3.2], abs=0.04)
    assert part(copy, "Airbrake_R").motion == "translation"


def test_a_part_of_several_parents_has_a_pivot_under_each():
    (flap,) = (copy := rewritten(models.of_several_parents().rig())).parts
    assert [len(copy.scene.subtree(node)) for node in flap.nodes] == [4, 3]


def test_a_skin_follows_its_bones_pivots():
    source = models.with_bones().rig()
    copy = rewritten(source)
    assert [each.name for each in copy.parts] == ["Aileron_R", "Aileron_L"]
    assert copy.document.json["skins"] == source.document.json["skins"]
    assert copy.airframe_triangles() == pytest.approx(source.airframe_triangles())


@pytest.mark.parametrize("build", [models.saved_deflected, models.with_gear_clip])
def test_authored_clips_play_as_before(build):
    source = build().rig()
    copy = rewritten(source)
    for before, after in zip(source.document.gltf.animations, copy.document.gltf.animations, strict=False):
        assert (after.name, after.channels) == (before.name, before.channels)
    for time in (0.0, 0.7, 2.0):
        poses = [{node: rig.clips[0].local(node, time) for node in rig.clips[0].nodes} for rig in (source, copy)]
        assert_same_pose(source, poses[0], copy, poses[1], tolerance=1e-9)


def test_a_wheel_that_the_gear_clip_moves_is_still_left_to_it():
    assert part(rewritten(models.with_gear_clip().rig()), "Wheel_L").left_to_clip == 0


def test_every_scene_that_held_a_part_holds_its_pivot():
    content = rewritten(models.in_several_scenes().rig()).document.json
    names = [[content["nodes"][node]["name"] for node in scene["nodes"]] for scene in content["scenes"]]
    assert names == [["Root", "HINGE_Flap_R"], ["HINGE_Flap_R"], ["Root"]]


def test_parts_rigged_by_hand_stay_as_their_author_wrote_them():
    source = models.rigged_by_hand().rig()
    assert rewritten(source, clips=False).document.json["nodes"] == source.document.json["nodes"]


@pytest.mark.parametrize("kind", [*RATES_DEG_S, "stick_pitch", "stick_roll", "pedal", "gear_lever", "wheel", "hook"])
@pytest.mark.parametrize("sense", [1, -1])
def test_what_overrules_the_extras_is_written(kind, sense):
    model = Model()
    model.rigged("Thing", AILERON, paint="red")
    model.rigged("Unwanted", FLAP)
    source = model.rig(filter=lambda name: name != "Unwanted")
    source.parts = (replace(source.parts[0], name="Renamed", kind=kind, sense=sense, max=11.0),)
    (found,) = rewritten(source).parts
    assert (found.name, found.kind, found.sense, found.max) == ("Renamed", kind, sense, 11)
    assert found.extras == {"paint": "red"}


def test_a_part_below_a_flattened_parent_is_left_out_with_a_warning():
    model = Model()
    model.add("Flap_R", FLAP, parent=model.add("Flat", scale=(1, 0, 1)))
    glb, written = rigged_glb(model.rig(), clips=True)
    assert written.parts == opened(glb).parts == ()
    assert "Flap_R is left out" in written.warnings[0]


@pytest.mark.parametrize("extras", [{"level": 3}, "a note"])
def test_what_is_not_ours_is_kept(extras):
    model = complete()
    content = model.builder.json
    model.add("Decal", BODY, material=model.builder.material("paint", (0.1, 0.2, 0.3)))
    content["asset"] |= {"copyright": "CC BY 4.0", "extras": {"author": "The author"}}
    content |= {"extras": extras, "extensionsUsed": ["ACME_sound"], "extensions": {"ACME_sound": {"node": 2}}}
    content["nodes"][2] |= {"extras": [1.0, None], "extensions": {"ACME_sound": {"gain": 0.5}}}
    copy = rewritten(source := model.rig())
    before, after = source.document.json, copy.document.json
    for key in ("materials", "meshes", "extensions", "extensionsUsed"):
        assert after[key] == before[key]
    assert after["nodes"][2] == before["nodes"][2]
    assert (after["asset"]["copyright"], after["asset"]["extras"]["author"]) == ("CC BY 4.0", "The author")
    assert after["extras"] == extras or after["extras"]["level"] == 3
    assert_same_rig(source, copy)


def test_the_axes_helpers_and_look_alikes_are_not_guessed_again():
    model = complete(np.block([[ORIENTATIONS[7], np.zeros((3, 1))], [0, 0, 0, 1]]))
    helper = model.add("UCX_Body", BODY)
    model.add("FlapTrack", FLAP)
    guessed = model.rig()
    backward = guessed.forward.translate(str.maketrans("+-", "-+"))
    source = model.rig(forward=backward, filter=lambda name: name != "Spoiler_L")
    copy = rewritten(source)
    assert (copy.forward, copy.helpers) == (backward, (helper,))
    assert_same_rig(source, copy)
    assert Rig(copy.document, forward=copy.up).forward == copy.up


@pytest.mark.parametrize("edit", ["the record is lost", "a node is renamed"])
def test_after_another_tool_has_saved_it_the_pivots_hold_and_new_names_are_found(edit):
    model = complete()
    model.add("Thing", models.slab([4.5, 0.6, 0.0], [4.5, 1.2, 0.0], 0.5))
    copy = rewritten(model.rig())
    draft = to_draft(copy.document)
    next(node for node in draft.json["nodes"] if node["name"] == "Thing")["name"] = "Airbrake"
    if edit == "the record is lost":
        del draft.json["extras"]
    assert {each.name for each in opened(draft.glb()).parts} == {"Airbrake", *copy.values}


def test_a_newer_format_asks_for_an_upgrade_and_a_damaged_record_warns():
    draft = to_draft(rewritten(complete().rig()).document)
    draft.json["extras"]["hingeline"]["helpers"] = "all"
    damaged = opened(draft.glb())
    assert len(damaged.parts) == 14
    assert "damaged" in damaged.document.warnings[0]
    draft.json["extras"]["hingeline"]["rig_version"] = 2
    with pytest.raises(HingelineError, match=r"rigged.glb: .*rig_version is 2.*reads up to 1. Upgrade"):
        opened(draft.glb())


def test_a_version_1_file_opens_whole():
    rig = Rig(Path(__file__).parents[1] / "samples" / "rigged-v1.glb")
    assert rig.document.json["extras"]["hingeline"]["rig_version"] == 1
    assert (rig.forward, rig.up, rig.document.warnings) == ("-Z", "+Y", [])
    assert [rig.document.nodes[node].name for node in rig.helpers] == ["UCX_Body"]
    assert [each.name for each in rig.skipped] == ["FlapTrack", "UCX_Body"]
    assert [(each.name, each.kind, each.side, each.source, len(each.nodes)) for each in rig.parts] == [
        ("Wheel_R", "wheel", "right", "extras", 1),
        ("Wheel_L", "wheel", "left", "extras", 1),
        ("Flap_R", "flap", "right", "extras", 2),
        ("Aileron_L", "aileron", "left", "extras", 1),
        ("Gear_Retract", "gear", "centre", "clip", 2),
        ("Nozzle_Open", "nozzle_petal", "centre", "clip", 1),
    ]
    assert part(rig, "Wheel_R").radius == pytest.approx(0.25)
    assert part(rig, "Wheel_L").left_to_clip == 0
    values = rig.update(roll=1, flaps=0.5, gear=0)
    assert (values["Aileron_L"], values["Flap_R"], values["Gear_Retract"]) == pytest.approx((25, 20, 1))
    assert [clip.name for clip in rig.clips[2:]] == ["roll", "throttle", "flaps", "gear", "spin_wheels", "neutral"]


def test_other_axes_for_a_rigged_file_bring_a_warning():
    glb, _ = rigged_glb(Model().rig())
    assert Rig(glb, forward="-Z").document.warnings == []
    assert "rig the original again" in Rig(glb, forward="+Z").document.warnings[0]
