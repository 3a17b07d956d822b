import { isUnbroken, type Reading } from "../reading";

const MOST_POINTS = 600;
const INTERVAL_S = 1;
const LEAST_STEP_M = 5;

/** Where the followed aircraft has been, as north and east. */
export class Trail {
  points: [number, number][] = [];
  private before: Reading | undefined;
  private addedS = -Infinity;

  /** Returns whether it has started afresh. */
  follow(now: Reading): boolean {
    const isAfresh = !isUnbroken(this.before, now);
    const [northM, eastM] = now.moment.position_ned_m;
    this.before = now;
    if (isAfresh) this.points = [];
    const last = this.points.at(-1);
    const hasMoved = last && Math.hypot(northM - last[0], eastM - last[1]) > LEAST_STEP_M;
    if (!last || (hasMoved && now.timeS >= this.addedS + INTERVAL_S)) {
      this.points = [...this.points.slice(1 - MOST_POINTS), [northM, eastM]];
      this.addedS = now.timeS;
    }
    return isAfresh;
  }
}
