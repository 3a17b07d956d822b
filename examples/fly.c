// Takes off, and prints the instruments as it climbs.
//
//     hingeline export trainer --to c -o exported
//     cc -O2 -Iexported examples/fly.c exported/aircraft.c -lm -o fly && ./fly
#include <stdio.h>

#include "aircraft.h"

int main(void) {
  aircraft_simulation sim;
  aircraft_init(&sim);
  aircraft_start start = aircraft_default_start();
  start.parked = true;
  aircraft_reset(&sim, start);
  sim.controls.throttle = 1;

  const aircraft_axes godot = {'y', 'r', 1};
  for (int frame = 0; frame <= 60 * 60; frame++) {
    const aircraft_instruments now = aircraft_read_instruments(&sim);
    const bool is_fast_enough = now.indicated_airspeed > 1.15 * AIRCRAFT_STALL_SPEED;
    const double path = now.pitch - now.alpha;  // the angle of climb
    sim.controls.pitch = is_fast_enough || !sim.state.on_ground ? 3 * (0.12 - path) - sim.state.rates_body[1] : 0;
    sim.controls.roll = -2 * now.bank;
    sim.controls.yaw = -3 * sim.state.rates_body[2];
    aircraft_advance(&sim, 1.0 / 60);

    aircraft_poses poses;  // a game would set these on its model
    aircraft_find_poses(&sim, godot, &poses);
    if (frame % 600 == 0) {
      printf("%2.0f s: %2.0f m/s, at y = %.0f m\n", sim.state.time, now.indicated_airspeed, poses.root.position[1]);
    }
  }
  return sim.state.crashed != 0;
}
