import { Group } from "three";
import { loadModel } from "../model/load";
import type { Pilot, Stage } from "../net/stage";
import { Emitter } from "../page/events";
import { Airframe } from "./airframe";

/** An airframe for each pilot of the roster, once its model has loaded. */
export class Fleet extends Emitter<{ changed: undefined; failed: { pilot: Pilot; reason: string } }> {
  readonly group = new Group();
  readonly airframes = new Map<Pilot, Airframe>();
  private wanted = new Set<Pilot>();

  constructor(stage: Stage) {
    super();
    stage.on("roster", () => {
      const before = this.wanted;
      this.wanted = new Set(stage.pilots.values());
      for (const pilot of before) if (!this.wanted.has(pilot)) this.remove(pilot);
      for (const pilot of this.wanted) if (!before.has(pilot)) void this.add(pilot);
    });
  }

  private async add(pilot: Pilot): Promise<void> {
    try {
      const airframe = new Airframe(pilot.aircraft, await loadModel(pilot.aircraft.model));
      if (!this.wanted.has(pilot)) return;
      this.airframes.set(pilot, airframe);
      this.group.add(airframe);
      this.emit("changed", undefined);
    } catch (error) {
      this.emit("failed", { pilot, reason: (error as Error).message });
    }
  }

  private remove(pilot: Pilot): void {
    this.airframes.get(pilot)?.removeFromParent();
    this.airframes.delete(pilot);
    this.emit("changed", undefined);
  }
}
