import "./map.css";
import { MathUtils } from "three";
import type { View } from "../../fly/view";
import type { Stage } from "../../net/stage";
import { element, make } from "../../page/dom";
import { RUNWAY } from "../approach";
import { setAttribute } from "../meter";
import { type Reading, readingOf } from "../reading";
import { compassFigure, type Units, withUnit } from "../units";
import { Chart, SIDE_PX } from "./chart";
import { Relief } from "./relief";
import { Trail } from "./trail";

const REDRAW_S = 0.2;
/** The map spans at least this long a flight, and widens by up to so many times to keep the runway in sight. */
const [SPAN_S, MOST_WIDENING] = [150, 2];
const ZOOMS = 3;

/** A small map about the followed aircraft. It zooms by itself, and the wheel overrides that. */
export class MovingMap {
  private readonly canvas = make("canvas");
  private readonly pen = this.canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  private readonly relief = new Relief();
  private readonly trail = new Trail();
  private shown: { reading: Reading; units: Units } | undefined;
  private fittedWidthM = 0;
  private zoom = 0;

  constructor(
    private readonly stage: Stage,
    private readonly view: View,
  ) {
    Object.assign(this.canvas, { id: "map", role: "img", title: "The mouse wheel zooms the map" });
    element("#hud").append(this.canvas);
    const zoom = (event: WheelEvent) => {
      this.zoom = MathUtils.clamp(this.zoom + Math.sign(event.deltaY), -ZOOMS, ZOOMS);
      this.draw();
    };
    this.canvas.addEventListener("wheel", zoom, { passive: true });
    view.on("terrain", () => this.draw());
  }

  show(reading: Reading, units: Units): void {
    const isAfresh = this.trail.follow(reading);
    const isFresh = this.shown?.units === units && reading.timeS < this.shown.reading.timeS + REDRAW_S;
    if (isFresh && !isAfresh && (this.stage.isShared || !this.stage.newest?.paused)) return;
    this.shown = { reading, units };
    this.draw();
  }

  private draw(): void {
    const { terrain } = this.view;
    if (!this.shown || !terrain) return;
    const { reading, units } = this.shown;
    const [northM, eastM] = reading.moment.position_ned_m;
    const homeNorthM = MathUtils.clamp(northM, RUNWAY.startNorthM, RUNWAY.startNorthM + RUNWAY.lengthM);
    const awayM = Math.max(Math.abs(homeNorthM - northM), Math.abs(eastM));
    const widthM = this.fitWidth(reading, awayM) * 2 ** this.zoom;
    this.relief.cover(terrain, northM, eastM, widthM);

    const chart = new Chart(this.cleanPen(), northM, eastM, SIDE_PX / widthM);
    chart.drawRelief(this.relief);
    chart.drawRunway();
    chart.drawLine([...this.trail.points, [northM, eastM]], "#ffc94d", 1.5);
    for (const pilot of this.stage.pilots.values()) {
      const moment = pilot === reading.pilot ? undefined : readingOf(this.stage, pilot)?.moment;
      if (!moment) continue;
      const [north, east] = moment.position_ned_m;
      chart.drawAircraft(north, east, moment.instruments.heading_rad, "#5fe3ff");
    }
    chart.drawAircraft(northM, eastM, reading.moment.instruments.heading_rad, "#ffc94d");
    chart.drawNorthAndScale(units.distance, units.height);

    const distance = withUnit(Math.hypot(homeNorthM - northM, eastM), units.distance);
    const bearing = compassFigure(MathUtils.radToDeg(Math.atan2(-eastM, homeNorthM - northM)));
    if (awayM > 0.48 * widthM) chart.drawWayTo(homeNorthM, 0, distance);
    const home = awayM > 100 ? `The runway is ${distance} away, bearing ${bearing}` : "At the runway";
    setAttribute(this.canvas, "aria-label", `Map. ${home}.`);
  }

  /** It doubles and halves, and lags, so that it does not hunt between two widths. */
  private fitWidth({ pilot, moment }: Reading, awayM: number): number {
    const leastM = SPAN_S * Math.max(1.3 * pilot.aircraft.stall_speed_m_s, 0.5 * moment.instruments.airspeed_m_s, 5);
    const wantedM = MathUtils.clamp(2.3 * awayM, leastM, MOST_WIDENING * leastM);
    if (wantedM > this.fittedWidthM || wantedM < 0.4 * this.fittedWidthM) {
      this.fittedWidthM = 1000 * 2 ** Math.ceil(Math.log2(wantedM / 1000));
    }
    return this.fittedWidthM;
  }

  private cleanPen(): CanvasRenderingContext2D {
    const { canvas, pen } = this;
    const sidePx = Math.round(SIDE_PX * devicePixelRatio);
    if (canvas.width !== sidePx) canvas.width = canvas.height = sidePx;
    pen.setTransform(sidePx / SIDE_PX, 0, 0, sidePx / SIDE_PX, sidePx / 2, sidePx / 2);
    return pen;
  }
}
