import "./debug.css";
import type { Frame, View } from "../fly/view";
import type { Input } from "../input/input";
import { PORTION_COLOUR } from "../model/panels";
import type { ServerMessages } from "../net/protocol";
import type { Stage } from "../net/stage";
import { make, write } from "../page/dom";
import { COLOURS, Drawing } from "./drawing";

/** Each row's shape, colour and words. */
const LEGEND = [
  ["patch", COLOURS.attached, "Panel"],
  ["patch", COLOURS.stalled, "Stalled panel"],
  ["patch", PORTION_COLOUR, "Control surface"],
  ["arrow", COLOURS.force, "Panel's force"],
  ["arrow", COLOURS.velocity, "Velocity"],
  ["arrow", COLOURS.wind, "Wind"],
  ["dot", COLOURS.centre, "Centre of mass"],
] as const;

/** Draws what the flight model sees over the followed aircraft. The server sends forces only while it is on. */
export class DebugDraw {
  drawing: Drawing | undefined;
  private readonly legend = make("aside", "card");
  private newest: ServerMessages["forces"] | undefined;

  constructor(
    private readonly stage: Stage,
    view: View,
    input: Input,
  ) {
    const rows = LEGEND.map(([shape, color, words]) => {
      const key = make("i", shape);
      key.style.color = color;
      return make("li", "", key, words);
    });
    Object.assign(this.legend, { id: "debug", hidden: true }).append(make("ul", "", ...rows), make("p"));
    document.body.append(this.legend);

    input.on("debug", () => {
      this.legend.hidden = !this.legend.hidden;
      this.ask();
      view.invalidate();
    });
    for (const event of ["roster", "follow"] as const) stage.on(event, () => this.legend.hidden || this.ask());
    stage.on("forces", (forces) => {
      this.newest = forces;
      view.invalidate();
    });
    view.on("posed", (frame) => this.draw(frame));
  }

  private ask(): void {
    this.newest = undefined;
    this.stage.send({ type: "probe", pilot_id: this.legend.hidden ? null : (this.stage.followed?.pilot_id ?? null) });
  }

  private draw({ pilot, airframe, pose }: Frame): void {
    if (this.legend.hidden || this.drawing?.parent !== airframe) {
      this.drawing?.dispose();
      this.drawing = undefined;
    }
    if (this.legend.hidden) return;
    if (!this.drawing) {
      this.drawing = new Drawing(pilot.aircraft, airframe.radiusM);
      airframe.add(this.drawing);
    }
    const { newest } = this;
    const isCurrent = newest?.pilot_id === pilot.pilot_id && newest.flight_number === pose.flightNumber;
    this.drawing.show(pose, isCurrent ? newest.loads : null);
    write("#debug p", (isCurrent && newest.lack) || `1 m of arrow is ${newtons(this.drawing.newtonsPerMetre)}`);
  }
}

function newtons(forceN: number): string {
  return forceN < 1000
    ? `${Number(forceN.toPrecision(2))}\u00a0N`
    : `${Number((forceN / 1000).toPrecision(2))}\u00a0kN`;
}
