"""Newton's and Euler's equations, integrated with one evaluation of the forces per step."""

from hingeline.physics.vectors import Mat3, Quat, Vec3, cross, dot, mat_t_vec, mat_vec, quat_mul, quat_normalise


def integrate_translation(position: Vec3, velocity: Vec3, acceleration: Vec3, dt: float) -> tuple[Vec3, Vec3]:
    """The new position and velocity. Exact for a constant acceleration."""
    return position + (velocity + acceleration * (0.5 * dt)) * dt, velocity + acceleration * dt


def body_acceleration(
    ned_from_body: Mat3, velocity_ned: Vec3, rates: Vec3, specific_force: Vec3, gravity: float
) -> Vec3:
    """The derivative of (u, v, w), from Newton's law in rotating axes."""
    return specific_force + ned_from_body.z * gravity - cross(rates, mat_t_vec(ned_from_body, velocity_ned))


def angular_acceleration(inertia: Mat3, inverse_inertia: Mat3, rates: Vec3, moment: Vec3) -> Vec3:
    """The derivative of (p, q, r), from Euler's equations."""
    return mat_vec(inverse_inertia, moment - cross(rates, mat_vec(inertia, rates)))


def quat_integrate(attitude: Quat, turn_body: Vec3) -> Quat:
    """The attitude after a small rotation, given as a rotation vector in body axes."""
    # The half angle's tangent, to fifth order; normalising supplies its cosine.
    angle_squared = dot(turn_body, turn_body)
    half = turn_body * (0.5 + angle_squared * (1.0 / 24.0 + angle_squared * (1.0 / 240.0)))
    return quat_normalise(quat_mul(attitude, Quat(1.0, half.x, half.y, half.z)))


def _gyroscopic_acceleration(inertia: Mat3, inverse_inertia: Mat3, rates: Vec3) -> Vec3:
    return mat_vec(inverse_inertia, cross(mat_vec(inertia, rates), rates))


def _elementwise_product(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


def integrate_rotation(
    inertia: Mat3, inverse_inertia: Mat3, attitude: Quat, rates: Vec3, moment: Vec3, damping: Vec3, dt: float
) -> tuple[Quat, Vec3]:
    """The new attitude and body rates. `damping` is (-L_p, -M_q, -N_r) in 1/s, whose effect is already in `moment`.

    The gyroscopic term is taken at the middle of the step. The damping is integrated by the trapezoidal rule, which
    keeps a light aircraft stable at any speed and does not shift the trim.
    """
    x, y, z = Vec3(1.0, 1.0, 1.0) + damping * (0.5 * dt)
    half_steps = Vec3(y * z, z * x, x * y) * (0.5 * dt / (x * y * z))  # dt / 2x and so on, by one division
    forced_change = _elementwise_product(mat_vec(inverse_inertia, moment), half_steps)
    forced_rates = rates + forced_change
    middle = forced_rates + _elementwise_product(_gyroscopic_acceleration(inertia, inverse_inertia, rates), half_steps)
    half_change = forced_change + _elementwise_product(
        _gyroscopic_acceleration(inertia, inverse_inertia, middle), half_steps
    )
    # Semi-implicit Euler: the attitude uses the rates after the whole step's moment, so oscillations gain no energy.
    return quat_integrate(attitude, (forced_rates + half_change) * dt), rates + half_change * 2.0
