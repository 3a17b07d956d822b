from dataclasses import replace

import pytest

from hingeline.gltf.clips import read_clips
from hingeline.gltf.write import to_draft
from hingeline.rig.export import rigged_glb
from tests.support import rigged_models as models
from tests.support.exports import BUSY, in_world, opened, rewritten
from tests.support.rigs import BODY, FLAP, complete, part


def as_blender_saves_it(rig, first_clip=0):
    """What Blender 4.5 does on import and export, with Custom Properties on. It returns the draft."""
    draft = to_draft(rig.document)
    content, last = draft.json, len(rig.document.nodes) - 1
    del content["extras"]
    for clip in read_clips(rig.document)[first_clip:][:1]:
        for node in clip.transformed_nodes:
            start = [each.tolist() for each in clip.pose(node, 0.0)]
            content["nodes"][node] |= dict(zip(("translation", "rotation", "scale"), start, strict=True))
    for clip in content.get("animations", []):
        clip.pop("extras", None)
        for channel in clip["channels"]:
            channel["target"]["node"] = last - channel["target"]["node"]
    content["animations"] = content.get("animations", [])[::-1]
    content["nodes"].reverse()
    for holder, key in [(node, "children") for node in content["nodes"]] + [(content["scenes"][0], "nodes")]:
        holder |= {key: [last - node for node in holder[key]]} if key in holder else {}
    return draft


def described(rig):
    """All but the numbers of nodes and clips."""
    rig.update(**BUSY)
    world, names = in_world(rig, rig.node_transforms()), rig.node_names
    parts = [
        replace(
            each, nodes=sorted(names[node] for node in each.nodes), clip=None, left_to_clip=each.left_to_clip is None
        )
        for each in rig.parts
    ]
    poses = {names[node]: (world[node].round(4) + 0.0).tolist() for node in rig.scene.nodes}
    return parts, poses, {names[node] for node in rig.helpers}, sorted((each.name, each.why) for each in rig.skipped)


@pytest.mark.parametrize("name", ["several parents", "saved deflected", "gear clip", "shape keys"])
@pytest.mark.parametrize("clips", [False, True])
def test_a_round_trip_changes_nothing(name, clips):
    rigged = rewritten(models.MODELS[name]().rig(), clips)
    returned = opened(as_blender_saves_it(rigged).glb())
    assert described(returned) == described(rigged)
    assert len(rewritten(returned).clips) == len(rewritten(rigged).clips)


def test_the_stick_is_central_even_if_the_editor_showed_another_clip():
    rigged = rewritten(complete().rig())
    assert [clip.name for clip in rigged.clips[:2]] == ["neutral", "pitch"]
    assert described(opened(as_blender_saves_it(rigged, first_clip=1).glb())) == described(rigged)


def test_what_was_decided_holds_and_what_the_artist_changed_counts():
    model = complete()
    model.add("UCX_Body", BODY)
    model.add("Thing", models.slab([4.5, 0.6, 0.0], [4.5, 1.2, 0.0], 0.5))
    model.add("Flap_Spare", FLAP - [0, 0, 1])
    draft = as_blender_saves_it(opened(rigged_glb(model.rig(filter=lambda name: name != "Flap_Spare"))[0]))
    nodes = {node["name"]: node for node in draft.json["nodes"]}
    nodes["Thing"]["name"], nodes["CTRL_Rudder"]["extras"]["max"] = "Airbrake", 12
    rig = opened(draft.glb())
    assert set(rig.values) == {"Airbrake", *complete().rig().values}
    assert (part(rig, "Rudder").max, [rig.node_names[node] for node in rig.helpers]) == (12, ["UCX_Body"])
