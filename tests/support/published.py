"""Aircraft built from the published geometry in tests/reference, and their derivatives on the published sizes."""

import math

import numpy as np

from hingeline.aircraft.aerofoil import Aerofoil
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.description import Control, Description, Fuselage, Mass, Section, Station, Surface
from hingeline.aircraft.engines import Jet
from hingeline.analysis import stability
from hingeline.analysis.report import evaluator_for, trim_cruise
from hingeline.simulation.linear import linearise
from tests.support.reference import FOOT, POUND, POUND_FORCE, SLUG

_CONTROLS = {
    "wing": Control(name="aileron", kind="aileron", span=(0.6, 0.95)),
    "tailplane": Control(name="elevator", kind="elevator"),
    "fin": Control(name="rudder", kind="rudder", chord_share=0.3),
}


def _metres(feet):
    return tuple((np.array(feet) * FOOT).tolist())


def published_aircraft(geometry, case):
    """It has no propellers, since the derivatives are the airframe's own."""
    surfaces = tuple(
        Surface(
            name=role,
            role=role,
            mirrored=role != "fin",
            aerofoil=Aerofoil(thickness=geometry["thickness"], camber=0.02 * (role == "wing"), drag=0.007),
            sections=tuple(
                Section(leading_edge_m=_metres(edge), chord_m=chord * FOOT, twist_deg=twist)
                for *edge, chord, twist in geometry[role]
            ),
            controls=(control,),
        )
        for role, control in _CONTROLS.items()
    )
    stations = tuple(
        Station(aft_m=aft, up_m=up, width_m=width, height_m=height)
        for aft, up, width, height in map(_metres, geometry["stations"])
    )
    jets = geometry.get("jets", {"places_ft": []})
    engines = tuple(
        Jet(
            name=f"engine_{number}",
            position_m=_metres(place),
            diameter_m=jets["diameter_ft"] * FOOT,
            thrust_n=jets["thrust_lbf"] * POUND_FORCE,
            bypass_ratio=5.0,
            mirrored=True,
        )
        for number, place in enumerate(jets["places_ft"])
    )
    *inertia, product = (value * SLUG * FOOT**2 for value in case["inertia_slug_ft2"])
    mass = Mass(
        mass_kg=case["weight_lb"] * POUND,
        centre_m=_metres(geometry["centre_ft"]),
        inertia_kg_m2=tuple(inertia),
        products_kg_m2=(0.0, product, 0.0),
    )
    return assemble(
        Description(name="type", mass=mass, surfaces=surfaces, fuselage=Fuselage(stations=stations), engines=engines)
    )


def derivatives_and_modes(geometry, case):
    """Those of the bare airframe, trimmed at the case's altitude and airspeed."""
    evaluator, altitude = evaluator_for(published_aircraft(geometry, case)), case["altitude_ft"] * FOOT
    condition, flying = trim_cruise(evaluator, altitude, case["airspeed_ft_s"] * FOOT)
    ours = stability.derivatives(evaluator, flying, altitude, condition.airspeed_m_s, math.radians(condition.alpha_deg))
    airframe = evaluator.compiled.airframe
    span, chord = airframe.span / (geometry["span_ft"] * FOOT), airframe.chord / (geometry["chord_ft"] * FOOT)
    lengths = {"Cl": span, "Cn": span, "Cm": chord, "p": span, "r": span, "q": chord, "alphadot": chord}
    area = airframe.wing_area / (geometry["area_ft2"] * FOOT**2)
    found = {
        name: value * area * math.prod(lengths.get(word, 1.0) for word in name.split("_"))
        for name, value in ours.items()
    }
    flying.controls.part_override[:] = flying.state.part_values
    return found, stability.modes(linearise(evaluator, flying, 0))


def balanced(geometry, case):
    """The geometry with its centre of mass moved to the case's static margin."""
    ours, theirs = derivatives_and_modes(geometry, case)[0], case["derivatives"]
    shift = theirs["Cm_alpha"] / theirs["CL_alpha"] - ours["Cm_alpha"] / ours["CL_alpha"]
    aft, right, up = geometry["centre_ft"]
    return geometry | {"centre_ft": [aft + shift * geometry["chord_ft"], right, up]}
