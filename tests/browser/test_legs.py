"""The legs that the page draws under a model with none."""

import numpy as np
import pytest

from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.browser_pilot import pilot_of
from tests.support.browser_scene import drawn_vertices, next_frame

RAISE = """gear_extension => {
  const { airframe, pose } = hingeline.view.drawn;
  const instruments = { ...pose.sample.instruments, gear_extension, on_ground: false };
  airframe.show({ ...pose, sample: { ...pose.sample, instruments } });
  airframe.updateMatrixWorld(true);
}"""


def test_tyres_stand_on_the_runway_and_leave_no_trace_when_up(board, tmp_path):
    flown = board(pilot_of(saved(tmp_path / "plane.glb", Mesh=made.airliner())))
    page = flown.page
    ground_m = next_frame(page, "(({ altitude_m: a, height_m: h }) => a - h)(view.drawn.pose.sample.instruments)")
    flown.stop_drawing()
    lowered = drawn_vertices(page)
    assert lowered[:, 1].min() == pytest.approx(ground_m, abs=0.02)
    assert np.ptp(lowered[lowered[:, 1] < ground_m + 0.05], axis=0)[[0, 2]].min() > 5  # all three legs

    page.evaluate(RAISE, 0.5)
    assert drawn_vertices(page)[:, 1].min() > ground_m + 0.1
    page.evaluate(RAISE, 0)
    own = page.evaluate(
        "hingeline.view.drawn.airframe.model.meshes.reduce((n, mesh) => n + mesh.geometry.attributes.position.count, 0)"
    )
    assert len(drawn_vertices(page)) == own < len(lowered)
