import numpy as np
import pytest

from hingeline.estimate.options import ModelOptions
from hingeline.estimate.placement import level_and_scale
from hingeline.shape.axes import find_axes
from hingeline.shape.layout import NoAircraftError
from hingeline.shape.measure import measure
from tests.support.airframes import paired, panel
from tests.support.bare_models import WORLD_FROM_DRAWING
from tests.support.non_aircraft import NON_AIRCRAFT, block

WORDS = {
    "statue": "flat base",
    "bunting": "left and right differ",
    "plate": "no nose or tail",
    "sheet": "no nose or tail",
    "quadcopter with discs": "no nose or tail",
    "quadcopter": "rotor blades or arms",
    "helicopter, blades across": "rotor blades",
    "helicopter, blades along": "too small",
    "helicopter, four blades": "rotor blades",
}


@pytest.mark.parametrize("name", NON_AIRCRAFT)
def test_what_is_no_aeroplane_is_told_what_it_lacks(name):
    triangles = NON_AIRCRAFT[name] @ WORLD_FROM_DRAWING.T
    with pytest.raises(NoAircraftError, match=WORDS.get(name, "no wing was found")):
        level_and_scale(triangles, [], find_axes(triangles), ModelOptions())


@pytest.mark.parametrize("stand", [[], [block((1.5, 0, -2), (0.1, 0.1, 4))]])
def test_a_swept_wing_cut_from_card_is_an_aeroplane_even_on_a_stand(stand):
    wing = paired(panel((0, 0, 0), 3, 1.5, sweep=30, thickness=0))
    assert 2 * measure(np.concatenate([wing, *stand])).layout.wing.area == pytest.approx(9, rel=0.05)
