"""Models to import, and edits to their descriptions as a user would type them."""

import re
import tempfile
import tomllib
from functools import cache
from pathlib import Path

import numpy as np

from hingeline import import_model
from tests.support import airframes as made
from tests.support.bare_models import saved


def imported(folder, soup=None, **options):
    """The description plane.toml of a new plane.glb."""
    saved(folder / "plane.glb", plane=made.monoplane(made.tricycle()) if soup is None else soup)
    return import_model(folder / "plane.glb", folder / "plane.toml", **options).path


def monoplane_toml(folder):
    """As `imported(folder)`, but imported only once."""
    for name, content in _monoplane_files().items():
        (folder / name).write_bytes(content)
    return folder / "plane.toml"


@cache
def _monoplane_files():
    with tempfile.TemporaryDirectory() as folder:
        return {file.name: file.read_bytes() for file in imported(Path(folder)).parent.iterdir()}


def text_of(path):
    return path.read_text(encoding="utf-8")


def tables_of(path):
    return tomllib.loads(text_of(path))


def edit(path, pattern, replacement="", count=1):
    """In `pattern`, ^ and $ are a line's ends."""
    text, found = re.subn(pattern, replacement, text_of(path), count=count, flags=re.MULTILINE)
    assert found, pattern
    path.write_text(text, encoding="utf-8")


def set_value(path, key, value):
    """Change the first such key, and leave its mark as it is."""
    edit(path, rf"^{re.escape(key)} = [^#\n]*", f"{key} = {value}  ")


def block(header, name=None):
    """The pattern of one table, or of the item of a list that has this name."""
    return rf"^{re.escape(header)}\n" + (f'name = "{name}"' if name else "") + r"(.+\n)+"


def mark_of(path, key):
    return re.search(rf"^{re.escape(key)} = .*?# (\w+)", text_of(path), re.MULTILINE)[1]


def control_names(description):
    return {control.name for surface in description.surfaces for control in surface.controls}


def assert_same(one, other):
    assert one.description == other.description
    assert one.parts == other.parts
    assert one.model.glb == other.model.glb
    assert one.model.hidden_nodes == other.model.hidden_nodes
    assert np.array_equal(one.model.drawing_from_model, other.model.drawing_from_model)
