"""The table of real types, in types.csv.

A row's `from_faa` lists its figures that come from the FAA's Aircraft Characteristics Database. Every other figure was
recalled by a language model, and checked only against physics and against the other rows. A figure of the FAA's is used
only where the recalled one agreed with it, since the database has errors.
"""

import csv
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from msgspec.structs import replace

Motor = Literal["piston", "supercharged", "turboprop", "electric", "turbojet", "turbofan", ""]
Mount = Literal["nose", "pusher", "wing", "tail", "buried", ""]

_LARGEST_MODEL_KG = 25.0


class AircraftType(msgspec.Struct, frozen=True, kw_only=True):
    """One real type's figures, or their estimate for an unknown one. A figure of 0 is unknown, or does not apply."""

    name: str
    aliases: str
    """What people call it, in lower case without spaces or punctuation. Variants share their family's."""
    category: str
    wing: Literal["high", "mid", "low", "biplane", "triplane"]
    layout: Literal["canard", "tailless", "swing wing", ""] = ""
    gear: Literal["tricycle", "fixed tricycle", "tailwheel", "fixed tailwheel", ""] = ""
    engines: int
    motor: Motor = ""
    """A turbofan of low bypass ratio, and a model's ducted fan, count as turbojets."""
    mount: Mount = ""
    """Where the engines are. Beside pairs on the wing, an odd propeller is on the nose and an odd jet in the tail."""
    span_m: float
    length_m: float
    area_m2: float
    sweep_deg: float
    """At the quarter chord. A swing wing's figures are with it spread."""
    mass_kg: float
    """A civil type's or a transport's maximum for take-off; a combat type's or a glider's usual loaded mass."""
    power_kw: float = 0.0
    thrust_n: float = 0.0
    reheat_thrust_n: float = 0.0
    """All three are each engine's, for take-off."""
    stall_m_s: float = 0.0
    """Clean, at that mass."""
    stall_flaps_m_s: float = 0.0
    """The FAA's approach speed over 1.23 (14 CFR 25.125), scaled from the landing mass to that mass."""
    top_speed_m_s: float = 0.0
    """True airspeed. A civil jet's is an operating limit."""
    top_speed_altitude_m: float = 0.0
    glide_ratio: float = 0.0
    from_faa: str = ""

    @property
    def engine(self) -> str:
        """ "prop", "jet" or "none"."""
        return "jet" if self.thrust_n else "prop" if self.power_kw else "none"

    @property
    def is_model(self) -> bool:
        """Whether it is a flying model or a small drone."""
        return self.mass_kg < _LARGEST_MODEL_KG

    @property
    def critical_altitude_m(self) -> float | None:
        """The greatest with full power. A supercharged type is fastest there, and a flat-rated turboprop above it."""
        flat_rated_m = max(3000.0, round(0.7 * self.top_speed_altitude_m))
        return {"supercharged": self.top_speed_altitude_m, "turboprop": flat_rated_m}.get(self.motor)

    def with_strength(self, share: float) -> "AircraftType":
        """With each engine's power or thrust multiplied."""
        strengths = {name: share * getattr(self, name) for name in ("power_kw", "thrust_n", "reheat_thrust_n")}
        return replace(self, **strengths)

    def with_engines(self, count: int) -> "AircraftType":
        """With the same power or thrust in all, from so many engines."""
        return replace(self.with_strength(self.engines / max(count, 1)), engines=count)


@cache
def real_types() -> tuple[AircraftType, ...]:
    rows = csv.DictReader(files(__package__).joinpath("types.csv").read_text("utf-8").splitlines())
    stated = [{key: text for key, text in row.items() if text} for row in rows]
    return msgspec.convert(stated, tuple[AircraftType, ...], strict=False)
