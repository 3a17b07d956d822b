"""A real hangar server, and its page."""

from functools import partial

import numpy as np

from hingeline.server.hangar.hangar import Hangar, serve_hangar
from hingeline.server.hangar.inspection import inspect_model
from hingeline.server.hangar.watcher import ModelWatcher
from tests.support.browser_server import SteppedServer

_POINTS = """([kind, indices]) => {
  const { inspected, highlight, camera } = hingeline.view;
  const point = () => camera.position.clone();
  const corners = mesh => [...(mesh.geometry.index?.array ?? Array(mesh.geometry.attributes.position.count).keys())]
    .map(i => mesh.getVertexPosition(i, point()).applyMatrix4(mesh.matrixWorld));
  const ends = line => ["instanceStart", "instanceEnd"]
    .map(name => point().fromBufferAttribute(line.geometry.attributes[name], 0).applyMatrix4(line.matrixWorld));
  const portions = part => inspected.overlay.panels.portions.filter(each => each.info.part === part).flatMap(corners);
  const points = kind === "panels" ? inspected.overlay.panels.fixed.children.flatMap(corners)
    : kind === "portions" ? indices.flatMap(portions)
    : kind === "glow" ? highlight?.glows.flatMap(corners) ?? []
    : indices.flatMap(i => kind === "mesh" ? corners(inspected.model.nodes[i]) : ends(inspected.hinges.lines[i]));
  return points.map(each => inspected.model.root.worldToLocal(each).toArray());
}"""
_PIXEL = """xyz => {
  const { inspected, camera, renderer: { domElement: canvas } } = hingeline.view;
  const { x, y } = inspected.model.root.localToWorld(camera.position.clone().set(...xyz)).project(camera);
  return [(1 + x) / 2 * canvas.clientWidth, (1 - y) / 2 * canvas.clientHeight];
}"""


class HangarServer(SteppedServer):
    def __init__(self, path, port=0):
        watch = ModelWatcher(path, partial(inspect_model, str(path)))
        self.hangar = Hangar(watch.read())
        super().__init__(partial(serve_hangar, self.hangar, watch), port)


class HangarPage:
    """Points are those that three.js has drawn, in the file's world."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        page.goto(server.link)
        self.wait_for_picture()

    @property
    def rig(self):
        return self.server.hangar.inspection.rig

    def slide(self, label, value, seconds=10):
        """Move a slider, and then let this long pass."""
        before = self.server.hangar.settings
        self.page.get_by_role("slider", name=label, exact=True).fill(str(value))
        self._let_pass(seconds, before)

    def press(self, button):
        before = self.server.hangar.settings
        self.page.get_by_role("button", name=button, exact=True).click()
        self._let_pass(10, before)

    def wait_for_picture(self):
        hangar = self.server.hangar
        self.page.wait_for_function(
            """([url, values]) => {
              const { inspected, isDrawn } = window.hingeline?.view ?? {};
              return inspected?.info.model.url === url && inspected.values.join() === values.join() && isDrawn;
            }""",
            arg=[hangar.inspection.shown.model.url, list(hangar.pose.values_si)],
        )

    def corners(self, *nodes):
        return self._points("mesh", nodes)

    def hinge(self, name):
        return self._points("hinge", [[part.name for part in self.rig.parts].index(name)])

    def panels(self):
        return self._points("panels", [])

    def portions(self, name):
        return self._points("portions", [[part.name for part in self.rig.parts].index(name)])

    def pixel(self, point):
        return self.page.evaluate(_PIXEL, list(map(float, point)))

    def glow(self):
        return self._points("glow", [])

    def click_on(self, point):
        self.wait_for_picture()
        self.page.mouse.click(*self.pixel(point))

    def _points(self, kind, indices):
        return np.reshape(self.page.evaluate(_POINTS, [kind, list(indices)]), (-1, 3))

    def _let_pass(self, seconds, settings_before):
        self.server.wait_until(lambda: self.server.hangar.settings != settings_before)
        self.server.step(seconds)
        self.wait_for_picture()
