"""Runs the same calls on an exported aircraft in each language. A call gives a list of numbers."""

import math

import numpy as np

from hingeline.compiler.specialise import numbers_in
from hingeline.export.languages import LANGUAGES, source_files
from hingeline.export.program import START_DEFAULTS
from hingeline.export.snapshots import snapshot_header, variable_keys
from hingeline.simulation.core import core_of
from tests.support.toolchains import run_c, run_csharp, run_node

RESTORE, STEP, RESET, ADVANCE, MIX, POSES, INSTRUMENTS, TO_NED, SNAPSHOT = range(9)
READINGS = ("indicated_airspeed", "heading", "bank", "alpha", "height", "load_factor", "mach")

# Each line of calls.txt is a call's number and its arguments.
_JAVASCRIPT = f"""
import {{ readFileSync }} from "node:fs";
import {{ EngineAxes, Simulation }} from "./aircraft.mjs";
const sim = new Simulation();
for (const line of readFileSync("calls.txt", "utf8").trim().split("\\n")) {{
  const [call, , ...x] = line.split(" ").map(Number);
  const axes = [x[0] ? "z" : "y", x[1] ? "left" : "right", x[2]];
  const start = {list(START_DEFAULTS)}.map((name, n) => [name, Number.isNaN(x[n]) ? null : x[n]]);
  const flat = (t) => [...t.position, ...t.quaternion_xyzw, ...t.scale];
  console.log([
    () => {{ try {{ sim.restore(x); return [0]; }} catch {{ return [1]; }} }},
    () => [sim.step(x[0]) ?? 0], () => [+sim.reset(Object.fromEntries(start))],
    () => [sim.advance(x[0])], () => [sim.mix(x[0]) ?? 0],
    (poses = sim.poses(...axes)) => [poses.root, poses.body, ...poses.nodes].flatMap(flat)
      .concat(poses.weights.map((key) => key.weight)),
    () => {list(READINGS)}.map((name) => sim.instruments[name]),
    (engine = new EngineAxes(...axes)) => [...engine.point_to_ned(x.slice(3)), ...engine.from_ned(x.slice(3))],
    () => sim.snapshot(),
  ][call]().join(" "));
}}
"""
_C = f"""
#include <stdio.h>
#include <string.h>
#include "aircraft.h"
static void put(const void *x, size_t bytes) {{ for (size_t n = 0; n < bytes / 8; n++) printf("%.17g ", ((const double *)x)[n]); }}
int main(void) {{
  static aircraft_simulation sim;
  static aircraft_poses poses;
  static double x[2 * AIRCRAFT_SNAPSHOT_SIZE];
  FILE *calls = fopen("calls.txt", "r");
  aircraft_init(&sim);
  for (int call, count; fscanf(calls, "%d %d", &call, &count) == 2; puts("")) {{
    for (int n = 0; n < count; n++) if (fscanf(calls, "%lf", x + n) != 1) return 1;
    aircraft_axes axes = {{ x[0] ? 'z' : 'y', x[1] ? 'l' : 'r', x[2] }};
    aircraft_start start = aircraft_default_start();
    {" ".join(f"if (x[{n}] == x[{n}]) {{ start.{name} = x[{n}]; }}" for n, name in enumerate(START_DEFAULTS))}
    aircraft_instruments now = aircraft_read_instruments(&sim);
    if (call == 0) printf("%d", !aircraft_restore(&sim, x, count));
    if (call == 1) aircraft_step(&sim, (int)x[0]);
    if (call == 2) printf("%d", aircraft_reset(&sim, start));
    if (call == 3) printf("%d", aircraft_advance(&sim, x[0]));
    if (call == 4) aircraft_mix(&sim, x[0]);
    if (call == 5) aircraft_find_poses(&sim, axes, &poses), put(&poses, 80 * (2 + AIRCRAFT_NODES)), put(poses.weights, 8 * AIRCRAFT_WEIGHTS);
    if (call == 6) {", ".join(f"put(&now.{name}, 8)" for name in READINGS)};
    if (call == 7) aircraft_point_to_ned(axes, x + 3, x), aircraft_from_ned(axes, x + 3, x + 3), put(x, 48);
    if (call == 8) aircraft_snapshot(&sim, x), put(x, 8 * AIRCRAFT_SNAPSHOT_SIZE);
  }}
  return 0;
}}
"""  # noqa: E501
_CSHARP = f"""
using System; using System.Linq; using Hingeline;
class Program {{
  static void Put(params double[] xs) {{ foreach (var x in xs) Console.Write(x.ToString("G17") + " "); }}
  static void Main() {{
    System.Threading.Thread.CurrentThread.CurrentCulture = System.Globalization.CultureInfo.InvariantCulture;
    var sim = new Simulation();
    foreach (var line in System.IO.File.ReadAllLines("calls.txt")) {{
      var all = line.Split(' ').Select(double.Parse).ToArray();
      double call = all[0]; double[] x = all.Skip(2).ToArray();
      var axes = call == 5 || call == 7 ? new EngineAxes(x[0] > 0 ? "z" : "y", x[1] > 0 ? "left" : "right", x[2]) : null;
      if (call == 0) try {{ sim.restore(x); Put(0); }} catch (ArgumentException) {{ Put(1); }}
      if (call == 1) sim.step((int)x[0]);
      if (call == 2) Put(sim.reset(x[0] > 0, {", ".join(f"{name}: x[{n}]" for n, name in enumerate(START_DEFAULTS) if n)}) ? 1 : 0);
      if (call == 3) Put(sim.advance(x[0]));
      if (call == 4) sim.mix(x[0]);
      if (call == 5) {{
        var poses = sim.poses(axes);
        foreach (var t in new[] {{ poses.root, poses.body }}.Concat(poses.nodes))
          foreach (var list in new[] {{ t.position, t.quaternion_xyzw, t.scale }}) for (int n = 0; n < list.Length; n++) Put(list[n]);
        foreach (var key in poses.weights) Put(key.weight);
      }}
      if (call == 6) Put({", ".join(f"sim.instruments.{name}" for name in READINGS)});
      if (call == 7) foreach (var v in new[] {{ axes.point_to_ned(x[3], x[4], x[5]), axes.from_ned(x[3], x[4], x[5]) }}) Put(v.x, v.y, v.z);
      if (call == 8) Put(sim.snapshot());
      Console.WriteLine();
    }}
  }}
}}
"""  # noqa: E501


def write_source(program, language, folder, prefix=None):
    for name, text in source_files(program, LANGUAGES[language], prefix).items():
        (folder / name).write_text(text, encoding="utf-8")


def run_calls(program, language, folder, calls):
    """`calls` are tuples of a call and its arguments. A restore gives 1 if it is refused, and a snapshot its values."""
    write_source(program, language, folder)
    spelt = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
    lines = ([str(call), str(len(xs)), *(spelt.get(str(x), repr(float(x))) for x in xs)] for call, *xs in calls)
    (folder / "calls.txt").write_text("".join(" ".join(line) + "\n" for line in lines), encoding="utf-8")
    if language == "js":
        printed = run_node(folder, _JAVASCRIPT)
    elif language == "c":
        printed = run_c(folder, _C, ["aircraft.c"], ("-O0",))
    else:
        printed = run_csharp(folder, _CSHARP, ["Aircraft.cs"])
    results = [np.array(line.split(), float) for line in printed.splitlines()]
    return [x[4::2] if call[0] == SNAPSHOT else x for call, x in zip(calls, results, strict=True)]


def rows_of(sim):
    """The state of a Python simulation's first aircraft, as an export's variables start."""
    return numbers_in(core_of(sim).batch.data[:, 0])


def snapshot_of(program, sim):
    own = np.concatenate([rows_of(sim), numbers_in(sim.world.packed()[0])])
    values = np.concatenate([own, program.variables.numbers()[len(own) : program.lasting_size]])
    return np.concatenate([snapshot_header(program), np.column_stack([variable_keys(program), values]).ravel()])


def reset_call(**start):
    return RESET, *(START_DEFAULTS | start).values()


def assert_same_rows(sim, found, expected, tolerance):
    """Each number is within the tolerance, as a share of its member's size where that is above 1."""
    for field in (field for group in core_of(sim).compiled.fields for field in group if field.rows):
        rows = slice(field.first_row, field.first_row + field.rows)
        scale = max(np.nan_to_num(np.abs(expected[rows])).max(), 1.0)
        if field.name in ("force_body", "moment_body"):  # sums of terms as large as the weight
            scale = max(scale, core_of(sim).airframe.mass * math.sqrt(core_of(sim).airframe.wing_area))
        np.testing.assert_allclose(found[rows], expected[rows], rtol=0, atol=tolerance * scale, err_msg=field.name)
