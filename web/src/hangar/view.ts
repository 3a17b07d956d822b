import {
  ArrowHelper,
  type Box3,
  CircleGeometry,
  Color,
  DirectionalLight,
  GridHelper,
  Group,
  MathUtils,
  Mesh,
  PerspectiveCamera,
  PMREMGenerator,
  Raycaster,
  Scene,
  ShadowMaterial,
  Sphere,
  type Texture,
  Vector2,
  Vector3,
  type WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { CSS2DObject, CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";
import { createElement, element, setVisible } from "../page/dom";
import { gradientEnvironment } from "../page/environment";
import type { Quality } from "../page/renderer";
import type { InspectedModel } from "./inspected-model";
import { LAYERS, type Layer } from "./overlay";
import { Highlight, type ModelSelection, objectsOf, pickAlong } from "./selection";

const WHOLE = new Sphere(new Vector3(), 1.08);
const CLICK_SLOP_PX = 4;

/** The hangar's 3D view. It is redrawn only after a change. */
export class HangarView {
  readonly camera: OrbitCamera;
  inspected: InspectedModel | undefined;
  highlight: Highlight | undefined;
  /** Whether the canvas shows the scene as it is now. */
  isDrawn = true;
  private readonly studio: Studio;
  private readonly axisArrows = new AxisArrows();
  private readonly labels = new CSS2DRenderer({ element: element("#labels") });
  private readonly legend = new Legend(() => this.redraw());
  private selectedPart: number | undefined;

  constructor(
    readonly renderer: WebGLRenderer,
    private readonly quality: Quality,
    selected: (selection: ModelSelection | undefined) => void,
  ) {
    const canvas = renderer.domElement;
    this.studio = new Studio(renderer, quality).add(this.axisArrows);
    this.camera = new OrbitCamera(canvas, () => this.redraw());
    this.camera.frame(WHOLE);
    renderer.shadowMap.autoUpdate = false;
    new ResizeObserver(() => this.redraw()).observe(canvas);
    for (const [name, direction] of Object.entries(VIEWS)) {
      element(`[data-view=${name}]`).onclick = () => this.camera.frame(WHOLE, direction);
    }
    element("#zoom").onclick = canvas.ondblclick = () => this.zoomToHighlight();

    const pressed = new Vector2();
    canvas.onpointerdown = ({ x, y }) => pressed.set(x, y);
    canvas.onclick = (event) => {
      if (pressed.distanceTo(new Vector2(event.x, event.y)) <= CLICK_SLOP_PX) selected(this.pickAt(event));
    };
  }

  show(inspected: InspectedModel): void {
    this.select(undefined);
    this.inspected?.dispose();
    this.inspected = inspected;
    this.studio.add(inspected);
    const lowest = [inspected.bounds.min, inspected.measure().min, ...(inspected.overlay?.contacts() ?? [])];
    this.studio.floor.position.y = Math.min(...lowest.map(({ y }) => y)) - 0.001;
    this.legend.list(inspected);
    this.axisArrows.place(inspected.bounds, inspected.info.forward, inspected.info.up);
    for (const mesh of inspected.model.meshes) mesh.receiveShadow = this.quality === "high";
    this.updateShadows();
  }

  select(selection: ModelSelection | undefined): void {
    const { inspected } = this;
    this.highlight?.remove();
    this.highlight =
      selection && inspected && new Highlight(inspected.model, objectsOf(selection, inspected.info, inspected.model));
    this.selectedPart = selection?.list === "parts" ? selection.index : undefined;
    this.redraw();
  }

  /** After the model has moved. */
  updateShadows(): void {
    this.renderer.shadowMap.needsUpdate = true;
    this.redraw();
  }

  private redraw(): void {
    if (this.isDrawn) requestAnimationFrame(() => this.draw());
    this.isDrawn = false;
  }

  private draw(): void {
    this.isDrawn = true;
    const { clientWidth: width, clientHeight: height } = this.renderer.domElement;
    if (!this.inspected || !width || !height) return;
    if (!this.renderer.getSize(new Vector2()).equals(new Vector2(width, height))) {
      this.renderer.setSize(width, height, false);
    }
    this.labels.setSize(width, height);
    this.camera.fit(width / height);
    this.inspected.hinges.update(this.legend.shows("hinges"), this.selectedPart);
    for (const [name, layer] of this.inspected.overlay?.drawn ?? []) layer.visible = this.legend.shows(name);
    this.renderer.render(this.studio, this.camera);
    this.labels.render(this.studio, this.camera);
  }

  private pickAt({ offsetX, offsetY }: MouseEvent): ModelSelection | undefined {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight), this.camera);
    return this.inspected && pickAlong(ray, this.inspected.info, this.inspected.model);
  }

  private zoomToHighlight(): void {
    const sphere = this.highlight?.bounds().getBoundingSphere(new Sphere());
    if (sphere && sphere.radius > 0) this.camera.frame(sphere.set(sphere.center, 1.6 * sphere.radius));
  }
}

/** From the model to the camera. The nose is along -Z. */
const VIEWS = {
  whole: new Vector3(-1, 0.62, -0.9),
  front: new Vector3(0, 0, -1),
  side: new Vector3(-1, 0, 0),
  top: new Vector3(0, 1, 0.001),
  below: new Vector3(0, -1, -0.001),
};
const FIELD_DEG = 30;

/** Orbits a model that fits the unit sphere. */
class OrbitCamera extends PerspectiveCamera {
  readonly controls: OrbitControls;

  constructor(canvas: HTMLElement, moved: () => void) {
    super();
    this.position.copy(VIEWS.whole);
    this.controls = new OrbitControls(this, canvas);
    Object.assign(this.controls, { minDistance: 0.005, maxDistance: 40, zoomToCursor: true });
    this.controls.addEventListener("change", moved);
  }

  /** By default, from the side that it is on now. */
  frame(sphere: Sphere, direction = this.position.clone().sub(this.controls.target)): void {
    const distance = sphere.radius / Math.sin(MathUtils.degToRad(FIELD_DEG / 2));
    this.position.copy(direction).setLength(distance).add(sphere.center);
    this.controls.target.copy(sphere.center);
    this.controls.update();
  }

  /** The field of view spans the shorter side, so that what is framed stays in view in any window. */
  fit(aspect: number): void {
    const halfHeight = Math.tan(MathUtils.degToRad(FIELD_DEG / 2)) / Math.min(aspect, 1);
    this.fov = MathUtils.radToDeg(2 * Math.atan(halfHeight));
    this.aspect = aspect;
    this.near = 0.03 * this.controls.getDistance();
    this.far = this.position.length() + 100;
    this.updateProjectionMatrix();
  }
}

const LARGE_WINDOW = "(min-width: 1000px) and (min-height: 500px)";

/** A key to what is drawn over the model, with a switch for each layer. */
class Legend {
  private readonly rows = new Map<Layer, { row: HTMLElement; box: HTMLInputElement }>();

  constructor(onToggle: () => void) {
    for (const name of Object.keys(LAYERS) as Layer[]) {
      const box = Object.assign(createElement("input"), { type: "checkbox", checked: true, onchange: onToggle });
      const symbol = createElement("i", `mark ${name}`);
      symbol.style.color = LAYERS[name].colour;
      const row = createElement("li", "", createElement("label", "", box, symbol, LAYERS[name].label));
      this.rows.set(name, { row, box });
      element("#legend ul").append(row);
    }
    element<HTMLDetailsElement>("#legend").open = matchMedia(LARGE_WINDOW).matches;
    setVisible("#legend", false);
  }

  /** Shows only the layers that this model has. */
  list({ overlay, hinges }: InspectedModel): void {
    for (const [name, { row }] of this.rows) {
      row.hidden = name === "hinges" ? !hinges.children.length : !overlay?.drawn.has(name);
    }
    const hasLayers = [...this.rows.values()].some(({ row }) => !row.hidden);
    setVisible("#legend", hasLayers);
  }

  shows(name: Layer): boolean {
    return this.rows.get(name)?.box.checked ?? false;
  }
}

const ARROW_LENGTH = 0.18;
const ARROW_GAP = 0.04;

/** Labelled arrows for the model's forward and up axes. */
class AxisArrows extends Group {
  private readonly nose = new LabelledArrow(new Vector3(0, 0, -1), 0x7be495);
  private readonly top = new LabelledArrow(new Vector3(0, 1, 0), 0xe3b5ff);

  constructor() {
    super();
    this.add(this.nose, this.top);
  }

  place(bounds: Box3, forward: string, up: string): void {
    this.nose.position.set(0, 0, bounds.min.z - ARROW_GAP);
    this.top.position.set(0, bounds.max.y + ARROW_GAP, 0);
    this.nose.label.textContent = `Nose ${forward}`;
    this.top.label.textContent = `Up ${up}`;
  }
}

class LabelledArrow extends Group {
  readonly label = createElement("span");

  constructor(direction: Vector3, colour: number) {
    super();
    const tag = new CSS2DObject(this.label);
    tag.position.copy(direction).multiplyScalar(ARROW_LENGTH);
    tag.center.set(0.5, 1.6);
    this.label.style.color = `#${colour.toString(16)}`;
    this.add(new ArrowHelper(direction, new Vector3(), ARROW_LENGTH, colour, 0.05, 0.025), tag);
  }
}

/** Neutral light and a floor, for a model that fits the unit sphere. */
class Studio extends Scene {
  /** It hides nothing, so a model can be seen from below. */
  readonly floor = new Group();

  constructor(renderer: WebGLRenderer, quality: Quality) {
    super();
    this.background = new Color(0x4b5561);
    this.environment = quality === "high" ? room(renderer) : gradientEnvironment(softbox);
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
