import { MathUtils } from "three";
import type { AircraftInfo } from "../net/likeness";
import type { Controls, Moment } from "../net/moment";
import { element, reveal, write } from "../page/dom";

const KNOT_M_S = 1852 / 3600;
const FOOT_M = 0.3048;
const HORIZON_UNITS_PER_DEG = 1.6;

export function fitPanel(aircraft: AircraftInfo): void {
  document.title = `${aircraft.name} · Hingeline`;
  write("#name", aircraft.name);
  reveal("#flaps", aircraft.has_flaps);
  reveal("#hud", true);
}

export function showInstruments(aircraft: AircraftInfo, { instruments, controls }: Moment): void {
  const climbFtMin = 10 * Math.round((instruments.climb_m_s * 60) / FOOT_M / 10);
  const headingDeg = MathUtils.euclideanModulo(Math.round(MathUtils.radToDeg(instruments.heading_rad)), 360) || 360;
  write("#airspeed", `${Math.round(instruments.indicated_airspeed_m_s / KNOT_M_S)}`);
  write("#altitude", `${Math.round(instruments.altitude_m / FOOT_M)}`);
  write("#climb", signed(climbFtMin));
  write("#heading", `${headingDeg}`.padStart(3, "0"));

  const bankDeg = MathUtils.radToDeg(instruments.bank_rad);
  const drop = MathUtils.radToDeg(instruments.pitch_rad) * HORIZON_UNITS_PER_DEG;
  element("#bank").setAttribute("transform", `rotate(${(-bankDeg).toFixed(1)})`);
  element("#pitch").setAttribute("transform", `translate(0 ${drop.toFixed(1)})`);

  showLevers(aircraft, controls);
  const flying = !instruments.on_ground && !instruments.crashed;
  reveal("#stall", instruments.stalled && flying);
  reveal("#crash", instruments.crashed);
  reveal(
    "#hint",
    instruments.on_ground && !instruments.crashed && controls.brake > 0 && instruments.indicated_airspeed_m_s < 1,
  );
}

function showLevers(aircraft: AircraftInfo, controls: Controls): void {
  showBar("#throttle", 0, controls.throttle / aircraft.max_throttle, `${Math.round(100 * controls.throttle)}%`);
  showBar("#flaps", 0, controls.flaps, `${Math.round(100 * controls.flaps)}%`);
  showBar("#trim", 0.5, (1 + controls.trim) / 2, signed(Math.round(100 * controls.trim)));
  reveal("#brake", controls.brake > 0);
  reveal("#airbrake", controls.airbrake > 0);
  reveal("#gear", aircraft.gear_retracts && controls.gear > 0);
}

function showBar(lever: string, from: number, to: number, reading: string): void {
  const { style } = element(`${lever} i`);
  style.marginLeft = `${Math.round(100 * Math.min(from, to))}%`;
  style.width = `${Math.round(100 * Math.abs(to - from))}%`;
  write(`${lever} b`, reading);
}

function signed(value: number): string {
  return value === 0 ? "0" : `${value > 0 ? "+" : "−"}${Math.abs(value)}`;
}
