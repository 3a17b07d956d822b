"""Writes an export's files into a folder. Each replaces only an earlier export that nobody has edited."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat, check_output, check_replaceable, guarded_output, write_errors
from hingeline.dynamics.models.base import Physics
from hingeline.export.game_model import game_model, is_unedited_model
from hingeline.export.languages import LANGUAGES, source_files
from hingeline.export.program import FlightProgram

MODEL_NAME = "aircraft.glb"
_DIGEST_LINE = re.compile(rb"// SHA-256 of the lines above: ([0-9a-f]{64})\n\Z")


def _with_digest(text: str) -> bytes:
    content = text.rstrip().encode() + b"\n"
    return content + f"// SHA-256 of the lines above: {hashlib.sha256(content).hexdigest()}\n".encode()


def _is_unedited(stream: BinaryIO) -> bool:
    content = stream.read().replace(b"\r\n", b"\n")  # as Git checks it out on Windows
    found = _DIGEST_LINE.search(content)
    return bool(found and hashlib.sha256(content[: found.start()]).hexdigest() == found[1].decode())


_SOURCE = OutputFormat("an export's source code", _is_unedited)
_MODEL = OutputFormat("an export's model", is_unedited_model)


def _formats(language: str) -> dict[str, OutputFormat]:
    return dict.fromkeys(LANGUAGES[language].files, _SOURCE) | {MODEL_NAME: _MODEL}


def check_folder(folder: Path, language: str, inputs: Sequence[Path], force: bool) -> None:
    """Refuses whatever would stop the export, before its slow work."""
    with write_errors(folder):
        if folder.exists() and not folder.is_dir():
            raise HingelineError(f"{folder} is a file, and an export is several. Give the name of a folder.")
        for name, file_format in _formats(language).items() if folder.exists() else ():
            check_output(folder / name, inputs)
            check_replaceable(folder / name, file_format, force)


def write_source_folder(
    aircraft: Aircraft,
    physics: Physics,
    language: str,
    folder: Path,
    prefix: str | None,
    inputs: Sequence[Path],
    force: bool,
) -> list[str]:
    """Returns the names of the files."""
    game = game_model(aircraft, aircraft.model) if aircraft.model else None
    texts = source_files(FlightProgram(aircraft, physics, game=game), LANGUAGES[language], prefix)
    contents = {name: _with_digest(text) for name, text in texts.items()}
    if game:
        contents[MODEL_NAME] = game.glb
    write_files(folder, contents, _formats(language), inputs, force)
    return list(contents)


def write_files(
    folder: Path,
    contents: Mapping[str, bytes],
    formats: Mapping[str, OutputFormat],
    inputs: Sequence[Path],
    force: bool,
) -> None:
    """None is replaced unless all can be."""
    with ExitStack() as stack:
        for name, content in contents.items():
            with write_errors(folder):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(guarded_output(folder / name, formats[name], inputs, force)).write(content)
