"""Pictures of the world from any place, and the ground read back from them."""

import base64
import math

import numpy as np

from hingeline.physics.contact import ground_on_terrain

_PICTURE = """([[north, east, altitude], heading, pitch, fov, near, groundShader]) => {
  const { world, renderer, camera: own } = hingeline.view;
  const camera = Object.assign(new (Object.getPrototypeOf(own.constructor))(), { fov, near, aspect: own.aspect });
  camera.position.set(east, altitude, -north);
  camera.rotation.set(pitch, -heading, 0, "YXZ");
  const { ground } = world.land, { material } = ground;
  const others = groundShader ? world.scene.children.filter(each => each !== ground && each.visible) : [];
  if (groundShader) {
    const { uniforms, vertexShader } = material;
    ground.material = new material.constructor({ uniforms, vertexShader, fragmentShader: groundShader });
  }
  for (const each of others) each.visible = false;
  world.render(renderer, camera);
  for (const each of others) each.visible = true;
  ground.material = material;

  const gl = renderer.getContext(), { width, height } = gl.canvas, bytes = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  return [height, width, btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""))];
}"""
_DEPTH_MM = """void main() {
  int mm = int(1000.0 / gl_FragCoord.w + 0.5);
  gl_FragColor = vec4(vec3(ivec3(mm >> 16, mm >> 8, mm) & 255) / 255.0, 1.0);
}"""
BLACK = "void main() { gl_FragColor = vec4(0.0, 0.0, 0.0, 1.0); }"


def picture(page, eye, heading_deg=0, pitch_deg=0, fov_deg=50, near_m=0.05, ground_shader=None):
    """From an eye at (north, east, altitude), bottom row first. With a `ground_shader`, of the ground alone."""
    view = [list(map(float, eye)), math.radians(heading_deg), math.radians(pitch_deg), fov_deg, near_m, ground_shader]
    height, width, text = page.evaluate(_PICTURE, view)
    return np.frombuffer(base64.b64decode(text), np.uint8).reshape(height, width, 4)[..., :3].astype(int)


def drawn_ground(page, eye):
    """North, east and altitude of the ground in some of the pixels of a view straight down."""
    depth = picture(page, eye, pitch_deg=-90, fov_deg=60, ground_shader=_DEPTH_MM) @ [65536, 256, 1] / 1000
    up, right = np.indices(depth.shape) + 0.5 - np.reshape(depth.shape, (2, 1, 1)) / 2
    per_pixel = 2 * math.tan(math.radians(30)) / len(depth)
    points = np.stack([up * per_pixel, right * per_pixel, -np.ones_like(up)], axis=-1) * depth[..., None] + eye
    return points[::9, ::9].reshape(-1, 3)


def altitudes(field, places):
    """Of the surface that wheels touch."""
    return np.array(
        [ground_on_terrain(north, east, field.grid, field.heights.ravel()).altitude for north, east in places]
    )
