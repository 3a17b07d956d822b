"""A JSBSim root folder for one aircraft: its sizes, mass, contacts and starts, and the other sections in order."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from hingeline.aircraft.aircraft import BODY_FROM_DRAWING, Aircraft
from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat, write_errors
from hingeline.dynamics.airframe.contacts import resting_plane
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.choose import fitted_physics
from hingeline.dynamics.models.composed import ComposedPhysics
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.dynamics.models.prop import PropPhysics
from hingeline.export.folder import write_files
from hingeline.export.jsbsim import controls
from hingeline.export.jsbsim.aerodynamics import aerodynamics
from hingeline.export.jsbsim.control_law import SWITCH, control_law_channel
from hingeline.export.jsbsim.markup import FOOT, Tag, comment, document, safe_names, tag, triplet
from hingeline.export.jsbsim.propellers import propeller_reactions
from hingeline.export.jsbsim.propulsion import LIFT_THROTTLE, engine_channel, propulsion, tank_masses
from hingeline.physics.contact import Contact
from hingeline.simulation.compiling import coefficient_model

_XML = OutputFormat("an export's XML", lambda _: False)
_ORIGIN = 0.0, 0.0, 0.0
_CRUISE_HEIGHT_M = 300.0


def write_jsbsim_root(
    aircraft: Aircraft, physics: Physics, folder: Path, inputs: Sequence[Path], force: bool
) -> list[str]:
    """Returns sentences for the user: what was left out, and what was written."""
    with write_errors(folder):
        if folder.is_file():
            raise HingelineError(f"{folder} is a file, and a JSBSim root is a folder. Give the name of a folder.")
    usual, airframe = fitted_physics(aircraft, None)
    flown = physics if type(physics) in (PropPhysics, JetPhysics) else usual
    assert isinstance(flown, ComposedPhysics)
    left_out = _left_out(airframe, flown, physics)
    [name] = safe_names([aircraft.name], "aircraft")
    contents = {path: document(root) for path, root in _files(aircraft, name, airframe, flown, left_out).items()}
    write_files(folder, contents, dict.fromkeys(contents, _XML), inputs, force)
    return [left_out, f"Wrote {len(contents)} files in {folder}. With that as JSBSim's root, load the model {name}."]


def _left_out(airframe: Airframe, flown: ComposedPhysics, asked: Physics) -> str:
    engines = airframe.engines
    features = {
        f"the flight model {type(asked).__name__} and any hooks": asked is not flown,
        "the limits on load, alpha and roll rate": getattr(flown, "limiter", airframe.is_departure_prone),
        "thrust vectoring": any(max(engine.pitch_nozzle, engine.yaw_nozzle) >= 0 for engine in engines),
        "the engines' tilt servos": any(engine.tilt.rate for engine in engines),
        "feathering": any(engine.propeller.stows and not engine.propeller.folds for engine in engines),
        "the battery's discharge": airframe.stores.capacity,
        "the launch": airframe.launcher.speed,
        "damage": True,
    }
    return f"Not carried over to JSBSim: {'; '.join(name for name, is_there in features.items() if is_there)}."


def _location(aircraft: Aircraft, point_body: Sequence[float], **attributes: str) -> Tag:
    point = BODY_FROM_DRAWING @ point_body + aircraft.description.mass.centre_m
    return triplet("location", point, **attributes, unit="M")


def _files(
    aircraft: Aircraft, name: str, airframe: Airframe, physics: ComposedPhysics, left_out: str
) -> dict[str, Tag]:
    model, location = coefficient_model(aircraft), partial(_location, aircraft)
    engines, engine_files = propulsion(aircraft.description, airframe, name, location)
    area, span, chord = model.sizes
    lift_throttles = (LIFT_THROTTLE.format(each.number) for each in airframe.engines if not each.throttle_share)
    config = tag(
        "fdm_config",
        tag("fileheader", tag("author", "Hingeline"), tag("description", aircraft.name), tag("note", left_out)),
        comment("Locations are aft, right and up, as in the aircraft's Hingeline file."),
        tag(
            "metrics",
            tag("wingarea", area, unit="M2"),
            tag("wingspan", span, unit="M"),
            tag("chord", chord, unit="M"),
            location(model.moment_centre_body, name="AERORP"),
            location(_ORIGIN, name="EYEPOINT"),
            triplet("location", _ORIGIN, name="VRP", unit="M"),
        ),
        _mass_balance(airframe, location(_ORIGIN, name="CG")),
        tag("ground_reactions", *(_contact(contact, location(contact.position)) for contact in airframe.contacts)),
        *([propeller_reactions(airframe.engines, location(_ORIGIN))] * any(e.has_propeller for e in airframe.engines)),
        engines,
        tag(
            "flight_control",
            tag("property", SWITCH, value="1"),
            *(tag("property", each, value="0") for each in lift_throttles),
            controls.stick_channel(),
            control_law_channel(physics, airframe),
            *controls.surface_channels(aircraft, airframe, model),
            controls.gear_channel(airframe),
            engine_channel(airframe, physics.spool_time),
            name="Controls",
        ),
        aerodynamics(model, airframe, controls.deflection_properties(model)),
        name=aircraft.name,
        version="2.0",
        release="BETA",
    )
    own_files = {name: config} | {f"reset-{start}": root for start, root in _starts(airframe).items()}
    files = {f"aircraft/{name}/{stem}.xml": root for stem, root in own_files.items()}
    return files | {f"engine/{stem}.xml": root for stem, root in engine_files.items()}


def _mass_balance(airframe: Airframe, centre: Tag) -> Tag:
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = airframe.inertia
    inertias = {"ixx": xx, "iyy": yy, "izz": zz, "ixy": -xy, "ixz": xz, "iyz": -yz}
    return tag(
        "mass_balance",
        comment("The products of inertia have JSBSim's default signs: ixz is minus the integral of x z dm."),
        *(tag(name, value, unit="KG*M2") for name, value in inertias.items()),
        tag("emptywt", airframe.mass - sum(tank_masses(airframe).values()), unit="KG"),
        centre,
    )


def _contact(contact: Contact, location: Tag) -> Tag:
    common = [
        location,
        tag("static_friction", contact.side_friction),
        tag("dynamic_friction", contact.side_friction),
        tag("rolling_friction", contact.rolling_friction),
        tag("spring_coeff", contact.stiffness, unit="N/M"),
        tag("damping_coeff", contact.damping, unit="N/M/SEC"),
        tag("damping_coeff_rebound", contact.rebound_damping, unit="N/M/SEC"),
    ]
    if not contact.is_wheel:
        return tag("contact", *common, type="STRUCTURE", name=f"airframe {contact.number}")
    side = "LEFT" if contact.position.y < -1e-3 else "RIGHT" if contact.position.y > 1e-3 else "CENTER"
    return tag(
        "contact",
        *common,
        tag("max_steer", math.degrees(math.atan(contact.steering)), unit="DEG"),
        tag("brake_group", side if contact.brake_friction else "NONE"),
        tag("retractable", int(contact.retracts)),
        type="BOGEY",
        name=f"wheel {contact.number}",
    )


def _starts(airframe: Airframe) -> dict[str, Tag]:
    """Initial conditions, with the engines running."""
    down, height = resting_plane(airframe.contacts)
    starts = {
        "ground": [
            tag("altitude", height, unit="M"),
            tag("phi", math.degrees(math.atan2(down[1], down[2])), unit="DEG"),
            tag("theta", -math.degrees(math.asin(down[0])), unit="DEG"),
        ],
        "cruise": [tag("vt", airframe.cruise_speed / FOOT, unit="FT/SEC"), tag("altitude", _CRUISE_HEIGHT_M, unit="M")],
    }
    running = [tag("running", -1)] * airframe.is_powered
    return {name: tag("initialize", *settings, *running, name=name) for name, settings in starts.items()}
