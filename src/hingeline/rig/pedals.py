"""Which way a rudder pedal moves."""

import numpy as np

from hingeline.rig.airframe import Airframe
from hingeline.rig.motion import unit
from hingeline.rig.part import Part
from hingeline.shape.moments import centroid

_HANGING = np.array([0.0, 0.0, -1.0])
_CLEARLY = 0.1


def pedal_sense(airframe: Airframe, part: Part) -> int:
    """1 if a rising value is right rudder, which takes the right pedal forward and the left one aft.

    A pedal with no mesh, or with its hinge through its middle, is taken to hang from that hinge.
    """
    axis = airframe.frame.rotation @ part.hinge.axis
    triangles = airframe.triangles(airframe.with_descendants(part.nodes))
    arm = centroid(triangles) - airframe.frame.from_world(np.array(part.hinge.point)) if len(triangles) else _HANGING
    arm = unit(arm) if np.linalg.norm(arm) > 1e-5 * airframe.size else _HANGING
    ways = [axis] if part.motion == "translation" else [np.cross(axis, arm), np.cross(axis, _HANGING)]
    goes_aft = next((way[0] > 0.0 for way in ways if abs(way[0]) > _CLEARLY), False)
    return 1 if part.side == "centre" or goes_aft == (part.side == "left") else -1
