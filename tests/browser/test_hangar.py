"""The hangar page, by what it draws. Opening a page is slow, so each test takes one through several steps."""

import numpy as np
import pytest

from hingeline.gltf.build import Builder, PrimitiveData
from tests.support import rigs
from tests.support.browser_server import PATIENCE_S
from tests.support.rigs import AILERON, ELEVATOR, FLAP, RIGHT, RUDDER, WHEEL, Model, part, posed, world

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright: 'make setup'").expect
expect.set_options(timeout=1000 * PATIENCE_S)
MARKUP = "<img src=x onerror=alert(1)>"
CAMERA = "hingeline.view.camera.matrixWorld.elements"
FRAMES = "hingeline.view.renderer.info.render.frame"
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def drawn(hangar, node):
    """[aft, right, up]"""
    return hangar.rig.frame.from_world(hangar.corners(node))


def test_sliders_move_the_surfaces_of_a_turned_mirrored_and_tiny_model(view):
    placing = np.eye(4)
    placing[:3] = np.column_stack([rigs.ORIENTATIONS[9] @ np.diag([-1e-3, 1e-3, 1e-3]), [5, 6, 7]])
    hangar = view(rigs.complete(placing).builder.glb())
    nodes = {(each.kind, each.side): each.nodes[0] for each in hangar.rig.parts}
    saved = {key: drawn(hangar, node) for key, node in nodes.items()}

    def travel(*key):
        return 1e3 * (drawn(hangar, nodes[key]) - saved[key]).mean(axis=0)

    assert f"Nose {hangar.rig.forward}" in hangar.page.inner_text("#labels")
    hangar.click_on(hangar.corners(nodes["aileron", "left"]).mean(axis=0))  # so it is in view, at this scale
    assert "left aileron" in hangar.page.text_content("#picked .what")

    for control in ("Pitch", "Roll", "Yaw"):
        hangar.slide(control, 1)
    assert travel("elevator", "left")[2] > 0.05
    assert travel("aileron", "right")[2] > 0.05 and travel("aileron", "left")[2] < -0.05
    assert travel("rudder", "centre")[1] > 0.05
    hangar.slide("Flaps", 1, seconds=1.5)  # at 10° a second
    assert travel("flap", "left")[2] == pytest.approx(-0.2 * np.sin(np.radians(15)), abs=0.005)

    hangar.slide("Rudder", -30)
    assert travel("rudder", "centre")[1] < -0.05
    hangar.press("Release")
    assert travel("rudder", "centre")[1] > 0.05
    hangar.press("Reset")
    assert travel("flap", "left") == pytest.approx(np.zeros(3), abs=1e-4)

    frames = hangar.page.evaluate(FRAMES)
    hangar.server.step(1)
    hangar.page.evaluate(TWO_FRAMES)
    assert hangar.page.evaluate(FRAMES) == frames


def test_hinge_lines_lie_on_the_hinges_and_go_with_a_leg(view):
    model = Model()
    model.pair("Aileron", AILERON)
    model.add("Rudder", RUDDER)
    leg = model.rigged("Gear_R", None, at=(2.9, 1.1, 0), positive="retract", min=0, max=90)
    wheel = model.add("Wheel_R", WHEEL - [2.9, 1.1, 0], parent=leg)
    model.clip("Gear_Retract", {leg: (RIGHT, [0, -80])})
    hangar = view(model.builder.glb())
    hangar.slide("Roll", 1)
    for name, edge in {"Aileron_R": [[3.2, 3, 0], [3.2, 4.8, 0]], "Rudder": [[7.3, 0, 0.1], [7.7, 0, 1.6]]}.items():
        start, end = hangar.hinge(name)
        along = (world(edge) - start) @ (end - start) / np.sum((end - start) ** 2)
        assert start + np.outer(along, end - start) == pytest.approx(world(edge), abs=0.02)
        assert 0 < min(along) < 0.1 and 0.9 < max(along) < 1

    lowered = drawn(hangar, wheel)
    for slider, value in (("Gear", 0), ("Gear_R", 30)):  # a hand beats the clip
        hangar.slide(slider, value)
        assert drawn(hangar, wheel) == pytest.approx(posed(hangar.rig, wheel).reshape(-1, 3), abs=1e-4)
        assert np.abs(drawn(hangar, wheel) - lowered).max() > 0.3
        points = hangar.corners(wheel)
        hub = np.unique(points.round(5), axis=0).mean(axis=0)
        assert hangar.hinge("Wheel_R").mean(axis=0) == pytest.approx(hub, abs=0.01)
    hangar.press("Release all")
    assert drawn(hangar, wheel) == pytest.approx(posed(hangar.rig, wheel).reshape(-1, 3), abs=1e-4)


def test_picking_in_a_narrow_window_with_many_parts_and_markup_in_names(view):
    model = Model()
    for number in range(70):
        model.rigged(f"{MARKUP}{number}{'W' * 60}", None)
    aileron = model.add("Aileron_L", rigs.mirror(AILERON))
    helper = model.add(f"UCX_{MARKUP}", 1.1 * rigs.BODY)
    fairing = model.add("Flap_Fairing", FLAP - [1, 0, 0])  # clear of where a flap is cut
    hangar = view(model.builder.glb(), width=340, height=600)
    page = hangar.page
    assert page.evaluate("[document.body, document.querySelector('aside')].every(e => e.scrollWidth <= 340)")

    hangar.click_on(hangar.corners(aileron).mean(axis=0))
    expect(page.locator("[aria-current] b")).to_have_text("Aileron_L")
    expect(page.locator("[aria-current]")).to_be_in_viewport()
    assert page.text_content("#picked .why") == part(hangar.rig, "Aileron_L").why
    assert hangar.glow() == pytest.approx(hangar.corners(aileron))

    for section, node in (("#skipped", fairing), ("#helpers", helper)):
        [skipped] = [each for each in hangar.rig.skipped if each.node == node]
        page.click(f"{section} .name")
        assert [page.text_content("#picked h2"), page.text_content("#picked .why")] == [skipped.name, skipped.why]
        assert hangar.glow() == pytest.approx(hangar.corners(node))
    page.keyboard.press("Escape")
    assert len(hangar.glow()) == 0

    page.fill("#filter", "ONERROR 69w")
    expect(page.locator("#parts li:visible b")).to_contain_text([f"{MARKUP}69"])
    assert (page.locator("#parts li:visible").count(), page.locator("img").count()) == (1, 0)


def test_a_bone_is_picked_by_the_skin_that_it_moves(view):
    file = Builder()
    body, bone = file.node("Body"), file.node("Bone", extras={"ctrl_type": "rotation", "min": -30, "max": 30})
    fixed = np.concatenate([rigs.BODY, rigs.WING, rigs.FIN])
    corners = world(np.concatenate([fixed, rigs.mirror(AILERON)])).reshape(-1, 3)
    joints = np.outer(np.arange(len(corners)) >= 3 * len(fixed), [1, 0, 0, 0])
    skin = PrimitiveData(corners, joints=joints, weights=np.tile([1, 0, 0, 0], (len(corners), 1)))
    file.node("Skin", mesh=file.mesh(skin), skin=file.skin([body, bone]))
    hangar = view(file.glb())
    hangar.click_on(corners[3 * len(fixed) :].mean(axis=0))
    assert hangar.page.text_content("#picked h2") == "Bone"
    assert hangar.glow() == pytest.approx(corners[3 * len(fixed) :], abs=1e-5)


def test_saves_are_shown_with_the_same_camera_and_sliders_and_a_broken_one_is_explained(view, tmp_path):
    model = Model()
    model.add("Rudder", RUDDER)
    hangar = view(model.builder.glb())
    page, names = hangar.page, hangar.page.locator("#parts li:not(:has(.tag)) b")  # those of its own, not cut
    hangar.slide("Pitch", 1)
    hangar.slide("Rudder", 12)
    page.click("#parts .name")
    page.click("text=Below")
    hangar.wait_for_picture()
    camera = page.evaluate(CAMERA)

    _, elevator = model.pair("Elevator", ELEVATOR)
    glb = model.builder.glb()
    (tmp_path / "plane.glb").write_bytes(glb[: len(glb) // 2])
    expect(page.locator("#fault")).to_contain_text("plane.glb is truncated")
    expect(names).to_have_text(["Rudder"])

    (tmp_path / "plane.glb").write_bytes(glb)
    expect(names).to_have_text(["Rudder", "Elevator_L", "Elevator_R"])
    expect(page.locator("#fault")).to_be_hidden()
    hangar.wait_for_picture()
    assert drawn(hangar, elevator)[:, 2].max() > 0.15
    assert page.locator(".held output").inner_text() == "12°"
    assert page.text_content("#picked h2") == "Rudder"
    assert page.evaluate(CAMERA) == camera

    (tmp_path / "plane.rig.toml").write_text('skip = ["Rudder"]', encoding="utf-8")
    expect(names).to_have_text(["Elevator_L", "Elevator_R"])
    assert "plane.rig.toml" in page.inner_text("#facts")

    page.reload()
    expect(page.get_by_role("slider", name="Pitch")).to_have_value("1")
