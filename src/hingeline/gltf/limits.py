"""Size limits for a model. Each is checked before the memory is allocated."""

from hingeline.common.errors import HingelineError

MODEL_BYTES = 1 << 30  # all of a model's files together, once unzipped
JSON_VALUES = 5_000_000
JSON_DEPTH = 128
DECODED_BYTES = 1 << 30  # compressed and sparse data, once expanded
FOLDER_ENTRIES = 50_000  # in a folder or a zip
NODES = 100_000
NODE_DEPTH = 256
PRIMITIVES = 100_000  # as placed in the scene
INSTANCES = 1_000_000
TRIANGLES = 10_000_000  # as placed in the scene, instances included
MORPHED_TRIANGLES = 100_000_000  # triangles times their morph targets
KEYFRAMES = 10_000_000
DRACO_SECONDS = 60
CONVERSION_SECONDS = 120  # from another format
CONVERTED_PIXELS = 1 << 28  # of the textures that must be converted to PNG


def require_within(limit: int, amount: int, what: str, name: str) -> None:
    if amount > limit:
        raise HingelineError(f"{name} has {amount:,} {what}; the limit is {limit:,}. Export a simpler model.")


class Budget:
    """A running total that raises an error rather than pass its limit."""

    def __init__(self, limit: int, what: str, name: str) -> None:
        self.limit, self.what, self.name, self.spent = limit, what, name, 0

    def spend(self, amount: int) -> None:
        require_within(self.limit, self.spent + amount, f"or more {self.what}", self.name)
        self.spent += amount
