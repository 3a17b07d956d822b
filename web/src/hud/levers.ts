import { MathUtils } from "three";
import { createElement, element, setAttribute } from "../page/dom";
import type { AircraftInfo } from "../protocol.generated";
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

/** The engines, throttle, flaps, trim, gear and brakes. */
export class LeverPanel {
  private readonly throttle = new Bar("#throttle", "Throttle", 0, 110);
  private readonly flaps = new Bar("#flaps", "Flaps");
  private readonly trim = new Bar("#trim", "Trim", -100, 100);
  private readonly gear = new Meter("#gear", "Gear");
  private readonly brake = new Meter("#brake", "Brakes");
  private readonly airbrake = new Meter("#airbrake", "Airbrake");
  private engines: Bar[] = [];

  setAircraft(aircraft: AircraftInfo): void {
    const { engines } = aircraft;
    this.engines = engines.map((engine, k) => {
      const name = engines.length > 1 ? `Rpm ${k + 1}` : "Rpm";
      const row = createElement("p", "bar", name, createElement("span", "", createElement("i")), createElement("b"));
      const label = engines.length > 1 ? `Engine ${k + 1} rpm` : "Engine rpm";
      return new Bar(row, label, 0, Math.round(1.5 * (engine.is_jet ? 100 : engine.max_rpm)));
    });
    element("#engines").replaceChildren(...this.engines.map((engine) => engine.root));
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
      bar?.root.classList.toggle("hot", fraction > 1.02);
    });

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
