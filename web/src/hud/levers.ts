import { MathUtils } from "three";
import { createElement, element, setAttribute } from "../page/dom";
import type { AircraftInfo, InstrumentSample } from "../protocol.generated";
import { Meter } from "./meter";
import type { Reading } from "./reading";
import { formatNumber } from "./units";

/** A meter with a bar. */
class Bar extends Meter {
  private readonly fill = this.root.querySelector("i") as HTMLElement;

  /** Both are fractions of the bar's length. */
  span(from: number, to: number): void {
    const percent = (fraction: number) => Math.round(100 * MathUtils.clamp(fraction, 0, 1));
    const [left, right] = [percent(Math.min(from, to)), percent(Math.max(from, to))];
    Object.assign(this.fill.style, { marginLeft: `${left}%`, width: `${right - left}%` });
  }
}

function newBar(name: string, label: string, max: number, min = 0): Bar {
  const row = createElement("p", "bar", name, createElement("span", "", createElement("i")), createElement("b"));
  return new Bar(row, label, min, max);
}

const LOW_SHARE = 0.15;
const [EMPTY_CELL_V, FULL_CELL_V] = [3, 4.2];

/** The fuel and the battery. A bar is hidden where the sample has no such reading. */
class EnergyBars {
  private readonly fuel = newBar("Fuel", "Fuel", 100);
  private readonly charge = newBar("Battery", "Battery charge", 100);
  private readonly voltage: Bar;
  private readonly current = newBar("Amps", "Battery current", 1e4, -1e4);
  private peakCurrentA = 1e-3;

  constructor(private readonly aircraft: AircraftInfo) {
    this.voltage = newBar("Volts", "Battery voltage", 1.5 * FULL_CELL_V * aircraft.battery_cells);
  }

  get roots(): Element[] {
    const { fuel_kg: hasFuel, battery_cells: hasBattery } = this.aircraft;
    const bars = [...(hasFuel ? [this.fuel] : []), ...(hasBattery ? [this.charge, this.voltage, this.current] : [])];
    return bars.map((bar) => bar.root);
  }

  show({ fuel_kg: fuelKg, charge, voltage_v: voltageV, current_a: currentA }: InstrumentSample): void {
    this.fuel.setVisible(fuelKg !== null);
    if (fuelKg !== null) showStore(this.fuel, fuelKg / this.aircraft.fuel_kg);
    // The simple flight models have no battery, and leave its voltage at 0.
    for (const bar of [this.charge, this.voltage, this.current]) bar.setVisible(Boolean(voltageV));
    if (charge === null || voltageV === null || currentA === null) return;
    showStore(this.charge, charge);
    this.voltage.show(voltageV, formatNumber(voltageV, 0.1));
    this.voltage.span(0, MathUtils.inverseLerp(EMPTY_CELL_V, FULL_CELL_V, voltageV / this.aircraft.battery_cells));
    this.peakCurrentA = Math.max(this.peakCurrentA, currentA);
    this.current.show(currentA, formatNumber(currentA, this.peakCurrentA < 100 ? 0.1 : 1));
    this.current.span(0, currentA / this.peakCurrentA);
  }
}

function showStore(bar: Bar, share: number): void {
  bar.show(100 * share, `${formatNumber(100 * share)}%`);
  bar.span(0, share);
  bar.root.classList.toggle("hot", share < LOW_SHARE);
}

/** The engines, fuel and battery, throttle, flaps, trim, gear and brakes. */
export class LeverPanel {
  private readonly throttle = new Bar("#throttle", "Throttle", 0, 110);
  private readonly flaps = new Bar("#flaps", "Flaps");
  private readonly trim = new Bar("#trim", "Trim", -100, 100);
  private readonly gear = new Meter("#gear", "Gear");
  private readonly brake = new Meter("#brake", "Brakes");
  private readonly airbrake = new Meter("#airbrake", "Airbrake");
  private engines: Bar[] = [];
  private energy?: EnergyBars;

  setAircraft(aircraft: AircraftInfo): void {
    const { engines } = aircraft;
    this.engines = engines.map((engine, k) => {
      const name = engines.length > 1 ? `Rpm ${k + 1}` : "Rpm";
      const label = engines.length > 1 ? `Engine ${k + 1} rpm` : "Engine rpm";
      return newBar(name, label, Math.round(1.5 * (engine.is_jet ? 100 : engine.max_rpm)));
    });
    this.energy = new EnergyBars(aircraft);
    element("#engines").replaceChildren(...this.engines.map((engine) => engine.root), ...this.energy.roots);
    this.flaps.setVisible(aircraft.has_flaps);
    this.gear.setVisible(aircraft.gear_retracts);
    this.airbrake.setVisible(aircraft.has_airbrake);
  }

  show({ pilot: { aircraft }, sample: { controls, instruments } }: Reading): void {
    aircraft.engines.forEach(({ is_jet: isJet, max_rpm: maxRpm }, k) => {
      const [bar, fraction] = [this.engines[k], instruments.rpm_shares[k] ?? 0];
      if (isJet) bar?.show(100 * fraction, `${formatNumber(100 * fraction)}%`);
      else bar?.show(maxRpm * fraction, formatNumber(maxRpm * fraction, 10));
      bar?.span(0, fraction);
      bar?.root.classList.toggle("hot", fraction > 1.1);
    });

    this.energy?.show(instruments);

    const isReheat = controls.throttle > 1.001;
    this.throttle.show(100 * controls.throttle, isReheat ? "Reheat" : `${formatNumber(100 * controls.throttle)}%`);
    this.throttle.span(0, controls.throttle / aircraft.max_throttle);
    this.throttle.root.classList.toggle("hot", isReheat);
    this.flaps.show(100 * controls.flaps, controls.flaps ? `${formatNumber(100 * controls.flaps)}%` : "Up");
    this.flaps.span(0, controls.flaps);
    this.trim.show(100 * controls.trim, formatNumber(100 * controls.trim, 1, "+"));
    this.trim.span(0.5, (1 + controls.trim) / 2);

    const out = instruments.gear_extension;
    const gear = out >= 1 ? "down" : out <= 0 ? "up" : "moving";
    this.gear.show(100 * out, gear);
    setAttribute(this.gear.root, "class", gear);
    showLamp(this.brake, Math.max(controls.brake, controls.brake_left, controls.brake_right));
    showLamp(this.airbrake, controls.airbrake);
  }
}

function showLamp(lamp: Meter, fraction: number): void {
  lamp.show(100 * fraction, fraction > 0 ? "on" : "off");
  lamp.root.classList.toggle("on", fraction > 0);
}
