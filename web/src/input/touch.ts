import { MathUtils } from "three";
import type { Session } from "../net/session";
import { createElement, element } from "../page/dom";
import type { AircraftInfo } from "../protocol.generated";
import type { Input } from "./input";
import { type AxisBinding, axisResponse, type PadAction, type StickAxis } from "./layouts";
import { leverAt } from "./pilot-controls";

/** What the hints and the help call each control. */
export const TOUCH_NAMES: Partial<Record<PadAction, string>> = {
  noseDown: "Stick ↑",
  noseUp: "Stick ↓",
  rollLeft: "Stick ←",
  rollRight: "Stick →",
  yawLeft: "Rudder ←",
  yawRight: "Rudder →",
  throttleUp: "Power ↑",
  throttleDown: "Power ↓",
  flapsUp: "Flaps −",
  flapsDown: "Flaps +",
  trimDown: "Trim −",
  trimUp: "Trim +",
  gear: "Gear",
  airbrake: "Airbrake",
  brake: "Brake",
  restart: "↺",
  pause: "▷",
  help: "?",
};

/** A thumb travels only a centimetre, so the middle of the travel is made fine. */
const RESPONSE: AxisBinding = { control: "", inverted: false, deadZone: 0.04, curve: 0.65 };
const KNOB_PX = 44;

const BUTTONS: [PadAction, (aircraft: AircraftInfo) => boolean][] = [
  ["airbrake", (aircraft) => aircraft.has_airbrake],
  ["flapsUp", (aircraft) => aircraft.has_flaps],
  ["flapsDown", (aircraft) => aircraft.has_flaps],
  ["gear", (aircraft) => aircraft.gear_retracts],
  ["trimDown", () => true],
  ["trimUp", () => true],
  ["brake", (aircraft) => !aircraft.launcher],
];

/** A stick, a rudder bar, a throttle lever and buttons. They show on a touch screen, until another device is used. */
export class TouchControls {
  private readonly root = createElement("section");
  private readonly throttle = pad("throttle", "Power");

  constructor(
    private readonly session: Session,
    private readonly input: Input,
  ) {
    const [stick, rudder] = [pad("stick", "Stick"), pad("rudder", "Rudder")];
    this.springToCentre(stick, "roll", "pitch");
    this.springToCentre(rudder, "yaw");
    this.slideThrottle();
    const buttons = createElement(
      "div",
      "buttons",
      ...BUTTONS.map(([action, isFitted]) => this.button(action, isFitted)),
    );
    Object.assign(this.root, { id: "touch", ariaLabel: "Touch controls" });
    this.root.append(this.throttle, buttons, rudder, stick);
    this.root.addEventListener("contextmenu", (event) => event.preventDefault()); // from a long press
    element("#hud").append(this.root);

    addEventListener("pointerdown", ({ pointerType }) => pointerType === "touch" && input.use("touch"));
    input.on("rebound", () => this.show());
    session.on("snapshot", () => this.show());
    if (matchMedia("(pointer: coarse)").matches) input.use("touch");
  }

  private show(): void {
    const { own, followed, latest } = this.session;
    const state = latest?.pilots.find(({ pilot_id }) => pilot_id === own?.pilot_id);
    const isShown = this.input.lastUsed === "touch" && own !== undefined && own === followed;
    document.body.classList.toggle("touch", isShown);
    if (!isShown || !state) return;
    const { engines, launcher, max_throttle } = own.aircraft;
    this.throttle.toggleAttribute("hidden", !engines.length && !launcher);
    placeKnob(this.throttle, 0, 1 - 2 * leverAt(state.sample.controls.throttle, max_throttle));
  }

  /** The deflection counts from where the finger lands, so that landing off centre gives no jolt. */
  private springToCentre(area: HTMLElement, across: StickAxis, down?: StickAxis): void {
    const deflect = (x: number, y: number) => {
      this.input.touch.stick[across] = axisResponse(across, RESPONSE, x);
      if (down) this.input.touch.stick[down] = axisResponse(down, RESPONSE, y);
      placeKnob(area, x, y);
    };
    const moved = (now: PointerEvent, first: PointerEvent) => {
      const share = (px: number) => MathUtils.clamp(px / ((area.clientWidth - KNOB_PX / 2) / 2), -1, 1);
      deflect(share(now.x - first.x), down ? share(now.y - first.y) : 0);
    };
    followFinger(area, moved, () => deflect(0, 0));
  }

  private slideThrottle(): void {
    const { touch } = this.input;
    const moved = ({ y }: PointerEvent) => {
      const { top, bottom } = this.throttle.getBoundingClientRect();
      touch.throttle = MathUtils.clamp(MathUtils.inverseLerp(bottom - KNOB_PX / 2, top + KNOB_PX / 2, y), 0, 1);
      touch.isOnThrottle = true;
    };
    followFinger(this.throttle, moved, () => {
      touch.isOnThrottle = false;
    });
  }

  private button(action: PadAction, isFitted: (aircraft: AircraftInfo) => boolean): HTMLElement {
    const { input, session } = this;
    const button = Object.assign(createElement("button", action, TOUCH_NAMES[action] ?? ""), { tabIndex: -1 });
    const pressed = (now: PointerEvent, first: PointerEvent) => {
      input.touch.held.add(action);
      if (now === first && action !== "brake" && action !== "freeLook") input.emit(action, undefined);
    };
    followFinger(button, pressed, () => input.touch.held.delete(action));
    session.on("follow", ({ aircraft }) => button.toggleAttribute("hidden", !isFitted(aircraft)));
    return button;
  }
}

function pad(name: string, label: string): HTMLElement {
  return createElement("div", `pad ${name}`, createElement("i", "", label));
}

/** Right and down, each from -1 to 1. */
function placeKnob({ style }: HTMLElement, x: number, y: number): void {
  style.setProperty("--x", x.toFixed(2));
  style.setProperty("--y", y.toFixed(2));
}

/** Follows the first finger that lands on `area`, wherever it goes, until it lifts. */
function followFinger(area: HTMLElement, moved: (now: PointerEvent, first: PointerEvent) => void, lifted: () => void) {
  let first: PointerEvent | undefined;
  area.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    if (first) return;
    first = event;
    area.setPointerCapture(event.pointerId);
    area.classList.add("held");
    moved(event, first);
  });
  area.addEventListener("pointermove", (event) => event.pointerId === first?.pointerId && moved(event, first));
  // On the window, which hears of it even if the area was hidden meanwhile.
  for (const name of ["pointerup", "pointercancel"] as const) {
    addEventListener(name, (event) => {
      if (event.pointerId !== first?.pointerId) return;
      first = undefined;
      area.classList.remove("held");
      lifted();
    });
  }
}
