import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { EngineAxes, Simulation } from "./plane/aircraft.mjs";

export const sim = new Simulation();
export const plane = (await new GLTFLoader().loadAsync("plane/aircraft.glb")).scene;
const size = new THREE.Box3().setFromObject(plane).getSize(new THREE.Vector3()).length();
const axes = new EngineAxes("y", "right");
const renderer = new THREE.WebGLRenderer({ antialias: true });
const camera = new THREE.PerspectiveCamera(50, 1, size / 20, 30000);
document.body.append(renderer.domElement);

// A valley that runs north, in fields of two greens.
const land = new THREE.PlaneGeometry(20000, 20000, 50, 50).rotateX(-Math.PI / 2);
const points = land.attributes.position;
for (let n = 0; n < points.count; n++) {
  points.setY(n, Math.max(Math.abs(points.getX(n)) - 800, 0) * (0.1 + 0.05 * Math.sin(points.getZ(n) / 700)));
}
const greens = new Uint8Array([70, 110, 40, 255, 90, 130, 50, 255, 90, 130, 50, 255, 70, 110, 40, 255]);
const map = Object.assign(new THREE.DataTexture(greens, 2, 2), { needsUpdate: true });
map.wrapS = map.wrapT = THREE.RepeatWrapping;
map.repeat.set(200, 200);
const ground = new THREE.Mesh(land, new THREE.MeshLambertMaterial({ map, flatShading: true }));
const scene = new THREE.Scene().add(plane, ground, new THREE.HemisphereLight("white", "gray", 1.5));
scene.add(new THREE.DirectionalLight("white", 2));
scene.background = new THREE.Color("skyblue");

const held = new Set();
const axis = (plus, minus) => held.has(plus) - held.has(minus);
addEventListener("keyup", ({ code }) => held.delete(code));
addEventListener("keydown", ({ code, repeat }) => {
  held.add(code);
  if (code === "KeyG" && !repeat) sim.controls.gear = 1 - sim.controls.gear;
  if (code === "KeyR") sim.reset({ parked: true });
});

function place(object, { position, quaternion_xyzw, scale }) {
  object.position.fromArray(position);
  object.quaternion.fromArray(quaternion_xyzw);
  object.scale.fromArray(scale);
}

const ray = new THREE.Raycaster(new THREE.Vector3(), new THREE.Vector3(0, -1, 0));
let lastMs = 0;
sim.reset({ parked: true });
renderer.setAnimationLoop((nowMs) => {
  const seconds = Math.min((nowMs - lastMs) / 1000, 0.1);
  lastMs = nowMs;
  Object.assign(sim.controls, { pitch: 0.6 * axis("ArrowDown", "ArrowUp"), roll: axis("ArrowRight", "ArrowLeft") });
  Object.assign(sim.controls, { yaw: axis("KeyD", "KeyA"), brake: held.has("KeyB") });
  sim.controls.throttle = THREE.MathUtils.clamp(sim.controls.throttle + seconds * axis("KeyW", "KeyS"), 0, 1);
  ray.ray.origin.copy(plane.position).setY(20000);
  const [hit] = ray.intersectObject(ground);
  sim.external.ground_point_ned = axes.point_to_ned(hit?.point ?? [0, -1000, 0]);
  sim.external.ground_normal_ned = axes.to_ned(hit?.face.normal ?? [0, 1, 0]);
  sim.advance(seconds);
  const { root, nodes, weights } = sim.poses("y", "right");
  place(plane, root);
  for (const node of nodes) place(plane.getObjectByName(node.name), node);
  for (const { name, key, weight } of weights) {
    plane.getObjectByName(name).traverse(({ morphTargetInfluences }) => morphTargetInfluences?.fill(weight, key, key + 1));
  }
  camera.position.set(0.35, 0.12, 1).multiplyScalar(size).applyQuaternion(plane.quaternion).add(plane.position);
  camera.lookAt(plane.position);
  Object.assign(camera, { aspect: innerWidth / innerHeight }).updateProjectionMatrix();
  if (renderer.domElement.width !== innerWidth || renderer.domElement.height !== innerHeight) renderer.setSize(innerWidth, innerHeight);
  renderer.render(scene, camera);
  hud.textContent = `${sim.instruments.airspeed.toFixed(0)} m/s, ${sim.instruments.height.toFixed(0)} m up${sim.state.crashed ? ", crashed" : ""}
Arrows: stick  W S: throttle  A D: rudder  B: brake  G: gear  R: restart`;
});
