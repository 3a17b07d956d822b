import { RUNWAY } from "../approach";
import { figure, roundStep, type Unit } from "../units";
import type { Relief } from "./relief";

export const SIDE_PX = 168;
const EDGE_PX = SIDE_PX / 2;
const CENTRELINE_M = 9000;
const INK = "#101923";
const AIRCRAFT = new Path2D("M0-8l1.5 2v4L8 1.500v2L1.5 2v3L4 7v1L0 7-4 8V7l2.5-2V2L-8 3.500v-2L-1.5-2v-4z");
const NORTH = new Path2D("M0-5l4 9H-4z");
const ARROW = new Path2D("M0-7l6 11-6-3-6 3z");

/** The map's symbols, north up, about a place. The pen's origin is the map's middle. */
export class Chart {
  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly northM: number,
    private readonly eastM: number,
    private readonly pxPerM: number,
  ) {}

  drawRelief({ picture, northM, eastM, sideM }: Relief): void {
    const [x, y] = this.px(northM + sideM / 2, eastM - sideM / 2);
    this.pen.drawImage(picture, x, y, sideM * this.pxPerM, sideM * this.pxPerM);
  }

  drawRunway(): void {
    const [startM, endM] = [RUNWAY.startNorthM, RUNWAY.startNorthM + RUNWAY.lengthM];
    const meridian = (...norths: number[]) => norths.map((northM): [number, number] => [northM, 0]);
    this.pen.setLineDash([4, 4]);
    this.drawLine(meridian(startM - CENTRELINE_M, endM + CENTRELINE_M), "#fffc", 1);
    this.pen.setLineDash([]);
    this.drawLine(meridian(startM, endM), INK, 6);
    this.drawLine(meridian(startM, endM), "#fff", 3.5);
  }

  drawLine(points: [number, number][], colour: string, widthPx: number): void {
    const { pen } = this;
    pen.beginPath();
    for (const point of points) pen.lineTo(...this.px(...point));
    Object.assign(pen, { strokeStyle: colour, lineWidth: widthPx });
    pen.stroke();
  }

  drawAircraft(northM: number, eastM: number, headingRad: number, colour: string): void {
    this.drawSymbol(AIRCRAFT, ...this.px(northM, eastM), headingRad, colour);
  }

  /** An arrow at the edge, and the distance. */
  drawWayTo(northM: number, eastM: number, distance: string): void {
    const [x, y] = this.px(northM, eastM);
    const inside = (insetPx: number) => (EDGE_PX - insetPx) / Math.hypot(x, y);
    this.drawSymbol(ARROW, x * inside(12), y * inside(12), Math.atan2(x, -y), "#ff8df0");
    this.write(distance, x * inside(40), y * inside(30), "center");
  }

  drawNorthAndScale(long: Unit, short: Unit): void {
    this.drawSymbol(NORTH, 11 - EDGE_PX, 12 - EDGE_PX, 0, "#fff");
    this.write("N", 18 - EDGE_PX, 12 - EDGE_PX, "left");
    const leastM = 24 / this.pxPerM;
    const unit = leastM > 0.2 * long.size ? long : short;
    const length = roundStep(leastM / unit.size);
    const bar = new Path2D(`M0-4v4h${length * unit.size * this.pxPerM}v-4h-1.500v2.500H1.500V-4z`);
    this.drawSymbol(bar, 8 - EDGE_PX, EDGE_PX - 7, 0, "#fff");
    this.write(`${figure(length, Math.min(length, 1))} ${unit.name}`, 8 - EDGE_PX, EDGE_PX - 19, "left");
  }

  private drawSymbol(shape: Path2D, x: number, y: number, turnRad: number, colour: string): void {
    const { pen } = this;
    pen.save();
    pen.translate(x, y);
    pen.rotate(turnRad);
    Object.assign(pen, { fillStyle: colour, strokeStyle: INK, lineWidth: 2, lineJoin: "round" });
    pen.stroke(shape);
    pen.fill(shape);
    pen.restore();
  }

  private write(text: string, x: number, y: number, textAlign: CanvasTextAlign): void {
    const { pen } = this;
    Object.assign(pen, { font: "600 10px system-ui, sans-serif", textAlign, textBaseline: "middle" });
    Object.assign(pen, { fillStyle: "#fff", strokeStyle: INK, lineWidth: 2.5, lineJoin: "round" });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  private px(northM: number, eastM: number): [number, number] {
    return [(eastM - this.eastM) * this.pxPerM, (this.northM - northM) * this.pxPerM];
  }
}
