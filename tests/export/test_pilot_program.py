"""The exported pilot, in Node, against the server's, given the same messages."""

import json
import math

import msgspec
import pytest

import hingeline
from hingeline.autopilot.margins import verified_tuning
from hingeline.export.pilot_program import pilot_script
from hingeline.server.choice import WindSetting
from hingeline.server.pilot import Pilot
from hingeline.server.protocol import ControlInput, PilotState, SetAutopilot
from hingeline.simulation.core import core_of
from tests.support.toolchains import run_node

STICKS = {"pitch": 0.0, "roll": 0.0, "yaw": 0.0}
DRIVER = """
import { readFileSync } from "node:fs";
const { layout, script } = JSON.parse(readFileSync("flight.json"));
const { variables: m, routines } = new Function(readFileSync("pilot.js", "ascii"))();
m.set(new Float64Array(new Uint8Array(readFileSync("heights")).buffer), layout.heights);

function write(field, value) {
  if (field.type === "record") for (const name in field.fields) write(field.fields[name], value[name]);
  else if (field.type === "list") field.items.forEach((item, n) => write(item, value[n]));
  else m[field.slot] = field.names ? field.names.indexOf(value) : (value ?? NaN);
}

function read(field) {
  const x = m[field.slot];
  if (field.type === "number") return Number.isNaN(x) ? null : x;
  if (field.type === "flag") return x !== 0;
  if (field.type === "choice") return field.names[x];
  if (field.type === "flags") return field.names.filter((_, n) => x & (1 << n));
  if (field.type === "list") return field.items.map(read);
  const entries = Object.entries(field.fields).map(([name, member]) => [name, read(member)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== null || !field.is_sparse));
}

const names = { start: "restart", input: "take_input", engage: "set_autopilot", wind: "set_wind", steps: "fly" };
for (const [kind, message] of script) {
  write(layout[kind], message);
  routines[names[kind]]();
  routines.read_state();
  console.log(JSON.stringify(read(layout.state)));
}
"""


class Towed(hingeline.PropPhysics):
    axes = ("tow",)

    def thrust_magnitude(self, craft, engine):
        return super().thrust_magnitude(craft, engine) * (1.0 + 0.2 * craft.controls.tow)


class ScriptedPage:
    """Flies the server's pilot, and keeps each message with the state that followed it."""

    def __init__(self, pilot):
        self.pilot, self.script, self.states = pilot, [("start", pilot.start)], [pilot.state(0)]

    def send(self, kind, message):
        pilot = self.pilot
        if kind == "start":
            pilot.start = message
            pilot.restart()
        elif kind == "wind":
            message.apply_to(pilot.simulation.world)
        else:
            {"input": pilot.take_input, "engage": pilot.set_autopilot, "steps": pilot.step}[kind](message)
        self.script.append((kind, message))
        self.states.append(pilot.state(0))

    def fly(self, seconds, flight_number=1, **moved):
        for _ in range(round(2 * seconds)):
            controls = msgspec.structs.replace(self.pilot.sample().controls, **STICKS | moved)
            message = ControlInput(flight_number=flight_number, seen_time_s=0, controls=controls, variant_axes=(0.5,))
            self.send("input", message)
            self.send("steps", 60)
        return self.states[-1]


def assert_close(ours, theirs, path):
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys(), path
        for name in ours:
            assert_close(ours[name], theirs[name], (*path, name))
    else:
        assert theirs == pytest.approx(ours, abs=1e-4), path


@pytest.mark.slow
def test_it_takes_off_and_flies_the_autopilot_as_the_servers_pilot_does(tmp_path):
    world = hingeline.World(terrain=hingeline.landscape())
    sim = hingeline.Simulation(hingeline.load("trainer"), physics=Towed(), world=world)
    code, layout = pilot_script(sim)
    page = ScriptedPage(Pilot(sim))
    page.pilot.cockpit.fit_autopilot(verified_tuning(core_of(sim).compiled))

    page.send("steps", 10)
    page.send("wind", WindSetting(speed_m_s=4, from_deg=300, gustiness=0.2))
    page.fly(1, flight_number=7, throttle=1.0)
    assert page.fly(45, throttle=1.0, brake=0.0).sample.instruments.height_m > 30
    page.send("engage", SetAutopilot(switch="altitude", target_si=200, number=3))
    page.send("engage", SetAutopilot(switch="heading", target_si=-1.0, number=4))
    assert page.fly(30).sample.instruments.heading_rad == pytest.approx(math.tau - 1, abs=0.05)
    assert set(page.fly(0.5, roll=0.4).autopilot.targets_si) == {"altitude"}
    page.send("engage", SetAutopilot(switch="land"))
    assert page.fly(10).autopilot.phase == "pattern"
    page.send("start", "air")
    assert page.fly(2, flight_number=2, pitch=0.1).sample.instruments.altitude_m > 490

    (tmp_path / "pilot.js").write_text(code, "ascii")
    (tmp_path / "heights").write_bytes(world.terrain.heights.tobytes())
    (tmp_path / "flight.json").write_bytes(msgspec.json.encode({"layout": layout, "script": page.script}))
    lines = run_node(tmp_path, DRIVER).splitlines()
    for number, (state, line) in enumerate(zip(page.states, lines, strict=True)):
        msgspec.json.decode(line, type=PilotState)
        assert_close(json.loads(msgspec.json.encode(state)), json.loads(line), (number,))
