"""Measurements of what three.js has drawn."""

import numpy as np

_VERTICES = """indices => {
  const { drawn: { airframe }, camera } = hingeline.view;
  const roots = indices ? indices.map(index => airframe.model.nodes[index]) : [airframe];
  const points = [];
  for (const root of roots) root.traverseVisible(mesh => {
    if (!mesh.isMesh || !mesh.layers.test(camera.layers)) return;
    for (let i = 0; i < mesh.geometry.attributes.position.count; i++) {
      points.push(...mesh.getVertexPosition(i, camera.position.clone()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return JSON.stringify(points);
}"""


def drawn_vertices(page, nodes=None):
    """East, up and south, of these nodes of the file or of the whole aircraft."""
    return np.fromstring(page.evaluate(_VERTICES, nodes and list(nodes))[1:-1], sep=",").reshape(-1, 3)


def in_body_axes(page, points):
    return _in_frame_of(page, "drawn.airframe", points)


def in_camera_axes(page, points):
    """Right, up and toward the viewer."""
    return _in_frame_of(page, "camera", points)


def _in_frame_of(page, name, points):
    scene_from_frame = np.reshape(page.evaluate(f"hingeline.view.{name}.matrixWorld.elements"), (4, 4)).T
    return (points - scene_from_frame[:3, 3]) @ scene_from_frame[:3, :3]


def next_frame(page, expression="null"):
    """Has a frame drawn, and gives the expression's value just after. It may name `view`, `camera` and `airframe`."""
    return page.evaluate(f"""() => new Promise(resolve => {{
      const {{ view }} = hingeline, {{ camera }} = view;
      let isDone = false;
      view.on("drawn", ({{ airframe }}) => isDone || (isDone = true, resolve({expression})));
      view.invalidate();
    }})""")


def pixels_at(page, points):
    """The red, green and blue that are drawn where these points of the file's world are."""
    read = """.map(xyz => {
      const { x, y } = airframe.model.root.localToWorld(camera.position.clone().set(...xyz)).project(camera);
      const [gl, rgba] = [view.renderer.getContext(), new Uint8Array(4)];
      const [column, row] = [(1 + x) / 2 * gl.drawingBufferWidth, (1 + y) / 2 * gl.drawingBufferHeight];
      gl.readPixels(column, row, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, rgba);
      return [...rgba.slice(0, 3)];
    })"""
    return np.array(next_frame(page, f"{np.asarray(points, float).tolist()}{read}"))
