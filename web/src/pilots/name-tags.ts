import { MathUtils, Vector3 } from "three";
import type { CameraTarget } from "../fly/camera";
import type { View } from "../fly/view";
import { formatWithUnit, type Units } from "../hud/units";
import { type Pilot, pilotName, type Session } from "../net/session";
import { createElement, element, setText } from "../page/dom";
import { SCENE_FROM_NED } from "../world/terrain";

const MAX_LABELS = 12;
const LABEL_HEIGHT_PX = 20;
/** A label that a nearer one has hidden needs this much clearance to come back, so that it does not flicker. */
const HYSTERESIS_PX = 5;
/** An aircraft that is drawn with a smaller span gets a marker. */
const MIN_SPAN_PX = 10;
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

interface ScreenPosition {
  pilot: Pilot;
  xPx: number;
  yPx: number;
  spanPx: number;
  distanceM: number;
}

/** A name and a distance over each other aircraft. They are elements, and cost no draw calls. */
export class NameTags {
  private readonly layer = createElement("div");
  private readonly tags = new Map<Pilot, Tag>();

  constructor(
    private readonly session: Session,
    private readonly view: View,
    private readonly units: () => Units,
  ) {
    Object.assign(this.layer, { id: "tags", ariaHidden: "true" });
    element("#hud").prepend(this.layer);
    view.on("drawn", (frame) => this.place(frame));
    session.on("roster", () => {
      for (const [pilot, { root }] of this.tags) {
        if (session.pilots.get(pilot.pilot_id) === pilot) continue;
        root.remove();
        this.tags.delete(pilot);
      }
      view.invalidate();
    });
  }

  private place(frame: CameraTarget): void {
    const onScreen = [...this.session.pilots.values()].flatMap((pilot) => this.project(pilot, frame) ?? []);
    onScreen.sort((one, other) => one.distanceM - other.distanceM);
    const seen = new Set(onScreen.map(({ pilot }) => pilot));
    for (const [pilot, { root }] of this.tags) root.hidden = !seen.has(pilot);

    const taken: { xPx: number; yPx: number; widthPx: number }[] = [];
    const markers: ScreenPosition[] = [];
    for (const projected of onScreen) {
      const { pilot, xPx, spanPx } = projected;
      const tag = this.tags.get(pilot) ?? this.add(pilot);
      const isMarked = spanPx < MIN_SPAN_PX || !this.view.fleet.airframes.get(pilot)?.visible;
      const yPx = projected.yPx - (isMarked ? 0 : 0.22 * spanPx);
      const marginPx = tag.label.hidden ? HYSTERESIS_PX : 0;
      const overlaps = (other: (typeof taken)[number]) =>
        Math.abs(other.xPx - xPx) < (other.widthPx + tag.widthPx) / 2 + marginPx &&
        Math.abs(other.yPx - yPx) < LABEL_HEIGHT_PX + marginPx;
      if (taken.length < MAX_LABELS) this.updateText(tag, projected);
      tag.label.hidden = taken.length >= MAX_LABELS || taken.some(overlaps);
      if (!tag.label.hidden) taken.push({ xPx, yPx, widthPx: tag.widthPx });
      const isCovered = markers.some((other) => Math.hypot(other.xPx - xPx, other.yPx - yPx) < MARKER_PX);
      if (tag.root.classList.toggle("marked", isMarked && !isCovered)) markers.push(projected);
      tag.root.style.translate = `${xPx.toFixed(1)}px ${yPx.toFixed(1)}px`;
    }
  }

  /** Undefined if it is off screen. The distance is from the followed aircraft. */
  private project(pilot: Pilot, frame: CameraTarget): ScreenPosition | undefined {
    const { camera } = this.view;
    const pose = pilot === frame.pilot ? undefined : pilot.track.at(frame.pose.timeS);
    if (!pose) return undefined;
    const point = new Vector3().copy(pose.positionNed).applyQuaternion(SCENE_FROM_NED);
    const depthM = -point.applyMatrix4(camera.matrixWorldInverse).z;
    const { x, y } = point.applyMatrix4(camera.projectionMatrix);
    if (depthM <= 0 || Math.abs(x) > 1 || Math.abs(y) > 1) return undefined;
    const viewHeightM = 2 * depthM * Math.tan(MathUtils.degToRad(camera.getEffectiveFOV() / 2));
    return {
      pilot,
      xPx: ((1 + x) / 2) * innerWidth,
      yPx: ((1 - y) / 2) * innerHeight,
      spanPx: (pilot.aircraft.span_m / viewHeightM) * innerHeight,
      distanceM: pose.positionNed.distanceTo(frame.pose.positionNed),
    };
  }

  private updateText(tag: Tag, { pilot, distanceM }: ScreenPosition): void {
    const isStill = !this.session.isShared && this.session.latest?.paused;
    if (!isStill && performance.now() < tag.writtenMs + REWRITE_MS) return;
    tag.writtenMs = performance.now();
    const { distance, height } = this.units();
    const short = { ...height, resolution: distanceM < 100 * height.size ? 1 : 10 };
    setText(tag.name, pilotName(pilot));
    setText(tag.distance, formatWithUnit(distanceM, distanceM < 0.5 * distance.size ? short : distance));
  }

  private add(pilot: Pilot): Tag {
    const [name, distance] = [createElement("bdi"), createElement("small")];
    const label = createElement("span", "", name, distance);
    const tag = { root: createElement("div", "", label), label, name, distance, widthPx: 90, writtenMs: -REWRITE_MS };
    // An observer reports the width after layout. Reading it directly would force one.
    new ResizeObserver(([entry]) => {
      tag.widthPx = entry?.borderBoxSize[0]?.inlineSize || tag.widthPx;
    }).observe(label);
    this.layer.append(tag.root);
    this.tags.set(pilot, tag);
    return tag;
  }
}
