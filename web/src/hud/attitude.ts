import { MathUtils } from "three";
import { element, setAttribute } from "../page/dom";
import type { AircraftSample } from "../protocol.generated";
import { Meter, Tape } from "./meter";
import { formatHeading, formatNumber, type Units } from "./units";

const { clamp, euclideanModulo, radToDeg } = MathUtils;
const PX_PER_PITCH_DEG = 2.2;
const BALL_PX_PER_DEG = 2;
const BALL_TRAVEL_PX = 19;
const CALM_M_S = 0.25;

/** Pitch, bank, heading, slip, load and wind. */
export class AttitudeDisplay {
  private readonly pitch = new Meter("#pitch", "Pitch", -90, 90);
  private readonly bank = new Meter("#bank", "Bank", -180, 180);
  private readonly heading = new Meter("#heading", "Heading", 0, 360);
  private readonly slip = new Meter("#slip", "Slip ball", -90, 90);
  private readonly load = new Meter("#load", "Load factor", -20, 20);
  private readonly wind = new Meter("#wind", "Wind", 0, 400);
  private readonly ladder = element("#ladder");
  private readonly skyPointer = element("#sky-pointer");
  private readonly windArrow = element("#wind-arrow");
  private readonly compass = new Tape("#compass", "x", 54, 90, compassLabel);

  constructor() {
    this.ladder.innerHTML = pitchLadder();
  }

  show({ instruments, wind_ned_m_s: [north, east] }: AircraftSample, { speed }: Units, heldHeadingRad?: number): void {
    const [pitch, bank] = [radToDeg(instruments.pitch_rad), radToDeg(instruments.bank_rad)];
    this.pitch.show(pitch, formatNumber(pitch), "degrees");
    this.bank.show(bank, formatNumber(bank), "degrees");
    const [drop, tilt] = [`translate(0 ${(pitch * PX_PER_PITCH_DEG).toFixed(1)})`, `rotate(${(-bank).toFixed(1)})`];
    for (const part of [this.pitch.root, this.ladder]) setAttribute(part, "transform", drop);
    for (const part of [this.bank.root, this.skyPointer]) setAttribute(part, "transform", tilt);

    const heading = radToDeg(instruments.heading_rad);
    const turnTo = (rad: number) => heading + euclideanModulo(radToDeg(rad) - heading + 180, 360) - 180;
    this.heading.show(heading, formatHeading(heading), "degrees");
    this.compass.show(heading, 30, heldHeadingRad === undefined ? undefined : turnTo(heldHeadingRad));

    // The slip ball shows the direction of the specific force.
    const ball = radToDeg(Math.atan2(-instruments.side_load_factor, Math.max(Math.abs(instruments.load_factor), 0.2)));
    this.slip.show(ball, formatNumber(ball), "degrees");
    setAttribute(this.slip.root, "cx", clamp(ball * BALL_PX_PER_DEG, -BALL_TRAVEL_PX, BALL_TRAVEL_PX).toFixed(1));
    this.load.show(instruments.load_factor, formatNumber(instruments.load_factor, 0.1), "g");

    const [windMS, towards] = [Math.hypot(north, east), radToDeg(Math.atan2(east, north))];
    const from = windMS < CALM_M_S ? "" : ` from ${formatHeading(towards + 180)}`;
    this.wind.show(windMS / speed.size, formatNumber(windMS / speed.size), speed.name + from);
    this.windArrow.toggleAttribute("hidden", windMS < CALM_M_S);
    setAttribute(this.windArrow, "transform", `rotate(${Math.round(towards - heading)})`);
  }
}

function compassLabel(degrees: number): string {
  return "NESW"[euclideanModulo(degrees, 360) / 90] ?? formatHeading(degrees);
}

function pitchLadder(): string {
  const rungs = Array.from({ length: 37 }, (_, k) => 5 * k - 90).filter((degrees) => degrees !== 0);
  const rung = (degrees: number) => {
    const y = -degrees * PX_PER_PITCH_DEG;
    if (degrees % 10) return `<path d="M-8 ${y}h16"/>`;
    const label = (x: number) => `<text x="${x}" y="${y}">${Math.abs(degrees)}</text>`;
    return `<path d="M-16 ${y}h32"/>${label(-26)}${label(26)}`;
  };
  return rungs.map(rung).join("");
}
