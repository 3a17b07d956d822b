from pathlib import Path

from hingeline.aircraft.file import WHAT, description_from_tables
from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.common.toml import error_context, parse_toml, read_limited


def read_description(path):
    """As `load` reads it, but with no mesh drawn."""
    with error_context(str(path := Path(path))):
        return description_from_tables(parse_toml(read_limited(path, WHAT), WHAT), NearbyFiles(path))
