"""One exported trainer's steps a second in C, JavaScript and C#, as a ratio to JSBSim's in the same run.

Run: python benchmarks/exports.py. It needs gcc, Node.js and Mono.
"""

import gzip
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import jsbsim
from speed import PEERS, compared, jsbsim_round, processor

STEPS, WARMING_ROUNDS = 5000, 40
# Each takes STEPS steps, one to a call, for each line that it is sent, and answers with a line.
C = """
#include <stdio.h>
#include "aircraft.h"
int main(void) {
  aircraft_simulation sim;
  aircraft_init(&sim);
  for (; getchar() != EOF; puts(""), fflush(stdout)) for (int n = 0; n < STEPS; n++) aircraft_step(&sim, 1);
}
"""
JAVASCRIPT = """
import { Simulation } from "./aircraft.mjs";
const sim = new Simulation();
process.stdin.on("data", () => { for (let n = 0; n < STEPS; n++) sim.step(); console.log(); });
"""
CSHARP = """
class Program { static void Main() {
  var sim = new Hingeline.Simulation();
  for (; System.Console.ReadLine() != null; System.Console.WriteLine()) for (int n = 0; n < STEPS; n++) sim.step();
} }
"""
CASES = {
    "c": ("main.c", C, "gcc -std=c99 -O2 main.c aircraft.c -lm -o main", "./main"),
    "js": ("main.mjs", JAVASCRIPT, "node --check main.mjs", "node main.mjs"),
    "csharp": ("Main.cs", CSHARP, "mcs -optimize Main.cs Aircraft.cs", "mono Main.exe"),
}


def exported_round(process: "subprocess.Popen[bytes]") -> Callable[[], int]:
    def run() -> int:
        assert process.stdin and process.stdout
        process.stdin.write(b"\n")
        process.stdout.readline()
        return STEPS

    return run


def main() -> None:
    jsbsim.FGJSBBase().debug_lvl = 0
    print(processor())
    for language, (name, text, build, command) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [sys.executable, "-m", "hingeline", "export", "trainer", "--to", language, "-o", folder], check=True
            )
            Path(folder, name).write_text(text.replace("STEPS", str(STEPS)), encoding="utf-8")
            subprocess.run(build.split(), cwd=folder, check=True)
            pipe = subprocess.PIPE
            with subprocess.Popen(command.split(), 0, cwd=folder, stdin=pipe, stdout=pipe) as process:
                ours = exported_round(process)
                for _ in range(WARMING_ROUNDS):
                    ours()
                our_rate, peer_rate, ratio = compared(ours, jsbsim_round(*PEERS["trainer"], folder))
            print(f"{language:7}{our_rate:10,.0f} steps/s = {ratio:4.1f} x JSBSim's c172p ({peer_rate:,.0f})")
            if language == "js":
                print(
                    f"aircraft.mjs zips to {len(gzip.compress(Path(folder, 'aircraft.mjs').read_bytes())) / 1e3:.0f} kB"
                )


if __name__ == "__main__":
    main()
