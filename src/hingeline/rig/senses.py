"""A part's `positive` and `sense`: the words for what a rising value does, and the sign that the mixing uses."""

from dataclasses import replace

from hingeline.rig.kinds import SURFACES, parse_name
from hingeline.rig.part import Part, Side
from hingeline.shape.lexicon import tokens

_LIFTING = ("aileron", "elevator", "elevon", "stabilator", "ruddervator", "canard", "flap")
_POSITIVE: dict[str, dict[int, str]] = {
    **{kind: {1: "trailing_edge_down", -1: "trailing_edge_up"} for kind in _LIFTING},
    **{kind: {1: "open"} for kind in ("airbrake", "spoiler", "drag_rudder", "nozzle_petal", "gear_door")},
    **{kind: {1: "retract", -1: "extend"} for kind in ("gear", "gear_lever")},
    "le_flap": {1: "leading_edge_down", -1: "leading_edge_up"},
    "rudder": {1: "trailing_edge_right", -1: "trailing_edge_left"},
    "nozzle_pitch": {1: "exit_down", -1: "exit_up"},
    "nozzle_yaw": {1: "exit_right", -1: "exit_left"},
    "stick_pitch": {1: "back", -1: "forward"},
    "stick_roll": {1: "right", -1: "left"},
    "pedal": {1: "right", -1: "left"},
    "wheel": {1: "rolls_forward"},
    "propeller": {1: "spin"},
}
"""For each kind and sense, what a rising value does."""

# The words of `positive` that mean the opposite of a kind's usual direction.
_REVERSING_WORDS = {
    **dict.fromkeys(_LIFTING, ("edge up",)),
    "le_flap": ("leading edge up", "nose up"),
    "rudder": ("edge left",),
    "nozzle_pitch": ("exit up", "exhaust up"),
    "nozzle_yaw": ("exit left", "exhaust left"),
    "stick_pitch": ("forward", "nose down"),
    "stick_roll": ("left",),
}


def with_group_and_positive(part: Part) -> Part:
    """A part that extras do not declare is in its kind's group. The author's `positive` is kept while it is true."""
    usual_group = {"gear": "gear", "other": ""}.get(part.kind, f"{part.kind}s")
    is_true = part.positive and stated_sense(part.kind, part.side, part.positive) == part.sense
    return replace(
        part,
        group=part.group or ("" if part.source == "extras" else usual_group),
        positive=part.positive if is_true else _POSITIVE.get(part.kind, {}).get(part.sense, ""),
    )


def stated_sense(kind: str, side: Side, positive: str) -> int:
    """The sense that the words of a `positive` extra give. It is 0 for gear or a pedal if they do not say."""
    words = " ".join(tokens(positive))
    if kind in ("gear", "gear_lever"):
        parsed = parse_name(words)
        return 1 if parsed.mentions("retract") else -1 if parsed.mentions("extend") or kind == "gear_lever" else 0
    if kind == "pedal":
        return _pedal_sense(side, set(words.split()))
    if kind in SURFACES and kind != "le_flap" and words.startswith("leading edge"):
        return -1 if words.endswith(("down", "right")) else 1
    return -1 if any(reversing in words for reversing in _REVERSING_WORDS.get(kind, ())) else 1


def _pedal_sense(side: Side, words: set[str]) -> int:
    """Both "left pedal forward" and "yaw left" mean nose left."""
    push = 1 if words & {"forward", "push", "pushed", "pressed"} else -1 if words & {"aft", "back", "backward"} else 0
    foot = -1 if "left" in words else 1 if "right" in words else 0
    return (foot or (-1 if side == "left" else 1)) * push if push else foot
