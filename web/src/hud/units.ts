export interface Unit {
  name: string;
  /** Its size in SI units. */
  size: number;
  /** What a reading is rounded to. */
  resolution: number;
}

export interface Units {
  name: string;
  speed: Unit;
  height: Unit;
  climb: Unit;
  distance: Unit;
  /** The climb scale's two marks. */
  climbMarks: [number, number];
}

export const AVIATION: Units = {
  name: "Knots and feet",
  speed: { name: "kt", size: 1852 / 3600, resolution: 1 },
  height: { name: "ft", size: 0.3048, resolution: 1 },
  climb: { name: "ft/min", size: 0.3048 / 60, resolution: 10 },
  distance: { name: "nm", size: 1852, resolution: 0.1 },
  climbMarks: [1000, 4000],
};

export const METRIC: Units = {
  name: "Metric",
  speed: { name: "km/h", size: 1 / 3.6, resolution: 1 },
  height: { name: "m", size: 1, resolution: 1 },
  climb: { name: "m/s", size: 1, resolution: 0.1 },
  distance: { name: "km", size: 1000, resolution: 0.1 },
  climbMarks: [5, 20],
};

/** With a true minus sign, and none on a zero. */
export function formatNumber(value: number, resolution = 1, plus = ""): string {
  const rounded = resolution * Math.round(value / resolution);
  const digits = Math.abs(rounded).toFixed(Math.max(0, -Math.floor(Math.log10(resolution))));
  return `${rounded < 0 ? "−" : rounded > 0 ? plus : ""}${digits}`;
}

export function formatWithUnit(valueSi: number, unit: Unit): string {
  return `${formatNumber(valueSi / unit.size, unit.resolution)} ${unit.name}`;
}

/** Three digits, from 001 to 360. */
export function formatHeading(degrees: number): string {
  return `${((Math.round(degrees) % 360) + 360) % 360 || 360}`.padStart(3, "0");
}

/** The smallest of 1, 2, 5, 10, 20 and so on that is at least `min`. */
export function niceStep(min: number): number {
  const decade = 10 ** Math.floor(Math.log10(min));
  return decade * ([1, 2, 5].find((step) => step * decade >= min) ?? 10);
}
