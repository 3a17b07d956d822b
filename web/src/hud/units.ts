export interface Unit {
  name: string;
  /** One of it, in metres and seconds. */
  size: number;
  /** What a reading is rounded to. */
  grain: number;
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
  speed: { name: "kt", size: 1852 / 3600, grain: 1 },
  height: { name: "ft", size: 0.3048, grain: 1 },
  climb: { name: "ft/min", size: 0.3048 / 60, grain: 10 },
  distance: { name: "nm", size: 1852, grain: 0.1 },
  climbMarks: [1000, 4000],
};

export const METRIC: Units = {
  name: "Metric",
  speed: { name: "km/h", size: 1 / 3.6, grain: 1 },
  height: { name: "m", size: 1, grain: 1 },
  climb: { name: "m/s", size: 1, grain: 0.1 },
  distance: { name: "km", size: 1000, grain: 0.1 },
  climbMarks: [5, 20],
};

/** With a true minus sign, and none on a zero. */
export function figure(value: number, grain = 1, plus = ""): string {
  const rounded = grain * Math.round(value / grain);
  const digits = Math.abs(rounded).toFixed(Math.max(0, -Math.floor(Math.log10(grain))));
  return `${rounded < 0 ? "−" : rounded > 0 ? plus : ""}${digits}`;
}

export function withUnit(valueSi: number, unit: Unit): string {
  return `${figure(valueSi / unit.size, unit.grain)} ${unit.name}`;
}

/** As pilots say it: 001 to 360. */
export function compassFigure(degrees: number): string {
  return `${((Math.round(degrees) % 360) + 360) % 360 || 360}`.padStart(3, "0");
}

/** The least of 1, 2, 5, 10, 20 and so on that is no less than `least`. */
export function roundStep(least: number): number {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((step) => step * decade >= least) ?? 10);
}
