const ROUND_MS = 1500;
const FEWEST_FRAMES = 6;
const ROUNDS_BEFORE_RISING = 3;
const WARINESS = 5;
const USUAL_REFRESH_MS = 1000 / 60;
const SLOWEST_REFRESH_MS = 1000 / 30;

/**
 * Picks a level of detail from the frame rate. A screen's refresh hides any time to spare, so the only way to learn
 * whether a higher level would do is to try it; each time that one fails, it waits much longer for its next try.
 */
export class Governor<Level extends { slowestMs: number }> {
  private index: number;
  private round: number[] = [];
  private quickRounds = 0;
  private lastMs = Number.NEGATIVE_INFINITY;
  private lastDrew = false;
  private refreshMs = SLOWEST_REFRESH_MS;
  private readonly failures: number[];

  constructor(
    private readonly levels: Level[],
    first: Level,
  ) {
    this.index = levels.indexOf(first);
    this.failures = levels.map(() => 0);
  }

  get level(): Level {
    return this.levels[this.index] as Level;
  }

  /** Call on every animation frame. Only an unbroken run of drawn ones says how long drawing takes. */
  frame(nowMs: number, drew: boolean): void {
    const intervalMs = nowMs - this.lastMs;
    this.refreshMs = Math.max(Math.min(this.refreshMs, intervalMs), USUAL_REFRESH_MS);
    if (drew && this.lastDrew) this.round.push(intervalMs);
    else this.round = [];
    [this.lastMs, this.lastDrew] = [nowMs, drew];
    if (this.round.length < FEWEST_FRAMES || this.round.reduce((sum, each) => sum + each) < ROUND_MS) return;
    this.judge(typical(this.round));
    this.round = [];
  }

  private judge(frameMs: number): void {
    const higher = this.levels[this.index + 1];
    const isQuick = higher && frameMs < Math.max(0.5 * higher.slowestMs, 1.1 * this.refreshMs);
    this.quickRounds = isQuick ? this.quickRounds + 1 : 0;
    if (this.index > 0 && frameMs > Math.max(this.level.slowestMs, 1.4 * this.refreshMs)) {
      this.failures[this.index] = (this.failures[this.index] ?? 0) + 1;
      this.index--;
    } else if (this.quickRounds >= ROUNDS_BEFORE_RISING * WARINESS ** (this.failures[this.index + 1] ?? 0)) {
      this.quickRounds = 0;
      this.index++;
    }
  }
}

/** The mean without the slowest fifth, so that a hitch or a spell in a hidden tab counts for nothing. */
function typical(intervalsMs: number[]): number {
  const kept = intervalsMs.toSorted((a, b) => a - b).slice(0, Math.floor(0.8 * intervalsMs.length));
  return kept.reduce((sum, each) => sum + each) / kept.length;
}
