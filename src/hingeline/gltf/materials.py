"""What a material says about whether it can be seen. A fault in one never stops a load."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Material:
    name: str = ""
    alpha_mode: str = "OPAQUE"
    base_colour: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    double_sided: bool = False
    textured: bool = False
    transmission: float = 0.0

    @property
    def alpha(self) -> float:
        """The base colour's alpha, which an OPAQUE material ignores."""
        return self.base_colour[3]


def member(value: Any, *keys: str) -> Any:
    """`value[key][key]...`, or None where the JSON has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def entries(value: Any, key: str) -> list[Any]:
    found = member(value, key)
    return found if isinstance(found, list) else []


def read_material(raw: Any) -> Material:
    rough, glossy = (
        member(raw, "pbrMetallicRoughness"),
        member(raw, "extensions", "KHR_materials_pbrSpecularGlossiness"),
    )
    colour = entries(rough, "baseColorFactor") or entries(glossy, "diffuseFactor")
    return Material(
        name=str(member(raw, "name") or ""),
        alpha_mode=str(member(raw, "alphaMode") or "OPAQUE"),
        base_colour=tuple(_fraction(channel, 1.0) for channel in [*colour, 1, 1, 1, 1][:4]),
        double_sided=bool(member(raw, "doubleSided")),
        textured=bool(member(rough, "baseColorTexture") or member(glossy, "diffuseTexture")),
        transmission=_fraction(member(raw, "extensions", "KHR_materials_transmission", "transmissionFactor"), 0.0),
    )


def _fraction(value: Any, default: float) -> float:
    return float(min(max(value, 0), 1)) if isinstance(value, int | float) else default
