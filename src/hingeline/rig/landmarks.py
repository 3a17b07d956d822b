"""Points on a model whose names hint which way it faces."""

from collections.abc import Mapping

from hingeline.common.arrays import Floats
from hingeline.gltf.scene import Scene
from hingeline.rig.vocabulary import read_name
from hingeline.shape.axes import Landmarks
from hingeline.shape.moments import box


def landmarks(scene: Scene, labels: Mapping[int, str], carried: Mapping[int, Floats]) -> Landmarks:
    marks = Landmarks()
    for node, triangles in carried.items():
        parent = scene.parent[node]
        reading = read_name(
            labels.get(node) or labels.get(-1 if parent is None else parent) or scene.document.nodes[node].name
        )
        if reading.says("cockpit", "lever", "pedal", "stick"):
            continue
        is_fin = reading.kind == "rudder" or reading.says("fin")
        places = [
            (
                marks.aft,
                is_fin or reading.kind in ("stabilator", "ruddervator", "elevon") or reading.says("tail", "tailplane"),
            ),
            (marks.ahead, reading.says("nose")),
            (marks.high, is_fin or reading.says("canopy")),
            (marks.low, reading.kind in ("wheel", "gear", "gear_door")),
        ]
        for points, applies in places:
            if applies:
                points.append(box(triangles).mean(axis=0))
    return marks
