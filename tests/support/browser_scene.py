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
