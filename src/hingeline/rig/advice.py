"""Tell the user why a model's control surfaces were not found, and what to do."""

from hingeline.rig.kinds import PITCHING, SURFACES
from hingeline.rig.rig import Rig

_SURFACES_FOR = {
    "pitch": PITCHING,
    "roll": {"aileron", "elevon", "stabilator"},
    "yaw": {"rudder", "ruddervator", "drag_rudder"},
}
_SEPARATE = (
    "In Blender, select each surface's faces in Edit Mode, press P to separate them, name the new object like "
    "Aileron_L, Elevator or Rudder, and export again."
)
_FLIES = (
    "It can be flown as it is: Hingeline then cuts the controls that it lacks out of the mesh. "
    "'hingeline view' shows them."
)


def missing_surfaces(rig: Rig) -> list[str]:
    """Sentences; none if pitch, roll and yaw each have a surface."""
    kinds = {part.kind for part in rig.parts}
    lacking = [control for control, surfaces in _SURFACES_FOR.items() if not kinds & surfaces]
    if not rig.scene.triangle_count:
        return ["No moving parts: the scene has no triangles. Check what was selected for export."]
    flies = [_FLIES] if rig.frame.is_aircraft else []
    if kinds & SURFACES:
        return [f"No surface was found for {' or '.join(lacking)}. {_SEPARATE}", *flies] if lacking else []
    why, mend = _why_none(rig)
    return [f"No {'control surfaces' if kinds else 'moving parts'}: {why}.", mend, *flies]


def _why_none(rig: Rig) -> tuple[str, str]:
    meshes = [node for node in rig.scene.nodes if len(rig.scene.triangles(node)) and node not in rig.helpers]
    names = [rig.document.nodes[node].name for node in meshes]
    if len(meshes) == 1 and (rig.scene.joints(meshes[0]) < 0).all():
        return f"the whole model is one object, {names[0][:40]!r}, and only objects or bones can move", _SEPARATE
    if any(each.node not in rig.helpers for each in rig.skipped):
        return "all that was named like one was skipped", "Mend what the reasons above point to, or overrule them."
    examples = ", ".join(repr(name[:40]) for name in [name for name in dict.fromkeys(names) if name][:3])
    why = "no object or bone is named like a surface" + (
        f". Its objects have names like {examples}" if examples else ""
    )
    listing = f", or list their nodes in {rig.overrides_path.name}" if rig.overrides_path else ""
    return why, (
        f"If the surfaces are objects of their own, name them like Aileron_L, Elevator or Rudder{listing}. "
        "If not, separate them first: in Blender, select their faces in Edit Mode and press P."
    )
