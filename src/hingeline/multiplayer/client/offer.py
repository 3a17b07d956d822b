"""What an owner tells the server of its aircraft, and the files that go with it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError
from hingeline.gltf.stores import ENDING as RIG_ENDING
from hingeline.scene.aircraft_visual import AircraftInfo
from hingeline.server.choice import AircraftChoice, UploadLimits
from hingeline.server.lobby.uploads import safe_path, upload_key

_TOLERANCE = 0.02  # two machines may round differently


@dataclass(frozen=True, eq=False)
class AircraftOffer:
    choice: AircraftChoice
    """In the server's terms: a built-in's name, or the hash of the files."""
    files: Mapping[str, Path]
    info: AircraftInfo
    size_bytes: int = 0


def offer_aircraft(choice: AircraftChoice, aircraft: Aircraft, info: AircraftInfo) -> AircraftOffer:
    """Only the files that the aircraft was read from are ever offered."""
    choice = structs.replace(choice, start=None)  # an owner starts itself
    if not aircraft.sources:
        return AircraftOffer(choice, {}, info)
    if aircraft.like and aircraft.sources[0].suffix.lower() != ".toml":  # its folder may have named it, and is not sent
        choice = structs.replace(choice, corrections=structs.replace(choice.corrections, like=aircraft.like))
    files, digests, size_bytes = _relative_names(aircraft.sources), {}, 0
    for name, path in files.items():
        try:
            with path.open("rb") as stream:
                digests[safe_path(name)] = hashlib.file_digest(stream, "sha256").hexdigest()
                size_bytes += stream.tell()
        except OSError as error:
            raise HingelineError(f"Cannot read {path}: {error.strerror}. Load the aircraft again.") from None
    return AircraftOffer(structs.replace(choice, source=upload_key(digests)), files, info, size_bytes)


def check_size(offer: AircraftOffer, limits: UploadLimits, host: str) -> None:
    if offer.size_bytes > limits.size_bytes or len(offer.files) > limits.files:
        raise HingelineError(
            f"{offer.info.name} is too large for {host}, which takes {limits.size_bytes // 10**6:,} MB "
            f"in {limits.files:,} files. Fly a smaller model."
        )


def describe_mismatch(ours: AircraftInfo, theirs: AircraftInfo) -> str:
    """How the server's import differs from ours, where that would be seen or felt. Empty if it does not."""
    if [(part.name, part.kind) for part in ours.model.parts] != [(part.name, part.kind) for part in theirs.model.parts]:
        return "other moving parts"
    if [engine.is_jet for engine in ours.engines] != [engine.is_jet for engine in theirs.engines]:
        return "other engines"
    if not np.allclose((theirs.span_m, theirs.mass_kg), (ours.span_m, ours.mass_kg), rtol=_TOLERANCE, atol=0):
        return "another span or mass"
    our_axes, their_axes = (np.reshape(info.body_from_model, (4, 4))[:3, :3] for info in (ours, theirs))
    if not np.allclose(their_axes, our_axes, rtol=0, atol=_TOLERANCE * np.abs(our_axes).max()):
        return "another nose or up"
    return ""


def _relative_names(sources: tuple[Path, ...]) -> dict[str, Path]:
    """Name the files relative to the first one's folder, so that the server learns nothing else of this disk."""
    first = sources[0]
    root = first.parent.resolve()
    prefix = f"{root.name or 'Aircraft'}/" if first.stem.lower() == "scene" and first.suffix.lower() != ".toml" else ""
    files = {}
    for source in sources:
        path = source.parent.resolve() / source.name
        if path.is_relative_to(root):
            files[prefix + path.relative_to(root).as_posix()] = path
        elif path.name.lower().endswith(RIG_ENDING) and first.suffix.lower() != ".toml":  # beside a model's folder
            files[prefix + first.with_suffix(RIG_ENDING).name] = path
        else:
            raise HingelineError(
                f"{first} uses {source}, and nothing outside its own folder is sent to a server. Keep them together."
            )
    return files
