"""An aerofoil's figures from its outline: thin-aerofoil theory, and regressions for what the boundary layer decides.

The regressions are of NeuralFoil 0.3.3's polars (a model of XFOIL) for 453 sections of the UIUC database, from 5% to
22% thick. Their RMS errors are 0.1 in maximum lift and 15% in drag, and up to twice that at the lowest Reynolds number.
"""

import math

import numpy as np

from hingeline.aircraft.sections.outline import CHORD_SHARES, Outline, thin_aerofoil
from hingeline.aircraft.sections.polar import Figures

# By Reynolds number: the factors on 1, thickness, -alpha0, thickness at 1.25% of the chord, and camber at 10%.
_MAX_LIFT = {
    6e4: (0.861, -0.661, 3.909, 3.478, 5.049),
    2e5: (0.734, -1.131, 2.434, 12.733, 11.236),
    1e6: (1.030, -2.891, 3.038, 17.680, 3.832),
    6e6: (1.646, -3.878, 3.502, 15.416, -5.194),
}
# And for the logarithm of the least drag: on 1, thickness and camber.
_LOG_DRAG = {
    6e4: (-5.004, 8.898, 11.701),
    2e5: (-5.351, 6.196, 4.826),
    1e6: (-5.687, 3.430, 5.361),
    6e6: (-5.460, 0.332, 3.157),
}
_VISCOUS_MOMENT_SHARE = 0.92
_MEASURED_LIFT = 0.94  # of XFOIL's maximum, which is higher than wind tunnels find
_THICKNESS_RANGE, _NOSE_RANGE, _MAX_CAMBER = (0.04, 0.24), (0.005, 0.065), 0.11


def estimate_figures(outline: Outline) -> dict[float, Figures]:
    """By Reynolds number, for a smooth section."""
    zero_lift, cm0 = thin_aerofoil(outline.mean_line)
    tilt = outline.mean_line[-1] - outline.mean_line[0]  # of the chord, where a flat underside is the x axis
    heights = outline.mean_line - outline.mean_line[0] - tilt * CHORD_SHARES
    camber, thickness = float(heights[np.abs(heights).argmax()]), float(outline.thickness.max())
    # The regressions hold for the sections that they were fitted to.
    t, c = float(np.clip(thickness, *_THICKNESS_RANGE)), float(np.clip(camber, -_MAX_CAMBER, _MAX_CAMBER))
    nose = np.clip(np.interp(0.0125, CHORD_SHARES, outline.thickness), *_NOSE_RANGE)
    shape = (1.0, t, tilt - zero_lift, nose, np.interp(0.1, CHORD_SHARES, heights))
    common = {
        "thickness": max(thickness, 0.01),
        "camber": camber,
        "zero_lift_deg": math.degrees(zero_lift),
        "cm0": _VISCOUS_MOMENT_SHARE * cm0,
        "negative_plateau_deg": 25 * t,
        "positive_plateau_deg": 25 * t,
        "min_drag_lift": 13 * c,
        "drag_rise": max(4.4 - 23 * t, 0.8),
    }
    return {
        reynolds: common
        | {
            "max_lift": _MEASURED_LIFT * max(float(np.dot(_MAX_LIFT[reynolds], shape)), 0.4),
            "drag": math.exp(np.dot(_LOG_DRAG[reynolds], (1.0, t, abs(c)))),
        }
        for reynolds in _MAX_LIFT
    }
