"""The trainer with other servos, wheels or a launch, at full size or as a 3 kg model."""

from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.description import Wheel
from tests.support.toys import builtin, scaled

MAIN_WHEELS = Wheel(name="main", contact_m=(2.05, 1.2, -1.3), radius_m=0.2, mirrored=True, brakes=True)
TAIL_CASTOR = Wheel(name="tail", contact_m=(7.0, 0, -0.35), radius_m=0.1, castors=True)


def trainer(mass_kg=None, **keys):
    aircraft = scaled(builtin("trainer"), mass_kg) if mass_kg else builtin("trainer")
    return assemble(replace(aircraft.description, **keys))


def trainer_sim(mass_kg=None, count=1, physics=None, dt=1 / 120, dtype="float64", **keys):
    return hingeline.Simulation(trainer(mass_kg, **keys), count, physics, dt, dtype=dtype)


def nose_castor(steer_deg=0.0):
    wheels = builtin("trainer").description.wheels
    return tuple(replace(wheel, castors=True, steer_deg=steer_deg) if wheel.steer_deg else wheel for wheel in wheels)
