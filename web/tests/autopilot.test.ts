import { deepEqual, equal } from "node:assert/strict";
import { describe, it } from "node:test";
import { AutopilotRequests } from "../src/hud/autopilot";
import { METRIC } from "../src/hud/units";
import type { LeverOverride } from "../src/input/pilot-controls";
import type { AutopilotStatus, SetAutopilot } from "../src/protocol.generated";
import { makeAutopilot, near } from "./samples";

const FOOT_M = 0.3048;

function requestsWith(status: Partial<AutopilotStatus>) {
  const sent: SetAutopilot[] = [];
  const requests = new AutopilotRequests((request) => sent.push(request));
  requests.update(makeAutopilot(status), 0);
  return { requests, sent };
}

describe("requests to the autopilot", () => {
  it("add up, though stale snapshots come between the clicks", () => {
    const stale = { targets_si: { altitude: 1700 * FOOT_M } };
    const { requests, sent } = requestsWith(stale);
    for (let click = 0; click < 5; click++) {
      requests.stepTarget("altitude", 1);
      requests.update(makeAutopilot(stale), 0);
    }
    near(
      sent.map(({ target_si }) => (target_si ?? 0) / FOOT_M),
      [1800, 1900, 2000, 2100, 2200],
    );
    near(requests.targetSi("altitude"), 2200 * FOOT_M);
    requests.update(makeAutopilot({ targets_si: { altitude: 600 } }), 5);
    equal(requests.targetSi("altitude"), 600);
  });

  it("wait for the server's target if the hold has only just been switched on", () => {
    const { requests, sent } = requestsWith({});
    requests.toggle("altitude");
    requests.stepTarget("altitude", 1);
    requests.stepTarget("altitude", 1);
    equal(sent.length, 1);
    requests.update(makeAutopilot({ targets_si: { altitude: 1640 * FOOT_M } }), 1);
    near(sent.at(-1)?.target_si, 1800 * FOOT_M);
  });

  it("switch on and off again with two quick presses", () => {
    const { requests, sent } = requestsWith({});
    requests.toggle("land");
    requests.toggle("land");
    deepEqual(
      sent.map(({ on }) => on),
      [true, false],
    );
  });

  it("step to round figures in the units shown", () => {
    const { requests } = requestsWith({ targets_si: { altitude: 510, airspeed: 152 / 3.6, heading: 0.01 } });
    requests.units = METRIC;
    requests.stepTarget("altitude", -1);
    requests.stepTarget("airspeed", 1);
    requests.stepTarget("heading", 1);
    near(requests.targetSi("altitude"), 500);
    near(requests.targetSi("airspeed"), 155 / 3.6);
    near(requests.targetSi("heading"), (5 * Math.PI) / 180);
  });

  const holds = { targets_si: { altitude: 500, airspeed: 50, heading: 0 }, phase: "cruise" };
  const overrides: [name: string, Partial<AutopilotStatus>, LeverOverride, off: string[]][] = [
    ["the throttle", holds, { lever: "throttle", direction: 1 }, ["airspeed"]],
    ["the trim", holds, { lever: "trim", direction: 1 }, ["altitude"]],
    ["a glider's trim", { ...holds, unfitted: ["altitude"] }, { lever: "trim", direction: 1 }, ["airspeed"]],
    ["the throttle in an autoland", { is_landing: true }, { lever: "throttle", direction: 1 }, ["land"]],
    ["more throttle in a take-off", { ...holds, phase: "takeoff" }, { lever: "throttle", direction: 1 }, []],
    [
      "less throttle in a take-off",
      { ...holds, phase: "takeoff" },
      { lever: "throttle", direction: -1 },
      ["altitude", "airspeed"],
    ],
  ];
  for (const [name, status, override, off] of overrides) {
    it(`switch off ${off.join(" and ") || "nothing"} for ${name}`, () => {
      const { requests, sent } = requestsWith(status);
      requests.override(override);
      requests.override(override);
      deepEqual(
        sent.map((request) => [request.switch, request.on]),
        off.map((each) => [each, false]),
      );
    });
  }
});
