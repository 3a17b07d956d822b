import json

import numpy as np
import pytest

from hingeline.estimate.options import ModelOptions
from hingeline.estimate.placement import level_and_scale
from hingeline.gltf.read import read
from hingeline.rig.rig import Rig


@pytest.mark.parametrize(
    ("name", "wing_area_m2", "propellers", "nacelles"),
    [
        ("fam_a319", 122.6, 0, 1),
        ("fam_c208", 26.0, 1, 0),  # its radar pod is no nacelle
        ("brabazon_draco", 494.0, 2, 0),
        ("inav_vtail", None, 1, 0),  # a pusher
        ("addmix_f14", None, 0, 0),  # its nozzles are no propeller
        ("amvlab_a380", None, 0, 2),
        ("underpoly_sailplane", None, 0, 0),
    ],
)
def test_wings_and_engines_are_found_without_any_names(shared, name, wing_area_m2, propellers, nacelles):
    models = json.loads((shared / "models/manifest.json").read_text(encoding="utf-8"))["models"]
    [model] = [each for each in models if each["name"] == name]
    rig = Rig(read(shared / "models" / model["file"]))
    shape = level_and_scale(rig.airframe_triangles(), [], rig.frame, ModelOptions(span=model["true_wingspan_m"])).shape
    assert (len(shape.propellers), len(shape.nacelles)) == (propellers, nacelles)
    assert wing_area_m2 is None or np.isclose(2 * shape.layout.wing.area, wing_area_m2, rtol=0.05)
