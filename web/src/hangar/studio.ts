import {
  CircleGeometry,
  Color,
  DirectionalLight,
  GridHelper,
  Group,
  MathUtils,
  Mesh,
  PMREMGenerator,
  Scene,
  ShadowMaterial,
  type Texture,
  type WebGLRenderer,
} from "three";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import type { Quality } from "../page/renderer";
import { gradientSurroundings } from "../page/surroundings";

/** Neutral light and a floor, for a model that fits the unit sphere. */
export class Studio extends Scene {
  /** It hides nothing, so a model can be seen from below. */
  readonly floor = new Group();

  constructor(renderer: WebGLRenderer, quality: Quality) {
    super();
    this.background = new Color(0x4b5561);
    this.environment = quality === "high" ? room(renderer) : gradientSurroundings(softbox);
    this.environmentIntensity = 0.55;

    const key = new DirectionalLight(0xffffff, 1.3);
    key.position.set(-1, 3, -0.8);
    key.castShadow = true;
    key.shadow.mapSize.setScalar(quality === "high" ? 2048 : 1024);
    key.shadow.radius = 3;
    key.shadow.normalBias = 0.004;
    Object.assign(key.shadow.camera, { left: -1.1, right: 1.1, top: 1.1, bottom: -1.1, near: 2, far: 5.5 });
    const bounce = new DirectionalLight(0xffffff, 1.2);
    bounce.position.set(0.5, -3, 1);

    const shade = new Mesh(new CircleGeometry(2), new ShadowMaterial({ opacity: 0.3, depthWrite: false }));
    shade.rotateX(-Math.PI / 2).receiveShadow = true;
    const grid = new GridHelper(3, 12, 0xffffff, 0xffffff);
    Object.assign(grid.material, { transparent: true, opacity: 0.09, depthWrite: false });
    this.add(key, bounce, this.floor.add(shade, grid));
  }
}

function room(renderer: WebGLRenderer): Texture {
  const [generator, scene] = [new PMREMGenerator(renderer), new RoomEnvironment()];
  const { texture } = generator.fromScene(scene, 0.04);
  generator.dispose();
  scene.dispose();
  return texture;
}

/** A dim floor, pale walls and a bright ceiling, which give bare metal something to reflect. */
function softbox(up: number): Color {
  return new Color().setScalar(0.4 + 0.6 * MathUtils.smoothstep(up, -0.1, 0.1) + MathUtils.smoothstep(up, 0.6, 0.8));
}
