"""What the hangar lays over a mesh, and a mesh that is no aeroplane, in the hangar and in flight."""

import numpy as np
import pytest

from hingeline.cockpit.cockpit import STEP_S
from hingeline.loading.load import load
from hingeline.server.pilot import Pilot
from hingeline.simulation.simulation import Simulation
from tests.support import airframes as made
from tests.support import rigs
from tests.support.bare_models import saved
from tests.support.browser_scene import drawn_vertices
from tests.support.browser_server import PATIENCE_S
from tests.support.wingless import box

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright: 'make setup'").expect
expect.set_options(timeout=1000 * PATIENCE_S)
THINGS_DRAWN = """hingeline.view.renderer.info.render.calls
  + [...document.querySelectorAll('#labels .mark')].filter(mark => mark.checkVisibility()).length"""


def middle(locator):
    at = locator.bounding_box()
    return [at["x"] + at["width"] / 2, at["y"] + at["height"] / 2]


def test_the_overlay_lies_on_a_turned_model_in_centimetres_and_follows_its_sliders_and_saves(view, tmp_path):
    turn = 100.0 * rigs.ORIENTATIONS[9]
    plane = made.monoplane(made.propeller((0, 0, 0), 1.9))
    hangar = view(saved(tmp_path / "made.glb", turn, plane=plane).read_bytes(), width=1000, height=500)
    page, shown = hangar.page, hangar.server.hangar.inspection.shown

    def on_drawing(points):
        return points @ np.linalg.inv(turn).T

    corners, mesh = on_drawing(hangar.panels()), plane.reshape(-1, 3)
    assert (corners[:, 1].min(), corners[:, 1].max()) == pytest.approx((-5, 5), abs=0.05)
    assert corners[:, 2].max() == pytest.approx(mesh[:, 2].max(), abs=0.1)
    assert "10 m" in page.inner_text("#figures") and "centimetres" in page.inner_text("#guesses")
    centre = np.linalg.inv(np.reshape(shown.overlay.body_from_model, (4, 4)))[:3, 3]
    assert middle(page.locator("#labels .centre")) == pytest.approx(hangar.pixel(centre), abs=1.5)
    assert page.locator("#labels .invented").count() == 3

    left, right = (
        next(part for part in hangar.rig.parts if (part.kind, part.side) == ("aileron", side))
        for side in ("left", "right")
    )
    at_rest = [on_drawing(hangar.portions(part.name)) for part in (left, right)]
    hangar.slide("Roll", 1)
    rises = [(on_drawing(hangar.portions(p.name)) - rest)[:, 2] for p, rest in zip((left, right), at_rest, strict=True)]
    assert rises[0].min() < -0.05 < 0.05 < rises[1].max()
    assert (rises[0].max(), rises[1].min()) == pytest.approx((0, 0), abs=1e-3)  # the hinges stay
    assert page.locator("#parts li", has_text=right.name).first.locator(".tag").inner_text() == "cut"

    for label in ("Panels", "Control portions", "Fuselage", "Thrust lines", "Invented wheels", "Neutral point"):
        before = page.evaluate(THINGS_DRAWN)
        page.get_by_label(label, exact=True).uncheck()
        hangar.wait_for_picture()
        assert page.evaluate(THINGS_DRAWN) < before, label

    saved(tmp_path / "plane.glb", plane=box())
    expect(page.locator("#no-aeroplane")).to_contain_text("plane.glb is no aeroplane: no wing")
    expect(page.locator("#figures")).to_be_hidden()
    expect(page.get_by_label("Panels", exact=True)).to_be_hidden()
    hangar.wait_for_picture()
    assert page.locator("#labels .centre").count() == 1
    expect(page.locator("#labels .invented").first).to_be_hidden()


def test_a_box_takes_off_as_arcade(board, tmp_path):
    aircraft = load(saved(tmp_path / "box.glb", box=box(2, 2, 1, at=(30, 0, 5))))
    flown = board(Pilot(Simulation(aircraft, physics="arcade", dt=STEP_S)))
    flown.wait_for_picture()
    assert drawn_vertices(flown.page)[:, 1].min() == pytest.approx(0, abs=0.02)
    flown.fly(2.5, "Space")
    flown.fly(6)
    flown.fly(1.5, "KeyS")
    flown.fly(1)
    flown.wait_for_picture()
    assert drawn_vertices(flown.page)[:, 1].min() > 3
    assert not flown.state.instruments.crashed
