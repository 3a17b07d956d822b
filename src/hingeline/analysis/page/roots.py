"""The modes' roots on the complex plane."""

from hingeline.analysis.page.chart import Axis, Chart, Mark
from hingeline.analysis.stability import Modes, roots
from hingeline.simulation.linear import LinearModel

_REAL, _IMAGINARY = "Real part (1/s)", "Imaginary part (rad/s)"
_SLOW_SHARE = 0.1


def root_charts(model: LinearModel, modes: Modes) -> list[Chart]:
    """All the roots; then, enlarged, those that the first chart cannot tell apart."""
    marks = _named(model, modes)
    fastest = max(abs(complex(mark.x, mark.y)) for mark in marks)
    slow = [mark for mark in marks if abs(complex(mark.x, mark.y)) < _SLOW_SHARE * fastest]
    caption = (
        "Blue roots are of the motion in pitch, and orange of that in roll and yaw. One in the tinted half grows."
        " Any dampers and augmentation are on."
    )
    charts = [_chart("Roots", caption, marks)]
    return [*charts, _chart("Slow roots", "The same plane, enlarged about the origin.", slow)] if slow else charts


def _named(model: LinearModel, modes: Modes) -> list[Mark]:
    pitching, turning = roots(model, "u", "w", "q", "pitch"), roots(model, "v", "p", "r", "bank")
    pairs = ["Phugoid" if modes.phugoid else ""] * 2 + ["Short period" if modes.short_period else ""] * 2
    named = [(name or _plain("Pitch", root), root, "first") for name, root in zip(pairs, pitching, strict=True)]
    real, waves = [root for root in turning if not root.imag], [root for root in turning if root.imag]
    names = dict.fromkeys(waves[-2:], "Dutch roll") | ({real[0]: "Spiral", real[-1]: "Roll"} if real else {})
    named += [(names.get(root) or _plain("Lateral", root), root, "second") for root in turning]
    return [Mark(name if root.imag >= 0 else "", root.real, root.imag, style) for name, root, style in named]


def _plain(motion: str, root: complex) -> str:
    """For a root that belongs to none of the five classical modes."""
    return f"{motion} {'oscillation' if root.imag else 'divergence' if root.real > 0 else 'subsidence'}"


def _chart(title: str, caption: str, marks: list[Mark]) -> Chart:
    left, right = min(0.0, *(mark.x for mark in marks)), max(0.0, *(mark.x for mark in marks))
    margin = 0.1 * (right - left) or 0.01
    top = 1.25 * max(mark.y for mark in marks) or 3 * margin
    across, up = Axis(_REAL, left - margin, right + margin), Axis(_IMAGINARY, -top, top)
    return Chart(title, caption, across, up, marks=marks, shades_growth=True)
