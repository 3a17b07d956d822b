import { deepEqual, equal, ok } from "node:assert/strict";
import { describe, it } from "node:test";
import { type Axis, type AxisBinding, axisResponse } from "../src/input/layouts";
import { type LeverOverride, slewStick } from "../src/input/pilot-controls";
import type { ControlSample } from "../src/protocol.generated";
import { HAT, TestPage } from "./page";
import { makeAircraft, makeAutopilot, makeSample, near } from "./samples";

const JET = makeAircraft({ max_throttle: 1.1, gear_retracts: true, has_airbrake: true });
const JOYSTICK = "Extreme 3D (Vendor: 046d Product: c215)";
/** Numbered by HID usage. The slider is closed at 1. */
const joystickAxes = (slider: number) => [0, 0, 0, 0, 0, 0, slider, 0, 0, HAT.centred];

describe("keys", () => {
  it("move the stick a little for a tap, and need a second press for the afterburner", () => {
    const page = new TestPage(JET);
    const tapped = page.fly(0.1, "KeyS", "Space");
    ok(tapped.pitch > 0 && tapped.pitch < 0.03);
    near(tapped.throttle, 0.01);
    const held = page.fly(3, "KeyS", "Space");
    deepEqual([held.pitch, held.throttle], [1, 1]);
    const pressedAgain = page.fly(0.4, "KeyW", "Space");
    ok(pressedAgain.pitch < 0);
    near(pressedAgain.throttle, 1.1);
  });

  it("leave the throttle where it is, and brake once it is closed", () => {
    const page = new TestPage();
    const levers = ({ throttle, brake }: ControlSample) => [throttle, brake];
    equal(page.fly().brake, 1);
    page.fly(1, "Space");
    near(levers(page.fly(1)), [0.5, 0]);
    near(levers(page.fly(0.5, "KeyV")), [0.25, 0]);
    deepEqual(levers(page.fly(1, "KeyV")), [0, 1]);
    equal(page.fly().brake, 0);
  });

  it("go by position, are ignored with Ctrl, and are released when the window loses the focus", () => {
    const page = new TestPage();
    page.tab.dispatch("keydown", { code: "KeyD", key: "d", ctrlKey: true });
    equal(page.fly(0.5).roll, 0);
    page.tab.dispatch("keydown", { code: "KeyA", key: "q" }); // as on AZERTY
    ok(page.fly(0.5).roll < -0.3);
    equal(page.controls.yaw, 0);
    equal(page.input.keyName("rollLeft"), "Q");
    page.tab.dispatch("blur");
    equal(page.fly(0.5).roll, 0);
  });

  it("move the flaps by notches, and only the levers that the aircraft has", () => {
    const page = new TestPage();
    const flaps = ["KeyF", "KeyF", "KeyF", "KeyF", "KeyR"].map((code) => page.fly(0.1, code).flaps);
    near(flaps, [1 / 3, 2 / 3, 1, 1, 2 / 3]);
    const levers = ({ gear, airbrake }: ControlSample) => [gear, airbrake];
    deepEqual(levers(page.fly(0.1, "KeyG", "KeyB")), [1, 0]);
    deepEqual(levers(new TestPage(JET).fly(0.1, "KeyG", "KeyB")), [0, 1]);
  });

  it("move the stick alike at any snapshot rate", () => {
    const slewed = (from: number, target: number, steps: number) =>
      Array.from({ length: steps }).reduce<number>((at) => slewStick("pitch", at, target, 1, 0.6 / steps), from);
    near(slewed(0, 1, 1), 0.2 * Math.expm1(0.6));
    near(slewed(0, 1, 72), slewed(0, 1, 1));
    near(slewed(0.9, 0, 72), slewed(0.9, 0, 1));
    near(slewed(0.9, -1, 72), slewed(0.9, -1, 1));
  });

  it("start a new flight from the server's levers", () => {
    const page = new TestPage();
    page.fly(1, "Space", "KeyD");
    page.flightNumber++;
    page.controls = makeSample({ throttle: 0.7, trim: 0.1 }).controls;
    deepEqual(page.fly(), makeSample({ throttle: 0.7, trim: 0.1 }).controls);
  });
});

describe("joysticks", () => {
  it("fly together with a throttle, pedals and the keys", () => {
    const page = new TestPage(JET);
    const stick = page.plug(JOYSTICK, joystickAxes(-1));
    const throttle = page.plug("TWCS Throttle", [0, 0, 0]);
    const pedals = page.plug("Rudder Pedals", [-1, -1, 0]);
    page.fly();
    throttle.move(2, -0.5); // its first report
    stick.move(1, -1);
    pedals.move(2, 1);
    const now = page.fly(0.2);
    deepEqual([now.pitch, now.roll, now.yaw, now.throttle, now.brake], [-1, 0, 1, 0, 1]);

    throttle.move(2, -0.72);
    deepEqual([page.fly().throttle, page.controls.brake], [1, 0]); // in the detent
    throttle.move(2, -1);
    near(page.fly().throttle, 1.1);
    page.fly(1, "KeyV");
    throttle.move(2, -0.96); // jitter
    near(page.fly(0.2).throttle, 0.6);
    stick.move(6, 1);
    equal(page.fly().throttle, 0);

    stick.move(9, HAT.down);
    near(page.fly().trim, now.trim + 0.015);
    stick.move(9, HAT.up);
    stick.hold(1);
    near(page.fly().trim, now.trim + 0.015);
    deepEqual(page.input.look(), { right: 0, up: 1 });

    page.plug("Unknown levers", [1, 1]);
    deepEqual([page.fly().pitch, page.controls.roll], [-1, 0]);
  });

  it("brake each side by its toe brake or its key", () => {
    const page = new TestPage();
    const pedals = page.plug("Rudder Pedals", [-1, -1, 0]);
    page.fly();
    const [device] = page.input.gamepads.devices;
    if (device) page.input.bindings.bindAxis(device, "brakeRight", { control: "a1", inverted: false });
    const sides = (controls: ControlSample) => [controls.brake_left, controls.brake_right];
    deepEqual(sides(page.fly(0.1, "Comma")), [1, 0]);
    pedals.move(1, 1);
    deepEqual(sides(page.fly()), [0, 1]);
  });

  const byUsage = joystickAxes(0);
  const throttleOnZ: [name: string, axes: number[], twist?: number][] = [
    ["T.Flight Hotas X (Vendor: 044f Product: b108)", byUsage, 5],
    ["Thrustmaster T.Flight Hotas X (Vendor: 044f Product: b108)", Array(7).fill(0), 3],
    ["044f-b68d-T.Flight Hotas One", byUsage, 5],
    ["Saitek Saitek X52 Flight Control System", Array(11).fill(0), 5],
    ["CH PRODUCTS CH FIGHTERSTICK USB", Array(5).fill(0)],
  ];
  for (const [name, axes, twist] of throttleOnZ) {
    it(`have the throttle on axis 2: ${name}`, () => {
      const page = new TestPage(JET);
      const stick = page.plug(name, axes);
      stick.move(2, -1);
      page.fly();
      stick.move(2, 1);
      equal(page.fly().throttle, 0);
      stick.move(2, -0.72);
      stick.move(twist ?? 3, 1);
      deepEqual([page.fly().throttle, page.controls.yaw], [1, twist ? 1 : 0]);
    });
  }
});

describe("the speed hold", () => {
  function holdingSpeed() {
    const page = new TestPage(JET);
    const overrides: LeverOverride[] = [];
    const stick = page.plug(JOYSTICK, joystickAxes(1));
    page.fly();
    stick.move(6, -0.5);
    page.fly();
    page.input.on("override", (override) => overrides.push(override));
    page.autopilot = makeAutopilot({ targets_si: { airspeed: 100 }, phase: "cruise", held: ["throttle"] });
    page.controls.throttle = 0.4;
    near(page.fly(0.3).throttle, 0.4);
    return { page, stick, overrides };
  }

  it("is overridden by a throttle lever, but not by its jitter", () => {
    const { page, stick, overrides } = holdingSpeed();
    stick.move(6, -0.51);
    page.fly(0.3);
    deepEqual(overrides, []);
    stick.move(6, 1);
    page.fly();
    deepEqual(overrides, [{ lever: "throttle", direction: -1 }]);
    page.autopilot = makeAutopilot();
    equal(page.fly().throttle, 0);
  });

  it("is overridden by the throttle key", () => {
    const { page, overrides } = holdingSpeed();
    page.fly(0.1, "Space");
    deepEqual(overrides, [{ lever: "throttle", direction: 1 }]);
  });
});

describe("an axis's response", () => {
  const binding = { control: "a0", inverted: false, deadZone: 0.2, curve: 0 };
  const response = (axis: Axis, changes: Partial<AxisBinding>, ...positions: number[]) =>
    positions.map((position) => axisResponse(axis, { ...binding, ...changes }, position));

  it("is zero in a stick's dead zone, and reaches full deflection", () => {
    near(response("roll", {}, -1, -0.6, -0.2, 0.1, 0.6, 1), [-1, -0.5, 0, 0, 0.5, 1]);
    near(response("roll", { inverted: true }, 0.6), -0.5);
  });

  it("blends from a line to a cubic", () => {
    near(response("roll", { curve: 1 }, -0.6, 1), [-0.125, 1]);
    near(response("roll", { curve: 0.5 }, 0.6), (0.5 + 0.125) / 2);
  });

  it("has a lever's dead zones at its ends", () => {
    near(response("throttle", {}, -1, -0.8, 0, 0.8, 1), [0, 0, 0.5, 1, 1]);
  });
});
