"""A server, an owner and two guests, each in a process of its own."""

from contextlib import ExitStack
from itertools import permutations

import numpy as np

from tests.support.browser_multiplayer import fly_as, frame, multiplayer_page, served, wait_until_seen
from tests.support.rigs import complete

# Where each aircraft is in the scene, and how far down each vertex of its right aileron is, in body axes.
SEEN = """Object.fromEntries([...view.fleet.airframes].map(([{ name, aircraft }, airframe]) => {
  const aileron = aircraft.model.parts.find(({ kind, name }) => kind === "aileron" && /(_r|right)/i.test(name));
  const [point, aileronDown] = [camera.position.clone(), []];
  for (const index of aileron.nodes) airframe.model.nodes[index].traverse(mesh => {
    for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; i++) {
      aileronDown.push(airframe.worldToLocal(mesh.localToWorld(mesh.getVertexPosition(i, point))).z);
    }
  });
  return [name, { aircraft: aircraft.name, position: airframe.position.toArray(), aileronDown }];
}))"""


def test_each_sees_the_others_move_with_their_surfaces(browser, tmp_path):
    (tmp_path / "homebuilt.glb").write_bytes(complete().builder.glb())
    with ExitStack() as stack:
        link = stack.enter_context(served(tmp_path, "serve", "--port", 0))
        joining = ["fly", tmp_path / "homebuilt.glb", "--join", link, "--name", "Owner", "--no-browser", "--port", 0]
        links = {"Owner": stack.enter_context(served(tmp_path, *joining)), "Guest 1": link, "Guest 2": link}
        pages = {}
        for name, link in links.items():  # each page has a context, and so a process, of its own
            pages[name] = page = stack.enter_context(multiplayer_page(browser, link, 240, 160, paints=name == "Owner"))
            if name != "Owner":
                fly_as(page, name)
        pairs = list(permutations(pages, 2))
        for watcher, other in pairs:
            wait_until_seen(pages[watcher], other)
        before = {name: frame(page, SEEN) for name, page in pages.items()}

        # The owner rolls right and the guests left, on their wheels, so that nobody could be mistaken for another.
        ways = {"Owner": 1, "Guest 1": -1, "Guest 2": -1}
        for name, page in pages.items():
            page.keyboard.down("Space")
            page.keyboard.down("d" if ways[name] > 0 else "a")
        for watcher, other in pairs:
            moving = f"sample.velocity_ned_m_s[0] > 4 && {ways[other]} * sample.controls.roll > 0.95"
            wait_until_seen(pages[watcher], other, moving)
        after = {name: frame(page, SEEN) for name, page in pages.items()}

    for watcher, other in pairs:
        was, now = before[watcher][other], after[watcher][other]
        assert now["aircraft"].lower() == ("homebuilt" if other == "Owner" else "trainer")
        np.testing.assert_allclose(was["position"], before[other][other]["position"], atol=0.5)
        assert was["position"][2] - now["position"][2] > 2  # the scene's third axis points south
        trailing_edge_rise_m = max(np.subtract(was["aileronDown"], now["aileronDown"]), key=abs)
        assert ways[other] * trailing_edge_rise_m > 0.03  # to roll right, it rises
