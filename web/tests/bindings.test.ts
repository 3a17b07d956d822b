import { deepEqual, equal, ok } from "node:assert/strict";
import { describe, it } from "node:test";
import VERSION_1 from "../../tests/samples/controls-v1.json";
import { Bindings, hasNewerSavedBindings } from "../src/input/bindings";
import { Device } from "../src/input/device";
import { DEFAULT_KEYS } from "../src/input/keyboard";
import { controlName } from "../src/input/labels";
import { defaultLayout } from "../src/input/layouts";
import { makeGamepad, memoryStorage, openTab, XBOX } from "./page";

const KEY = "hingeline.controls";
const JOYSTICK = "Extreme 3D (Vendor: 046d Product: c215)";

function openWith(text?: string) {
  const storage = memoryStorage(text === undefined ? {} : { [KEY]: text });
  openTab(storage);
  return { bindings: new Bindings(() => {}), stored: () => JSON.parse(storage.getItem(KEY) ?? "") };
}

const device = (id = JOYSTICK, axes = 10) => new Device(id, makeGamepad(id, Array(axes).fill(0)));

describe("bindings", () => {
  it("take a key from its former action, and store only the changes", () => {
    const { bindings, stored } = openWith();
    deepEqual(bindings.bindKey("rollRight", 0, "KeyF"), ["flapsDown"]);
    deepEqual([bindings.actionOf("KeyF"), bindings.actionOf("KeyD")], ["rollRight", undefined]);
    deepEqual(stored(), { version: 1, keys: { flapsDown: [], rollRight: ["KeyF", "ArrowRight"] }, layouts: {} });
    bindings.reset();
    deepEqual([bindings.actionOf("KeyF"), stored().keys], ["flapsDown", {}]);
  });

  it("take an axis from its former use, but share it with free look", () => {
    const [{ bindings }, stick] = [openWith(), device()];
    deepEqual(bindings.bindAxis(stick, "pitch", { control: "a5", inverted: true }), { axes: ["yaw"], actions: [] });
    deepEqual(bindings.bindAxis(stick, "lookUp", { control: "a5", inverted: false }), { axes: [], actions: [] });
    deepEqual(bindings.bindButton(stick, "gear", "a5+"), { axes: ["pitch"], actions: [] });
    bindings.reset(stick);
    deepEqual(bindings.layoutOf(stick), defaultLayout(stick));
  });

  it("name a device and its controls as its maker does", () => {
    const [stick, pad] = [device(), device(XBOX, 4)];
    deepEqual([stick.name, pad.name], ["Extreme 3D", "Xbox Wireless Controller"]);
    deepEqual(
      [controlName(stick, "a5"), controlName(stick, "y9-"), controlName(stick, "b0")],
      ["Axis 6", "Hat ↑", "Button 1"],
    );
    deepEqual([controlName(pad, "a1+"), controlName(pad, "b7")], ["Left stick ↓", "RT"]);
  });
});

describe("stored bindings", () => {
  it("of version 1 are read whole, and are kept when another is added", () => {
    const { bindings, stored } = openWith(JSON.stringify(VERSION_1));
    deepEqual([bindings.keysOf("noseUp"), bindings.keysOf("gear")], [["KeyI", "ArrowDown"], []]);
    equal(bindings.actionOf("KeyW"), "noseDown");
    deepEqual(bindings.layoutOf(device()), VERSION_1.layouts[JOYSTICK]);
    bindings.bindKey("rollRight", 0, "KeyJ");
    deepEqual(stored(), { ...VERSION_1, keys: { ...VERSION_1.keys, rollRight: ["KeyJ", "ArrowRight"] } });
    ok(!hasNewerSavedBindings());
  });

  it("keep a key that has since become another action's default", () => {
    const { bindings } = openWith(JSON.stringify({ version: 1, keys: { mute: ["Comma"] } }));
    deepEqual([bindings.actionOf("Comma"), bindings.actionOf("Period")], ["mute", "brakeRight"]);
  });

  it("of a newer version are neither read nor overwritten", () => {
    const newer = { ...VERSION_1, version: 2 };
    const { bindings, stored } = openWith(JSON.stringify(newer));
    deepEqual(bindings.keysOf("noseUp"), DEFAULT_KEYS.noseUp);
    bindings.bindKey("rollRight", 0, "KeyJ");
    deepEqual([bindings.actionOf("KeyJ"), bindings.isSaved, hasNewerSavedBindings()], ["rollRight", false, true]);
    deepEqual(stored(), newer);
  });

  const corrupt = {
    version: 1,
    keys: { noseUp: ["KeyI"], noseDown: 7, rollLeft: [null], unknown: ["KeyD"] },
    layouts: { a: null, b: { axes: { pitch: { control: "a1", deadZone: "wide" } }, buttons: [3] } },
  };
  for (const [fault, text, noseUp] of [
    ["corrupt", JSON.stringify(corrupt), "KeyI"],
    ["truncated", '{"version": 1, "ke', "KeyS"],
  ]) {
    it(`that are ${fault} leave working controls`, () => {
      const { bindings } = openWith(text);
      const keys = (["noseDown", "noseUp", "rollLeft", "rollRight"] as const).map(
        (action) => bindings.keysOf(action)[0],
      );
      deepEqual(keys, ["KeyW", noseUp, "KeyA", "KeyD"]);
      equal(bindings.layoutOf(device("b", 1)).axes.pitch, undefined);
      bindings.bindKey("rollRight", 0, "KeyJ");
      deepEqual([bindings.actionOf("KeyJ"), bindings.isSaved], ["rollRight", true]);
    });
  }
});
