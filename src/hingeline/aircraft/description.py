"""The schema of an aircraft's TOML file.

Points are [aft, right, up] in metres from any datum, as on a three-view drawing: the "drawing" axes. Keys carry their
units. A `mirrored` item is given on the right, and stands for its twin on the left as well.
"""

from typing import Annotated, Literal

from msgspec import Meta

from hingeline.aircraft.aerodynamics import Aerodynamics
from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.engines import Battery, Jet, Propeller
from hingeline.aircraft.ground import Launch, Skid
from hingeline.aircraft.keys import Degrees, NotNegative, Positive, Share, Table
from hingeline.aircraft.output_channel import MOST_CHANNELS, OutputChannel
from hingeline.aircraft.servo import Servo
from hingeline.common.arrays import Triple

FORMAT_VERSION = 1

ControlKind = Literal[
    "aileron", "elevator", "rudder", "elevon", "ruddervator", "stabilator", "canard",
    "flap", "le_flap", "spoiler", "airbrake", "drag_rudder", "other",
]  # fmt: skip

Colour = Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$", description='a colour like "#1f4e8c"')]
Window = Annotated[tuple[tuple[float, float], ...], Meta(min_length=3, max_length=8)]


class Mass(Table, frozen=True, kw_only=True):
    mass_kg: Positive
    centre_m: Triple
    inertia_kg_m2: tuple[Positive, Positive, Positive]
    """In roll, pitch and yaw, about the centre of mass."""
    products_kg_m2: Triple = (0.0, 0.0, 0.0)
    """The integrals of xy, xz and yz dm, in forward-right-down axes."""
    fuel_kg: Positive | None = None
    """The part of `mass_kg` that is fuel. Left out, none is burnt."""


class Section(Table, frozen=True, kw_only=True):
    leading_edge_m: Triple
    chord_m: Positive
    twist_deg: Degrees = 0.0
    """The chord's incidence, leading edge up."""
    aerofoil: Aerofoil | None = None
    """Left out, it is blended from the neighbours'. The first and last sections then have the surface's."""


class Control(Table, frozen=True, kw_only=True):
    """A moving portion of a lifting surface. Its angle is trailing edge down, or to the right on a fin."""

    name: str
    kind: ControlKind
    span: tuple[Share, Share] = (0.0, 1.0)
    """Where it starts and ends, from the surface's first section (0) to its last (1)."""
    chord_share: Annotated[float, Meta(gt=0, le=1)] = 0.25
    """1 for an all-moving surface."""
    limits_deg: tuple[Degrees, Degrees] | None = None
    """Left out, they are the model's own, or the usual ones for the kind."""
    parts: tuple[str, ...] = ()
    """The model's parts that it follows: left then right, or one for both sides."""
    axis: str = ""
    """A flight model's own control axis, which drives it in place of the mixing."""
    slotted: bool = False
    """A flap that opens a slot as it travels aft, and so lifts more than a plain one, and further aft."""
    lift_effectiveness: Annotated[float, Meta(gt=0, le=1.5)] | None = None
    """The change in the section's angle of attack per unit of small deflection. Left out, it follows from the chord."""
    servo: Servo = Servo()


class Surface(Table, frozen=True, kw_only=True):
    name: str
    role: Literal["wing", "tailplane", "canard", "fin"]
    """The wings together give the reference area. A V-tail is a tailplane with much dihedral."""
    sections: Annotated[tuple[Section, ...], Meta(min_length=2, max_length=32)]
    """From root to tip. A wing or tailplane that passes through the fuselage starts on the centreline."""
    mirrored: bool = True
    aerofoil: Aerofoil = Aerofoil()
    controls: tuple[Control, ...] = ()
    end_plates: bool = True
    """Whether a tailplane at this fin's root or tip stops the flow round that end. False leaves a gap there."""


class Station(Table, frozen=True, kw_only=True):
    """An oval cross-section of the fuselage."""

    aft_m: float
    up_m: float
    width_m: NotNegative
    height_m: NotNegative


class Fuselage(Table, frozen=True, kw_only=True):
    stations: tuple[Station, ...] = ()
    """From nose to tail, on the centreline. A flying wing has none."""
    drag_area_m2: NotNegative | None = None
    """Drag over dynamic pressure of everything but the lifting surfaces and the wheels. Left out, it is estimated."""
    airbrake_drag_area_m2: NotNegative = 0.0
    """What airbrakes that lie on no lifting surface add when open."""
    wave_drag_area_m2: NotNegative | None = None
    """What shock waves add at their peak, from Mach 1.08 to 1.2. Left out, it follows from the slenderness."""


class Wheel(Table, frozen=True, kw_only=True):
    name: str
    contact_m: Triple
    """The bottom of the tyre, gear down and unloaded."""
    radius_m: Positive
    mirrored: bool = False
    brakes: bool = False
    steer_deg: Annotated[float, Meta(ge=0, le=90)] = 0.0
    castors: bool = False
    """It swivels freely: always if it does not steer, or else while one side's brake is held."""
    retracts: bool = False
    sag_m: Positive | None = None
    """How far its spring gives under the parked aircraft. Left out, it suits the aircraft's size."""
    hinge_m: Triple | None = None
    """The top of its leg. Only drawn; left out, the leg reaches for the nearest part of the airframe."""
    stowed_m: Triple | None = None
    """Where a retracting leg swings the axle. Only drawn; left out, it is where there is most room."""


class Canopy(Table, frozen=True, kw_only=True):
    """A bubble on top of the fuselage, or of a flying wing."""

    aft_m: tuple[float, float]
    """Where it starts and ends."""
    width_m: Positive
    top_m: float
    cockpit: bool = False
    """Clear glass over a pilot, with a stick, pedals and levers that move."""


class Airbrake(Table, frozen=True, kw_only=True):
    """A door in the skin, hinged along its front. `Fuselage.airbrake_drag_area_m2` gives the drag of them all."""

    name: str
    aft_m: tuple[float, float]
    right_m: tuple[float, float]
    """Its outline as seen from above."""
    under: bool = False
    limit_deg: Annotated[float, Meta(gt=0, le=90)] = 60.0
    mirrored: bool = False


class Strut(Table, frozen=True, kw_only=True):
    from_m: Triple
    to_m: Triple
    chord_m: Positive
    mirrored: bool = True


class Intake(Table, frozen=True, kw_only=True):
    """A jet's duct, which runs aft from the middle of its mouth and sinks into the fuselage."""

    mouth_m: Triple
    width_m: Positive
    height_m: Positive
    length_m: Positive
    mirrored: bool = False


class Appearance(Table, frozen=True, kw_only=True):
    """How an aircraft with no model of its own is drawn. None of it changes how it flies."""

    colour: Colour = "#f4f5f7"
    stripe_colour: Colour = "#16386b"
    accent_colour: Colour = "#e8532b"
    stripes: bool = True
    boxiness: Share = 0.2
    """The fuselage's cross-section, from an ellipse (0) to a rounded box (1)."""
    windows: Annotated[tuple[Window, ...], Meta(max_length=12)] | None = None
    """Convex outlines of [aft, up] corners, as seen from the side. Left out with the canopy, glazing is guessed."""
    eye_m: Triple | None = None
    """Inside the fuselage. It clears the windows, and puts a cabin with a pilot behind them."""
    canopy: Canopy | None = None
    struts: Annotated[tuple[Strut, ...], Meta(max_length=16)] = ()
    intakes: Annotated[tuple[Intake, ...], Meta(max_length=4)] | None = None
    """Left out, jets inside the fuselage get one on each side."""
    airbrakes: Annotated[tuple[Airbrake, ...], Meta(max_length=4)] = ()
    surfaces: Annotated[tuple[Surface, ...], Meta(max_length=8)] = ()
    """Strakes, ventral fins and the like, which are drawn but have no aerodynamic effect."""
    wheel_fairings: bool = False


class Handbook(Table, frozen=True, kw_only=True):
    """Published figures, at the file's mass and at sea level on a standard day. The aircraft is fitted to them."""

    stall_speed_m_s: Positive | None = None
    stall_speed_flaps_m_s: Positive | None = None
    top_speed_m_s: Positive | None = None
    top_speed_altitude_m: Annotated[float, Meta(ge=0, le=25_000)] | None = None
    """Where the top speed, a true airspeed, is reached, if not at sea level."""
    best_climb_m_s: Positive | None = None
    best_glide_ratio: Positive | None = None
    takeoff_roll_m: Positive | None = None
    ceiling_m: Positive | None = None
    """These last two are never fitted: the report shows them beside its predictions."""


class Description(Table, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION
    name: str
    mass: Mass
    surfaces: Annotated[tuple[Surface, ...], Meta(max_length=16)] = ()
    aerodynamics: Aerodynamics | None = None
    controls: Annotated[tuple[Control, ...], Meta(max_length=16)] | None = None
    """For coefficients with no surfaces. Left out, there is one for each deflection that they name."""
    fuselage: Fuselage = Fuselage()
    engines: Annotated[tuple[Propeller | Jet, ...], Meta(max_length=12)] = ()
    battery: Battery | None = None
    wheels: Annotated[tuple[Wheel, ...], Meta(max_length=16)] = ()
    skids: Annotated[tuple[Skid, ...], Meta(max_length=8)] = ()
    launch: Launch | None = None
    servo: Servo = Servo()
    """For each pitch, roll and yaw control, where its own does not say."""
    channels: Annotated[tuple[OutputChannel, ...], Meta(max_length=MOST_CHANNELS)] | None = None
    handbook: Handbook = Handbook()
    pitch_share: Share = 0.6
    """How much of an elevon's, stabilator's or ruddervator's throw goes to pitch."""
    automatic_slats: bool = True
    """Whether leading-edge flaps follow the angle of attack, as a fighter's do, or only the flap lever."""
    appearance: Appearance = Appearance()

    @property
    def has_own_tables(self) -> bool:
        """Whether it gives coefficients to fly on, and not only overrides."""
        return bool(self.aerodynamics and (self.aerodynamics.derivatives or self.aerodynamics.terms))

    @property
    def can_take_off(self) -> bool:
        """Whether it has an engine or a launch, and so starts on the runway by default."""
        return bool(self.engines or self.launch)
