"""From a name, a description or a model to a rigged GLB."""

from dataclasses import replace
from pathlib import Path

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Description
from hingeline.errors import HingelineError
from hingeline.files import atomic_output
from hingeline.gltf.read import read, read_bytes
from hingeline.loading.load import is_model, load
from hingeline.rig.export.write import Written, rigged_glb
from hingeline.rig.overrides.file import ENDING, is_there
from hingeline.rig.rig import Rig


def write_rig(
    source: str | Path | Description,
    output: str | Path,
    *,
    clips: bool = False,
    forward: str | None = None,
    up: str | None = None,
    allow_outside: bool = False,
) -> Written:
    """Write a model, a built-in aircraft or a description's mesh as a new GLB, with pivots and extras for its parts.

    A model need not be able to fly. `clips` also bakes one animation for each control. The other options are `load`'s.
    """
    output = Path(output)
    if output.suffix.lower() != ".glb":
        raise HingelineError(
            f"Cannot write {output}: a rigged model is one binary file. Give a name that ends in .glb."
        )
    if isinstance(source, str | Path) and is_model(source):
        rig = Rig(read(source, allow_outside=allow_outside), forward=forward, up=up)
        inputs = rig.document.sources
    else:
        aircraft = load(source, forward=forward, up=up, fit=False)
        rig, inputs = _lofted_rig(aircraft), list(aircraft.sources)
    with atomic_output(output, inputs) as stream:
        glb, written = rigged_glb(rig, clips=clips)
        stream.write(glb)
    if is_there(beside := output.with_suffix(ENDING)):
        warning = f"{beside} will also overrule {output.name}, on top of what is written in it. Move one of them."
        written = replace(written, warnings=(*written.warnings, warning))
    return written


def _lofted_rig(aircraft: Aircraft) -> Rig:
    if aircraft.model is None:
        raise HingelineError(f"{aircraft.name} has no mesh to rig. Give its description or its model's file.")
    return Rig(read_bytes(aircraft.model.glb, aircraft.name), forward="-Z", up="+Y", names=False)
