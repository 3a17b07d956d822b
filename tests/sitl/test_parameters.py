import math
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

import hingeline
from hingeline.scene.sampler import sample_aircraft
from hingeline.simulation.core import core_of
from hingeline.sitl.gains import wing_borne_parameters
from hingeline.sitl.parameters import parameter_file
from tests.support.ardupilot import QUADPLANE, flight_of, loaded, mapped, pulses


def parameters_of(flight):
    lines = parameter_file(flight.sim, flight.outputs).text.splitlines()
    return {name: float(value) for name, value in (line.split() for line in lines if line and line[0] != "#")}


@pytest.mark.parametrize("source", ["trainer", "wing", QUADPLANE], ids=["trainer", "wing", "quadplane"])
def test_arduplanes_attitude_law_with_these_gains_holds_a_bank_and_a_pitch(source):
    flight = flight_of(loaded(source))
    p, sim, integrals, seen = parameters_of(flight), flight.sim, np.zeros(2), []
    assert p["AIRSPEED_STALL"] < p["AIRSPEED_MIN"] < p["AIRSPEED_CRUISE"] < p["AIRSPEED_MAX"]
    # L1 guidance damps at 4π 0.75 / period. The roll loop's lag should take under 20° of phase there.
    assert math.atan(3 * math.pi / p["NAVL1_PERIOD"] * p["RLL2SRV_TCONST"]) < math.radians(20)
    sim.reset(altitude=100, airspeed=p["AIRSPEED_CRUISE"])
    sim.controls.trim = sim.controls.roll_trim = sim.controls.yaw_trim = 0.0
    wanted = np.radians([15, p["PTCH_TRIM_DEG"] + 3])
    time_constant, forward, gain, integral = (
        np.array([p[f"RLL{name}"], p[f"PTCH{name}"]]) for name in ("2SRV_TCONST", "_RATE_FF", "_RATE_P", "_RATE_I")
    )
    for _ in range(400):  # at 50 Hz
        seen.append([sim.instruments.bank[0], sim.instruments.pitch[0]])
        demand = (wanted - seen[-1]) / time_constant
        error = demand - sim.state.rates_body[0, :2]
        integrals += integral * error / 50
        roll, pitch = (forward * demand + gain * error + integrals) / math.radians(45) * 500
        outputs = pulses(ch1=p["SERVO1_TRIM"] + roll, ch2=p["SERVO2_TRIM"] + pitch, ch3=1000 + 10 * p["TRIM_THROTTLE"])
        for _ in range(8):
            flight.step(outputs)
    errors = np.degrees(np.array(seen) - wanted)
    assert errors.max() < 3
    assert np.abs(errors[200:]).max() < 2


def test_a_quadplanes_motors_are_in_ardupilots_order_and_its_hover_thrust_holds_its_weight():
    flight = flight_of(loaded(QUADPLANE))
    p, sim = parameters_of(flight), flight.sim
    assert [p[f"SERVO{n}_FUNCTION"] for n in (5, 6, 7, 8)] == [33, 34, 35, 36]
    assert (p["Q_ENABLE"], p["Q_FRAME_TYPE"]) == (1, 1)
    share = max(np.roots([p["Q_M_THST_EXPO"], 1 - p["Q_M_THST_EXPO"], -p["Q_M_THST_HOVER"]]))
    hover = 1000 + 1000 * (p["Q_M_SPIN_MIN"] + share * (p["Q_M_SPIN_MAX"] - p["Q_M_SPIN_MIN"]))
    sim.reset(trim=False, altitude=100, velocity_ned=(0, 0, 0), throttle=0)
    for _ in range(400):
        sim.state.velocity_ned = 0
        flight.step(pulses(ch5=hover + 10, ch6=hover + 10, ch7=hover - 10, ch8=hover - 10))
    assert sim.instruments.load_factor[0] == pytest.approx(1, abs=0.03)
    assert sim.state.rates_body[0, 2] > 0  # in an X frame, motors 1 and 2 yaw it right


def test_a_quadplane_plans_to_slow_down_as_it_does_with_the_throttle_closed():
    flight = flight_of(loaded(QUADPLANE))
    p, sim = parameters_of(flight), flight.sim
    sim.reset(altitude=20, airspeed=p["AIRSPEED_MIN"] + 1)
    sim.controls.throttle = 0.0
    energies = []
    for _ in range(2):
        sim.step(400)
        energies.append(sim.instruments.airspeed[0] ** 2 / 2 + 9.81 * sim.instruments.altitude[0])
    assert (energies[0] - energies[1]) / sim.instruments.airspeed[0] == pytest.approx(p["Q_TRANS_DECEL"], rel=0.2)


@pytest.mark.slow
def test_arduplanes_least_pitch_after_the_flare_holds_a_tail_wheel_down():
    nose, main = (description := loaded("trainer").description).wheels
    wheels = structs.replace(nose, contact_m=(7.3, 0, -0.4)), structs.replace(main, contact_m=(2.0, 1.265, -1.24))
    flight = flight_of(hingeline.load(structs.replace(description, wheels=wheels), fit=False))
    p, parked = parameters_of(flight), flight.sim.instruments
    height = parked.altitude[0] - flight.sim.state.ground_altitude[0]
    least = np.interp(height, [0, p["LAND_FLARE_ALT"]], [p["LAND_PITCH_DEG"], p["PTCH_LIM_MIN_DEG"]])
    assert 0 < least + p["PTCH_TRIM_DEG"] - math.degrees(parked.pitch[0]) < 3
    assert least < p["TECS_LAND_PMAX"]


def test_elevons_take_ardupilots_mixer_whose_positive_is_trailing_edge_up():
    channels = {"number": 1, "drives": "elevon_left"}, {"number": 20, "drives": "elevon_right", "reversed": True}
    p = parameters_of(flight_of(mapped("wing", *channels)))
    assert [p[f"SERVO{n}_{name}"] for n in (1, 20) for name in ("FUNCTION", "REVERSED")] == [77, 1, 78, 0]
    assert p["SERVO_32_ENABLE"] == 1


@pytest.mark.slow
def test_a_channel_tilts_a_rotor_and_rotors_with_no_channel_are_pointed_out():
    pusher, front, rear = (description := loaded(QUADPLANE).description).engines
    tilting = structs.replace(description, engines=(pusher, structs.replace(front, tilt_limits_deg=(0, 100)), rear))
    flight = flight_of(mapped(tilting, {"number": 9, "drives": "front", "tilts": True}))
    for _ in range(400):
        flight.step(pulses(ch9=1250))
    assert np.degrees(flight.sim.state.thrust_tilt[0, 1:3]) == pytest.approx([25, 25])
    assert np.degrees(sample_aircraft(flight.sim).instruments.tilts_rad) == pytest.approx([0, -65, -65, 0, 0])
    assert "no channel" in parameter_file(flight.sim, flight.outputs).notes[0]


@pytest.mark.parametrize(
    ("channels", "words"),
    [
        ([{"number": 5, "drives": "ruder"}], "channel 5: .* Did you mean 'rudder'"),
        ([{"number": 5, "drives": "front"}, {"number": 5, "drives": "rear"}], "listed twice"),
        ([{"number": 5, "drives": "front"}, {"number": 6, "drives": "front_left"}], "Channel 5 drives that too"),
        ([{"number": 5, "drives": "front", "tilts": True}], "no tilt servo"),
        ([{"number": 1, "drives": "aileron"}], "each side a channel"),
    ],
)
def test_a_mistake_in_the_map_is_named(channels, words):
    with pytest.raises(hingeline.HingelineError, match=words):
        parameters_of(flight_of(mapped(QUADPLANE, *channels)))


@pytest.mark.slow
def test_the_most_airspeed_is_one_that_full_throttle_nearly_holds_with_a_propeller_of_fine_pitch():
    sim = hingeline.Simulation(hingeline.load(Path(__file__).parents[1] / "samples" / "aircraft-v1-electric.toml"))
    most = wing_borne_parameters(core_of(sim).compiled)[0]["Speeds and limits"]["AIRSPEED_MAX"]
    assert sim.reset(altitude=20, airspeed=0.95 * most, throttle=1).climb > 0
    assert sim.reset(altitude=20, airspeed=1.15 * most, throttle=1).climb < 0
