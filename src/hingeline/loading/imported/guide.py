"""The comments that explain an imported description."""

import textwrap

from hingeline.loading.imported.tables import Place, Tables

_WIDTH = 114

_GUIDE: dict[Place, str] = {
    ("version",): """\
An aircraft for Hingeline, imported from a glTF model. Give this file to any command in the model's place.
Each value is measured on the mesh, estimated from what is usual, or given by you.
Points are [aft, right, up] in metres. A mirrored item is given on the right, and stands for its twin too.

Change a value, and it is used as it stands. Delete a key, or a whole table or list, and it is estimated again.
Add or delete the items of a list freely. For none at all, write controls = [], engines = [] or wheels = [].
'hingeline import THIS_FILE --refresh' estimates all again but what you gave, changed, added or removed.
""",
    ("pitch_share",): "How much of an elevon's, stabilator's or ruddervator's throw goes to pitch.",
    ("automatic_slats",): "Whether leading-edge flaps follow the angle of attack, or only the flap lever.",
    ("model",): "The mesh to draw, and how it is set among the points below.",
    ("model", "forward"): "Refresh after changing anything in this table, so that the rest follows.",
    ("model", "engine"): '"prop", "jet" or "none". With the size, it picks the class that the estimates follow.',
    ("model", "levelling_deg"): "Right wing up, nose up, nose left.",
    ("mass",): "The aircraft as flown. A mesh cannot show its mass, so this is the figure most worth correcting.",
    ("mass", "centre_m"): "Further forward is more stable, and heavier on the stick.",
    ("mass", "inertia_kg_m2"): "In roll, pitch and yaw. Delete it when you change the mass, and it follows.",
    ("surfaces",): "The lifting surfaces, each with its sections from root to tip.",
    (
        "surfaces",
        "aerofoil",
        "thickness",
    ): "Thickness and camber are shares of the chord. Lift and drag are coefficients.",
    ("surfaces", "controls"): "A control of the surface above. Its span runs from the root (0) to the tip (1).",
    ("surfaces", "controls", "parts"): "The model's own parts that it follows: left then right, or one for both.",
    ("fuselage", "stations"): "Oval cross-sections, from nose to tail.",
    ("fuselage", "drag_area_m2"): "Drag over dynamic pressure of all but the lifting surfaces and the wheels.",
    ("engines",): "Power or thrust is each engine's, at sea level.",
    ("wheels",): "Each contact_m is the bottom of a tyre, gear down and unloaded.",
}
_HANDBOOK = """\
If you have published figures, give any of them, and the aircraft is fitted to them when it loads.
They are at the mass above, at sea level. A knot is 0.5144 m/s. These are only examples:
[handbook]
stall_speed_m_s = 26.0
stall_speed_flaps_m_s = 24.0
top_speed_m_s = 63.0
best_climb_m_s = 3.7
best_glide_ratio = 9.0

"""
_RECORD = "By these digests, --refresh tells your changes from what was written here. Leave them as they are."


def guide(tables: Tables, notes: tuple[str, ...], span_m: float) -> dict[Place, list[str]]:
    """The lines that go above the first of each key. An empty one is left blank."""
    lines = {place: text.split("\n") for place, text in _GUIDE.items()}
    if notes:
        lines["version",] += [*(line for note in notes for line in textwrap.wrap(note, _WIDTH)), ""]
    if "span_m" not in tables["model"]:
        lines["model", "metres_per_unit"] = [
            f"To resize it, add span_m = {span_m:.4g} with its true span, and refresh."
        ]
    lines["record",] = (("" if "handbook" in tables else _HANDBOOK) + _RECORD).split("\n")
    return lines
