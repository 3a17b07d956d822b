"""`write_rig`: export a model or an aircraft as a GLB with pivots and extras for its moving parts."""

import json
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Unpack

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Description
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.files import OutputFormat, as_path, guarded_output
from hingeline.convert.read import read_model
from hingeline.estimate.options import ModelKeywords, Progress, checked_options, no_progress
from hingeline.gltf.parse import GLB_MAGIC, join_glb, json_member, split_glb
from hingeline.gltf.read import read_bytes
from hingeline.gltf.stores import sidecar_names
from hingeline.loading.cutting import with_cut_controls
from hingeline.loading.load import is_model, load, referenced_model
from hingeline.rig.export import WrittenRig, rigged_glb
from hingeline.rig.metadata import EXTRAS_KEY, metadata_holders, names_crc32
from hingeline.rig.overrides_file import files_named
from hingeline.rig.rig import Rig


def write_rig(
    source: str | Path | Description,
    output: str | Path,
    *,
    clips: bool = False,
    cut: bool = False,
    allow_outside: bool = False,
    force: bool = False,
    progress: Progress | None = None,
    **options: Unpack[ModelKeywords],
) -> WrittenRig:
    """Write a model, a built-in aircraft or a description's mesh as a new GLB, with pivots and extras for its parts.

    A model need not be able to fly. `clips` also bakes one animation for each control. `cut` also cuts out the
    controls that the model lacks, as `load` does. `force` replaces a file that is not this function's unchanged
    output. The other options are `load`'s.
    """
    output, progress = as_path(output, "output"), progress or no_progress
    if output.suffix.lower() != ".glb":
        raise HingelineError(
            f"Cannot write {output}: a rigged model is one binary file. Give a name that ends in .glb."
        )
    stated = checked_options(**options)
    if not cut and (given := replace(stated, forward=None, up=None).given_terms):
        raise HingelineError(
            UserMessage("Nothing is to be cut.", f"Only the choice of controls to cut depends on {given}.", "Add $cut.")
        )
    if isinstance(source, str | Path) and is_model(source) and not cut:
        progress("Finding the moving parts")
        rig = Rig(read_model(source, allow_outside=allow_outside), forward=stated.forward, up=stated.up)
        inputs = rig.document.sources
    else:
        aircraft = load(source, allow_outside=allow_outside, fit=False, progress=progress, **options)
        rig, inputs = _rig_for_aircraft(aircraft, _model_file(source), cut, allow_outside), list(aircraft.sources)
    progress("Writing the rig")
    with guarded_output(output, _RIGGED_GLB, inputs, force) as stream:
        glb, written = rigged_glb(rig, clips=clips)
        stream.write(glb)
    for overrides in files_named([output.with_name(name) for name in sidecar_names(output.name)])[:1]:
        warning = f"{overrides} will also overrule {output.name}, on top of what is written in it. Move one of them."
        written = replace(written, warnings=(*written.warnings, warning))
    return written


def _model_file(source: str | Path | Description) -> Path | None:
    """The glTF model behind a source. None for an aircraft whose mesh is lofted from its description."""
    if isinstance(source, Description):
        return None
    path = Path(source)
    if path.suffix.lower() == ".toml" and (referenced := referenced_model(path)):
        return referenced[0]
    return path if is_model(source) else None


def _rig_for_aircraft(aircraft: Aircraft, file: Path | None, cut: bool, allow_outside: bool) -> Rig:
    model = aircraft.model
    if model is None:
        raise HingelineError(f"{aircraft.name} has no mesh to rig. Give its description or its model's file.")
    if file is None:
        return Rig(read_bytes(model.glb, aircraft.name), forward="-Z", up="+Y", names=False)
    rig = Rig(read_model(file, allow_outside=allow_outside), forward=model.frame.forward, up=model.frame.up)
    if cut and (why := aircraft.why_no_aeroplane):
        rig.document.warnings.append(UserMessage(f"Nothing was cut. {why.cause}", *why.remedies))
    return with_cut_controls(rig, aircraft.description, model.drawing_from_model) if cut else rig


def _is_own_rigged_glb(stream: BinaryIO) -> bool:
    """Whether no other program has saved it: they drop the metadata, renumber nodes or format JSON differently."""
    if stream.read(len(GLB_MAGIC)) != GLB_MAGIC:
        return False
    text, binary = split_glb(glb := GLB_MAGIC + stream.read(), "")
    content = json.loads(bytes(text))
    try:
        stamp, nodes = metadata_holders(content)[0]["extras"][EXTRAS_KEY], content.get("nodes", [])
        names = [node.get("name") or "" for node in nodes]
        is_current = (stamp["nodes"], stamp["names_crc32"]) == (len(nodes), names_crc32(names))
    except (LookupError, TypeError, AttributeError):
        return False
    rests = [json_member(node, "extras", "rest") for node in nodes if json_member(node, "extras", EXTRAS_KEY, "name")]
    is_from_javascript = bool(rests) and all(isinstance(rest, int) for rest in rests)  # which writes 0.0 as 0
    written = json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()
    return is_current and not is_from_javascript and join_glb(written, bytes(binary or b"")) == glb


_RIGGED_GLB = OutputFormat("a rigged model", _is_own_rigged_glb)
