"""Writes an export's files into a folder. Each replaces only an earlier export that nobody has edited."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat, check_output, check_replaceable, guarded_output, write_errors
from hingeline.dynamics.models.base import Physics
from hingeline.export.digest_line import DigestLine
from hingeline.export.game_model import game_model, is_unedited_model
from hingeline.export.languages import LANGUAGES, source_files
from hingeline.export.program import FlightProgram

MODEL_NAME = "aircraft.glb"
_DIGEST_LINE = DigestLine("// SHA-256 of the lines above: {}\n")
_SOURCE = OutputFormat("an export's source code", _DIGEST_LINE.is_unedited)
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
    contents = {name: _DIGEST_LINE.added_to(text.rstrip().encode() + b"\n") for name, text in texts.items()}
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
