import { pinnedQuality, type Quality } from "../page/renderer";
import { Governor } from "./governor";

export interface Detail {
  /** Canvas pixels for each CSS pixel, at most. */
  pixelRatio: number;
  /** A patch of ground is split in four while the eye is within this many of its widths. */
  groundRange: number;
  /** The same for patches up to a kilometre wide, whose shape matters less than the skyline's. */
  nearGroundRange: number;
  treeReachM: number;
  shadowPixels: number;
  anisotropy: number;
  /** Ripples, crags, blades of grass and high cloud. */
  fineShading: boolean;
  /** Aircraft lose their shine, and their finest triangles. */
  plainAircraft: boolean;
  /** Frames that take longer than this are a reason to give up this level. */
  slowestMs: number;
}

const PLAIN: Detail = {
  pixelRatio: 1,
  groundRange: 4.2,
  nearGroundRange: 2,
  treeReachM: 1100,
  shadowPixels: 512,
  anisotropy: 1,
  fineShading: false,
  plainAircraft: false,
  slowestMs: 62,
};
const LOW: Detail = { ...PLAIN, pixelRatio: 0.6, treeReachM: 750, plainAircraft: true };
const HIGH: Detail = {
  pixelRatio: 2,
  groundRange: 18,
  nearGroundRange: 12,
  treeReachM: 2800,
  shadowPixels: 2048,
  anisotropy: 8,
  fineShading: true,
  plainAircraft: false,
  slowestMs: 24,
};
const MIDDLING: Detail = {
  pixelRatio: 1,
  groundRange: 9,
  nearGroundRange: 5,
  treeReachM: 1600,
  shadowPixels: 1024,
  anisotropy: 2,
  fineShading: true,
  plainAircraft: false,
  slowestMs: 36,
};

const LEVELS: Detail[] = [
  LOW,
  PLAIN,
  MIDDLING,
  { ...HIGH, pixelRatio: 1.4, groundRange: 13, nearGroundRange: 8, treeReachM: 2200, anisotropy: 4, slowestMs: 27 },
  HIGH,
];

/** If the link pins the quality it has no other level to go to. If not, it starts at the screen's full sharpness. */
export function governorFor(quality: Quality): Governor<Detail> {
  const pinned = quality === "low" ? LOW : HIGH;
  if (pinnedQuality()) return new Governor([pinned], pinned);
  return new Governor(LEVELS, quality === "low" ? PLAIN : HIGH);
}

/** A small window has few pixels to save, and would be a blur without them. */
export function pixelRatioFor(detail: Detail): number {
  return Math.min(devicePixelRatio, Math.max(detail.pixelRatio, Math.min(1, 576 / Math.max(innerWidth, innerHeight))));
}
