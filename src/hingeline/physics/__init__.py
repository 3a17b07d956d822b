"""The physical laws, as pure functions of one aircraft's floats. docs/equations.md sets them out.

Values are SI and radians. Vectors are in body axes (forward, right, down) unless a name ends in `_ned`.
"""
