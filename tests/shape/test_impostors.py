import pytest

from hingeline.loading.options import Options
from hingeline.loading.placing import place
from hingeline.shape.axes import find_axes
from hingeline.shape.layout import NoAircraftError
from tests.support.bare_models import WORLD_FROM_DRAWING
from tests.support.impostors import IMPOSTORS

WORDS = {
    "plate": "no nose or tail",
    "sheet": "no nose or tail",
    "quadcopter with discs": "no nose or tail",
    "quadcopter": "rotor blades or arms",
    "helicopter, blades across": "rotor blades",
    "helicopter, blades along": "too small",
    "helicopter, four blades": "rotor blades",
}


@pytest.mark.parametrize("name", IMPOSTORS)
def test_what_is_no_aeroplane_is_told_what_it_lacks(name):
    triangles = IMPOSTORS[name] @ WORLD_FROM_DRAWING.T
    with pytest.raises(NoAircraftError, match=WORDS.get(name, "no wing was found")):
        place(triangles, [], find_axes(triangles), Options())
