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
  /** Frames that take longer than this are a reason to give up this level. */
  slowestMs: number;
}

const LOW: Detail = {
  pixelRatio: 1,
  groundRange: 4.2,
  nearGroundRange: 2,
  treeReachM: 1100,
  shadowPixels: 512,
  anisotropy: 1,
  fineShading: false,
  slowestMs: 70,
};
const HIGH: Detail = {
  pixelRatio: 2,
  groundRange: 18,
  nearGroundRange: 12,
  treeReachM: 2800,
  shadowPixels: 2048,
  anisotropy: 8,
  fineShading: true,
  slowestMs: 24,
};

const LEVELS: Detail[] = [
  { ...LOW, pixelRatio: 0.6, treeReachM: 700 },
  LOW,
  {
    ...HIGH,
    pixelRatio: 1,
    groundRange: 9,
    nearGroundRange: 5,
    treeReachM: 1600,
    shadowPixels: 1024,
    anisotropy: 2,
    slowestMs: 36,
  },
  { ...HIGH, pixelRatio: 1.4, groundRange: 13, nearGroundRange: 8, treeReachM: 2200, anisotropy: 4, slowestMs: 27 },
  HIGH,
];

/** It starts at this quality, and has no other level to go to if the link pins it. */
export function governorFor(quality: Quality): Governor<Detail> {
  const first = quality === "low" ? LOW : HIGH;
  return new Governor(pinnedQuality() ? [first] : LEVELS, first);
}

/** A small window has few pixels to save, and would be a blur without them. */
export function pixelRatioFor(detail: Detail): number {
  return Math.min(devicePixelRatio, Math.max(detail.pixelRatio, Math.min(1, 640 / Math.max(innerWidth, innerHeight))));
}
