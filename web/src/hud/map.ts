import { Color, MathUtils } from "three";
import type { View } from "../fly/view";
import type { Session } from "../net/session";
import { createElement, element, setAttribute } from "../page/dom";
import { RUNWAY } from "../world/layout";
import type { Terrain } from "../world/terrain";
import { isContinuous, type Reading, readingOf } from "./reading";
import { formatHeading, formatNumber, formatWithUnit, niceStep, type Unit, type Units } from "./units";

const REDRAW_S = 0.2;
/** The map is at least `SPAN_S` of flight wide, and up to `MAX_WIDENING` times that to keep the runway on it. */
const [SPAN_S, MAX_WIDENING] = [150, 2];
const ZOOM_STEPS = 3;

/** A small map about the followed aircraft. It zooms by itself, and the wheel overrides that. */
export class MovingMap {
  private readonly canvas = createElement("canvas");
  private readonly context = this.canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  private readonly relief = new Relief();
  private readonly trail = new Trail();
  private shown: { reading: Reading; units: Units } | undefined;
  private fittedWidthM = 0;
  private zoom = 0;

  constructor(
    private readonly session: Session,
    private readonly view: View,
  ) {
    Object.assign(this.canvas, { id: "map", role: "img", title: "The mouse wheel zooms the map" });
    element("#hud").append(this.canvas);
    const zoom = (event: WheelEvent) => {
      this.zoom = MathUtils.clamp(this.zoom + Math.sign(event.deltaY), -ZOOM_STEPS, ZOOM_STEPS);
      this.draw();
    };
    this.canvas.addEventListener("wheel", zoom, { passive: true });
    view.on("terrain", () => this.draw());
  }

  show(reading: Reading, units: Units): void {
    const isRestarted = this.trail.follow(reading);
    const isFresh = this.shown?.units === units && reading.timeS < this.shown.reading.timeS + REDRAW_S;
    if (isFresh && !isRestarted && (this.session.isShared || !this.session.latest?.paused)) return;
    this.shown = { reading, units };
    this.draw();
  }

  private draw(): void {
    const { terrain } = this.view;
    if (!this.shown || !terrain) return;
    const { reading, units } = this.shown;
    const [northM, eastM] = reading.sample.position_ned_m;
    const homeNorthM = MathUtils.clamp(northM, RUNWAY.south, RUNWAY.north);
    const awayM = Math.max(Math.abs(homeNorthM - northM), Math.abs(eastM));
    const widthM = this.fitWidth(reading, awayM) * 2 ** this.zoom;
    this.relief.cover(terrain, northM, eastM, widthM);

    const chart = new Chart(this.prepareContext(), northM, eastM, SIDE_PX / widthM);
    chart.drawRelief(this.relief);
    chart.drawRunway();
    chart.drawLine([...this.trail.points, [northM, eastM]], "#ffc94d", 1.5);
    for (const pilot of this.session.pilots.values()) {
      const sample = pilot === reading.pilot ? undefined : readingOf(this.session, pilot)?.sample;
      if (!sample) continue;
      const [north, east] = sample.position_ned_m;
      chart.drawAircraft(north, east, sample.instruments.heading_rad, "#5fe3ff");
    }
    chart.drawAircraft(northM, eastM, reading.sample.instruments.heading_rad, "#ffc94d");
    chart.drawNorthAndScale(units.distance, units.height);

    const distance = formatWithUnit(Math.hypot(homeNorthM - northM, eastM), units.distance);
    const bearing = formatHeading(MathUtils.radToDeg(Math.atan2(-eastM, homeNorthM - northM)));
    if (awayM > 0.48 * widthM) chart.drawWayTo(homeNorthM, 0, distance);
    const home = awayM > 100 ? `The runway is ${distance} away, bearing ${bearing}` : "At the runway";
    setAttribute(this.canvas, "aria-label", `Map. ${home}.`);
  }

  /** The width is a power of two kilometres, with hysteresis. */
  private fitWidth({ pilot, sample }: Reading, awayM: number): number {
    const minWidthM = SPAN_S * Math.max(1.3 * pilot.aircraft.stall_speed_m_s, 0.5 * sample.instruments.airspeed_m_s, 5);
    const wantedM = MathUtils.clamp(2.3 * awayM, minWidthM, MAX_WIDENING * minWidthM);
    if (wantedM > this.fittedWidthM || wantedM < 0.4 * this.fittedWidthM) {
      this.fittedWidthM = 1000 * 2 ** Math.ceil(Math.log2(wantedM / 1000));
    }
    return this.fittedWidthM;
  }

  private prepareContext(): CanvasRenderingContext2D {
    const { canvas, context } = this;
    const sidePx = Math.round(SIDE_PX * devicePixelRatio);
    if (canvas.width !== sidePx) canvas.width = canvas.height = sidePx;
    context.setTransform(sidePx / SIDE_PX, 0, 0, sidePx / SIDE_PX, sidePx / 2, sidePx / 2);
    return context;
  }
}

const SIDE_PX = 168;
const EDGE_PX = SIDE_PX / 2;
const CENTRELINE_M = 9000;
const OUTLINE = "#101923";
const AIRCRAFT = new Path2D("M0-8l1.5 2v4L8 1.500v2L1.5 2v3L4 7v1L0 7-4 8V7l2.5-2V2L-8 3.500v-2L-1.5-2v-4z");
const NORTH = new Path2D("M0-5l4 9H-4z");
const ARROW = new Path2D("M0-7l6 11-6-3-6 3z");

/** Draws the map's symbols, north up, centred on a point. The context's origin is the map's centre. */
class Chart {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly northM: number,
    private readonly eastM: number,
    private readonly pxPerM: number,
  ) {}

  drawRelief({ picture, northM, eastM, sideM }: Relief): void {
    const [x, y] = this.px(northM + sideM / 2, eastM - sideM / 2);
    this.context.drawImage(picture, x, y, sideM * this.pxPerM, sideM * this.pxPerM);
  }

  drawRunway(): void {
    const [startM, endM] = [RUNWAY.south, RUNWAY.north];
    const meridian = (...norths: number[]) => norths.map((northM): [number, number] => [northM, 0]);
    this.context.setLineDash([4, 4]);
    this.drawLine(meridian(startM - CENTRELINE_M, endM + CENTRELINE_M), "#fffc", 1);
    this.context.setLineDash([]);
    this.drawLine(meridian(startM, endM), OUTLINE, 6);
    this.drawLine(meridian(startM, endM), "#fff", 3.5);
  }

  drawLine(points: [number, number][], colour: string, widthPx: number): void {
    const { context } = this;
    context.beginPath();
    for (const point of points) context.lineTo(...this.px(...point));
    Object.assign(context, { strokeStyle: colour, lineWidth: widthPx });
    context.stroke();
  }

  drawAircraft(northM: number, eastM: number, headingRad: number, colour: string): void {
    this.drawSymbol(AIRCRAFT, ...this.px(northM, eastM), headingRad, colour);
  }

  /** An arrow at the edge, and the distance. */
  drawWayTo(northM: number, eastM: number, distance: string): void {
    const [x, y] = this.px(northM, eastM);
    const inside = (insetPx: number) => (EDGE_PX - insetPx) / Math.hypot(x, y);
    this.drawSymbol(ARROW, x * inside(12), y * inside(12), Math.atan2(x, -y), "#ff8df0");
    this.drawText(distance, x * inside(40), y * inside(30), "center");
  }

  drawNorthAndScale(long: Unit, short: Unit): void {
    this.drawSymbol(NORTH, 11 - EDGE_PX, 12 - EDGE_PX, 0, "#fff");
    this.drawText("N", 18 - EDGE_PX, 12 - EDGE_PX, "left");
    const minLengthM = 24 / this.pxPerM;
    const unit = minLengthM > 0.2 * long.size ? long : short;
    const length = niceStep(minLengthM / unit.size);
    const bar = new Path2D(`M0-4v4h${length * unit.size * this.pxPerM}v-4h-1.500v2.500H1.500V-4z`);
    this.drawSymbol(bar, 8 - EDGE_PX, EDGE_PX - 7, 0, "#fff");
    this.drawText(`${formatNumber(length, Math.min(length, 1))} ${unit.name}`, 8 - EDGE_PX, EDGE_PX - 19, "left");
  }

  private drawSymbol(shape: Path2D, x: number, y: number, turnRad: number, colour: string): void {
    const { context } = this;
    context.save();
    context.translate(x, y);
    context.rotate(turnRad);
    Object.assign(context, { fillStyle: colour, strokeStyle: OUTLINE, lineWidth: 2, lineJoin: "round" });
    context.stroke(shape);
    context.fill(shape);
    context.restore();
  }

  private drawText(text: string, x: number, y: number, textAlign: CanvasTextAlign): void {
    const { context } = this;
    Object.assign(context, { font: "600 10px system-ui, sans-serif", textAlign, textBaseline: "middle" });
    Object.assign(context, { fillStyle: "#fff", strokeStyle: OUTLINE, lineWidth: 2.5, lineJoin: "round" });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  }

  private px(northM: number, eastM: number): [number, number] {
    return [(eastM - this.eastM) * this.pxPerM, (this.northM - northM) * this.pxPerM];
  }
}

const CELLS = 160;
const WATER = new Color().setRGB(0.25, 0.47, 0.66);
const LOWLAND = new Color().setRGB(0.33, 0.47, 0.29);
const UPLAND = new Color().setRGB(0.53, 0.5, 0.36);
const SUMMIT = new Color().setRGB(0.66, 0.64, 0.62);
const [UPLAND_M, SUMMIT_M] = [350, 1200];

/** A square of shaded relief, tinted by height. It is repainted only when the map leaves it. */
class Relief {
  readonly picture = Object.assign(document.createElement("canvas"), { width: CELLS, height: CELLS });
  northM = 0;
  eastM = 0;
  sideM = 0;
  private terrain: Terrain | undefined;

  /** Repaints if the picture does not cover a square of this width about this point. */
  cover(terrain: Terrain, northM: number, eastM: number, widthM: number): void {
    const sideM = 1.4 * widthM;
    const offsetM = Math.max(Math.abs(northM - this.northM), Math.abs(eastM - this.eastM));
    if (terrain === this.terrain && sideM === this.sideM && offsetM < (sideM - widthM) / 2) return;
    const cellM = sideM / CELLS;
    this.terrain = terrain;
    this.sideM = sideM;
    // On whole cells, so that a coast keeps its shape from one painting to the next.
    this.northM = cellM * Math.round(northM / cellM);
    this.eastM = cellM * Math.round(eastM / cellM);
    this.paint(terrain, cellM);
  }

  private paint(terrain: Terrain, cellM: number): void {
    const image = new ImageData(CELLS, CELLS);
    const waterM = terrain.info.water_m ?? -Infinity;
    const colour = new Color();
    for (let row = 0; row < CELLS; row++) {
      for (let column = 0; column < CELLS; column++) {
        const northM = this.northM - (row + 0.5 - CELLS / 2) * cellM;
        const eastM = this.eastM + (column + 0.5 - CELLS / 2) * cellM;
        const altitudeM = terrain.altitudeAt(northM, eastM);
        const slope = (altitudeM - terrain.altitudeAt(northM + cellM, eastM - cellM)) / cellM;
        if (altitudeM <= waterM) colour.copy(WATER);
        else {
          colour.lerpColors(LOWLAND, UPLAND, MathUtils.clamp(altitudeM / UPLAND_M, 0, 1));
          colour.lerp(SUMMIT, MathUtils.smoothstep(altitudeM, UPLAND_M, SUMMIT_M));
          colour.multiplyScalar(1 + 0.22 * Math.tanh(3 * slope));
        }
        image.data.set([255 * colour.r, 255 * colour.g, 255 * colour.b, 255], 4 * (row * CELLS + column));
      }
    }
    this.picture.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  }
}

const MAX_TRAIL_POINTS = 600;
const TRAIL_INTERVAL_S = 1;
const MIN_TRAIL_STEP_M = 5;

/** Where the followed aircraft has been, as north and east. */
class Trail {
  points: [number, number][] = [];
  private before: Reading | undefined;
  private addedS = -Infinity;

  /** Returns whether the trail was cleared. */
  follow(now: Reading): boolean {
    const isRestarted = !isContinuous(this.before, now);
    const [northM, eastM] = now.sample.position_ned_m;
    this.before = now;
    if (isRestarted) this.points = [];
    const last = this.points.at(-1);
    const hasMoved = last && Math.hypot(northM - last[0], eastM - last[1]) > MIN_TRAIL_STEP_M;
    if (!last || (hasMoved && now.timeS >= this.addedS + TRAIL_INTERVAL_S)) {
      this.points = [...this.points.slice(1 - MAX_TRAIL_POINTS), [northM, eastM]];
      this.addedS = now.timeS;
    }
    return isRestarted;
  }
}
