"""An aircraft's constants, as the step reads them: SI, radians, forward-right-down about the centre of mass."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hingeline.physics.contact import Contact
from hingeline.physics.fuselage import FuselageAero
from hingeline.physics.mach import MachInterval, SurfaceMachStep
from hingeline.physics.motors import EnergyStores
from hingeline.physics.panels import Panel
from hingeline.physics.propulsion import Engine
from hingeline.physics.servo import ServoResponse
from hingeline.physics.tables import AeroTables
from hingeline.physics.vectors import Mat3, Vec3
from hingeline.rig.mixing import Row

AUGMENTED_STATIC_MARGIN = 0.08
"""The static margin, in mean chords, that augmentation makes up."""
_TAKEOFF_FLAP_ANGLE = math.radians(10.0)


class MovingPart(NamedTuple):
    """A moving part, as `surface_deflection` is given it. Its limits are `mixing.low` and `mixing.high`."""

    number: int
    axis: int
    """Its place in the flight model's `axes`; -1 for a part that the mixing drives, or nothing does."""
    side: float
    """-1 left, 0 centre, 1 right."""
    is_flap: bool
    mixing: Row
    servo: ServoResponse = ServoResponse()


class PartDeflection(NamedTuple):
    """Converts a part's value to an aerodynamic deflection in radians."""

    part: int
    radians_per_value: float
    zero: float
    separation: float
    """The reciprocal of the angle at which a flap has lost 30% of its effect; 0 for an all-moving surface."""
    splits: bool = False
    """It opens like a clamshell, so its drag follows its frontal area and not the square of its angle."""
    supersonic_loss: float = 0.0
    """The share of its effect that it loses in supersonic flow."""


class ExtensionPart(NamedTuple):
    """A part whose position gives the extension of the gear, or of the fuselage's airbrake."""

    part: int
    stowed: float
    travel: float


class LinearDerivatives(NamedTuple):
    """Linear derivatives, as forces and moments over dynamic pressure. Vectors are roll, pitch and yaw."""

    lift_slope: float
    """CL_alpha S."""
    pitch_stiffness: float
    """-Cm_alpha S c."""
    yaw_stiffness: float
    """Cn_beta S b."""
    damping: Vec3
    """(-Cl_p S b² / 2, -Cm_q S c² / 2, -Cn_r S b² / 2): per unit of body rate over airspeed."""
    control_power: Vec3
    """For full stick."""
    zero_lift_pitch: float
    """The pitch command that trims at zero lift."""
    alpha_stall_min: float
    alpha_stall_max: float
    zero_lift_alpha: float
    """The angles of attack at which the clean wing starts to stall, and at which the aircraft has no lift."""
    pitch_of_parts: Sequence[float]
    """For each part, the pitch command that gives the same moment as a unit of its value."""
    lag_lift: float = 0.0
    lag_moment: float = 0.0
    """CL_alphadot S c / 2 and Cm_alphadot S c² / 2, of the panels' downwash lag."""


class ScheduledDerivatives(NamedTuple):
    """The members of `LinearDerivatives` that change with Mach number."""

    lift_slope: float
    pitch_stiffness: float
    yaw_stiffness: float
    damping: Vec3
    control_power: Vec3
    zero_lift_pitch: float
    lag_lift: float
    lag_moment: float

    @staticmethod
    def of(d: LinearDerivatives) -> "ScheduledDerivatives":
        static = d.lift_slope, d.pitch_stiffness, d.yaw_stiffness
        return ScheduledDerivatives(*static, d.damping, d.control_power, d.zero_lift_pitch, d.lag_lift, d.lag_moment)


class DerivativesMachStep(NamedTuple):
    interval: MachInterval
    change: ScheduledDerivatives


class SurfaceMachSchedule(NamedTuple):
    panels: Sequence[int]
    steps: Sequence[SurfaceMachStep]


class MachSchedule(NamedTuple):
    """Empty for an aircraft that Mach number does not change."""

    transonic: MachInterval = MachInterval(0.0, 0.0)
    """From drag divergence to fully supersonic flow."""
    surfaces: Sequence[SurfaceMachSchedule] = ()
    derivatives: Sequence[DerivativesMachStep] = ()


class MirrorPair(NamedTuple):
    """The numbers of two panels that are each other's mirror image."""

    first: int
    second: int


class BandValues(NamedTuple):
    first: float
    second: float
    third: float
    fourth: float


class InfluenceColumn(NamedTuple):
    panel: int
    factors: BandValues


class InfluenceBand(NamedTuple):
    """Four rows of the influence matrix, so that four sums run at once. Columns of zeros are left out."""

    first: int
    second: int
    third: int
    fourth: int
    """The panels whose rows they are. One past the last panel stands for none."""
    columns: Sequence[InfluenceColumn]


class Launcher(NamedTuple):
    """A hand or a catapult. With no `speed`, there is none."""

    speed: float = 0.0
    """At release, over the ground."""
    duration: float = 1.0
    """Of the stroke."""
    pitch: float = 0.0
    height: float = 0.0
    """Of the centre of mass, while it waits."""
    is_hand: bool = False


class Composition(NamedTuple):
    """The stages that an aircraft needs. They are fixed as the step is traced, so one that it lacks is not compiled."""

    panels: bool
    tables: bool
    table_grids: bool
    propellers: bool
    jets: bool
    electric_motors: bool
    tilt_servos: bool
    servo_lag: bool
    launcher: bool


class Airframe(NamedTuple):
    """One aircraft's constants. `build_airframe` derives them from its description."""

    mass: float
    inertia: Mat3
    inverse_inertia: Mat3
    wing_area: float
    span: float
    chord: float
    """The mean aerodynamic chord."""
    wing_position: Vec3
    stall_speed: float
    top_speed: float
    """Both are rough, at sea level: scales for things like steering and starting guesses."""
    full_flap_angle: float
    derivatives: LinearDerivatives
    contact_radius: float
    """From the centre of mass to the furthest contact."""
    gear_retracts: bool
    max_throttle: float
    is_powered: bool
    has_jets: bool
    is_agile: bool
    """Like a fighter: its thrust is over half its weight, or its aspect ratio under 4.5."""
    is_unstable: bool
    """In pitch or in yaw, with no help from a control law."""
    is_unstable_in_pitch: bool
    is_unstable_in_yaw: bool
    is_departure_prone: bool
    """It is unstable in pitch or has no fin, so its controls might not bring it back from a stall."""
    cruise_pitch: float
    """What augmentation adds to the pitch command, so that a tail-heavy aircraft cruises with the stick central."""
    fuselage: FuselageAero
    parts: Sequence[MovingPart]
    has_unusual_channels: bool
    """Whether any part is mixed from the channels for slats, drag rudders and nozzles."""
    gear_parts: Sequence[ExtensionPart]
    airbrake_parts: Sequence[ExtensionPart]
    deflections: Sequence[PartDeflection]
    panels: Sequence[Panel]
    mirror_pairs: Sequence[MirrorPair]
    influence_matrix: Sequence[InfluenceBand]
    """The lattice's matrix, for the sum and the difference of each mirror pair in place of its two panels."""
    camber_damping: Mat3
    """The sections' own pitch damping, as a moment per body rate, density and airspeed."""
    sideslip_roll_arm: float
    """-b Cl_beta / CL, of the wing without its sweep and dihedral."""
    has_vortex_lift: bool
    is_compressible: bool
    """It has a jet, or passes Mach 0.3 in level flight. Only then is there wave drag, or a `mach_schedule`."""
    mach_schedule: MachSchedule
    engines: Sequence[Engine]
    stores: EnergyStores
    contacts: Sequence[Contact]
    launcher: Launcher
    servo_lag: float
    """In seconds: the longest that a flight control's servo adds, to what an ordinary one takes to respond."""
    tables: AeroTables = AeroTables()

    @property
    def composition(self) -> Composition:
        return Composition(
            panels=not self.tables.replaces_panels,
            tables=self.tables.is_used,
            table_grids=bool(self.tables.terms.grids or self.tables.lift_terms.grids),
            propellers=not self.has_jets or any(engine.has_propeller for engine in self.engines),
            jets=self.has_jets,
            electric_motors=any(engine.is_electric for engine in self.engines),
            tilt_servos=any(engine.tilt.rate for engine in self.engines),
            servo_lag=any(part.servo.lag or part.servo.delay for part in self.parts),
            launcher=bool(self.launcher.speed),
        )

    @property
    def cruise_speed(self) -> float:
        """A typical equivalent airspeed: for a glider, near that of its best glide."""
        if not self.is_powered:
            return 1.45 * self.stall_speed
        return min(max(0.75 * self.top_speed, 1.35 * self.stall_speed), 2.2 * self.stall_speed)

    @property
    def takeoff_flaps(self) -> float:
        """The flap lever's position for take-off, from 0 to 1."""
        return min(_TAKEOFF_FLAP_ANGLE / self.full_flap_angle, 1.0)


def to_vec3(values: Iterable[float]) -> Vec3:
    return Vec3(*map(float, values))
