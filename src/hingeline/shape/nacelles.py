"""Decide which of a mesh's pods are engines, by their proportions and by where they are mounted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.fuselage import MeasuredFuselage
from hingeline.shape.layout import SurfaceLayout
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.pods import Pod
from hingeline.shape.slices import AFT, RIGHT, UP, clip_to_box, line_hits, slice_triangles

Mount = Literal["wing", "pylon", "tail"]

# As fractions of the span. A 707's nacelle is 0.033, and the fairing of an airliner's flap track under 0.015.
_MIN_DIAMETER, _MIN_NOZZLE_DIAMETER = 0.019, 0.05
# In diameters. A jet's pod is up to 4 long, and a drop tank 7 or more.
_MIN_LENGTH, _MAX_POD_LENGTH, _MAX_LIP_LENGTH = 0.9, 4.6, 0.65
_MAX_NACELLES = 4  # on one side


@dataclass(frozen=True, eq=False)
class Nacelle:
    """The right one of a pair, or one on the centreline."""

    intake: Floats
    length: float
    diameter: float
    mount: Mount
    """In the wing, as a propeller's is; on a pylon, as only a jet's is; or at the foot of the fin."""


@dataclass(frozen=True, eq=False)
class Nozzle:
    """The right one of two engines that lie side by side in the fuselage."""

    centre: Floats
    diameter: float


def find_nacelles(
    triangles: Floats, pods: Sequence[Pod], layout: SurfaceLayout, body: MeasuredFuselage | None
) -> tuple[Nacelle, ...]:
    """Largest first, and one on the centreline last."""
    span, nacelles = 2 * layout.wing.span, list[Nacelle]()
    for pod in sorted(pods, key=lambda pod: pod.front):
        if pod.diameter < _MIN_DIAMETER * span or pod.length < _MIN_LENGTH * pod.diameter:
            continue
        mount = _side_mount(triangles, pod, layout, body) if pod.middle[RIGHT] else _tail_mount(pod, layout)
        is_repeat = any(np.linalg.norm((pod.middle - each.intake)[1:]) < 0.7 * each.diameter for each in nacelles)
        if mount and not is_repeat and _faces_open_air(triangles, pod, mount) and _has_mirror_image(triangles, pod):
            nacelles.append(_fit_nacelle(triangles, pod, mount))
    beside = sorted((each for each in nacelles if each.intake[RIGHT]), key=lambda each: -each.diameter)
    # An aircraft's engines are alike. Much smaller pods are tanks, or house wheels or radar.
    beside = [each for each in beside if each.diameter > 0.65 * beside[0].diameter][:_MAX_NACELLES]
    least = 0.5 * beside[0].diameter if beside else 0.0
    is_jet = all(each.mount == "pylon" for each in beside)
    central = [each for each in nacelles if not each.intake[RIGHT] and each.diameter > least and is_jet]
    return (*beside, *central[:1])


def find_nozzles(pods: Sequence[Pod], layout: SurfaceLayout, nose: float, tail: float) -> tuple[Nozzle, ...]:
    """Two ducts close abreast that end at the tail. One duct cannot be told from a tail cone."""
    span, length = 2 * layout.wing.span, tail - nose
    ducts = [
        pod
        for pod in pods
        if _MIN_NOZZLE_DIAMETER * span < pod.diameter < pod.length
        and 0 < pod.middle[RIGHT] < 1.5 * pod.diameter
        and pod.back > nose + 0.82 * length
    ]
    if not ducts or length < 0.9 * span:
        return ()
    last = max(ducts, key=lambda pod: pod.back)
    return (Nozzle(np.r_[last.back, last.middle[1:]], last.diameter),)


def _side_mount(triangles: Floats, pod: Pod, layout: SurfaceLayout, body: MeasuredFuselage | None) -> Mount | None:
    wing = layout.wing
    [edge], [chord] = wing.at(pod.middle[[RIGHT]])
    ahead, above = (edge[AFT] - pod.front) / chord, (pod.middle[UP] - edge[UP]) / pod.diameter
    is_jet_pod = _has_lip(pod) and pod.length < _MAX_POD_LENGTH * pod.diameter
    if edge[RIGHT] > 0.82 * wing.span:
        return None  # a tip tank or a float
    if any(_is_within(surface, pod) for surface in layout.surfaces):
        return None
    if is_jet_pod and above > 0.35 and ahead < -0.3:
        return "pylon"
    if body and _touches(body, pod):
        return None  # a fighter's intake, or a fairing for wheels
    if is_jet_pod and -1.5 < above < -0.38 and -0.8 < ahead < 2.0 and not _has_wheel_below(triangles, pod):
        return "pylon"
    return "wing" if 0.12 < ahead < 2.0 and -0.9 < above < 1.2 else None


def _tail_mount(pod: Pod, layout: SurfaceLayout) -> Mount | None:
    """Behind the cockpit, and below the fairing at the top of a T-tail."""
    if layout.fins:
        is_low = pod.middle[UP] < layout.fins[0].stations[0] + 0.5 * layout.fins[0].span
    else:  # unless a tailplane reaches above it, it is itself a thick fin
        is_low = layout.tailplane is not None and pod.middle[UP] < layout.tailplane.leading_edges[-1, UP]
    is_aft = pod.front > layout.wing.quarter_chord[AFT] and pod.middle[UP] > layout.wing.leading_edges[0, UP]
    is_fin = any(_is_within(fin, pod) for fin in layout.fins)
    return "tail" if is_low and is_aft and _has_lip(pod) and not is_fin else None


def _has_lip(pod: Pod) -> bool:
    """Whether it is nearly at its full size close behind its front, unlike a spinner or a tank."""
    full = pod.centres[np.argmax(pod.radii > 0.37 * pod.diameter), AFT]
    return bool(full - pod.centres[0, AFT] < _MAX_LIP_LENGTH * pod.diameter)


def _is_within(surface: LiftingSurface, pod: Pod) -> bool:
    """Whether it is only the thickest part of a wing, a tailplane or a fin."""
    _, [chord] = surface.at(pod.middle[[surface.span_axis]])
    return bool(surface.holds(pod.centres).all() and pod.diameter < 1.5 * surface.thickness * chord)


def _touches(body: MeasuredFuselage, pod: Pod) -> bool:
    aft, right, up = pod.middle
    level, width, height = (np.interp(aft, body.aft, each) for each in (body.up, body.widths, body.heights))
    return bool(np.hypot(right / (width + 1.2 * pod.diameter), (up - level) / (height + 1.2 * pod.diameter)) < 0.5)


def _has_wheel_below(triangles: Floats, pod: Pod) -> bool:
    """Whether it is much deeper than it is wide, as a tyre or its spat is."""
    reach = np.array([0.3 * pod.length, 0.2 * pod.diameter, 1.2 * pod.diameter])
    near = clip_to_box(triangles, pod.middle - reach, pod.middle + reach)
    return bool(pod.middle[UP] - near[..., UP].min(initial=np.inf) > 0.72 * pod.diameter)


def _faces_open_air(triangles: Floats, pod: Pod, mount: Mount) -> bool:
    """Whether a ray from straight ahead reaches it. The ray is off its axis, so as to miss aerials."""
    _, right, up = pod.centres[0]
    [segments] = slice_triangles(triangles, RIGHT, np.array([right + 0.15 * pod.diameter]))
    first_hit = line_hits(segments[..., ::-1], np.array([up]))[1].min(initial=np.inf)
    return bool(first_hit > pod.front - (2.5 if mount == "wing" else 0.7) * pod.diameter)


def _has_mirror_image(triangles: Floats, pod: Pod) -> bool:
    """A radar pod or a pitot boom is on one wing only."""
    image, reach = pod.centres[0] * [1.0, -1.0, 1.0], np.array([0.3, 0.6, 0.6]) * pod.diameter
    return len(clip_to_box(triangles, image - reach, image + reach)) > 0


def _fit_nacelle(triangles: Floats, pod: Pod, mount: Mount) -> Nacelle:
    """Its front is read from the mesh, since the cross-sections are some way apart."""
    is_front = pod.centres[:, AFT] < pod.centres[0, AFT] + pod.diameter
    _, right, up = np.average(pod.centres[is_front], axis=0, weights=pod.radii[is_front] ** 2)
    middle = np.array([pod.front, right, up])
    reach = np.array([pod.spacing + (mount == "wing") * pod.diameter, 0.5 * pod.diameter, 0.3 * pod.diameter])
    front = float(clip_to_box(triangles, middle - reach, middle + reach)[..., AFT].min(initial=pod.centres[0, AFT]))
    length = min(pod.back - front, _MAX_POD_LENGTH * pod.diameter)
    return Nacelle(np.array([front, right, up]), length, pod.diameter, mount)
