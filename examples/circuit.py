"""Take off, fly a circuit and land in a gusty crosswind: python examples/circuit.py [AIRCRAFT]"""

import sys

import hingeline


def fly_circuit(aircraft):
    world = hingeline.World(wind_ned=(-3, 5, 0), turbulence=0.5)
    sim = hingeline.Simulation(aircraft, world=world)
    sim.reset(parked=True)
    autopilot = hingeline.Autopilot(sim, indicated_airspeed=1.6 * sim.stall_speed)

    side = 2.5 * sim.stall_speed**2  # a turn's radius goes with the square of the speed
    autopilot.follow([(2 * side, 0, 300), (2 * side, -side, 300), (0, -side, 300)])
    fly_to_the_end(autopilot, sim)
    autopilot.land()
    fly_to_the_end(autopilot, sim)

    distance, off_centre, sink_rate = (values[0] for values in autopilot.touchdown)
    print(f"Touched at {sink_rate:.1f} m/s, {distance:.0f} m along and {abs(off_centre):.1f} m off the centreline.")


def fly_to_the_end(autopilot, sim):
    phase = None
    while not autopilot.finished[0]:
        autopilot.fly(0.5)
        if sim.state.crashed[0] or sim.state.time[0] > 3600:
            sys.exit(f"It did not get past {phase.name}.")
        if autopilot.phase[0] != phase:
            phase, now = hingeline.FlightPhase(autopilot.phase[0]), sim.instruments
            print(f"{sim.state.time[0]:5.0f} s  {phase.name:9} {now.height[0]:4.0f} m  {now.airspeed[0]:3.0f} m/s")


if __name__ == "__main__":
    fly_circuit(hingeline.load(sys.argv[1] if len(sys.argv) > 1 else "trainer"))
