"""A variant of the propeller model: a rocket with its own control, fuel and parameter."""

import hingeline


class RocketBoost(hingeline.PropPhysics):
    boost_n: float = 3000.0
    axes = ("rocket",)
    states = {"fuel_s": 5.0}  # noqa: RUF012

    def thrust_magnitude(self, craft, engine):
        thrust = super().thrust_magnitude(craft, engine)
        if craft.state.fuel_s > 0:
            thrust += self.boost_n * craft.controls.rocket
        return thrust

    def on_aero_step(self, craft, dt):
        craft.state.fuel_s = max(craft.state.fuel_s - craft.controls.rocket * dt, 0)


if __name__ == "__main__":
    sim = hingeline.Simulation(hingeline.load("trainer"), count=2, physics=RocketBoost(boost_n=4000))
    sim.controls.rocket = [0, 1]
    sim.step(8 * 120)
    for name, index in (("without", 0), ("with", 1)):
        speed, altitude = sim.instruments.airspeed[index], sim.instruments.altitude[index]
        print(f"{name} the rocket: {speed:.0f} m/s at {altitude:.0f} m, {sim.state.fuel_s[index]:.0f} s of fuel left")
