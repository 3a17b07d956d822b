"""Lay the flat world on the WGS 84 ellipsoid, keeping each point's distance and bearing from the origin."""

import math
from typing import NamedTuple

_EQUATOR_M = 6_378_137.0
_FLATTENING = 1 / 298.257223563
_ECCENTRICITY_SQUARED = _FLATTENING * (2 - _FLATTENING)


class Origin(NamedTuple):
    latitude_deg: float = 0.0
    longitude_deg: float = 0.0


class Place(NamedTuple):
    latitude_deg: float
    east_of_origin_deg: float
    turn_deg: float
    """Add it to a heading in the flat world to get a true one."""


def place_of(north_m: float, east_m: float, origin: Origin) -> Place:
    """Along the circle that fits the ellipsoid in that direction (Euler's radius of curvature)."""
    sine, cosine = math.sin(math.radians(origin.latitude_deg)), math.cos(math.radians(origin.latitude_deg))
    prime_vertical_m = _EQUATOR_M / math.sqrt(1 - _ECCENTRICITY_SQUARED * sine**2)
    meridian_m = prime_vertical_m * (1 - _ECCENTRICITY_SQUARED) / (1 - _ECCENTRICITY_SQUARED * sine**2)
    bearing = math.atan2(east_m, north_m)
    northward, eastward = math.cos(bearing), math.sin(bearing)
    radius_m = 1 / (northward**2 / meridian_m + eastward**2 / prime_vertical_m)
    arc = math.hypot(north_m, east_m) / radius_m

    def earth_centred(along: float, up: float) -> tuple[float, float, float]:
        """With x through the origin's meridian."""
        return up * cosine - along * northward * sine, along * eastward, up * sine + along * northward * cosine

    x, y, z = earth_centred(radius_m * math.sin(arc), radius_m * (math.cos(arc) - 1))
    x, z = x + prime_vertical_m * cosine, z + prime_vertical_m * (1 - _ECCENTRICITY_SQUARED) * sine
    latitude, longitude = math.atan2(z, (1 - _ECCENTRICITY_SQUARED) * math.hypot(x, y)), math.atan2(y, x)
    ahead_x, ahead_y, ahead_z = earth_centred(math.cos(arc), -math.sin(arc))
    outward = ahead_x * math.cos(longitude) + ahead_y * math.sin(longitude)
    true_bearing = math.atan2(
        ahead_y * math.cos(longitude) - ahead_x * math.sin(longitude),
        ahead_z * math.cos(latitude) - outward * math.sin(latitude),
    )
    return Place(math.degrees(latitude), math.degrees(longitude), math.degrees(true_bearing - bearing))
