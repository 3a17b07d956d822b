"""From AVL's control variables, which may do anything, to controls that the stick, the pedals and the levers move."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Control, ControlKind
from hingeline.estimate.rounding import round_figures
from hingeline.loading.avl.geometry import AvlControl
from hingeline.loading.avl.segments import Segment
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG, ONE_WAY

# The first pattern that a variable's name has says what it is for.
_USES = {
    "elevon|taileron": {"pitch", "roll"},
    "rudd?ervator|v.?tail": {"pitch", "yaw"},
    "flaperon": {"flap", "roll"},
    "spoil|brake": {"brake"},
    "(?<!t)(?<!tr)ail|(?<!cont)roll": {"roll"},
    "rud|yaw": {"yaw"},
    "elev|pitch|canard": {"pitch"},
    "flap|camber": {"flap"},
}
_MAX_BEND_DEG = 4.0  # of one straight hinge
_V_TAIL_DEG = 15.0


class _Piece(NamedTuple):
    """One segment's part of a control."""

    kind: ControlKind
    throw: float
    """As a share of the kind's usual one."""
    down_share: float
    """A differential aileron's throw down, over that up."""
    chord_share: float


class ControlMap:
    def __init__(self, roles_and_chains: Sequence[tuple[str, list[Segment]]]) -> None:
        self._is_tailless = all(role in ("wing", "fin") for role, _ in roles_and_chains)
        self._largest_gain: dict[str, float] = {}
        for control in (each for _, chain in roles_and_chains for segment in chain for each in segment.controls):
            self._largest_gain[control.name] = max(self._largest_gain.get(control.name, 0.0), abs(control.gain))
        self._counts = Counter[str]()
        self.ignored: list[str] = []
        self.pitch_share: float | None = None
        """From the gains on a surface that has two uses."""

    def controls(self, role: str, chain: list[Segment], shares: Sequence[float]) -> tuple[Control, ...]:
        """`shares` are the segments' ends along the surface. Neighbours that move alike become one control."""
        runs: list[list[tuple[int, _Piece]]] = []
        for index, segment in enumerate(chain):
            for piece in self._pieces(role, segment):
                run = next((run for run in runs if run[-1][0] == index - 1 and _is_alike(run[0][1], piece)), None)
                if (
                    run
                    and _bend_deg(chain[run[0][0]], segment) < _MAX_BEND_DEG
                    and chain[run[0][0]].right * segment.right >= 0
                ):
                    run.append((index, piece))
                else:
                    runs.append([(index, piece)])
        controls = []
        for run in runs:
            indices, (kind, throw, down_share, _) = [index for index, _ in run], run[0][1]
            areas = [chain[index].length * chain[index].chord for index in indices]
            low, high = DEFAULT_LIMITS_DEG[kind]
            self._counts[kind] += 1
            controls.append(
                Control(
                    name=f"{kind}_{self._counts[kind]}" if self._counts[kind] > 1 else kind,
                    kind=kind,
                    span=(round(shares[indices[0]], 5), round(shares[indices[-1] + 1], 5)),
                    chord_share=round_figures(np.average([piece.chord_share for _, piece in run], weights=areas)),
                    limits_deg=(round(low * throw, 2), round(high * throw * down_share, 2)),
                )
            )
        # Where two share a hinge, as on a flaperon, the mesh shows the first.
        return tuple(sorted(controls, key=lambda control: control.kind in ONE_WAY))

    def _pieces(self, role: str, segment: Segment) -> Iterator[_Piece]:
        by_use = {use: control for control in segment.controls for use in self._uses(role, segment, control)}
        pitch = by_use.pop("pitch", None) if role != "fin" else None
        second = next((use for use in ("yaw", "roll") if pitch and use in by_use), None)
        if pitch and second:
            self.pitch_share = round(abs(pitch.gain) / (abs(pitch.gain) + abs(by_use.pop(second).gain)), 3)
            yield self._piece("ruddervator" if second == "yaw" else "elevon", pitch)
        elif pitch:
            yield self._piece("canard" if role == "canard" else "elevator", pitch)
        kinds: dict[str, ControlKind] = {"roll": "aileron", "brake": "spoiler", "slat": "le_flap"}
        if role == "wing":
            kinds |= {"flap": "flap", "yaw": "drag_rudder"}
        else:
            kinds = {"yaw": "rudder", "brake": "airbrake"} if role == "fin" else kinds | {"yaw": "ruddervator"}
        for use, control in by_use.items():
            if use in kinds:
                yield self._piece(kinds[use], control)
            else:
                self.ignored.append(f"the control {control.name[:40]} on {segment.block.name[:40]}")

    def _piece(self, kind: ControlKind, control: AvlControl) -> _Piece:
        ratio = abs(control.duplicate_sign) if kind == "aileron" and control.duplicate_sign else 1.0
        chord_share = float(np.clip(-control.hinge if control.hinge < 0 else 1 - control.hinge, 0.02, 1.0))
        return _Piece(kind, abs(control.gain) / self._largest_gain[control.name], min(ratio, 1 / ratio), chord_share)

    def _uses(self, role: str, segment: Segment, control: AvlControl) -> set[str]:
        """By its name, or else by where it is and how its two sides move."""
        if control.hinge < 0:
            return {"slat"}
        if uses := next((uses for words, uses in _USES.items() if re.search(words, control.name.lower())), None):
            return uses
        if role == "fin":
            return {"yaw"}
        if control.duplicate_sign < 0:
            is_v_tail = role != "wing" and abs(segment.step[1]) > segment.length * math.sin(math.radians(_V_TAIL_DEG))
            return {"yaw" if is_v_tail else "roll"}
        return {"flap" if role == "wing" and not self._is_tailless else "pitch"}


def _is_alike(one: _Piece, other: _Piece) -> bool:
    is_same_build = one.kind == other.kind and (one.chord_share == 1) == (other.chord_share == 1)
    return is_same_build and math.isclose(one.throw, other.throw, rel_tol=0.05)


def _bend_deg(one: Segment, other: Segment) -> float:
    return math.degrees(math.acos(min(float(one.step @ other.step) / (one.length * other.length), 1.0)))


def length_shares(chain: list[Segment], before: float = 0.0) -> list[float]:
    """Where the segments start and end along a surface that has a length `before` them."""
    lengths = list(accumulate((segment.length for segment in chain), initial=before))
    return [length / lengths[-1] for length in lengths]
