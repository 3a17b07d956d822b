import { Raycaster, Sphere, Vector2, Vector3, type WebGLRenderer } from "three";
import { CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";
import { element } from "../page/dom";
import type { Quality } from "../page/renderer";
import { Compass } from "./compass";
import type { Exhibit } from "./exhibit";
import { Highlight } from "./highlight";
import { Legend } from "./legend";
import { OrbitCamera, VIEWS } from "./orbit";
import { objectsOf, type Pick, pickAlong } from "./picking";
import { Studio } from "./studio";

const WHOLE = new Sphere(new Vector3(), 1.08);
const CLICK_SLOP_PX = 4;

/** The picture. It is drawn only after a change. */
export class Stage {
  readonly camera: OrbitCamera;
  exhibit: Exhibit | undefined;
  highlight: Highlight | undefined;
  /** Whether the canvas shows the scene as it is now. */
  isDrawn = true;
  private readonly studio: Studio;
  private readonly compass = new Compass();
  private readonly labels = new CSS2DRenderer({ element: element("#labels") });
  private readonly legend = new Legend(() => this.redraw());
  private pickedPart: number | undefined;

  constructor(
    readonly renderer: WebGLRenderer,
    private readonly quality: Quality,
    picked: (pick: Pick | undefined) => void,
  ) {
    const canvas = renderer.domElement;
    this.studio = new Studio(renderer, quality).add(this.compass);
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
      if (pressed.distanceTo(new Vector2(event.x, event.y)) <= CLICK_SLOP_PX) picked(this.pickAt(event));
    };
  }

  show(exhibit: Exhibit): void {
    this.mark(undefined);
    this.exhibit?.discard();
    this.exhibit = exhibit;
    this.studio.add(exhibit);
    const lowest = [exhibit.bounds.min, exhibit.measure().min, ...(exhibit.overlay?.contacts() ?? [])];
    this.studio.floor.position.y = Math.min(...lowest.map(({ y }) => y)) - 0.001;
    this.legend.list(exhibit);
    this.compass.mark(exhibit.bounds, exhibit.shown.forward, exhibit.shown.up);
    for (const mesh of exhibit.model.meshes) mesh.receiveShadow = this.quality === "high";
    this.reshade();
  }

  mark(pick: Pick | undefined): void {
    const { exhibit } = this;
    this.highlight?.remove();
    this.highlight = pick && exhibit && new Highlight(exhibit.model, objectsOf(pick, exhibit.shown, exhibit.model));
    this.pickedPart = pick?.list === "parts" ? pick.index : undefined;
    this.redraw();
  }

  /** After the model has moved. */
  reshade(): void {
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
    if (!this.exhibit || !width || !height) return;
    if (!this.renderer.getSize(new Vector2()).equals(new Vector2(width, height))) {
      this.renderer.setSize(width, height, false);
    }
    this.labels.setSize(width, height);
    this.camera.fit(width / height);
    this.exhibit.hinges.update(this.legend.shows("hinges"), this.pickedPart);
    for (const [name, layer] of this.exhibit.overlay?.drawn ?? []) layer.visible = this.legend.shows(name);
    this.renderer.render(this.studio, this.camera);
    this.labels.render(this.studio, this.camera);
  }

  private pickAt({ offsetX, offsetY }: MouseEvent): Pick | undefined {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight), this.camera);
    return this.exhibit && pickAlong(ray, this.exhibit.shown, this.exhibit.model);
  }

  private zoomToHighlight(): void {
    const sphere = this.highlight?.bounds().getBoundingSphere(new Sphere());
    if (sphere && sphere.radius > 0) this.camera.frame(sphere.set(sphere.center, 1.6 * sphere.radius));
  }
}
