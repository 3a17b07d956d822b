"""The wheels, skids and hard points of an aircraft, sprung to suit its mass and inertia."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from hingeline.aircraft.aircraft import body_point, sides_of
from hingeline.aircraft.description import Description, Wheel
from hingeline.common.arrays import Floats, Triple
from hingeline.dynamics.constants import to_vec3
from hingeline.dynamics.state import CrashCause
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.contact import Contact

_SAG_IN_SPANS = 0.008
_DAMPING_RATIO, _REBOUND_DAMPING_RATIO = 0.6, 1.6  # an oleo resists extending more than closing
# In rad/s, of a hard point and of any contact's grip: the most that a 120 Hz step allows with several in contact.
_HARD_FREQUENCY = 25.0
_CORNERING_PER_LOAD = 8.0  # side force over load, for a radian of slip
_ROLLING_FRICTION, _TYRE_FRICTION = 0.02, 0.7
_MOST_STIFF_SKIDS = 4  # any more share the stiffness of so many
_GEAR_SAFE_SINK, _GEAR_FATAL_SINK = 3.5, 7.0  # m/s: certified gear takes 3.05 unharmed
_DOWN = np.array([0.0, 0.0, 1.0])


def build_contacts(description: Description, inertia: Floats, span: float) -> list[Contact]:
    mass = description.mass.mass_kg
    wheels = [(wheel, sign) for wheel in description.wheels for sign in ((-1, 1) if wheel.mirrored else (1,))]
    places = np.array([body_point(description, np.multiply(w.contact_m, (1, sign, 1))) for w, sign in wheels])
    contacts = [
        _wheel(wheel, place, share * mass, _hard_point(place, mass, inertia, CrashCause.HARD_LANDING), span, places)
        for (wheel, _), place, share in zip(wheels, places, _load_shares(places), strict=True)
    ]
    skids = [(skid, sign) for skid in description.skids for sign in ((-1, 1) if skid.mirrored else (1,))]
    for skid, sign in skids:
        place = body_point(description, np.multiply(skid.contact_m, (1, sign, 1)))
        share = min(_MOST_STIFF_SKIDS / len(skids), 1.0)
        hard = _hard_point(place, share * mass, share * inertia, CrashCause.HARD_LANDING)
        mu = skid.friction
        contacts.append(_as_skid(hard)._replace(rolling_friction=mu, side_friction=mu, unlocked_side_friction=mu))
    for at, cause in _extremities(description):
        hard = _hard_point(body_point(description, at), mass, inertia, cause)
        contacts.append(hard if wheels else _as_skid(hard))  # with no wheels, it is built to land on its belly
    return [contact._replace(number=number) for number, contact in enumerate(contacts)]


def _load_shares(places: Floats) -> Floats:
    """The fraction of the weight on each wheel, when parked."""
    if not len(places):
        return np.zeros(0)
    # Balance the moments as far as the wheels can; one wheel, or two in line, still carry the whole weight.
    balance = np.array([np.full(len(places), 100 * np.abs(places).max()), places[:, 0], places[:, 1]])
    shares = np.linalg.lstsq(balance, [balance[0, 0], 0.0, 0.0])[0]
    return np.asarray(np.clip(shares, 0.06, 1.0))


def _mobility(place: Floats, mass: float, inertia: Floats) -> Floats:
    """A point's acceleration for a unit of force on it."""
    lever = np.cross(np.eye(3), place)
    return np.asarray(np.eye(3) / mass + lever @ np.linalg.solve(inertia, lever.T))


def _hard_point(place: Floats, mass: float, inertia: Floats, cause: CrashCause) -> Contact:
    effective_mass = 1 / float(np.linalg.eigvalsh(_mobility(place, mass, inertia)).max())
    stiffness, damping = effective_mass * _HARD_FREQUENCY**2, effective_mass * _HARD_FREQUENCY
    return Contact(
        number=0,
        position=to_vec3(place),
        is_wheel=False,
        wears=True,
        retracts=False,
        stiffness=stiffness,
        damping=damping,
        rebound_damping=damping,
        sag=STANDARD_GRAVITY / _HARD_FREQUENCY**2,
        grip_stiffness=stiffness,
        grip_damping=damping,
        relaxation=0.0,
        rolling_friction=0.45,
        brake_friction=0.0,
        side_friction=0.45,
        unlocked_side_friction=0.45,
        steering=0.0,
        safe_speed=2.0,
        fatal_speed=5.5,
        crash_cause=cause,
    )


def _as_skid(hard: Contact) -> Contact:
    return hard._replace(wears=False, safe_speed=_GEAR_SAFE_SINK, fatal_speed=_GEAR_FATAL_SINK)


def _wheel(wheel: Wheel, place: Floats, carried_mass: float, hard: Contact, span: float, places: Floats) -> Contact:
    sag = wheel.sag_m or float(np.clip(_SAG_IN_SPANS * span, 0.015, 0.25))
    load = carried_mass * STANDARD_GRAVITY
    critical_damping = 2 * math.sqrt(load / sag * carried_mass)
    # Brakes ahead of the centre of mass are eased so that they cannot tip the aircraft on to its nose.
    tipping_friction = max(places[:, 0].max(), 0.0) / max(place[2], 1e-6)
    # A castor turns to roll the way that it moves, so it resists sideways no more than forward.
    unlocked_friction = _ROLLING_FRICTION if wheel.castors else _TYRE_FRICTION
    return _as_skid(hard)._replace(
        is_wheel=True,
        retracts=wheel.retracts,
        stiffness=load / sag,
        damping=_DAMPING_RATIO * critical_damping,
        rebound_damping=_REBOUND_DAMPING_RATIO * critical_damping,
        sag=sag,
        relaxation=hard.grip_stiffness / (_CORNERING_PER_LOAD * load),
        rolling_friction=_ROLLING_FRICTION,
        brake_friction=wheel.brakes * float(np.clip(0.7 * tipping_friction, 0.15, 0.5)),
        side_friction=_TYRE_FRICTION if wheel.steer_deg else unlocked_friction,
        unlocked_side_friction=unlocked_friction,
        steering=math.copysign(math.tan(math.radians(min(wheel.steer_deg, 75.0))), place[0]),
    )


def _extremities(description: Description) -> Iterator[tuple[Triple, CrashCause]]:
    for surface in description.surfaces:
        root, tip = surface.sections[0], surface.sections[-1]
        aft, right, up = tip.leading_edge_m
        is_top = surface.role == "fin" and up > root.leading_edge_m[2]
        for side in sides_of(surface):
            if surface.role == "wing" or is_top:
                place = (aft + tip.chord_m / 2, -right if surface.mirrored and side == "left" else right, up)
                yield place, CrashCause.FUSELAGE_STRIKE if is_top else CrashCause.WING_STRIKE
        if surface.role == "wing" and not description.fuselage.stations:
            aft, right, up = root.leading_edge_m
            for along in (0.0, 0.3, 1.0):
                belly = up - surface.aerofoil.thickness * root.chord_m / 2 * (along == 0.3)
                yield (aft + along * root.chord_m, right, belly), CrashCause.FUSELAGE_STRIKE
    if stations := description.fuselage.stations:
        aft = description.mass.centre_m[0]
        reach = 0.15 * (stations[-1].aft_m - stations[0].aft_m)
        outline = np.array([(s.aft_m, s.up_m - s.height_m / 2, s.up_m + s.height_m / 2, s.width_m) for s in stations]).T
        for at, sign in (
            (outline[0, 0], 0),
            (aft - reach, 0),
            (aft + reach / 2, -1),
            (aft + reach / 2, 1),
            (outline[0, -1], 0),
        ):
            bottom, width = (float(np.interp(at, outline[0], outline[row])) for row in (1, 3))
            yield (at, 0.3 * sign * width, bottom), CrashCause.FUSELAGE_STRIKE
        yield (aft, 0.0, float(np.interp(aft, outline[0], outline[2]))), CrashCause.FUSELAGE_STRIKE


def longest_stable_step(contacts: Sequence[Contact], mass: float, inertia: Floats) -> float:
    """From the quickest way in which the aircraft can bounce, rock or shake on all its wheels."""
    springs, dampers = np.zeros((6, 6)), np.zeros((6, 6))
    for wheel in (contact for contact in contacts if contact.is_wheel):
        motion = np.hstack([np.eye(3), np.cross(wheel.position, np.eye(3))])
        springs += motion.T @ np.diag([wheel.grip_stiffness, wheel.grip_stiffness, wheel.stiffness]) @ motion
        dampers += motion.T @ np.diag([wheel.grip_damping, wheel.grip_damping, wheel.rebound_damping]) @ motion
    masses = np.block([[mass * np.eye(3), np.zeros((3, 3))], [np.zeros((3, 3)), inertia]])
    stiffest, most_damped = (np.abs(np.linalg.eigvals(np.linalg.solve(masses, m))).max() for m in (springs, dampers))
    return 1 / max(math.sqrt(stiffest) / 0.7, most_damped / 1.2, 100.0)


def resting_plane(contacts: Sequence[Contact]) -> tuple[Floats, float]:
    """Which way is down, in body axes, when the aircraft stands still; and the height of its centre of mass."""
    places = np.array([np.array(contact.position) - _DOWN * contact.sag for contact in contacts]).reshape(-1, 3)
    if len(places) >= 3:
        corners = places[list(combinations(range(len(places)), 3))]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.copysign(np.linalg.norm(normals, axis=1) + 1e-30, normals[:, 2])[:, None]
        heights = (normals * corners[:, 0]).sum(axis=1)
        turns = (np.cross(corners, np.roll(corners, -1, axis=1)) * normals[:, None]).sum(axis=2)
        under_centre = (turns >= -1e-9).all(axis=1) | (turns <= 1e-9).all(axis=1)
        stands = under_centre & ((normals @ places.T).max(axis=1) <= heights + 1e-9) & (normals[:, 2] > 0.5)
        if stands.any():
            best = np.argmax(np.where(stands, normals[:, 2], -1))
            return normals[best], float(heights[best])
    return _DOWN, float(places[:, 2].max(initial=0.0))
