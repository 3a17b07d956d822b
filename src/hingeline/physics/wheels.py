"""Where an aircraft meets the ground: sprung wheels, and the hard points that scrape."""

from typing import NamedTuple

from hingeline.physics.law import law
from hingeline.physics.maths import at_least, at_most, clip, where
from hingeline.physics.vectors import Vec3


class Contact(NamedTuple):
    number: int
    position: Vec3
    is_wheel: bool
    retracts: bool
    stiffness: float
    damping: float
    rebound_damping: float
    sag: float
    grip_stiffness: float
    grip_damping: float
    relaxation: float
    """How fast a rolling tyre lets go of its sideways stretch, for each metre it rolls."""
    rolling_friction: float
    brake_friction: float
    side_friction: float
    steering: float
    safe_speed: float
    fatal_speed: float
    """The speeds into the ground at which damage starts, and is total."""
    crash_cause: int


@law
def spring_force(contact: Contact, depth: float, closing_speed: float) -> float:
    """The damper takes hold as the tyre flattens, so the force starts from nothing. The ground never pulls."""
    damping = where(closing_speed > 0.0, contact.damping, contact.rebound_damping) * at_most(
        depth * (3.0 / contact.sag), 1.0
    )
    return at_least(contact.stiffness * depth + damping * closing_speed, 0.0) * (depth > 0.0)


@law
def grip(
    contact: Contact, stretch: float, speed: float, release: float, limit: float, dt: float
) -> tuple[float, float]:
    """Friction along one axis, and the new stretch.

    The contact sticks and stretches like a spring until its force reaches `limit`, and then it slides:
    so a parked aircraft neither creeps nor jitters. `release` is the rate at which rolling undoes the stretch.
    """
    stretching = (speed - release * stretch) / (1.0 + release * dt)
    force = clip(-contact.grip_stiffness * stretch - contact.grip_damping * stretching, -limit, limit)
    most = limit / contact.grip_stiffness
    return force, clip(stretch + stretching * dt, -most, most)


@law
def impact_damage(contact: Contact, closing_speed: float) -> float:
    return at_least((closing_speed - contact.safe_speed) / (contact.fatal_speed - contact.safe_speed), 0.0)
