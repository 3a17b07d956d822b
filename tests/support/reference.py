"""The outside figures in tests/reference, and the units that they come in."""

import tomllib
from pathlib import Path

KNOT, FOOT, POUND = 1852 / 3600, 0.3048, 0.45359237
POUND_FORCE = POUND * 9.80665
SLUG = POUND_FORCE / FOOT


def figures(name):
    return tomllib.loads((Path(__file__).parents[1] / f"reference/{name}.toml").read_text(encoding="utf-8"))
