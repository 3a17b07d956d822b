"""examples/three_game, on an exported model with invented gear."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.browser import watched_page
from tests.support.commands import run_command

ROOT = Path(__file__).parents[2]
# The test gives the frames, of 0.1 s each. Only the last of a run is painted, which is slow in software.
FRAMES = """
let draw, nowMs = 0;
window.requestAnimationFrame = (callback) => { draw = callback; };
window.drawFrames = (count) => {
  const { drawElements } = WebGL2RenderingContext.prototype;
  for (let n = count; n > 0; n--) {
    WebGL2RenderingContext.prototype.drawElements = n > 1 ? () => {} : drawElements;
    draw((nowMs += 100));
  }
};
"""


@pytest.fixture
def address(tmp_path):
    shutil.copytree(
        ROOT / "examples/three_game",
        tmp_path,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("plane", "node_modules"),
    )
    (tmp_path / "node_modules").symlink_to(ROOT / "web/node_modules")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_it_stands_on_its_wheels_takes_off_by_keys_and_raises_its_gear(browser, address, tmp_path):
    assert sum(len((tmp_path / name).read_text("utf-8").splitlines()) for name in ("index.html", "game.js")) < 80
    model = saved(tmp_path / "bare.glb", Mesh=made.airliner())
    assert run_command("export", model, "--to", "js", "-o", tmp_path / "plane").returncode == 0
    with watched_page(browser) as page:
        page.add_init_script(FRAMES)
        page.goto(address)
        page.evaluate("import('./game.js').then(game => Object.assign(window, game) && null)")
        axle_height = (
            "(axle => axle.getWorldPosition(axle.position.clone()).y)(plane.getObjectByName('gear_left_axle'))"
        )
        page.evaluate("drawFrames(5)")
        assert 0.2 < page.evaluate(axle_height) < 1.0
        page.keyboard.down("w")
        page.evaluate("for (let n = 0; n < 60 && sim.instruments.airspeed < 1.2 * sim.stall_speed; n++) drawFrames(20)")
        page.keyboard.down("ArrowDown")
        page.evaluate("for (let n = 0; n < 20 && sim.instruments.height < 15; n++) drawFrames(5)")
        page.keyboard.up("ArrowDown")
        page.keyboard.press("g")
        page.evaluate("for (let n = 0; n < 10 && sim.state.gear_extension > 0; n++) drawFrames(20)")
        assert page.evaluate("plane.position.y > 15 && !sim.state.crashed")
        assert page.evaluate("plane.getObjectByName('gear_left_strut').scale.x") < 0.01
