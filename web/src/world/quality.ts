import { pinnedQuality, type Quality } from "../page/renderer";

export interface Detail {
  /** Canvas pixels for each CSS pixel, at most. */
  pixelRatio: number;
  /** A patch of ground is split in four while the eye is within this many of its widths. */
  groundRange: number;
  /** The same for patches up to a kilometre wide, whose shape matters less than the skyline's. */
  nearGroundRange: number;
  treeRangeM: number;
  shadowPixels: number;
  anisotropy: number;
  /** Ripples, crags, blades of grass and high cloud. */
  fineShading: boolean;
  /** Aircraft are drawn with matte materials and simplified geometry. */
  lowDetailAircraft: boolean;
  /** A longer frame time drops to the next lower level. */
  maxFrameMs: number;
}

const BASIC: Detail = {
  pixelRatio: 1,
  groundRange: 4.2,
  nearGroundRange: 2,
  treeRangeM: 1100,
  shadowPixels: 512,
  anisotropy: 1,
  fineShading: false,
  lowDetailAircraft: false,
  maxFrameMs: 62,
};
const LOW: Detail = { ...BASIC, pixelRatio: 0.6, treeRangeM: 750, lowDetailAircraft: true };
const HIGH: Detail = {
  pixelRatio: 2,
  groundRange: 18,
  nearGroundRange: 12,
  treeRangeM: 2800,
  shadowPixels: 2048,
  anisotropy: 8,
  fineShading: true,
  lowDetailAircraft: false,
  maxFrameMs: 24,
};
const MEDIUM: Detail = {
  pixelRatio: 1,
  groundRange: 9,
  nearGroundRange: 5,
  treeRangeM: 1600,
  shadowPixels: 1024,
  anisotropy: 2,
  fineShading: true,
  lowDetailAircraft: false,
  maxFrameMs: 36,
};

export const DETAIL_LEVELS: Detail[] = [
  LOW,
  BASIC,
  MEDIUM,
  { ...HIGH, pixelRatio: 1.4, groundRange: 13, nearGroundRange: 8, treeRangeM: 2200, anisotropy: 4, maxFrameMs: 27 },
  HIGH,
];

/** If the link sets the quality, there is only that level. Otherwise it starts at the screen's full resolution. */
export function governorFor(quality: Quality): QualityGovernor<Detail> {
  const pinned = quality === "low" ? LOW : HIGH;
  if (pinnedQuality()) return new QualityGovernor([pinned], pinned);
  return new QualityGovernor(DETAIL_LEVELS, quality === "low" ? BASIC : HIGH);
}

/** A small window has few pixels to save, and would be a blur without them. */
export function pixelRatioFor(detail: Detail): number {
  return Math.min(devicePixelRatio, Math.max(detail.pixelRatio, Math.min(1, 576 / Math.max(innerWidth, innerHeight))));
}

const WINDOW_MS = 1500;
const MIN_FRAMES = 6;
const FAST_WINDOWS_TO_RISE = 3;
const BACKOFF_FACTOR = 5;
const USUAL_REFRESH_MS = 1000 / 60;
const SLOWEST_REFRESH_MS = 1000 / 30;

/**
 * Picks a level of detail from the frame rate. Vertical sync hides any spare time, so a higher level has to be tried.
 * Each failed try multiplies the wait before the next (exponential back-off).
 */
export class QualityGovernor<Level extends { maxFrameMs: number }> {
  private index: number;
  private intervalsMs: number[] = [];
  private fastWindows = 0;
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
    if (drew && this.lastDrew) this.intervalsMs.push(intervalMs);
    else this.intervalsMs = [];
    [this.lastMs, this.lastDrew] = [nowMs, drew];
    if (this.intervalsMs.length < MIN_FRAMES || this.intervalsMs.reduce((sum, each) => sum + each) < WINDOW_MS) return;
    this.adjust(trimmedMean(this.intervalsMs));
    this.intervalsMs = [];
  }

  private adjust(frameMs: number): void {
    const higher = this.levels[this.index + 1];
    const isFast = higher && frameMs < Math.max(0.5 * higher.maxFrameMs, 1.1 * this.refreshMs);
    this.fastWindows = isFast ? this.fastWindows + 1 : 0;
    if (this.index > 0 && frameMs > Math.max(this.level.maxFrameMs, 1.4 * this.refreshMs)) {
      this.failures[this.index] = (this.failures[this.index] ?? 0) + 1;
      this.index--;
    } else if (this.fastWindows >= FAST_WINDOWS_TO_RISE * BACKOFF_FACTOR ** (this.failures[this.index + 1] ?? 0)) {
      this.fastWindows = 0;
      this.index++;
    }
  }
}

/** The mean without the slowest fifth, so that a hitch or a spell in a hidden tab counts for nothing. */
function trimmedMean(intervalsMs: number[]): number {
  const kept = intervalsMs.toSorted((a, b) => a - b).slice(0, Math.floor(0.8 * intervalsMs.length));
  return kept.reduce((sum, each) => sum + each) / kept.length;
}
