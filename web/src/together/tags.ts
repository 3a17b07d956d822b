import { MathUtils, Vector3 } from "three";
import type { Frame, View } from "../fly/view";
import { setText } from "../hud/meter";
import { type Units, withUnit } from "../hud/units";
import type { Pilot, Stage } from "../net/stage";
import { element, make } from "../page/dom";
import { SCENE_FROM_NED } from "../world/axes";
import { nameOf } from "./names";

const MOST_LABELS = 12;
const LABEL_HEIGHT_PX = 20;
/** A label gives way to a nearer one, and comes back only with this much room, so that it does not flicker. */
const ROOM_PX = 5;
/** An aircraft that is drawn with a smaller span gets a marker. */
const SMALLEST_SEEN_PX = 10;
const MARKER_PX = 10;
const REWRITE_MS = 250;

interface Tag {
  root: HTMLElement;
  label: HTMLElement;
  name: HTMLElement;
  distance: HTMLElement;
  /** Of the label as it was last laid out. */
  widthPx: number;
  writtenMs: number;
}

interface Sighting {
  pilot: Pilot;
  xPx: number;
  yPx: number;
  spanPx: number;
  distanceM: number;
}

/** A name and a distance over each other aircraft. They are elements, and cost no draw calls. */
export class Tags {
  private readonly layer = make("div");
  private readonly tags = new Map<Pilot, Tag>();

  constructor(
    private readonly stage: Stage,
    private readonly view: View,
    private readonly units: () => Units,
  ) {
    Object.assign(this.layer, { id: "tags", ariaHidden: "true" });
    element("#hud").prepend(this.layer);
    view.on("drawn", (frame) => this.place(frame));
    stage.on("roster", () => {
      for (const [pilot, { root }] of this.tags) {
        if (stage.pilots.get(pilot.pilot_id) === pilot) continue;
        root.remove();
        this.tags.delete(pilot);
      }
      view.invalidate();
    });
  }

  private place(frame: Frame): void {
    const sightings = [...this.stage.pilots.values()].flatMap((pilot) => this.sight(pilot, frame) ?? []);
    sightings.sort((one, other) => one.distanceM - other.distanceM);
    const seen = new Set(sightings.map(({ pilot }) => pilot));
    for (const [pilot, { root }] of this.tags) root.hidden = !seen.has(pilot);

    const taken: { xPx: number; yPx: number; widthPx: number }[] = [];
    const markers: Sighting[] = [];
    for (const sighting of sightings) {
      const { pilot, xPx, spanPx } = sighting;
      const tag = this.tags.get(pilot) ?? this.add(pilot);
      const isMarked = spanPx < SMALLEST_SEEN_PX || !this.view.fleet.airframes.get(pilot)?.visible;
      const yPx = sighting.yPx - (isMarked ? 0 : 0.22 * spanPx);
      const roomPx = tag.label.hidden ? ROOM_PX : 0;
      const clashes = (other: (typeof taken)[number]) =>
        Math.abs(other.xPx - xPx) < (other.widthPx + tag.widthPx) / 2 + roomPx &&
        Math.abs(other.yPx - yPx) < LABEL_HEIGHT_PX + roomPx;
      if (taken.length < MOST_LABELS) this.write(tag, sighting);
      tag.label.hidden = taken.length >= MOST_LABELS || taken.some(clashes);
      if (!tag.label.hidden) taken.push({ xPx, yPx, widthPx: tag.widthPx });
      const isCovered = markers.some((other) => Math.hypot(other.xPx - xPx, other.yPx - yPx) < MARKER_PX);
      if (tag.root.classList.toggle("marked", isMarked && !isCovered)) markers.push(sighting);
      tag.root.style.translate = `${xPx.toFixed(1)}px ${yPx.toFixed(1)}px`;
    }
  }

  /** Where in the window it is, if it is. The distance is from the followed aircraft. */
  private sight(pilot: Pilot, frame: Frame): Sighting | undefined {
    const { camera } = this.view;
    const pose = pilot === frame.pilot ? undefined : pilot.track.at(frame.pose.timeS);
    if (!pose) return undefined;
    const point = new Vector3().copy(pose.positionNed).applyQuaternion(SCENE_FROM_NED);
    const depthM = -point.applyMatrix4(camera.matrixWorldInverse).z;
    const { x, y } = point.applyMatrix4(camera.projectionMatrix);
    if (depthM <= 0 || Math.abs(x) > 1 || Math.abs(y) > 1) return undefined;
    const pictureHeightM = 2 * depthM * Math.tan(MathUtils.degToRad(camera.getEffectiveFOV() / 2));
    return {
      pilot,
      xPx: ((1 + x) / 2) * innerWidth,
      yPx: ((1 - y) / 2) * innerHeight,
      spanPx: (pilot.aircraft.span_m / pictureHeightM) * innerHeight,
      distanceM: pose.positionNed.distanceTo(frame.pose.positionNed),
    };
  }

  private write(tag: Tag, { pilot, distanceM }: Sighting): void {
    const isStill = !this.stage.isShared && this.stage.newest?.paused;
    if (!isStill && performance.now() < tag.writtenMs + REWRITE_MS) return;
    tag.writtenMs = performance.now();
    const { distance, height } = this.units();
    const short = { ...height, grain: distanceM < 100 * height.size ? 1 : 10 };
    setText(tag.name, nameOf(pilot));
    setText(tag.distance, withUnit(distanceM, distanceM < 0.5 * distance.size ? short : distance));
  }

  private add(pilot: Pilot): Tag {
    const [name, distance] = [make("bdi"), make("small")];
    const label = make("span", "", name, distance);
    const tag = { root: make("div", "", label), label, name, distance, widthPx: 90, writtenMs: -REWRITE_MS };
    // Told after a layout, since asking would force one.
    new ResizeObserver(([entry]) => {
      tag.widthPx = entry?.borderBoxSize[0]?.inlineSize || tag.widthPx;
    }).observe(label);
    this.layer.append(tag.root);
    this.tags.set(pilot, tag);
    return tag;
  }
}
