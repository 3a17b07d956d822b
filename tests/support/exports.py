"""Rig a model into a GLB, and play files as an engine would."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hingeline.gltf.read import read_bytes
from hingeline.gltf.transforms import compose
from hingeline.rig.export import rigged_glb
from hingeline.rig.rig import Rig

WEB = Path(__file__).parents[2] / "web"
NEUTRAL = {"pitch": 0, "roll": 0, "yaw": 0, "throttle": 0, "flaps": 0, "airbrake": 0, "gear": 1}
LOWEST = {"pitch": -1, "roll": -1, "yaw": -1, "throttle": 0, "flaps": 0, "airbrake": 0, "gear": 0}
HIGHEST = dict.fromkeys(NEUTRAL, 1) | {"throttle": 1.1}
BUSY = {"pitch": 0.6, "roll": -0.8, "yaw": 0.4, "throttle": 1.05, "flaps": 0.7, "airbrake": 0.5, "gear": 0.3}

_VALIDATE = """
const { validateBytes } = require("gltf-validator"), fs = require("fs"), path = require("path");
Promise.all(process.argv.slice(1).map((file) => validateBytes(new Uint8Array(fs.readFileSync(file)), {
  maxIssues: 0,
  externalResourceFunction: async (uri) =>
    new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
}))).then((reports) => console.log(JSON.stringify(
  reports.map((report) => report.issues.messages.filter((m) => m.severity === 0).map((m) => m.code)))));
"""


def validator_errors(*files):
    """For each file, how often the Khronos validator reports each error."""
    node = shutil.which("node", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    if not node or not (WEB / "node_modules" / "gltf-validator").is_dir():
        pytest.skip("needs Node.js and the Khronos validator: 'make setup', or 'npm ci' in web/")
    done = subprocess.run([node, "-e", _VALIDATE, *map(str, files)], cwd=WEB, capture_output=True, check=True)
    return [Counter(codes) for codes in json.loads(done.stdout)]


def opened(glb, **options):
    return Rig(read_bytes(glb, "rigged.glb"), **options)


def rewritten(rig, clips=True):
    return opened(rigged_glb(rig, clips=clips)[0])


def in_world(rig, transforms):
    """Each node's 4x4 in the world, with some nodes' own transforms replaced."""
    world = {None: np.eye(4)}
    for node in rig.scene.nodes:
        world[node] = world[rig.scene.parent[node]] @ transforms.get(node, rig.scene.local[node])
    return world


def assert_same_pose(source, transforms, copy, copy_transforms, tolerance=1e-6):
    """Every node of the source lies alike in the copy, and so does the middle of its mesh."""
    expected, found = in_world(source, transforms), in_world(copy, copy_transforms)
    size = np.abs(source.scene.bounds).max()
    for node in source.scene.nodes:
        miss, name = found[node] - expected[node], source.document.nodes[node].name
        assert np.abs(miss[:3, :3]).max() <= tolerance * np.abs(expected[node][:3, :3]).max(), name
        assert np.abs(miss[:3, 3]).max() <= tolerance * max(size, np.abs(expected[node][:3, 3]).max()), name


def assert_same_rig(source, copy):
    assert (copy.forward, copy.up, copy.helpers) == (source.forward, source.up, source.helpers)
    skipped_before, skipped_after = ({(s.node, s.name, s.why) for s in rig.skipped} for rig in (source, copy))
    assert skipped_after == skipped_before
    for before, after in zip(source.parts, copy.parts, strict=True):
        assert after.source == ("clip" if before.motion == "clip" else "extras")
        assert replace(after, source=before.source, why=before.why, nodes=before.nodes, hinge=before.hinge) == before
        assert after.hinge.axis == pytest.approx(before.hinge.axis, abs=1e-6)
        assert after.hinge.point == pytest.approx(before.hinge.point, abs=1e-6 * np.abs(source.scene.bounds).max())
        assert len(copy.part_triangles(after)) == len(source.part_triangles(before))
    assert_same_pose(source, {}, copy, {}, tolerance=1e-9)
    for rig in (source, copy):
        rig.update(**BUSY, alpha_deg=9)
        rig.update(0.3, spin=5, rolling_speed=1)
    assert_same_pose(source, source.node_transforms(), copy, copy.node_transforms(), tolerance=1e-5)


def played(rig, **times):
    """Nodes' transforms with the neutral clip as the base, and the named clips added to it at these times."""
    names = {animation.extras["hingeline"]["control"]: index for index, animation in _baked(rig)}
    if not names:
        return {}
    neutral, transforms = rig.clips[names["neutral"]], {}
    clips = [(rig.clips[names[control]], time) for control, time in times.items() if control in names]
    for node in neutral.nodes:
        place, turn, scale = base = neutral.pose(node, 0.0)
        for clip, time in ((clip, time) for clip, time in clips if node in clip.rest):
            now = clip.pose(node, time)
            place, scale = place + now[0] - base[0], scale + now[2] - base[2]
            turn = (Rotation.from_quat(turn) * Rotation.from_quat(base[1]).inv() * Rotation.from_quat(now[1])).as_quat()
        transforms[node] = compose(place, turn, scale)
    return transforms


def assert_clips_agree(source, copy, shares=(0.0, 0.137, 0.5, 0.803, 0.961, 1.0), tolerance=1e-4):
    """`source` must not have spun yet."""
    for control in NEUTRAL:
        for share in shares:
            time = share * (HIGHEST[control] - LOWEST[control])
            source.update(**NEUTRAL | {control: LOWEST[control] + time})
            assert_same_pose(source, source.node_transforms(), copy, played(copy, **{control: time}), tolerance)


def _baked(rig):
    clips = enumerate(rig.document.gltf.animations)
    return [(index, clip) for index, clip in clips if isinstance(clip.extras, dict) and "hingeline" in clip.extras]
